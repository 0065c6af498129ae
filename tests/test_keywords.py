import random
import re
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import reportgen
from reportgen.analyses.keywords.chunks import Chunks
from reportgen.analyses.keywords.placebo import deals_of_chunks, dealt_chi_squared
from reportgen.analyses.keywords.ranks import mann_whitney
from reportgen.analyses.page import write_report
from reportgen.analyses.verdict.units import gather_units
from reportgen.api.answer import analysed as run_analyses
from reportgen.api.items import make_study
from reportgen.counting.count import count_study
from reportgen.report.document import Paragraph, walk
from reportgen.settings import Settings
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.workers import Workers
from tests.conftest import FILLER, build, sample_rows, snapshot, tsv, write

pytestmark = pytest.mark.usefixtures("no_figures")


def analysed(rows, **options):
    return reportgen.keywords(*zip(*rows, strict=True), jobs=1, **options)


def by_term(rows, **options):
    return {row["term"]: row for row in analysed(rows, **options).rows}


def verdicts(rows, **options):
    return {term: row["verdict"] for term, row in by_term(rows, **options).items()}


def built_from(tmp_path, rows, toml="", header=("text", "label")):
    files = {"a.tsv": tsv(rows, header), "reportgen.toml": toml}
    return build(write(tmp_path / "in", files), tmp_path / "site", "--only", "keywords")


def uneven_texts(labels):
    """Texts of unequal lengths, where each label favours some words and has one of its own."""
    generator = random.Random(1)
    styles = {label: [generator.uniform(0.2, 2) for _ in FILLER] for label in labels}
    return {
        label: [
            generator.choices([*FILLER, f"only{label}"], [*styles[label], 1], k=generator.randint(80, 600))
            for _ in range(12 + 3 * place)
        ]
        for place, label in enumerate(labels)
    }


def expected_measures(word, own, others, tests):
    """A word's measures from SciPy and arithmetic. `others` has each other group's texts."""

    def per_chunk(texts):
        tokens = list(chain(*texts))
        return [tokens[start : start + 500].count(word) for start in range(0, len(tokens), 500)]

    inside, outside = per_chunk(own), list(chain(*map(per_chunk, others)))
    a, b = sum(inside), sum(outside)
    A, B = sum(map(len, own)), sum(len(text) for texts in others for text in texts)
    table = [[a, b], [A - a, B - b]]
    chi2 = stats.chi2_contingency(table, correction=False)
    share = stats.binomtest(a, a + b).proportion_ci(1 - 0.05 / tests).low
    prior_size = min(A, B) / 10
    prior = prior_size * (a + b) / (A + B)
    log_odds = [np.log((x + prior) / (n + prior_size - x - prior)) for x, n in ((a, A), (b, B))]
    return {
        "count": a,
        "other_count": b,
        "chi2": chi2.statistic,
        "chi2_p": chi2.pvalue,
        "mann_whitney_p": stats.mannwhitneyu(inside, outside).pvalue,
        "g2": stats.chi2_contingency(table, correction=False, lambda_=0).statistic,
        "log_ratio": np.log2(a / A / (max(b, 0.5) / B)),
        "lrc": max(0, np.log2(B / A * share / (1 - share))),
        "log_odds_z": (log_odds[0] - log_odds[1]) / np.sqrt(1 / (a + prior) + 1 / (b + prior)),
        "dp": sum(abs(text.count(word) / a - len(text) / A) for text in own) / 2,
        "users": sum(word in text for text in own),
        "per_million": 1e6 * a / A,
        "other_per_million": 1e6 * b / B,
        "difference": a / A - b / B,
    }


