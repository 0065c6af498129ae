"""The published counts and scores of real data sets."""

import csv
from difflib import SequenceMatcher

import nltk
import numpy as np
import pytest

from reportgen.analyses.keywords.analysis import KeywordAnalysis
from reportgen.analyses.registry import analyse
from reportgen.counting.count import count_corpus, count_study
from reportgen.reading.documents.formats import read_file
from reportgen.stats.keyness import Counts, log_odds_z
from reportgen.support.spool import Texts
from reportgen.support.workers import Workers
from tests.conftest import ROOT, build, items, load, run, write
from tests.shared import SHARED

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def punkt(real, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(real("nltk_data"))])


@pytest.mark.parametrize(
    ("name", "documents", "groups", "sizes"),
    [
        ("sotu", 182, 2, {"democrat": 90, "republican": 92}),
        ("bbc", 2225, 5, {"business": 510, "entertainment": 386, "politics": 417, "sport": 511, "tech": 401}),
        ("loc", 18_900, 21, {}),
        ("banking77", 13_083, 77, {}),
        ("sms-tsv", 5574, 2, {"ham": 4827, "spam": 747}),
        ("sms-csv", 5572, 2, {"ham": 4825, "spam": 747}),
        ("gnad", 1028, 9, {"Web": 168, "Kultur": 54}),
        ("waimai", 11_987, 2, {"0": 7987, "1": 4000}),
        ("eltec-fr", 20, 2, {"1840-1859": 10}),
        ("manifestos-docx", 2, 2, {}),
    ],
)
def test_sets_read_with_no_settings(real, name, documents, groups, sizes):
    study = load(real(name))
    assert (len(study.design.groups), len(study.design.labels), study.audit.left_out) == (
        documents,
        groups,
        [],
    )
    assert (
        sizes.items() <= dict(zip(study.design.labels, np.bincount(study.design.groups), strict=True)).items()
    )


