"""Count a study's texts: split at white space, tokenise each distinct piece once, then expand."""

import dataclasses
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from reportgen.counting.copies import find_copies
from reportgen.counting.corpus import Corpus
from reportgen.counting.numbering import encode_together
from reportgen.counting.phrases import find_phrases
from reportgen.counting.pieces import SLOW_BATCH_BYTES, Batch, Pieces, split_pieces
from reportgen.counting.places import Locator, NltkLocator
from reportgen.counting.stream import Break, Stream, Written, blocks_of, uses_in
from reportgen.counting.tokenizers import BREAK, FULL_STOP, Nltk, Tokenizer, tokenizer_for
from reportgen.model.study import Study
from reportgen.problems import Problem
from reportgen.settings import Settings
from reportgen.support.arrays import Array, batches, offsets_of, ranges
from reportgen.support.process import reuse_memory
from reportgen.support.spool import Spool, Texts
from reportgen.support.workers import Workers, once

WORTH_PROCESSES_BYTES = 6 * 2**20
REDUCED_AT_ONCE = 20_000
_MARK_CODES = {BREAK: -Break.PUNCTUATION, FULL_STOP: -Break.SENTENCE}


class _Tokens(Struct, frozen=True, kw_only=True):
    words: list[str]
    """In code-point order."""
    stream: Spool
    breaks: Spool
    passage_starts: Array


def _spell(tokenizer: Tokenizer, pieces: pa.Array, workers: Workers) -> tuple[Array, Array, list[str]]:
    """Each piece's words in order, with minus its Break for a mark; where each starts; and the words."""
    offsets = offsets_of(pc.binary_length(pieces).to_numpy())
    blocks = (pieces.take(np.arange(*each)).cast(pa.string()) for each in batches(offsets, SLOW_BATCH_BYTES))
    run = workers.in_processes if offsets[-1] > WORTH_PROCESSES_BYTES else workers.in_threads
    cuts = list(run(tokenizer.cut, blocks))
    marks = pa.array(list(_MARK_CODES))
    codes, words = encode_together([marks, *(tokens.dictionary for tokens, _ in cuts)])
    words = words[len(marks) :]
    order = pc.sort_indices(words).to_numpy()
    codes = np.concatenate([list(_MARK_CODES.values()), np.argsort(order)]).astype(np.int32)[codes]
    firsts = len(marks) + offsets_of([len(tokens.dictionary) for tokens, _ in cuts])
    numbers = [
        codes[first:][tokens.indices.to_numpy()] for first, (tokens, _) in zip(firsts, cuts, strict=False)
    ]
    data = np.concatenate([codes[:0], *numbers])
    starts = offsets_of(np.concatenate([codes[:0], *(sizes for _, sizes in cuts)]))
    return data, starts, words.take(order).to_pylist()


def _expand(pieces: Pieces, tokenizer: Tokenizer, first_passage: Array, workers: Workers) -> _Tokens:
    spelling, spelling_starts, words = _spell(tokenizer, pieces.distinct, workers)
    pa.default_memory_pool().release_unused()

    def expand(batch: Batch) -> tuple[Array, Array, Array]:
        codes, local = pieces.of(batch)
        # The batch's own spellings are few enough to stay in the processor's cache.
        sizes = spelling_starts[codes + 1] - spelling_starts[codes]
        own, local = spelling[ranges(spelling_starts[codes], sizes)], local.astype(np.intp)
        counts = sizes.take(local)
        spelled, bounds = (
            own.take(ranges(offsets_of(sizes).take(local), counts)),
            offsets_of(counts)[batch.offsets],
        )
        is_mark = spelled < 0
        marks, tokens = np.flatnonzero(is_mark), spelled.compress(~is_mark)
        following, breaks = marks - np.arange(len(marks)), np.zeros(len(tokens) + 1, np.uint8)
        breaks[following] = Break.PUNCTUATION
        breaks[following[spelled[marks] == -Break.SENTENCE]] = Break.SENTENCE
        return tokens, breaks, bounds - np.searchsorted(marks, bounds)

    stream, all_breaks, sizes = Spool(np.int32), Spool(np.uint8), [np.zeros(0, int)]
    passage, carried = 0, Break.NONE
    for tokens, breaks, bounds in workers.in_threads(expand, pieces.batches):
        opening = first_passage[slice(*np.searchsorted(first_passage, [passage, passage + len(bounds)]))]
        breaks[bounds[opening - passage]] = Break.SENTENCE
        breaks[0] = max(breaks[0], carried)
        passage, carried = passage + len(bounds) - 1, breaks[-1]
        stream.append(tokens)
        all_breaks.append(breaks[:-1])
        sizes.append(np.diff(bounds))
    starts = offsets_of(np.concatenate(sizes))
    return _Tokens(words=words, stream=stream, breaks=all_breaks, passage_starts=starts)