@pytest.mark.parametrize("labels", ["ab", "abc"])
@pytest.mark.parametrize("cells_at_once", [0, 10**6])
def test_every_published_measure_has_its_independent_value(tmp_path, labels, cells_at_once, monkeypatch):
    monkeypatch.setattr("reportgen.analyses.keywords.chunks.CELLS_AT_ONCE", cells_at_once)
    monkeypatch.setattr("reportgen.analyses.keywords.chunks.SHARE_AT_ONCE", 0.01)
    texts = uneven_texts(labels)
    rows = [(" ".join(text), label) for label in labels for text in texts[label]]
    built = built_from(tmp_path, rows)
    table, words = built.table("keywords"), len(FILLER) + len(labels)
    tests = words if len(labels) == 2 else words * len(labels)
    assert len({row["term"] for row in table}) == words
    for row in table:
        others = [texts[label] for label in labels if label != row["group"]]
        expected = expected_measures(row["term"], texts[row["group"]], others, tests)
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected, rel=1e-6, abs=1e-200)
        assert expected["difference"] > 0
        assert (row["verdict"] == "keyword") == (float(row["q"]) <= 0.05 and float(row["effect"]) > 0)
        assert (float(row["effect_low"]) > 0 or float(row["effect_high"]) < 0) == (float(row["p"]) < 0.05)
        if expected["log_ratio"] > 1:
            assert row["verdict"] != "no clear difference"
    untested = [1] * (tests - len(table))
    q = stats.false_discovery_control([float(row["chi2_p"]) for row in table] + untested)
    assert built.results["keywords"]["chi2_reported"] == (q <= 0.05).sum()


def test_chunks_follow_their_documents_and_copies_their_original():
    texts = [" ".join(random.Random(n).choices(FILLER, k=500)) for n in range(8)]
    study = make_study(Settings(), text=[*texts, texts[7]], label=[*"aaaabbbb", "b"])
    with Workers(1) as workers:
        corpus = count_study(study, workers)
        chunks = Chunks.of(study.design, corpus, workers)
    units = gather_units(corpus, study.design, seed=0)
    deal = np.zeros((1, 8), int)
    deal[0, [units.rows[1], units.rows[7:].max()]] = 1
    assert deals_of_chunks(units, deal, chunks).tolist() == [[0, 1, 0, 0, 0, 0, 0, 1, 1]]


def test_the_placebo_check_undoes_habits_but_not_bursts(tmp_path):
    # Texts are one chunk each, and alike but for a habit of each group and one burst.
    rows = [(" ".join([*FILLER * 16, *[mark] * 20]), mark) for mark in ("north", "south") * 20]
    rows = [
        (" ".join(random.Random(n).sample(text.split(), 500)).replace("north", "whale", 18 * (n == 0)), label)
        for n, (text, label) in enumerate(rows)
    ]
    built = built_from(tmp_path, rows)
    placebo = built.results["keywords"]["placebo"]
    assert placebo["real"] == {"chi2": 3, "mann_whitney": 2, "verdict": 2}
    # χ² always falls for the burst, and for both habits whenever a deal is at all uneven.
    assert set(placebo["shuffled"]["chi2"]) == {1, 3}
    for test in ("mann_whitney", "verdict"):
        assert len(placebo["shuffled"][test]) == 20 and sum(map(bool, placebo["shuffled"][test])) <= 1


@pytest.mark.parametrize("group_count", [2, 3])
def test_the_classic_tests_count_on_each_deal_what_scipy_counts(group_count):
    generator = np.random.default_rng(0)
    counts = generator.poisson(generator.gamma(2, 2, (36, 12)) * [*[1] * 11, 60])
    sample = Sample.of(counts.sum(axis=1), np.arange(36) % group_count)
    deals, tests, alpha = sample.deal(12, 0), 12 * (1 if group_count == 2 else 3), 0.9

    def reported(deal, test):
        sides = [(counts[deal == group], counts[deal != group]) for group in range(group_count)]
        p = [each for own, rest in sides for each in test(own, rest)]
        return (stats.false_discovery_control(p + [1] * (tests - len(p))) <= alpha).sum()

    def by_chi2(own, rest):
        tables = (
            [[a, b], [own.sum() - a, rest.sum() - b]] for a, b in zip(own.sum(0), rest.sum(0), strict=True)
        )
        return [
            stats.chi2_contingency(t, False).pvalue for t in tables if t[0][0] * t[1][1] > t[0][1] * t[1][0]
        ]

    def by_ranks(own, rest):
        found = stats.mannwhitneyu(own, rest)
        return found.pvalue[found.statistic > len(own) * len(rest) / 2].tolist()

    matrix = sparse.csc_array(counts)
    with Workers(1) as workers:
        by_deal = dealt_chi_squared(matrix, sample, deals, tests, alpha, map)
        labellings, in_parts = np.vstack([sample.labels, deals]), iter([matrix[:, :5], matrix[:, 5:]])
        _, found = mann_whitney(in_parts, labellings, group_count, tests, alpha, workers)
    assert by_deal == [reported(each, by_chi2) for each in deals]
    assert any(found) and found == [reported(each, by_ranks) for each in deals]


