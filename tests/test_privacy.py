import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reportgen import privacy
from reportgen.counting.masks import private_terms
from reportgen.privacy import mask, mask_labels, mask_name
from tests.conftest import FILLER, build, sample_rows, snapshot, tsv, write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("write to a.b+c@mail.example.org.", "write to [email]."),
        ("thanks @some_one!", "thanks [handle]!"),
        ("call +44 20 7946 0958 or (202) 555-0143", "call [phone] or [phone]"),
        ("555-0143, 06.12.34.56.78, txt 07700900123now", "[phone], [phone], txt [phone]now"),
        ("303‑555‑0177, 06.12345678, 2025550143,2025550144", "[phone], [phone], [phone],[phone]"),
        ("jo[at]example.com @राहुल_गांधी", "[email] [handle]"),
        ("电话13800138000谢谢", "电话[phone]谢谢"),
        ("to GB29NWBK60161331926819, NL91 ABNA 0417 1643 00 AND", "to [account], [account] AND"),
        ("card 4000-1234-5678-9010 or 40001234567890101234", "card [account] or [account]"),
        (
            "see (https://u:p@a.example/r?k=1#f), b.example/x;sid=9.",
            "see (https://a.example/r), b.example/x.",
        ),
        ("in 1990 1991 1992 1993, or AB12 then some more text? yes/no", None),
        ("1990-1991, 2024-01-15, 3.14159265, 242 (1967), $1,250,000 and 12 000 000 @ noon", None),
    ],
)
def test_mask(text, expected):
    assert mask(text) == (expected or text)


@pytest.mark.parametrize(
    "flags", [[], ["--phrases", "3"], ["--tokenizer", "whitespace"], ["--stem", "english"]]
)
def test_no_address_reaches_any_file(tmp_path, no_figures, flags):
    marks = ("zoltq@qmail.example apple @qhandle", "07700900123 pear 202-555-0143")
    built = build(write(tmp_path / "in", {"a.tsv": tsv(sample_rows(200, marks))}), tmp_path / "site", *flags)
    everything = b"".join(snapshot(tmp_path / "site").values())
    for secret in (b"zoltq", b"qmail", b"qhandl", b"07700900123", b'"0143"', b"555-0143", b"555 0143"):
        assert secret not in everything
    assert "&#91;email&#93;" in built.text()


def test_excerpts_are_bounded_and_can_be_left_out(tmp_path, no_figures):
    rows = [
        (" ".join(f"{word} once{n}x{place}" for place, word in enumerate(text.split())), label)
        for n, (text, label) in enumerate(sample_rows())
    ]
    folder = write(tmp_path / "in", {"a.tsv": tsv(rows)})
    quoted = build(folder, tmp_path / "site", "--only", "keywords")
    assert 0 < quoted.results["quoted"]["characters"] <= 0.2 * sum(len(text) for text, _ in rows)
    assert f"quotes {quoted.results['quoted']['excerpts']} excerpts" in quoted.output
    build(folder, tmp_path / "site", "--no-quotes")
    everything = b"".join(snapshot(tmp_path / "site").values())
    assert not any(f"{word} once".encode() in everything for word in FILLER)


def test_a_word_lists_folder_is_not_published(tmp_path, no_figures):
    path = (
        write(tmp_path / "lists", {"freq.csv": "word,count\napple,5\nbara,90\npear,5\nTotal,100\n"})
        / "freq.csv"
    )
    files = {"a.tsv": tsv(sample_rows()), "reportgen.toml": f"reference = '{path}'"}
    build(write(tmp_path / "in", files), tmp_path / "site")
    assert b"lists/freq" not in b"".join(snapshot(tmp_path / "site").values())


def test_masked_group_names_stay_distinct():
    assert mask_labels(["10001-20000", "$100000-249999", "555-1000"]) == [
        "10001-20000",
        "$100000-249999",
        "[phone]",
    ]
    assert mask_labels(["@a", "north", "@b", "[handle] 1"]) == [
        "[handle] 2",
        "north",
        "[handle] 3",
        "[handle] 1",
    ]


