import csv
import gzip
import io
import json
import re
import zipfile
from collections import Counter

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pyarrow import parquet

from reportgen.model.documents import TEST
from reportgen.problems import Problem
from reportgen.reading import limits
from reportgen.reading.tables.grids import read_grid
from tests.conftest import FILLER, build, items, load, sample_rows, snapshot, tsv, write

ROWS = [(f'{text}, "très" élevé; déjà', label) for text, label in sample_rows(40, labels=("NA", "None"))]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def delimited(rows, header=("text", "label"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([*([header] if header else []), *rows])
    return file.getvalue()


def records(rows, header=("text", "label")):
    return "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def binary(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


SAVED = {
    "semicolon.csv": delimited(ROWS, delimiter=";"),
    "tab.csv": delimited(ROWS, delimiter="\t"),
    "unquoted.tsv": tsv(ROWS),
    "headerless.tsv": tsv(ROWS, None),
    "label-first.csv": delimited([row[::-1] for row in ROWS], None),
    "other-names.csv": delimited(ROWS, ("Antwort", "Gruppe")),
    "capitals.CSV": delimited(ROWS, (" TEXT", "Label ")),
    "single-quotes.csv": delimited(ROWS, None, delimiter=";", quotechar="'"),
    "backslashes.csv": delimited(ROWS, doublequote=False, escapechar="\\"),
    "title.csv": "Survey, spring\n\n" + delimited(ROWS),
    "declared.csv": "sep=;\n" + delimited(ROWS, delimiter=";"),
    "empty-rows.csv": ",\n\n" + delimited(ROWS[:9]) + ",\n\n" + delimited(ROWS[9:], None),
    "trailing-columns.csv": delimited([(*row, "", "") for row in ROWS], ("text", "label", "", "")),
    "line-breaks.csv": delimited([(text.replace(" ", "\n", 2), label) for text, label in ROWS]),
    "spaced-labels.csv": delimited([*ROWS[:-1], (ROWS[-1][0], " none ")]),
    "old-mac.csv": delimited(ROWS, lineterminator="\r"),
    "bom.csv": delimited(ROWS).encode("utf-8-sig"),
    "utf16.tsv": tsv(ROWS).encode("utf-16"),
    "utf16-no-bom.tsv": tsv(ROWS).encode("utf-16-le"),
    "windows.csv": delimited(ROWS).encode("cp1252"),
    "packed.csv.gz": gzip.compress(delimited(ROWS).encode()),
    "indexed.csv": FRAME.to_csv(),
    "records.json": FRAME.to_json(orient="records"),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "wrapped.json": json.dumps({"version": 1, "data": FRAME.to_dict("records")}),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "lines.jsonl.gz": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "table.parquet": binary(FRAME.to_parquet),
    "book.xlsx": binary(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1)),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_bytes(tmp_path, no_figures, name):
    def data(key, content):
        return snapshot(
            build(write(tmp_path / key, {key: content}), tmp_path / f"{key}-site").folder / "data"
        )

    assert data(name, SAVED[name]) == data("clean.csv", delimited(ROWS))


cells = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff"), max_size=12
) | st.text("ab ,;\t\"'\n\\", max_size=8)


@given(
    st.lists(st.tuples(cells, st.sampled_from(["yes", "no"])), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_what_the_standard_writer_wrote_reads_back_whole(rows, separator, quote_all):
    text = delimited(rows, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    read = read_grid("a.csv", text.encode()).rows[1:]
    assert [(text.strip(), label) for text, label in read] == [(text.strip(), label) for text, label in rows]


@given(
    st.binary(max_size=80) | st.text('ab1,;\t"\n[]{}:<>', max_size=60).map(str.encode),
    st.sampled_from(
        [
            "csv",
            "tsv",
            "json",
            "jsonl",
            "xlsx",
            "parquet",
            "csv.gz",
            "txt",
            "md",
            "html",
            "xml",
            "docx",
            "pdf",
        ]
    ),
)
@example(b"some words", "txt")
def test_arbitrary_bytes_give_a_study_or_a_problem(tmp_path_factory, data, extension):
    folder = write(
        tmp_path_factory.mktemp("any"), {f"a.{extension}": data, f"b.{extension}": data, "reportgen.toml": ""}
    )
    try:
        assert len(load(folder).design.labels) >= 2
    except Problem as problem:
        assert f".{extension}" in str(problem) or folder.name in str(problem)
        # Any text at all is a document, so refusing everything does not pass.
        assert not (extension == "txt" and re.fullmatch(rb"[ -~\t\n]*[a-z][ -~\t\n]*", data))


@given(
    st.lists(st.text("ab ,;\"'\n", max_size=12), min_size=4, max_size=12), st.sampled_from(["csv", "jsonl"])
)
def test_a_sound_table_is_always_read(tmp_path_factory, endings, extension):
    rows = [(f"row {n} {ending}".strip(), "xy"[n % 2]) for n, ending in enumerate(endings)]
    content = delimited(rows) if extension == "csv" else records(rows)
    assert items(load(write(tmp_path_factory.mktemp("sound"), {f"a.{extension}": content}))) == sorted(rows)


def test_stray_quotes_in_a_tsv_swallow_nothing(tmp_path):
    rows = sample_rows(20)
    rows[3], rows[7] = ('"opens and never closes', rows[3][1]), ('closes here"', rows[7][1])
    assert items(load(write(tmp_path / "a", {"a.tsv": tsv(rows)}))) == sorted(rows)
    assert items(load(write(tmp_path / "b", {"a.tsv": tsv([row[::-1] for row in rows], None)}))) == sorted(
        rows
    )


def test_a_stray_quote_in_a_quoted_csv_names_its_line(tmp_path):
    text = delimited(ROWS[:5]) + '"never closed,NA\n' + delimited(ROWS[5:], None)
    with pytest.raises(Problem, match=r"a\.csv, line 7"):
        load(write(tmp_path, {"a.csv": text}))


def test_long_cells_and_unicode_line_separators(tmp_path):
    rows = [("word " * 50_000 + "end", "north"), ("one\u2028two\x85three", "south"), *sample_rows(6)]
    assert items(load(write(tmp_path, {"a.csv": delimited(rows)}))) == sorted(rows)


def test_rows_read_and_left_out_add_up(tmp_path):
    rows = [
        *sample_rows(20),
        ("no label here", ""),
        ("too", "north", "many"),
        ("text", "label"),
        ("", "north"),
    ]
    study = load(write(tmp_path, {"a.tsv": "A title\n" + tsv(rows)}))
    (table,) = study.audit.tables
    assert (table.rows, table.read, len(study.design.groups)) == (25, 21, 21)
    assert [each.line for each in study.audit.left_out] == [1, 23, 24, 25]


def test_labels_merge_by_case_space_and_number_format(tmp_path, no_figures):
    rows = sample_rows(24, labels=("1", "1.0", "1", "Yes", "yes ", "Ｙes."))
    built = build(write(tmp_path / "in", {"a.tsv": tsv(rows)}), tmp_path / "site")
    assert [(row["group"], row["documents"]) for row in built.table("groups")] == [("1", "12"), ("Yes", "12")]
    assert "are read as one" in built.text()


def test_columns_in_any_order(tmp_path):
    rows = [
        (n, "test" if n % 5 == 0 else "train", label, f"p{n % 7}", text)
        for n, (text, label) in enumerate(sample_rows())
    ]
    study = load(write(tmp_path, {"a.tsv": tsv(rows, ("id", "fold", "party", "Speaker", "words"))}))
    assert study.audit.tables[0].columns == {
        "text": ["words"],
        "label": ["party"],
        "split": ["fold"],
        "id": ["id"],
        "unit": ["Speaker"],
    }


def test_two_readings_give_the_line_that_settles_it(tmp_path):
    rows = [(text, label, "fm"[n % 3 == 0]) for n, (text, label) in enumerate(sample_rows())]
    write(tmp_path, {"a.tsv": tsv(rows, ("text", "party", "gender"))})
    with pytest.raises(Problem, match=r'(?s)label = "party".*label = "gender"'):
        load(tmp_path)
    assert load(write(tmp_path, {"reportgen.toml": 'label = "gender"'})).design.labels == ["f", "m"]
    with pytest.raises(Problem, match='Did you mean "gender"'):
        load(write(tmp_path, {"reportgen.toml": 'label = "gendre"'}))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.tsv",
            tsv([(text, f"id{n}") for n, (text, _) in enumerate(sample_rows())]),
            "60 different values in 60 rows",
        ),
        ("a.tsv", tsv([(f"some text {n}", n % 1001) for n in range(3003)]), "past the limit of 1,000"),
        ("a.json", "[" * 100_000, "nesting limit"),
        ("a.jsonl", '{"text": "a", "label": "b"}\n{"text": oops}\n', "a.jsonl, line 2"),
        ("a.csv.gz", gzip.compress(b"a,b\n" * 600_000), "unpacked size limit"),
        ("a.csv", b"a,b\n" * 1_200_000, "file size limit"),
        ("a.csv", "text,label\n", "no rows"),
    ],
    ids=range(7),
)
def test_refusals_name_their_cause(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**21)
    monkeypatch.setattr(limits, "FILE_BYTES", 2**22)
    with pytest.raises(Problem, match=message):
        load(write(tmp_path, {name: content}))


def test_question_headers_are_not_a_group(tmp_path):
    study = load(
        write(tmp_path, {"a.tsv": tsv(sample_rows(), ("What did you think of it?", "Where do you live?"))})
    )
    assert (study.design.labels, [each.line for each in study.audit.left_out]) == (["north", "south"], [])


def test_content_outranks_a_misleading_name(tmp_path):
    rows = [(f"{n}.pdf", text, label) for n, (text, label) in enumerate(sample_rows())]
    assert items(load(write(tmp_path, {"a.tsv": tsv(rows, ("document", "abstract", "label"))}))) == sorted(
        sample_rows()
    )


def test_hidden_test_labels_are_named(tmp_path):
    files = {"train.tsv": tsv(sample_rows()), "test.tsv": tsv(sample_rows(labels=("-1",)))}
    with pytest.raises(Problem, match=r'test\.tsv: the test split has the labels "-1"'):
        load(write(tmp_path, files))


def test_a_quoted_cell_may_look_like_rows(tmp_path):
    rows = [*ROWS, ("one,NA\ntwo", "None")]
    assert items(load(write(tmp_path, {"a.csv": delimited(rows)}))) == sorted(rows)


def sizes(study):
    return Counter(study.design.labels[group] for group in study.design.groups[study.design.rows])


EVEN = {"north": 30, "south": 30}
DATED = [(f"2024-01-{n % 28 + 1:02} 10:00:00", label, text) for n, (text, label) in enumerate(sample_rows())]
QUESTIONS = ("Start Date", "Where do you live?", "Please tell us why you live there.")
IMPORT_IDS = [json.dumps({"ImportId": each}) for each in ("startDate", "QID1", "QID2_TEXT")]


@pytest.mark.parametrize(
    "top",
    [
        [("Timestamp", *QUESTIONS[1:])],
        [("StartDate", "Q1", "Q2"), QUESTIONS, IMPORT_IDS],
        [("StartDate", "Q1", "Q2"), QUESTIONS],
        [("V1", "Q1", "Q2"), ("When", "Region", "Why?"), IMPORT_IDS],
        [QUESTIONS, ("", "Response", "Open-Ended Response")],
    ],
    ids=range(5),
)
def test_survey_headers_are_headers(tmp_path, top):
    study = load(write(tmp_path, {"a.csv": delimited([*top, *DATED], None)}))
    assert (items(study), study.audit.left_out) == (sorted(sample_rows()), [])


@pytest.mark.parametrize("label", ["mixed", "North", "not at all sure"])
@pytest.mark.parametrize(
    ("name", "save"),
    [("a.csv", delimited), ("a.csv", lambda rows: delimited(rows, None)), ("a.jsonl", records)],
)
def test_the_first_row_of_data_is_never_a_title(tmp_path, name, save, label):
    study = load(
        write(tmp_path, {name: save([("a text that is like any of the others", label), *sample_rows()])})
    )
    assert sizes(study) == ({"north": 31, "south": 30} if label == "North" else {**EVEN, label: 1})


def test_a_first_row_with_a_blank_keeps_its_place(tmp_path):
    files = {"test.csv": delimited([("no label on this one", ""), *sample_rows()], None)}
    files["predictions/test/m.txt"] = "north\n" + "north\nsouth\n" * 30
    study = load(write(tmp_path, files))
    assert [each.reason for each in study.audit.left_out] == ["no label"]
    assert (study.systems[TEST][0].runs[0] == study.design.groups).all()


def test_a_first_row_that_could_be_either_is_a_question(tmp_path):
    rows = [("green tea", "drinks"), *((f"{word} cake", "ab"[n % 2]) for n, word in enumerate(FILLER))]
    with pytest.raises(Problem, match=r"(?s)line 1.*header = true.*header = false"):
        load(write(tmp_path, {"a.csv": delimited(rows, None)}))
    assert len(load(tmp_path, header=False).documents) == 31


@pytest.mark.parametrize("pattern", ["{}", "text{}", "Doc no. {}"])
def test_r_writes_no_heading_over_row_names(tmp_path, pattern):
    rows = [(pattern.format(n), *row) for n, row in enumerate(sample_rows())]
    assert items(load(write(tmp_path, {"a.tsv": tsv(rows)}))) == sorted(sample_rows())


def test_a_last_column_with_no_heading_is_not_taken_for_row_names(tmp_path):
    rows = [(n, *row, "x") for n, row in enumerate(sample_rows())]
    with pytest.raises(Problem, match="4 cells where the table has 3"):
        load(write(tmp_path, {"a.tsv": tsv(rows, ("id", "text", "label"))}))


def hub_file(**columns):
    features = {"label": {"names": ["south", "north"], "_type": "ClassLabel"}}
    table = pa.table(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})
    return binary(lambda file: parquet.write_table(table, file))