def test_platforms_equals_the_notebook(real, punkt, tmp_path):
    built = build(real("platforms"), tmp_path, "--tokenizer", "nltk", "--min-count", 1)
    ours = {row["term"]: row for row in built.table("keywords")}
    with (SHARED / "expected/platforms.csv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file))
    assert len(ours) == len(expected)
    for theirs in expected:
        row = ours["'" * (theirs["term"][0] in "=+-@") + theirs["term"]]
        other = "democrat" if row["group"] == "republican" else "republican"
        assert (row["count"], row["other_count"]) == (theirs[row["group"]], theirs[other])
        for name in ("chi2", "mann_whitney_p"):
            assert float(row[name]) == pytest.approx(float(theirs[name]), rel=1e-6, abs=0)
    assert "<code>3.</code>, <code>4.</code>" in built.text() and "often come from layout" in built.text()


def test_without_punkt_the_error_gives_the_command(real, tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    nltk.tokenize._get_punkt_tokenizer.cache_clear()
    assert (
        "nltk.downloader punkt_tab"
        in run("build", real("platforms"), "-o", tmp_path, "--jobs", 1, "--tokenizer", "nltk").stderr
    )


def test_log_odds_with_a_flat_prior(real, punkt):
    sides = [
        [each.lower() for each in nltk.word_tokenize(text)]
        for text, _ in sorted(items(load(real("platforms"))), key=lambda item: item[1])
    ]
    expected = {"president": 4.75, "biden": 4.27, "republicans": -13.45, "our": -11.23, "climate": 0.69}
    t = Counts.of(*([side.count(word) for word in expected] for side in sides), *map(len, sides))
    assert log_odds_z(t, 0.01, 0.01 * len({*sides[0], *sides[1]})) == pytest.approx(
        list(expected.values()), abs=0.011
    )


def test_the_default_tokenizer_makes_no_keywords_of_list_numerals(real):
    with Workers(1) as workers:
        study = load(real("platforms"))
        words = analyse(study, count_study(study, workers), workers).find(KeywordAnalysis).words
    leading = words.terms(row for each in words.listings for row in each.top + each.by_mann_whitney)
    assert not {"1", "2", "3", "4", "5"} & set(leading)


def test_convote_equals_the_notebook(real, tmp_path):
    files = {
        path.name: path.read_bytes()
        for path in [*real("convote").iterdir(), ROOT / "corpora/convote/reportgen.toml"]
    }
    built = build(write(tmp_path / "in", files), tmp_path / "site", "--only", "classifiers")
    results = built.results["classifiers"]
    systems = {(row["split"], row["system"]): row for row in results["systems"]}
    pairs = {
        (row["split"], row["system"]): row for row in results["comparisons"] if row["other"] == "majority"
    }
    assert [
        systems[split, name]["correct"] for split in ("dev", "test") for name in ("majority", "political")
    ] == [130, 139, 467, 507]
    assert [systems[split, "unigram"]["correct"] for split in ("dev", "test")] == pytest.approx(
        [178, 562], abs=1
    )
    dev = systems["dev", "political"]
    assert [
        dev[key] for key in ("z", "wald_low", "wald_high", "critical_low", "critical_high")
    ] == pytest.approx([1.127, 0.480, 0.602, 0.445, 0.567], abs=5e-4)
    assert [dev[key] for key in ("z_p", "p", "accuracy_low", "accuracy_high")] == pytest.approx(
        [0.2599, 0.1641, 0.4798, 0.6007], abs=5e-5
    )
    assert (systems["test", "political"]["z"], systems["test", "political"]["p"]) == pytest.approx(
        (2.777, 0.000581), rel=1e-3
    )
    assert [
        (pairs[split, "political"]["only_system"], pairs[split, "political"]["only_other"])
        for split in ("dev", "test")
    ] == [(25, 16), (88, 48)]
    unigram = systems["dev", "unigram"]
    assert (unigram["z"], unigram["wald_low"], unigram["wald_high"]) == pytest.approx(
        (6.489, 0.636, 0.749), rel=0.03
    )
    assert (pairs["dev", "unigram"]["only_system"], pairs["dev", "unigram"]["only_other"]) == pytest.approx(
        (85, 37), abs=1
    )
    assert unigram["p"] == pytest.approx(1.17e-5, rel=0.7)
    assert [results["splits"][split]["texts_also_in_train"] for split in ("dev", "test")] == [42, 107]


def test_sst2(real, tmp_path):
    built = build(real("sst2"), tmp_path)
    assert [(row["system"], row["correct"]) for row in built.table("systems")][:2] == [
        ("lstm", "1603"),
        ("cnn", "1561"),
    ]
    pair = built.table("comparisons")[0]
    assert (pair["only_system"], pair["only_other"], float(pair["p"])) == (
        "101",
        "59",
        pytest.approx(0.000876126),
    )


@pytest.mark.parametrize(
    ("name", "correct", "f1"), [("tweet-emotion", 1185, 0.798272), ("tweet-sentiment", 8884, 0.723141)]
)
def test_tweets(real, tmp_path, name, correct, f1):
    best = build(real(name), tmp_path, "--only", "classifiers").results["classifiers"]["systems"][0]
    assert (best["system"], best["correct"], best["macro_f1"]) == (
        "roberta",
        correct,
        pytest.approx(f1, abs=1e-6),
    )
    if name == "tweet-sentiment":
        assert (best["macro_f1_low"], best["macro_f1_high"]) == pytest.approx((0.715, 0.731), abs=0.001)


def corpus_of(study, texts=None):
    with Workers(1) as workers:
        return count_corpus(texts or study.documents.texts, study.settings, workers)


def test_formats_agree(real):
    html, plain = corpus_of(load(real("alice"))).lengths
    assert html == pytest.approx(plain, rel=0.05)
    # These PDFs hold only the declaration's first pages, so the text is cut where its PDF ends.
    folder, study, sizes = real("udhr"), load(real("udhr")), []
    for language in ("chinese", "english", "french", "greek", "russian"):
        pdf, text = (
            read_file(str(folder), f"{kind}/{language}.{kind}").documents[0].text for kind in ("pdf", "txt")
        )
        corpus = corpus_of(study, Texts([pdf, text]))
        ours, theirs = (corpus.stream.layers[0].read(*corpus.starts[n : n + 2]).tolist() for n in (0, 1))
        last = [
            each for each in SequenceMatcher(None, ours, theirs, False).get_matching_blocks() if each.size > 5
        ][-1]
        sizes.append((len(ours), last.b + last.size))
    in_pdf, in_text = np.sum(sizes, axis=0)
    assert in_pdf == pytest.approx(in_text, rel=0.05)


def test_legacy_accents_and_chinese_words_survive(real):
    assert {"européenne", "für", "política"} <= set(corpus_of(load(real("eu-manifestos"))).words)
    assert {"好吃", "味道", "小时"} <= set(corpus_of(load(real("waimai"))).words)
