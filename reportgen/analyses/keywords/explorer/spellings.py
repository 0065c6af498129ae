"""What the explorer knows of spellings that have no row: other forms of its terms, and untested words.

They travel as checksums because these are short. A checksum hides nothing, since anyone can try every name or
number against it, so only what could be printed on the page has one.
"""

from enum import IntEnum
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa

from reportgen.analyses.keywords.explorer.packing import pack
from reportgen.analyses.keywords.page.words import Words
from reportgen.analyses.keywords.tally import compared_totals
from reportgen.counting.stream import uses_in
from reportgen.support.arrays import Array

MOST_SPELLINGS = 60_000


class Status(IntEnum):
    FORM = 0
    """Of a term that the page holds."""
    RARE = 1
    STOP_WORD = 2
    NOT_HELD = 3


def _public_spellings(words: Words, is_wanted: Array) -> tuple[list[str], Array]:
    """The commonest spellings, and the term of each of these and of the rest."""
    corpus, settings = words.corpus, words.study.settings
    is_wanted = is_wanted & ~corpus.is_private
    terms = np.flatnonzero(is_wanted)
    texts, uses = corpus.shown_array(terms), corpus.totals[terms]
    if corpus.forms:
        # Counted afresh, since the corpus also lists the forms of documents that the study leaves out.
        written = corpus.written
        form_uses = uses_in(written.stream, len(written.forms))
        forms = np.flatnonzero((form_uses > 0) & is_wanted[written.term_of])
        texts = pa.concat_arrays([texts, pa.array(written.forms, texts.type).take(forms)])
        terms, uses = np.append(terms, written.term_of[forms]), np.append(uses, form_uses[forms])
    is_told = uses >= settings.min_count
    if settings.quotes:  # a rare ending of a common word gives nothing away, but a rare number does
        rare = np.flatnonzero(~is_told)
        is_told[rare] = [not any(map(str.isdigit, each)) for each in texts.take(rare).to_pylist()]
    told = np.flatnonzero(is_told)
    order = (uses.max(initial=0) - uses[told]) * len(uses) + told  # one key sorts ten times as fast as two
    order = np.sort(order) % max(len(uses), 1)
    return texts.take(order[:MOST_SPELLINGS]).to_pylist(), terms[order]


def spellings(words: Words, held: Array) -> dict[str, Any]:
    """Each one's status, with its uses or, for a form, its term's place among the `held` terms."""
    corpus, settings = words.corpus, words.study.settings
    totals = compared_totals(words.study.design, corpus)
    status = np.where(totals < settings.min_count, Status.RARE, Status.STOP_WORD)
    status[words.result.tested], status[held] = Status.NOT_HELD, Status.FORM
    numbers = totals.copy()
    numbers[held] = np.arange(len(held))
    # A name used once can identify someone, so rare words are told only where nothing is to be hidden.
    tells_rare = settings.quotes and not settings.mask
    is_wanted = corpus.totals >= (1 if tells_rare else settings.min_count)
    is_wanted[held] = bool(corpus.forms)
    phrases = slice(corpus.word_count, None)
    is_wanted[phrases] &= np.isin(status[phrases], (Status.STOP_WORD, Status.NOT_HELD))
    is_wanted[phrases] &= not words.study.reference
    texts, found = _public_spellings(words, is_wanted)
    checksums = np.array([crc32(text.encode(errors="replace")) for text in texts], np.int64)
    sums, firsts = np.unique(checksums, return_index=True)
    terms, left_out = found[firsts], found[MOST_SPELLINGS:]
    return {
        "steps": pack(np.diff(sums, prepend=0)),
        "status": pack(status[terms]),
        "numbers": pack(numbers[terms]),
        "isComplete": tells_rare and not len(left_out),
        "isCut": bool((corpus.totals[left_out] >= settings.min_count).any()),
    }