@pytest.mark.parametrize(
    "flags", [["--phrases", "3"], ["--tokenizer", "whitespace"], ["--tokenizer", "nltk"]]
)
def test_no_account_or_query_reaches_any_file(tmp_path, no_figures, monkeypatch, flags):
    import nltk

    monkeypatch.setattr(nltk, "word_tokenize", nltk.NLTKWordTokenizer().tokenize)  # needs no download
    marks = (
        "FR7630006000011234567890189 apple 4000 7391 8264 9157 or 06 71 82 93 64",
        f"https://a.example/in?qkey=qvalue&pad={'x' * 300}&last=qtail pear",
    )
    build(write(tmp_path / "in", {"a.tsv": tsv(sample_rows(200, marks))}), tmp_path / "site", *flags)
    everything = b"".join(
        data.lower() for name, data in snapshot(tmp_path / "site").items() if name[-4:] != ".zip"
    )
    for secret in (
        b"30006000011",
        b"\n7391,",
        b",7391,",
        b"7391 8264",
        b"71 82",
        b"qkey",
        b"qvalue",
        b"qtail",
    ):
        assert secret not in everything
    assert b"pear" in everything


def test_public_figures_can_be_named(tmp_path, no_figures):
    files = {"a.tsv": tsv(sample_rows(200, ("@qsenator", "pear"))), "reportgen.toml": "mask = false"}
    built = build(write(tmp_path / "in", files), tmp_path / "site", "--only", "keywords")
    assert "@qsenator" in [row["term"].lstrip("'") for row in built.table("keywords")]
    assert "[handle" not in built.text("index.html")


@pytest.mark.parametrize(("depth", "flags"), [(3, []), (2, ["--no-quotes"])])
def test_no_source_names_a_person(tmp_path, no_figures, depth, flags):
    rows = [*sample_rows(), sample_rows()[0]]
    files = {
        "/".join([label, f"Qname{n}", "talk"][:depth]) + ".txt": text for n, (text, label) in enumerate(rows)
    }
    build(write(tmp_path / "in", files), tmp_path / "site", *flags)
    assert b"Qname" not in b"".join(snapshot(tmp_path / "site").values())


def test_a_files_name_keeps_its_dates_and_ids_but_no_phone_or_account():
    assert mask_name("a/call_202-555-0143_NL91ABNA0417164300.txt") == "a/call_[phone]_[account].txt"
    assert mask_name("2020-01-15_052_400077_0170001.txt") == "2020-01-15_052_400077_0170001.txt"


PARTS = [
    "202",
    "5",
    "0143",
    "+",
    "(",
    ")",
    " ",
    "-",
    ".",
    "GB29",
    "NWBK",
    "jo",
    "@",
    "[at]",
    "www.",
    "a.org",
    "/x",
]


@settings(max_examples=2000)
@example("a.org:80/x?k=1")
@example("WWW.A1/x#f")
@given(
    st.lists(st.sampled_from([*PARTS, "?k=1", "#f", ":80", "https://", "60161331"]), max_size=9).map("".join)
)
def test_the_quick_checks_pass_over_nothing_that_the_full_patterns_find(text):
    found = privacy.private_spans(text)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_IN_HOST", "_MAY_BE_NUMBER"):
            patch.setattr(privacy, name, re.compile(""))
        patch.setattr(privacy, "_PRIVATE_NUMBER", privacy._PRIVATE)
        expected, name = privacy.private_spans(text), mask_name(text)
    assert (found, mask_name(text)) == (expected, name)


def test_a_phrase_can_be_private_where_none_of_its_words_is():
    words = ["202", "0143", "555", "ann", "(at)", "example.org", "call"]
    phrases = np.array([[6, 3, -1], [6, 0, 2], [0, 2, 1], [3, 4, 5], [2, 1, -1]])
    assert private_terms(words, phrases) == {7 + 2: "phone", 7 + 3: "email", 7 + 4: "phone"}
