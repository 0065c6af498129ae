from collections import Counter
from itertools import groupby, islice, product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from reportgen.counting import count as counting
from reportgen.counting import phrases, pieces, stream
from reportgen.counting.tokenizers.words import _PLAIN_PIECE, Words
from reportgen.model.audit import Audit
from reportgen.problems import Problem
from reportgen.reading.word_lists import read_reference, read_stop_words
from reportgen.settings import Settings
from reportgen.settings.languages import LEMMA_CODES, STOP_LISTS
from reportgen.support import spool
from reportgen.support.workers import Workers
from tests.conftest import write


def counted(texts, **settings):
    with Workers(2) as workers:
        return counting.count_corpus(spool.Texts(texts), Settings(**settings), workers)


def tokens(text, **settings):
    corpus = counted([text], **settings)
    return [corpus.words[each] for each in corpus.stream.layers[0].read(0, corpus.starts[-1])]


def terms_of(corpus):
    return [" ".join(corpus.words[word] for word in corpus.words_of(n)) for n in range(corpus.term_count)]


@given(st.lists(st.sampled_from(["ash", "elm", "oak", "."]), max_size=40))
def test_each_phrase_is_found_by_its_words(words):
    corpus = counted([" ".join(words)], phrases=3, min_count=2)
    names = [" ".join(each) for size in (1, 2, 3, 4) for each in product(("ash", "elm", "oak"), repeat=size)]
    terms = terms_of(corpus)
    assert corpus.look_up(names) == [terms.index(name) if name in terms else None for name in names]