def test_a_habit_is_a_keyword_and_a_burst_is_not():
    rows = [*sample_rows(), ("whale " * 40, "north"), *[(f"rare {word}", "south") for word in FILLER[:5]]]
    found = by_term(rows)
    assert {term for term, row in found.items() if row["verdict"] == "keyword"} == {"apple", "pear"}
    assert (found["whale"]["verdict"], found["whale"]["reason"]) == ("not confirmed", "concentrated")
    assert (found["rare"]["verdict"], found["rare"]["reason"]) == ("too rare to tell", None)


def test_the_effect_is_the_ratio_of_rates_where_nothing_is_bursty():
    rows = [
        (text + (" tide" * 4 if label == "north" else " tide x y z"), label) for text, label in sample_rows()
    ]
    tide = by_term(rows)["tide"]
    assert tide["effect"] == pytest.approx(2)
    assert 0 < tide["effect_low"] < 2 < tide["effect_high"]


def test_the_page_works_a_word_through_with_sums_that_add_up(tmp_path):
    marks = {"north": " tide" * 2, "south": " tide w"}
    built = built_from(
        tmp_path, [(text + marks[label], label) for text, label in sample_rows()], 'words = ["tide"]'
    )
    page = built.text()
    # 90 uses, in two halves of 630 tokens. Each text is half a use from the mean, so T's variance is 60/16.
    assert (
        "has 60.0 weighted uses out of 90.0" in page and "π = 0.500, would give it 45.0, so T = 15.0" in page
    )
    assert f"standard deviation of {np.sqrt(60 / 16 * 60 / 59):.1f}" in page
    assert "would have 45.0 uses" in page and "| All other tokens | 570 | 600 |" in page
    assert "is in 2 of the 2 chunks of **north**, and 2 of the 2 of **south**" in page
    assert re.search(
        r"\| `tide` \| \*\*north\*\* \| keyword \| 2.0 \(1\.\d+ to 2\.\d\) \| 95,238 \| 47,619 \|", page
    )


def test_the_classic_lists_follow_their_own_tests(tmp_path):
    texts = uneven_texts("ab")
    built = built_from(tmp_path, [(" ".join(text), label) for label in "ab" for text in texts[label]])
    own = [row for row in built.table("keywords") if row["group"] == "b"]
    shown = {
        each["table"]: [row[0].strip("“”") for row in each["rows"]]
        for each in built.results["page"]
        if "table" in each
    }
    for test, key, sign in (
        ("χ²", "chi2", -1),
        ("Mann", "mann_whitney_p", 1),
        ("difference", "difference", -1),
    ):
        (listed,) = [terms for caption, terms in shown.items() if caption.startswith(f"Top of b by {test}")]
        values = {row["term"]: sign * float(row[key]) for row in own}
        assert [values[term] for term in listed] == sorted(values.values())[:10]


def test_a_word_that_falls_short_says_why_in_its_own_numbers(tmp_path):
    rows = [*sample_rows(), ("whale " * 37, "north"), ("whale bara whale whale", "north")]
    page = built_from(tmp_path, rows).results["page"]
    (fallen,) = [each for each in page if "that are not keywords" in each.get("table", "")]
    assert [(row[0], row[-1]) for row in fallen["rows"]] == [
        ("“whale”", "one document has 37 of its 40 uses, and it is in 2 of the group's 32")
    ]


def test_the_finding_names_both_groups_words_and_marks_the_unconfirmed():
    rows = sample_rows(marks=("apple", "bara"))
    finding = analysed(rows).finding
    assert re.search(r"“apple” \(and, not confirmed, “\w+” and “\w+”\) for north", finding)
    assert re.search(r"“bara” \(and, not confirmed, [^)]+\) for south", finding)