def test_one_damaged_text_in_a_parquet_column_of_bytes_costs_only_its_row(tmp_path):
    texts, labels = zip(*sample_rows(), strict=True)
    content = hub_file(text=[*map(str.encode, texts), b"caf\xe9"], label=[1, 0] * 30 + [0])
    study = load(write(tmp_path, {"test.parquet": content}))
    assert items(study) == sorted(zip(texts, labels, strict=True))
    assert [(each.line, "not UTF-8" in each.reason) for each in study.audit.left_out] == [(61, True)]


def test_hub_parquet(tmp_path):
    texts = [text for text, _ in sample_rows(62)]
    content = hub_file(
        text=texts,
        label=[1, 0] * 30 + [-1, -1],
        posted=pa.array(
            [1_700_000_000_123_456_789 + n * 10**15 for n in range(62)], pa.timestamp("ns", "UTC")
        ),
        about=[{"source": {"site": "ab"[n % 3 == 0]}, "picture": b"\xff\xd8"} for n in range(62)],
    )
    study = load(write(tmp_path, {"test.parquet": content, "predictions/test/m.txt": "1\n0\n" * 31}))
    assert items(study) == sorted(sample_rows())
    assert [(each.line, "-1" in each.reason) for each in study.audit.left_out] == [(61, True), (62, True)]
    assert study.documents.variables["about.source.site"].values == ["a", "b"]
    assert study.documents.variables["posted"].values[0] == "2023-11-14"
    assert (study.systems[TEST][0].runs[0] == study.design.groups).all()