def _mostly_capitalised(tokens: _Tokens, tokenizer: Tokenizer) -> frozenset[str]:
    """Of tokens that have kept their case, those written with a capital more often than not, lowered."""
    lead = Counter[str]()
    for word, uses in zip(tokens.words, uses_in(tokens.stream, len(tokens.words)).tolist(), strict=True):
        lead[tokenizer.lower(word)] += uses if word[0].isupper() else -uses
    return frozenset(+lead)


def _reduce(
    tokenizer: Tokenizer, tokens: _Tokens, workers: Workers
) -> tuple[Written, Spool, list[str], dict[int, list[str]]]:
    """The tokens as written, the stream of their stems or lemmas, those terms, and the forms of each."""
    words = tokens.words
    if not tokenizer.reduces:
        written = Written(stream=tokens.stream, forms=words, term_of=np.arange(len(words), dtype=np.int32))
        return written, tokens.stream, words, {}
    blocks = [words[start : start + REDUCED_AT_ONCE] for start in range(0, len(words), REDUCED_AT_ONCE)]
    run = workers.in_processes if tokenizer.stem and len(blocks) > 5 else map
    reduced = [term for block in run(tokenizer.reduce, blocks) for term in block]
    number_of = {term: number for number, term in enumerate(sorted(set(reduced)))}
    term_of = np.array([number_of[term] for term in reduced], np.int32)
    stream = Spool(np.int32)
    for numbers in blocks_of(tokens.stream):
        stream.append(term_of.take(numbers))
    written = Written(stream=tokens.stream, forms=list(map(tokenizer.form, words)), term_of=term_of)
    return written, stream, list(number_of), written.by_term()


def _source(texts: Texts) -> Texts:
    if texts.tagged is not None and len(texts.tagged) < len(texts):
        raise Problem(
            f"{len(texts.tagged):,} of the {len(texts):,} documents are CoNLL-U, which is cut into words by "
            "other rules than the rest, so their counts cannot be compared. Keep one kind in the study."
        )
    return texts if texts.tagged is None else texts.tagged


def count_corpus(texts: Texts, settings: Settings, workers: Workers) -> Corpus:
    source, tokenizer = _source(texts), tokenizer_for(settings, is_tagged=texts.tagged is not None)
    is_nltk = isinstance(tokenizer, Nltk)
    cuts = source.cuts[:0] if is_nltk else source.cuts
    text_bytes = np.append(source.spans[:, 0], source.bytes.size)
    passage_bytes = np.sort(np.concatenate([text_bytes, cuts]))
    first_passage = np.arange(len(source) + 1) + np.searchsorted(cuts, text_bytes)

    pieces = split_pieces(source, passage_bytes, tokenizer, workers)
    tokens, secrets = _expand(pieces, tokenizer, first_passage, workers), pieces.secrets
    if tokenizer.lemmas == "german" and not tokenizer.keep_case and not is_nltk:
        as_written = _expand(pieces, dataclasses.replace(tokenizer, keep_case=True), first_passage, workers)
        tokenizer = dataclasses.replace(tokenizer, capitalised=_mostly_capitalised(as_written, tokenizer))
    del pieces
    if tokenizer.pos and not tokens.words:
        raise Problem(
            "reportgen.toml: no word has a tag that pos lists. Use the tags of the files' fourth column."
        )
    starts = tokens.passage_starts[first_passage]
    written, words, terms, forms = _reduce(tokenizer, tokens, workers)

    def copies() -> tuple[Array, Array]:
        if tokenizer.pos:  # texts that share their nouns, say, are not copies
            return texts.first_copy, texts.first_copy
        return find_copies(words, starts, terms, workers)

    layers, phrases = find_phrases(
        words, len(terms), tokens.breaks, settings.phrases, settings.min_count, workers
    )
    stream = Stream([words, *layers], len(terms) + len(phrases))
    return Corpus(
        tokenizer=tokenizer,
        words=terms,
        phrases=phrases,
        forms=forms,
        matrix=stream.count(starts, workers),
        stream=stream,
        written=written,
        breaks=tokens.breaks,
        starts=starts,
        passage_starts=tokens.passage_starts,
        first_passage=first_passage,
        passage_bytes=np.column_stack([passage_bytes[:-1], passage_bytes[1:]]),
        locator=NltkLocator(source, tokenizer, written, starts) if is_nltk else Locator(source, tokenizer),
        copies=once(copies),
        secrets=secrets if settings.mask else None,
    )


def count_study(study: Study, workers: Workers) -> Corpus | None:
    """Count all its documents, in file order. None if it has no texts."""
    texts = study.documents.texts
    reuse_memory(None if texts is None else texts.size)
    return None if texts is None else count_corpus(texts, study.settings, workers)