def test_a_large_difference_that_fell_short_is_named_before_a_word_too_rare_to_tell():
    generator, marks = random.Random(0), {"north": "apple", "south": "pear"}
    rows = [
        (" ".join([*generator.sample(FILLER, len(FILLER)), mark, "gnu" * (n < 5 and mark == "apple")]), label)
        for n in range(30)
        for label, mark in marks.items()
    ]
    result = analysed([*rows, ("whale " * 30, "north")])
    order = [(row["term"], row["verdict"]) for row in result.rows if row["term"] in ("gnu", "whale")]
    assert order == [("gnu", "too rare to tell"), ("whale", "not confirmed")]
    assert "“apple” (and, not confirmed, “whale” and “gnu”) for north" in result.finding


def test_a_keyword_that_leads_only_because_its_side_is_shorter_is_named_as_such(tmp_path):
    texts = [f"the the the {text}" for text, _ in sample_rows(120)]
    rows = [
        (text + end, label, n) for n, text in enumerate(texts) for end, label in [("", "a"), (" pray", "b")]
    ]
    page = built_from(tmp_path, rows, 'unit = "pair"', ("text", "label", "pair")).text()
    named = re.search("lead only because it has less text: (.*)", page)[1]
    assert "`the`" in named and "pray" not in named


def test_too_few_units_are_named_as_the_cause_with_how_many_would_do():
    result = analysed(sample_rows(6), min_count=3)
    assert {row["verdict"] for row in result.rows} == {"too few units to tell"}
    assert "only 3 documents of north and 3 of south" in result.finding
    assert "differ among themselves" not in result.finding + result.caveat
    needed = int(re.search(r"About (\d+) documents on each side", result.finding)[1])
    assert "too few units to tell" not in verdicts(sample_rows(2 * needed), min_count=3).values()
    assert verdicts(sample_rows(4 * needed), min_count=3)["apple"] == "keyword"


def test_retweets_cannot_make_a_keyword_of_a_group_that_seems_to_use_it_less(tmp_path):
    rows = sample_rows(marks=("apple", "gold")) + [("Buy gold and more gold now", "north")] * 80
    built = built_from(tmp_path, rows)
    (gold,) = [row for row in built.table("keywords") if row["term"] == "gold"]
    assert (gold["group"], gold["count"], gold["other_count"]) == ("north", "160", "30")
    assert (gold["verdict"], gold["reason"]) == ("not confirmed", "copies")
    assert float(gold["effect"]) < 0 < float(gold["log_ratio"])
    assert "counted once, its uses are 2 against 30, and it is 0.0" in built.text()


def test_copies_are_blamed_only_where_they_supply_the_difference():
    rows = [*sample_rows(), ("whale " * 40, "north"), *[("eel " * 15 + "pie", "north")] * 3]
    found = by_term(rows)
    assert (found["whale"]["reason"], found["eel"]["reason"]) == ("concentrated", "copies")
    assert {row["verdict"] for term, row in found.items() if term in ("apple", "pear")} == {"keyword"}
    assert not [term for term in FILLER if found[term]["reason"] and found[term]["log_ratio"] < 0.3]


def test_a_few_uses_are_too_rare_to_tell_even_where_copies_turn_them_round():
    texts = [text for text, _ in sample_rows(146, marks=("a", "a"))]
    rows = [(text + " gnu" * (n < 2), "north") for n, text in enumerate(texts[:16])]
    rows += [rows[0], *((text + " gnu" * (n < 20), "south") for n, text in enumerate(texts[16:]))]
    row = by_term(rows)["gnu"]
    assert (row["group"], row["count"], row["verdict"]) == ("north", 3, "too rare to tell")


def test_copies_are_not_evidence():
    rows = sample_rows(marks=("same",)) + [("Buy gold now" + "!" * n, "north") for n in range(80)]
    assert "keyword" not in verdicts(rows).values()
    assert by_term(rows)["gold"]["reason"] == "copies"


def test_one_authors_habit_is_not_the_groups():
    rows = [(text + " indeed" * (n % 24 == 0), label) for n, (text, label) in enumerate(sample_rows(600))]
    assert verdicts(rows)["indeed"] == "keyword"
    assert verdicts(rows, units=[n % 24 for n in range(600)])["indeed"] == "not confirmed"