def test_minus_one_is_a_label_unless_the_file_says_otherwise(tmp_path):
    frame = pd.DataFrame(sample_rows(labels=(-1, 0, 1)), columns=["text", "label"])
    assert load(write(tmp_path, {"a.parquet": binary(frame.to_parquet)})).design.labels == ["-1", "0", "1"]


def workbook(rows, merges=(), cells=None, margin=0):
    book = openpyxl.Workbook()
    for row in [*[[]] * margin, *([None] * margin + list(row) for row in rows)]:
        book.active.append(row)
    for each in merges:
        book.active.merge_cells(each)
    for place, value in (cells or {}).items():
        book.active[place] = value
    return binary(book.save)


SPOKEN = [(f"s{n // 5}", "ab"[n // 10], text) for n, (text, _) in enumerate(sample_rows(20))]


@pytest.mark.parametrize("margin", [0, 2])
def test_merged_cells_belong_to_each_of_their_rows(tmp_path, margin):
    first, second = "ABCD"[margin : margin + 2]
    merges = [f"{first}{margin + n + 2}:{first}{margin + n + 6}" for n in range(0, 20, 5)]
    merges += [f"{second}{margin + n + 2}:{second}{margin + n + 11}" for n in (0, 10)]
    content = workbook([("speaker", "label", "text"), *SPOKEN], merges, margin=margin)
    design = load(write(tmp_path, {"a.xlsx": content})).design
    assert design.units.tolist() == [n // 5 for n in range(20)]
    assert design.groups.tolist() == [n // 10 for n in range(20)]


def test_merged_cells_in_an_open_document(tmp_path):
    def cell(text, span=1):
        return (
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{span}">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    rows = [cell("label") + cell("text")] + [
        ("<table:covered-table-cell/>" if n % 10 else cell(label, 10)) + cell(text)
        for n, (_, label, text) in enumerate(SPOKEN)
    ]
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="one">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert sizes(load(tmp_path)) == {"a": 10, "b": 10}


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_spreadsheet_errors_are_named(tmp_path, name):
    rows = [*sample_rows(), ("#NAME?", "north"), ("some words", "#N/A")]
    content = delimited(rows) if name == "a.csv" else workbook([("text", "label"), *rows])
    study = load(write(tmp_path, {name: content}))
    assert sizes(study) == EVEN
    assert list(map(str, study.audit.left_out)) == [
        f"{name}, line 62: its text is the spreadsheet error #NAME?",
        f"{name}, line 63: its label is the spreadsheet error #N/A",
    ]


def test_blank_rows_above_a_stray_cell_are_not_held():
    grid = read_grid("a.xlsx", workbook([("text", "label"), *sample_rows(4)], cells={"B200000": "x"}))
    assert grid.lines == [1, 2, 3, 4, 5, 200_000]
    # A thousand columns down to the last row are a billion cells, ten times what the reader would hold.
    far = workbook([("text", "label"), *sample_rows(4)], ["B3:B4"], {"ALL1048576": "x"})
    grid = read_grid("a.xlsx", far)
    assert grid.lines == [1, 2, 3, 4, 5, 1_048_576]
    assert [row[1] for row in grid.rows[1:5]] == [sample_rows(4)[row][1] for row in (0, 1, 1, 3)]
    with pytest.raises(Problem, match="stray cell"):
        read_grid("a.xlsx", workbook([("text", "label"), *sample_rows(2000)], cells={"XFD1048576": "x"}))


def test_a_far_cell_that_is_only_coloured_is_no_fault():
    book = openpyxl.load_workbook(io.BytesIO(workbook([("text", "label"), *sample_rows(2000)])))
    book.active["XFD1"].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
    assert read_grid("a.xlsx", binary(book.save)).rows[1:] == list(map(list, sample_rows(2000)))


def test_a_key_of_its_own_in_each_record_makes_no_column():
    rows = [("some words", "ab"[n % 2], {f"key{n}": 1}) for n in range(3000)]
    grid = read_grid("a.jsonl", records(rows, ("text", "label", "counts")).encode())
    assert (grid.rows[0], len(grid.rows)) == (["text", "label"], 3001)
    assert "3,000" in grid.remarks[0]


@pytest.mark.parametrize("other", ["2020-03-{:02}", "{} March 2020", "{}"])
@pytest.mark.parametrize("heading", ["text", "review"])
def test_an_empty_text_column_is_not_replaced(tmp_path, heading, other):
    rows = [("", "ab"[n % 2], other.format(n)) for n in range(1, 29)]
    with pytest.raises(Problem, match=f'"{heading}" is empty'):
        load(write(tmp_path, {"a.csv": delimited(rows, (heading, "label", "other"))}))


@pytest.mark.parametrize(
    "value", [lambda n: n % 15 + 1, lambda n: f"{n % 3 + 1} May 2020", lambda n: 1990 + n % 2]
)
def test_a_counter_or_a_date_is_not_taken_for_the_label(tmp_path, value):
    rows = [(value(n), text, label) for n, (text, label) in enumerate(sample_rows())]
    assert sizes(load(write(tmp_path, {"a.tsv": tsv(rows, ("k", "text", "side"))}))) == EVEN
    with pytest.raises(Problem, match="no label column"):
        load(write(tmp_path, {"a.tsv": tsv([row[:2] for row in rows], ("k", "text"))}))


def test_rows_with_no_unit_are_one_unit(tmp_path):
    rows = [(*row, "" if n > 3 else f"p{n}") for n, row in enumerate(sample_rows())]
    study = load(write(tmp_path, {"a.tsv": tsv(rows, ("text", "label", "author"))}))
    assert len(set(study.design.units)) == 5
    assert "56" in study.audit.remarks[0]


def test_a_tiny_group_is_pointed_out(tmp_path):
    assert not load(write(tmp_path, {"a.tsv": tsv(sample_rows(4))})).audit.remarks
    (remark,) = load(write(tmp_path, {"a.tsv": tsv([*sample_rows(), ("a b c", "nroth")])})).audit.remarks
    assert '"nroth" (1; like "north")' in remark


def test_labels_can_be_kept_apart_by_case(tmp_path):
    write(tmp_path, {"a.tsv": tsv(sample_rows(labels=("C", "c", "D")))})
    assert sorted(sizes(load(tmp_path)).values()) == [20, 40]
    assert sizes(load(tmp_path, exact_labels=True)) == {"C": 20, "c": 20, "D": 20}


def test_the_audit_names_an_encoding_that_is_not_utf8(tmp_path, no_figures):
    folder = write(tmp_path / "in", {"a.csv": delimited(ROWS).encode("cp1252")})
    built = build(write(folder, {"reportgen.toml": 'encoding = "cp1252"'}), tmp_path / "site")
    assert built.results["input"]["encodings"] == {"a.csv": "cp1252"}
    assert "not UTF-8" in built.text()


def test_decimal_commas_are_no_separator():
    text = "doc;side;size\n" + "".join(f"d{n};{'ab'[n % 2]};{n},5\n" for n in range(24))
    assert read_grid("a.csv", text.encode()).rows[1] == ["d0", "a", "0,5"]


def test_headings_that_span_columns_are_a_title(tmp_path):
    rows = [("Answer", "", "About", ""), ("said", "side", "age", "when")]
    rows += [(*row, 20 + n % 47 * 3 % 50, "2020-01-01") for n, row in enumerate(sample_rows())]
    assert sizes(load(write(tmp_path, {"a.csv": delimited(rows, None)}), label="side")) == EVEN


@pytest.mark.parametrize(
    ("first", "labels"),
    [
        (("Is this the one that we saw before?", "mixed"), ("a", "b")),
        (("It was, on the whole, fine.", "good"), (0, 1)),
    ],
)
def test_one_odd_cell_does_not_make_a_header(tmp_path, first, labels):
    with pytest.raises(Problem, match="a header or a row of data"):
        load(write(tmp_path, {"a.csv": delimited([first, *sample_rows(labels=labels)], None)}))


def test_an_odd_first_answer_is_no_second_header(tmp_path):
    rows = [("not given", "why?", "is it good?"), *DATED]
    assert len(load(write(tmp_path, {"a.csv": delimited(rows, ("date", "label", "text"))})).documents) == 61


def group_sizes(folder, files):
    return Counter(label for _, label in items(load(write(folder, files))))


def test_a_request_beside_a_common_heading_is_a_header(tmp_path):
    table = delimited(sample_rows(), ("Tell us about your visit.", "Region"))
    assert group_sizes(tmp_path, {"a.csv": table}) == {"north": 30, "south": 30}


@pytest.mark.parametrize(
    "first", [("Nice", "review"), ("See you", "text"), ("My truck has left me, again.", "country")]
)
def test_a_first_row_whose_label_could_be_a_heading_is_never_dropped(tmp_path, first):
    with pytest.raises(Problem, match="header = false"):
        load(write(tmp_path, {"a.csv": delimited(sample_rows(), first)}))
    assert group_sizes(tmp_path, {"reportgen.toml": "header = false"})[first[1]] == 1


def test_na_is_missing_only_where_r_left_it_unquoted(tmp_path):
    rows = [*sample_rows(), *sample_rows(5, labels=["NA"])]
    table = delimited(rows, quoting=csv.QUOTE_ALL, lineterminator="\n")
    assert group_sizes(tmp_path, {"a.csv": table})["NA"] == 5
    assert "exclude = " in load(tmp_path).audit.remarks[0]
    assert group_sizes(tmp_path, {"a.csv": table.replace('"NA"', "NA")}) == {"north": 30, "south": 30}
    assert len(load(tmp_path).audit.left_out) == 5


def test_another_column_never_stands_in_for_hidden_test_labels(tmp_path):
    rows = [(text, label, "abc"[n % 3]) for n, (text, label) in enumerate(sample_rows())]
    train = tsv(rows, ("text", "label", "genre"))
    blank = tsv([(text, "", genre) for text, _, genre in rows], ("text", "label", "genre"))
    files = {"set/data/train-00000-of-00001.tsv": train, "set/data/test-00000-of-00001.tsv": blank}
    assert group_sizes(tmp_path / "a", files) == {"north": 30, "south": 30}
    without = tsv([(text, genre) for text, _, genre in rows], ("text", "genre"))
    with pytest.raises(Problem, match='it has no labels under "label"'):
        load(write(tmp_path / "b", {"train.tsv": train, "test.tsv": without}))


def test_headerless_tables_that_are_counted_off_are_pooled(tmp_path):
    files = {f"reviews_{n}.tsv": tsv(sample_rows(seed=n), None) for n in (1, 2)}
    assert group_sizes(tmp_path, files | {"reportgen.toml": ""}) == {"north": 60, "south": 60}


def test_sheets_can_be_pooled_and_be_the_groups(tmp_path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, count, step in (("spring", 20, 1), ("autumn", 30, -1)):
        sheet = book.create_sheet(name)
        for row in [("text", "label"), *sample_rows(count)]:
            sheet.append(row[::step])
    with pytest.raises(Problem) as problem:
        load(write(tmp_path, {"a.xlsx": binary(book.save)}))
    line = str(problem.value).split("\n")[-1]
    assert group_sizes(tmp_path, {"reportgen.toml": line}) == {"north": 25, "south": 25}
    assert group_sizes(tmp_path, {"reportgen.toml": f'{line}\nlabel = "sheet"'}) == {
        "spring": 20,
        "autumn": 30,
    }
