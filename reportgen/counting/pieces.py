"""The first pass over a study's texts: split them at white space, and number the distinct pieces."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct, field

from reportgen.counting.numbering import Numbering
from reportgen.counting.tokenizers import Nltk, Tokenizer
from reportgen.privacy import private_spans
from reportgen.support.arrays import Array, batches
from reportgen.support.spool import Spool, Texts
from reportgen.support.workers import Workers

BATCH_BYTES = 2 * 2**20
# Tokenising runs in Python: small batches spread over processes, once there is enough to pay for them.
SLOW_BATCH_BYTES = 2**19
MOST_UNMERGED = 1_000_000
Secrets = Counter[tuple[str, str]]
"""How often each (kind, private string) occurs."""


class Batch(Struct, frozen=True, kw_only=True):
    start: int
    """Its first byte in `Pieces.local`."""
    offsets: Array
    """Where each passage's pieces start, from there."""
    first_code: int
    code_count: int

    @property
    def dtype(self) -> np.dtype:
        """Of its pieces' numbers."""
        return np.min_scalar_type(self.code_count)


class Pieces(Struct, kw_only=True):
    batches: list[Batch] = field(default_factory=list)
    local: Spool = field(default_factory=lambda: Spool(np.uint8))
    """Every piece of the texts, numbered within its batch."""
    codes: Spool = field(default_factory=lambda: Spool(np.int32))
    """For each batch's numbers in turn, their places in `distinct`."""
    distinct: pa.Array = field(default_factory=lambda: pa.array([], pa.large_string()))
    secrets: Secrets = field(default_factory=Counter)
    """Those that the tokenizer cuts up, so that their terms no longer show what they are."""

    def of(self, batch: Batch) -> tuple[Array, Array]:
        """A batch's distinct pieces as places in `distinct`, and all its pieces as places among those."""
        local = self.local.read(batch.start, batch.start + batch.offsets[-1] * batch.dtype.itemsize)
        return self.codes.read(batch.first_code, batch.first_code + batch.code_count), local.view(batch.dtype)


def _passages(texts: Texts, passage_bytes: Array, size: int) -> Iterator[pa.Array]:
    for first, last in batches(passage_bytes, size):
        bounds = passage_bytes[first : last + 1]
        offsets, data = (bounds - bounds[0]).astype(np.int32), texts.bytes.read(bounds[0], bounds[-1])
        yield pa.StringArray.from_buffers(last - first, pa.py_buffer(offsets), pa.py_buffer(data))


def _secrets(passages: pa.Array) -> Secrets:
    pieces = pc.ascii_split_whitespace(passages).values
    suspects = pieces.filter(pc.match_substring_regex(pieces, r"[@＠?#;&].|at[\])]")).to_pylist()
    return Counter(
        (kind, piece[start:stop]) for piece in suspects for start, stop, kind in private_spans(piece)
    )


def _with_spaces(passages: pa.Array) -> tuple[pa.Array, Array]:
    """The pieces, each with the white space after it, and where each passage's pieces start.

    They are a view of the passages' own bytes: Arrow's split copies them, and takes five times as long.
    """
    _, offsets, buffer = passages.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(passages) + 1)
    data = np.frombuffer(buffer, np.uint8, bounds[-1])
    is_space = data - np.uint8(ord("\t")) <= ord("\r") - ord("\t")
    is_space |= data == ord(" ")
    is_start = np.empty(len(data) + 1, bool)
    np.greater(is_space[:-1], is_space[1:], out=is_start[1:-1])
    is_start[bounds] = True
    starts = np.flatnonzero(is_start).astype(np.int32)
    pieces = pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), buffer)
    return pieces, starts.searchsorted(bounds)


def _split(tokenizer: Tokenizer, passages: pa.Array) -> tuple[pa.DictionaryArray, Array, Secrets]:
    pieces, offsets = _with_spaces(tokenizer.prepared(passages))
    encoded = pieces.dictionary_encode()
    trimmed = pc.ascii_rtrim_whitespace(encoded.dictionary)
    secrets = _secrets(passages) if isinstance(tokenizer, Nltk) else Counter()
    return pa.DictionaryArray.from_arrays(encoded.indices, trimmed, safe=False), offsets, secrets


def split_pieces(texts: Texts, passage_bytes: Array, tokenizer: Tokenizer, workers: Workers) -> Pieces:
    is_slow = isinstance(tokenizer, Nltk)
    run = workers.in_processes if is_slow and texts.bytes.size > 2**20 else workers.in_threads
    passages = _passages(texts, passage_bytes, SLOW_BATCH_BYTES if is_slow else BATCH_BYTES)
    pieces, numbering, unmerged, seen = Pieces(), Numbering(workers), list[pa.Array](), 0

    def merge() -> None:
        pieces.codes.append(numbering.add(unmerged))
        unmerged.clear()

    for encoded, offsets, secrets in run(partial(_split, tokenizer), passages):
        count = len(encoded.dictionary)
        pieces.batches.append(
            Batch(start=pieces.local.size, offsets=offsets, first_code=seen, code_count=count)
        )
        pieces.local.append(encoded.indices.to_numpy().astype(pieces.batches[-1].dtype).view(np.uint8))
        pieces.secrets.update(secrets)
        unmerged.append(encoded.dictionary)
        seen += count
        # Each merge reads the known pieces again, so it waits until there are more new ones than that.
        if seen - pieces.codes.size > max(MOST_UNMERGED, 2 * len(numbering)):
            merge()
    merge()
    pieces.distinct = numbering.strings()
    return pieces