def test_authors_in_both_groups_count_once():
    result = reportgen.keywords(*zip(*sample_rows(600), strict=True), units=[n % 3 for n in range(600)])
    assert {row["verdict"] for row in result.rows} == {"too few units to tell"}
    assert result.rows[0]["term"] == "apple"
    assert "however large its difference" in result.finding


def test_random_authors_rarely_give_a_keyword():
    generator, hits = random.Random(0), 0
    for _ in range(20):
        styles = [[generator.gammavariate(0.5, 1) for _ in FILLER] for _ in range(16)]
        rows = [(" ".join(generator.choices(FILLER, styles[n % 16], k=40)), n % 2) for n in range(320)]
        hits += "keyword" in verdicts(rows, units=[n % 16 for n in range(320)]).values()
    assert hits <= 1


def test_each_group_against_the_rest():
    rows = sample_rows(90, marks=("apple", "pear", "apple"), labels=("a", "b", "c"))
    table = reportgen.keywords(*zip(*rows, strict=True)).rows
    assert [(r["group"], r["count"], r["other_count"]) for r in table if r["term"] == "apple"] == [
        ("a", 30, 30),
        ("c", 30, 30),
    ]
    assert [r["chi2"] for r in table if r["term"] == "pear"] == pytest.approx(
        [stats.chi2_contingency([[30, 0], [540, 1140]], False)[0]]
    )


def test_among_very_many_groups_only_some_have_tables_of_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.analyses.keywords.page.words.MOST_FOLDED", 2)
    rows = sample_rows(180, marks=("", "apple", "pear"), labels=("arts", "trade", "sport"))
    page = built_from(tmp_path, rows).text()
    assert "the 2 groups with most keywords" in page and page.count("Ranked list:") == 2


def test_stop_words_leave_the_tests_but_not_the_totals():
    rows = [(f"the {text} of mine", label) for text, label in sample_rows()]
    table = reportgen.keywords(*zip(*rows, strict=True), stop_words="english", phrases=2).rows
    assert not {word for row in table for word in row["term"].split()} & {"the", "of", "mine"}
    assert next(row["per_million"] for row in table if row["term"] == "apple") == pytest.approx(1e6 / 22)


def test_a_frequency_list_as_reference(tmp_path):
    files = {f"{n}.txt": text for n, (text, _) in enumerate(sample_rows(20, marks=("apple",)))}
    files |= {
        "list.csv": "word,count\nApple,3\napple,2\nbara,400\nother,9.595\nTotal,1e4\n",
        "reportgen.toml": 'reference = "list.csv"',
    }
    built = build(write(tmp_path / "in", files), tmp_path / "site")
    apple = next(row for row in built.table("keywords") if row["term"] == "apple")
    assert (apple["count"], apple["other_count"], apple["p"]) == ("20", "5", "")
    assert float(apple["chi2"]) == pytest.approx(stats.chi2_contingency([[20, 5], [360, 9995]], False)[0])
    assert "frequency list, which has no documents" in built.text()


def test_the_page_looks_words_up_and_quotes_different_documents(tmp_path):
    files = {
        "a.tsv": tsv(sample_rows(400, marks=("Apples", "pear"))),
        "reportgen.toml": 'words = ["APPLE", "absent"]\nstem = "english"',
    }
    built = build(write(tmp_path / "in", files), tmp_path / "site")
    assert built.results["keywords"]["looked_up"] == {"APPLE": [200, 0], "absent": [0, 0]}
    sources = [line.split("|")[-2] for line in built.text().split("\n") if "| **Apples** |" in line]
    assert len(set(sources)) == len(sources) == 3
    assert "English Snowball stems" in built.text()


def test_one_text_per_group_is_cut_into_chunks(tmp_path):
    rows = sample_rows(600)
    files = {
        f"{label}.txt": " ".join(text for text, own in rows if own == label) for label in ("north", "south")
    }
    built = build(write(tmp_path / "in", files), tmp_path / "site")
    assert built.results["keywords"]["units"]["per_group"] == [12, 12]  # 5,700 tokens each
    assert "these texts only" in built.text()
    assert not re.search("chunk|subfolder", str(built.results["findings"]))