def rows(corpus):
    terms = terms_of(corpus)
    return [{terms[term]: row[term] for term in np.flatnonzero(row)} for row in corpus.matrix.toarray()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t STOP, don't!", ["don't", "stop", "don't"]),
        ("cafe\u0301 café hy\xadphen", ["café", "café", "hyphen"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("味道很好，没有", ["味道", "很好", "没有"]),
        ("مرحبا، بالعالم", ["مرحبا", "بالعالم"]),
        ("ภาษาไทย", ["ภาษา", "ไทย"]),
        ("1. Cut 3.5 by 4.\n 12) Grow\n2024. Yes", ["cut", "3.5", "by", "4", "grow", "2024", "yes"]),
        ("— … !", []),
    ],
)
def test_words(text, expected):
    assert tokens(text) == expected


def test_options():
    assert tokens("The the, THE", tokenizer="whitespace") == ["The", "the,", "THE"]
    assert tokens("The the", keep_case=True) == ["The", "the"]
    assert tokens("Running runs", stem="english") == ["run", "run"]


def test_phrases_stop_at_punctuation_and_documents():
    corpus = counted(["a b c. a b", "c a b c"], phrases=3, min_count=2)
    assert rows(corpus) == [
        {"a": 2, "b": 2, "c": 1, "a b": 2, "b c": 1, "a b c": 1},
        {"a": 1, "b": 1, "c": 2, "a b": 1, "b c": 1, "a b c": 1},
    ]
    assert corpus.lengths.tolist() == [5, 4]


@pytest.fixture
def tiny_batches(monkeypatch):
    monkeypatch.setattr(spool, "PASSAGE_BYTES", 5)
    monkeypatch.setattr(pieces, "BATCH_BYTES", 16)
    monkeypatch.setattr(counting, "SLOW_BATCH_BYTES", 8)
    monkeypatch.setattr(stream, "BATCH_TOKENS", 4)
    monkeypatch.setattr(pieces, "MOST_UNMERGED", 2)
    monkeypatch.setattr(phrases, "BLOCK_BITS", 3)
    monkeypatch.setattr(phrases, "MERGED_KEYS", 4)
    monkeypatch.setattr(phrases, "IN_MEMORY", 64)
    monkeypatch.setattr(phrases, "SAMPLE_STEP", 2)


texts = st.lists(st.text("abÉé'.,- \n\t\u2003好吃", max_size=30), min_size=1, max_size=8)


@given(texts)
def test_counts_equal_a_plain_loop_however_the_work_is_batched(tiny_batches, texts):
    assert rows(counted(texts, tokenizer="whitespace")) == [Counter(text.split()) for text in texts]
    words = [
        [each for each in WordBreaker(text.lower(), "en") if any(map(str.isalpha, each))] for text in texts
    ]
    corpus = counted(texts)
    assert rows(corpus) == list(map(Counter, words))
    assert corpus.first_copy.tolist() == list(map(words.index, words))


@given(st.lists(st.lists(st.sampled_from("xyz"), max_size=12), min_size=1, max_size=6), st.integers(1, 3))
def test_phrase_counts_equal_a_plain_loop(tiny_batches, documents, least):
    expected = [
        Counter(" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1))
        for words in documents
    ]
    totals = sum(expected, Counter())
    expected = [
        {term: n for term, n in row.items() if len(term) == 1 or totals[term] >= least} for row in expected
    ]
    assert rows(counted(list(map(" ".join, documents)), phrases=3, min_count=least)) == expected


def breaks(corpus):
    return corpus.breaks.read(0, corpus.breaks.size).tolist()


def test_each_token_knows_the_break_before_it(tiny_batches):
    corpus = counted(["Dr. Li, well-known (here) left. Title\n\nText\n2. So 好。吃", "", "next one"])
    #                         dr li well known here left title text so 好 吃 next one
    assert breaks(corpus) == [2, 1, 1, 0, 1, 1, 2, 2, 2, 0, 2, 2, 0]
    assert breaks(corpus.select(np.array([2, 0])))[:5] == [2, 0, 2, 1, 1]
    assert breaks(counted(['Mr. Li left." He, too'], tokenizer="whitespace")) == [2, 0, 0, 2, 0]


messy = st.lists(
    st.lists(
        st.sampled_from([*"ab É'.,- \n\t\xa0\u200b好吃ﬁ#@😂", "\n1. ", " 2) ", " l'a", "\n\n"]), max_size=30
    ).map("".join),
    min_size=1,
    max_size=5,
)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@given(messy)
def test_every_token_is_found_again_in_its_text(tiny_batches, tokenizer, texts):
    corpus = counted(texts, tokenizer=tokenizer).select(np.arange(len(texts))[::-1])
    for position, term in enumerate(corpus.stream.layers[0].read(0, corpus.starts[-1])):
        before, word, after = corpus.text_around(position, position + 1)
        assert corpus.tokenizer.fold(word) == corpus.words[term]
        assert before + word + after == corpus.tokenizer.readable(
            texts[-1 - corpus.document_at(position)].strip()
        )


@given(st.from_regex(_PLAIN_PIECE, fullmatch=True))
def test_a_plain_piece_is_cut_where_unicode_cuts_it(piece):
    found = [piece[lead : len(piece) - trail] for lead, trail in Words().margins(piece)]
    assert found == [each for each in WordBreaker(piece, "en") if any(map(str.isalnum, each))]


def test_the_text_around_a_stretch(tiny_batches):
    corpus = counted(["no", "One, two (three) four five.", "no"], stem="english")
    assert corpus.text_around(2, 5, reach=4) == ("ne, ", "two (three) four", " fiv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("quoi\u202f? a\u2009b\u3000c\xa0d", "quoi a b c d"),
        ("\u200ewo\u2060rd\u200f wo\u200brd w\u200dord\ufe0f \u202bword\u202c", "word word word word"),
        ("ﬂow eﬀort ｆｕｌｌ 𝐛𝐨𝐥𝐝 Acme™", "flow effort full bold acme"),
        ("می\u200cروم", "می\u200cروم"),
        (
            "L’île qu'il jusqu'à dell'anno un'ora n'y l´eau",
            "l' île qu' il jusqu' à dell' anno un' ora n' y l' eau",
        ),
        (
            "aujourd'hui it's we'll o'clock O'Hara d'you c'mon 'all'",
            "aujourd'hui it's we'll o'clock o'hara d'you c'mon all",
        ),
        (
            "#Vote#now vote (@Some_one) #1 C# a.b@mail.example,",
            "#vote #now vote @some_one 1 c a.b@mail.example",
        ),
        (
            "(https://a.example/x_(y)?k=1&j=2#z). www.b.example, c.ly/Ab and/or",
            "https://a.example/x_(y) www.b.example c.ly/ab and or",
        ),
        ("看https://a.example/p很好", "看 https://a.example/p 很好"),
        ("so😀😀 ❤️❤ 👩🏽\u200d🔬 🇧🇷🇰🇪 © •", "so 😀 😀 ❤ ❤ 👩🏽\u200d🔬 🇧🇷 🇰🇪"),
    ],
)
def test_one_word_is_one_token(text, expected):
    assert tokens(text) == expected.split()


def test_turkish_capitals_follow_the_language():
    assert tokens("ISIK İz") == ["isik", "iz"]
    assert tokens("ISIK İz", language="turkish") == tokens("ISIK İz", stop_words="turkish") == ["ısık", "iz"]


def test_a_stem_is_shown_by_its_commonest_form():
    corpus = counted(["Studied studies", "very studies"], stem="english", phrases=2, min_count=1)
    assert corpus.shown(np.array(corpus.look_up(["study", "very", "very studied"]))) == [
        "studies",
        "very",
        "very studies",
    ]
    second = corpus.select(np.array([1]))
    assert [second.written.forms[n] for n in second.written.stream.read(0, 2)] == ["very", "studies"]


def test_lemmas_and_stop_words_of_a_language():
    corpus = counted(["J'avais les journaux et l'autre journal"], lemmas="french")
    assert corpus.forms[corpus.index["journal"]] == ["journal", "journaux"]
    for each in (corpus, counted(["j'avais l'autre journal"])):
        is_stop = each.is_stop_word(read_stop_words(".", "french", Audit()))
        assert np.array(terms_of(each))[~is_stop].tolist() == ["journal"]


def test_every_language_that_can_be_named_has_its_list():
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert all(len(read_stop_words(".", language, Audit())) > 20 for language in STOP_LISTS)
    assert set(LEMMA_CODES.values()) <= set(SUPPORTED_LANGUAGES)
    with pytest.raises(Problem, match='Did you mean "french"'):
        read_stop_words(".", "frensh", Audit())


@pytest.mark.parametrize(
    "table",
    [
        "1\tthe\t90\n2\tof\t40\n3\tcat\t40\n",
        "the,90,1\nof,40,2\ncat,40,2\n",
        "1.\t90\tthe\n2.\t40\tof\n3.\t40\tcat\n",
        "rank,word,hits\n1,the,90\n5,of,40\n9,cat,40\n",
    ],
)
def test_a_frequency_lists_ranks_are_not_its_counts(tmp_path, table):
    write(tmp_path, {"list.csv": table})
    assert read_reference(str(tmp_path), "list.csv", Audit()) == {"the": 90, "of": 40, "cat": 40}


def prose(length, seed):
    return " ".join(f"w{n}" for n in np.random.default_rng(seed).integers(0, 500, length))


def test_retweets_and_form_letters_are_near_copies():
    tweet, letter, article = "Bridge closed until the morning", prose(40, 1), prose(3000, 2)
    families = [
        [tweet, f"RT @desk: {tweet} https://s.example/1", f"RT @other: {tweet}", f"{tweet} s.ly/2"],
        [f"Dear member{n}, {letter} Yours, name{n} of town{n}" for n in range(6)],
        [article, f"{prose(300, 3)} {article}"],
        [f"@user{n} {prose(12, 4)}" for n in range(2)],
    ]
    corpus = counted([text for family in families for text in family])
    assert corpus.first_near_copy.tolist() == [0] * 4 + [4] * 6 + [10] * 2 + [12] * 2
    assert corpus.first_copy.tolist() == list(range(14))
    assert corpus.select(np.array([11, 3, 10])).first_near_copy.tolist() == [0, 1, 0]


def test_texts_that_really_differ_are_not_near_copies():
    texts = [
        *(f"{prose(15, 0)} group{n} today" for n in range(8)),
        *(f"{prose(30, 1)} {verb}" for verb in ("arrived", "vanished")),
        *(f"{prose(100, 2)} {prose(60, 10 + n)}" for n in range(8)),
        *(f"@person{n} should resign now" for n in range(3)),
        *(f"https://a.example/{n}" for n in range(3)),
    ]
    assert counted(texts).first_near_copy.tolist() == list(range(len(texts)))


def test_nltks_tokens_are_found_again_in_their_text(monkeypatch):
    import nltk

    monkeypatch.setattr(nltk, "word_tokenize", nltk.NLTKWordTokenizer().tokenize)  # needs no download
    corpus = counted(["x", 'İt é "can\'t" go.'], tokenizer="nltk").select(np.array([1]))
    assert [corpus.text_around(n, n + 1)[1] for n in range(8)] == [
        "İt",
        "é",
        '"',
        "ca",
        "n't",
        '"',
        "go",
        ".",
    ]


def test_german_nouns_are_not_taken_for_verbs():
    corpus = counted(["Die Bäume waren hoch, ein Baum war klein. Häuser und ein Haus."], lemmas="german")
    assert [corpus.totals[term] for term in corpus.look_up(["baum", "Häuser", "sein"])] == [2, 2, 2]


@pytest.mark.parametrize(
    ("language", "text"),
    [("greek", "και της είναι άλογο"), ("romanian", "și şi în să cal"), ("turkish", "nasıl şu şey at")],
)
def test_stop_lists_fit_the_language_as_it_is_written(language, text):
    corpus = counted([text], language=language)
    is_stop = corpus.is_stop_word(read_stop_words(".", language, Audit()))
    assert np.array(terms_of(corpus))[~is_stop].tolist() == text.split()[-1:]


@pytest.mark.parametrize(
    "text",
    [
        "the 90\n, 70\ncat 40\n",
        "     90 the\n     70 ,\n     40 cat\n",
        "1 90 the det\n2 70 , pun\n3 40 cat n\n",
        "#Word Types: 3\n#Word Tokens: 200\n1\t90\tthe\t\n2\t70\t,\t\n3\t40\tcat\t\n",
        'the,90\n",",70\ncat,40\n',
    ],
)
def test_frequency_lists_as_tools_write_them(tmp_path, text):
    write(tmp_path, {"list.txt": text})
    assert read_reference(str(tmp_path), "list.txt", Audit()) == {"the": 90, ",": 70, "cat": 40}


def test_a_repost_may_add_a_comment_a_hashtag_or_an_emoji():
    tweet = prose(12, 1)
    copies = [tweet, f"so true RT @desk: {tweet}", f"{tweet} #news", f"{tweet} 😂😂"]
    others = [f"{prose(15, 2)} RT @desk: {tweet}", "what a day 😂", "what a day 😡", "the end rt", "@a b c"]
    assert counted(copies + others).first_near_copy.tolist() == [0, 0, 0, 0, 4, 5, 6, 7, 8]


def test_tag_characters_belong_to_flags_only():
    wales = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbwls\x7f")
    assert tokens(f"wo\U000e0041\U000e0042rd {wales}") == ["word", wales]


def test_an_elision_before_a_quotation_or_a_number():
    assert tokens("l'«eau» l'8") == ["l'", "eau", "l'", "8"]


def test_a_code_beside_page_numbers_is_no_phone_number():
    pages = " ".join(f"text 21-40417 {page} text" for page in range(10, 30))
    phones = "ring 030 48213 67 or 555-0143 or 500-1000 or " * 9
    varied = " ".join(f"ring 202 555 0177 {hour} ring" for hour in range(10, 30))
    corpus = counted(
        [pages, phones, varied, *(f"ring +49 30 91827 {n} ring" for n in (11, 11, 11, 12, 13, 14))]
    )
    shown = [
        each
        for each in ("40417", "1000", "48213", "0143", "0177", "91827")
        if each in corpus.shown(np.arange(corpus.term_count))
    ]
    assert shown == ["40417", "1000"]


def test_an_english_lemma_keeps_its_negation():
    assert tokens("It's done, isn't it? We don’t", lemmas="english") == [
        "it's",
        "do",
        "isn't",
        "it",
        "we",
        "don't",
    ]


@pytest.mark.parametrize("options", [{}, {"keep_case": True}, {"has_dotless_i": True}])
@given(
    st.lists(
        st.lists(
            st.sampled_from(["I", "b", "Messrs", "Islands", "'s", "Dr", *',.;:!?()"é1-']), max_size=6
        ).map("".join)
    )
)
def test_simple_pieces_are_cut_as_icu_cuts_them(options, some):
    def by_piece(cut):
        found, sizes = cut(pa.array(some, pa.string()))
        rest = iter(found.to_pylist())
        # Of several marks in a row, only the strongest matters.
        return [
            [
                each
                for is_word, run in groupby(islice(rest, size), lambda t: bool(t.strip()))
                for each in (run if is_word else [max(run)])
            ]
            for size in sizes.tolist()
        ]

    tokenizer = Words(**options)
    assert by_piece(tokenizer.cut) == by_piece(tokenizer._cut_by_icu)


def test_word_lists_are_read_in_the_given_encoding(tmp_path):
    write(tmp_path, {"stop.txt": "и".encode("cp1251"), "list.txt": "и 9\nя 4\nв 3".encode("cp1251")})
    assert read_stop_words(str(tmp_path), "stop.txt", Audit(), "cp1251") == ["и"]
    assert read_reference(str(tmp_path), "list.txt", Audit(), "cp1251") == {"и": 9, "я": 4, "в": 3}


def test_a_stem_is_shown_as_the_kept_documents_write_it():
    kept = counted(["walking " * 3, "walks walks"], stem="english").select(np.array([1]))
    assert kept.shown(np.array([0])) == kept.forms[0] == ["walks"]