def confounded_rows():
    """North mostly writes of the sea, and south of farms. Only "aye" is a habit of north's."""
    rows = []
    for n, (text, label) in enumerate(sample_rows(240, marks=("aye", "bara"))):
        topic = "sea" if (label == "north") == (n % 12 > 1) else "farm"
        rows.append((f"{text} {'boat' if topic == 'sea' else 'plough'}", label, topic))
    return rows


def test_within_shows_the_strata_and_the_words_that_only_they_explain(tmp_path):
    rows = [*confounded_rows(), ("a text on its own", "north", "sky")]
    built = built_from(tmp_path, rows, 'label = "label"\nwithin = "topic"', ("text", "label", "topic"))
    table = {row["term"]: row for row in built.table("keywords")}
    assert [table[word]["verdict"] for word in ("aye", "boat")] == ["keyword", "not confirmed"]
    assert [table[word]["keyword_without_within"] for word in ("aye", "boat", "deti")] == [
        "true",
        "true",
        "false",
    ]
    assert sorted(built.results["keywords"]["only_without_within"]) == ["boat", "plough"]
    page = built.text()
    assert "| “sea” | 120 | 100 | 20 |" in page
    assert "3 strata of 1 to 120 documents. 1 of them, with 1 document, has only one side" in page
    assert "2 others pass only when “topic” is ignored" in built.results["findings"][0]["answer"]
    # Deals keep the strata, so χ² goes on falling for the topic's two words.
    assert min(built.results["keywords"]["placebo"]["shuffled"]["chi2"]) >= 2


def test_strata_that_are_the_groups_compare_nothing():
    rows = sample_rows()
    result = analysed(rows, within=[label.upper() for _, label in rows])
    assert "Nothing can be compared" in result.finding
    assert "keyword" not in {row["verdict"] for row in result.rows}


def test_no_unit_is_named_even_as_a_stratum(tmp_path):
    rows = [(text, label, f"Zelda{n // 4}") for n, (text, label) in enumerate(sample_rows(80))]
    built = built_from(tmp_path, rows, 'unit = "speaker"\nwithin = "speaker"', ("text", "label", "speaker"))
    assert "20 strata of 4 documents" in built.text()
    assert not [name for name, content in snapshot(built.folder).items() if b"Zelda" in content]


def test_each_of_several_labels_is_compared_with_the_texts_without_it(tmp_path):
    sets = ["joy", "fear", "joy,fear", "calm"]
    rows = [
        (f"{text} {sets[n % 4].replace('joy', 'smile').replace('fear', 'run')}", sets[n % 4])
        for n, (text, _) in enumerate(sample_rows(120, marks=("same",)))
    ]
    built = built_from(
        tmp_path, [(text.replace(",", " "), labels) for text, labels in rows], 'multilabel = ","'
    )
    found = {
        (row["term"], row["group"]): row for row in built.table("keywords") if row["verdict"] == "keyword"
    }
    assert set(found) == {("smile", "joy"), ("run", "fear"), ("calm", "calm")}
    # 30 texts of 20 tokens and 30 of 21 have the label, and 60 of 20 do not.
    chi2 = stats.chi2_contingency([[60, 0], [1230 - 60, 1200]], correction=False).statistic
    assert float(found["smile", "joy"]["chi2"]) == pytest.approx(chi2)
    assert built.results["keywords"]["placebo"]["real"]["verdict"] == 3
    assert "by Mann-Whitney" not in built.text() and {row["mann_whitney_p"] for row in found.values()} == {""}


def test_the_api_takes_a_frame_and_every_way_to_compare():
    frame = pd.DataFrame(confounded_rows(), columns=["body", "side", "topic"]).assign(year=range(1800, 2040))

    def keywords(**options):
        rows = reportgen.keywords(frame, text="body", jobs=1, **options).rows
        return {(row["term"], row["group"]) for row in rows if row["verdict"] == "keyword"}

    assert ("boat", "north") in keywords(label="side")
    habits = {("aye", "north"), ("bara", "south")}
    assert keywords(label="side", within="topic") == habits
    assert keywords(label="side", exclude={"topic": ["farm"]}) - habits == set()
    assert ("aye", "north") in keywords(label="side", where={"topic": ["sea"]})
    assert ("boat", "wet") in keywords(label="topic", recode={"topic": {"wet": ["sea"], "dry": ["farm"]}})
    assert keywords(label="year", bins={"year": [1920]}) == set()


def test_the_api_gives_what_every_analysis_found():
    rows = sample_rows(90)
    frame = {
        "text": [text + " wire" * (n >= 60) for n, (text, _) in enumerate(rows)],
        "year": range(1900, 1990),
    }
    frame["side"] = [label for _, label in rows]
    result = reportgen.keywords(
        frame, "side", time="year", words=["apple"], categories={"fruit": ["pea*"]}, jobs=1
    )
    assert set(result.to_frame("planned")["entry"]) == {"apple", "fruit"}
    assert result.to_frame("trends").query("verdict == 'keyword'")["term"].tolist() == ["wire"]
    answers = " ".join(each["answer"] for each in result.findings)
    assert all(each in answers for each in ("planned", "tell north and south apart", "rose"))
    assert result.finding == result.findings[0]["answer"]
    alone = reportgen.keywords(frame, time="year", jobs=1)
    assert "keywords" not in alone.tables and "wire" in alone.finding
    assert [row["term"] for row in alone.rows if row["verdict"] == "keyword"] == ["wire"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "labels to compare, or a time"),
        ({"label": "sid"}, 'no column "sid"'),
        ({"label": "side", "labels": "side"}, "not both"),
        ({"label": "side", "text": "bod"}, 'no column "bod"'),
    ],
)
def test_the_api_says_what_is_missing(options, message):
    with pytest.raises(reportgen.Problem, match=message):
        reportgen.keywords(pd.DataFrame(sample_rows(), columns=["text", "side"]), **options)


def test_the_platforms_have_the_keywords_that_a_reader_expects(real, tmp_path):
    built = build(real("platforms"), tmp_path)
    found = {row["term"] for row in built.table("keywords") if row["verdict"] == "keyword"}
    assert len(found) >= 30 and found >= {"biden", "president", "administration", "republicans", "restore"}


def test_the_genres_of_gum_have_hundreds_of_keywords(real, tmp_path):
    built = build(real("gum"), tmp_path, "--label", "genre", "--only", "keywords")
    found = {(row["term"], row["group"]) for row in built.table("keywords") if row["verdict"] == "keyword"}
    assert len(found) >= 350 and ("court", "court") in found


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(FILLER[:5]), max_size=12).map(" ".join),
            st.sampled_from("abc"),
            st.integers(0, 7),
            st.sampled_from("xy"),
            st.integers(1, 6),
        ),
        min_size=4,
        max_size=25,
    ),
    st.sets(st.sampled_from(["unit", "within"])),
)
def test_any_small_study_has_rows_that_agree_with_themselves(drawn, roles):
    rows = [("bara bara deti", "a", 0, "x"), ("deti kiso bara", "b", 1, "y")]
    rows += [row[:4] for row in drawn for _ in range(row[4])]
    frame = pd.DataFrame(rows, columns=["text", "label", "unit", "within"]).query("text != ''")
    study = make_study(
        Settings(min_count=2, only="keywords"),
        data=frame,
        text="text",
        label="label",
        **{r: r for r in roles},
    )
    context = run_analyses(study, jobs=1)
    for row in context.tables()["keywords"].to_pylist():
        own = frame[frame["label"] == row["group"]]["text"]
        assert row["count"] == " ".join(own).split().count(row["term"])
        assert row["per_million"] >= row["other_per_million"] * (1 - 1e-12)
        assert 0 < row["p"] <= 1 and row["p"] * (1 - 1e-9) <= row["q"] <= 1
        assert (row["reason"] is not None) == (row["verdict"] == "not confirmed")
        assert row["verdict"] != "keyword" or (row["effect_low"] > 0 and row["q"] <= 0.05)
    texts = [each.text for each in walk(write_report(context).sections) if isinstance(each, Paragraph)]
    assert not re.search(r"\b(nan|inf|None)\b(?! is| of)", " ".join(texts))
