"""Large sequences kept in unnamed temporary files, so that memory does not grow with the corpus."""

import copy
import re
import threading
import weakref
from array import array
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np
from numpy.typing import DTypeLike
from xxhash import xxh3_64_intdigest

from reportgen.support.arrays import Array, batches, first_equal, offsets_of, ranges
from reportgen.support.tagged import TaggedText
from reportgen.support.workers import once

PASSAGE_BYTES = 1024
# Never within a blank line or after a list numeral: the tokenizer must see those whole.
_PASSAGE = rb"(?s).{%d,}?(?=[ \n\t])(?<![ \n\t.)])|.+"


def _gather(values: Array, starts: Array, sizes: Array) -> Array:
    if sizes.sum() > 200 * len(sizes):  # slicing long stretches is faster than indexing each value
        return np.concatenate(
            [values[start : start + size] for start, size in zip(starts, sizes, strict=True)]
        )
    return values[ranges(starts, sizes)]


class Spool:
    """An array on disk that threads can read in slices."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = SpooledTemporaryFile(max_size=8 * 2**20, buffering=2048)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        self._fill: Callable[[], None] = lambda: None
        weakref.finalize(self, self._file.close)

    def append(self, values: Array) -> None:
        self._write(self.size, values)

    def _write(self, start: int, values: Array) -> None:
        with self._lock:
            self._file.seek(start * self._dtype.itemsize)
            self._file.write(np.ascontiguousarray(values, self._dtype).data)
            self.size = max(self.size, start + values.size)

    def select(self, offsets: Array, rows: Array) -> "Spool":
        """The stretches `rows`, of those between `offsets`, end to end. They are copied when first read."""
        selected = Spool(self._dtype)
        selected.size = int(np.diff(offsets)[rows].sum())
        selected._fill = once(lambda: self._copy(offsets, rows, selected))
        return selected

    def _copy(self, offsets: Array, rows: Array, selected: "Spool") -> None:
        sizes, target = np.diff(offsets), np.full(len(offsets) - 1, -1)
        target[rows] = offsets_of(sizes[rows])[:-1]
        for first, last in batches(offsets, 2**20):
            own = first + np.flatnonzero((target[first:last] >= 0) & (sizes[first:last] > 0))
            own = own[np.argsort(target[own])]
            values = _gather(
                self.read(offsets[first], offsets[last]), offsets[own] - offsets[first], sizes[own]
            )
            # Stretches that land side by side are written together.
            places = offsets_of(sizes[own])
            runs = np.flatnonzero(np.diff(target[own] - places[:-1], prepend=np.inf))
            for start, stop in pairwise([*runs, len(own)]):
                selected._write(int(target[own[start]]), values[places[start] : places[stop]])

    def read(self, start: int, stop: int) -> Array:
        self._fill()
        values = np.empty(stop - start, self._dtype)
        with self._lock:
            self._file.seek(int(start) * self._dtype.itemsize)
            self._file.readinto(values.data)
        return values

    def raw(self, start: int, stop: int) -> bytes:
        self._fill()
        with self._lock:
            self._file.seek(int(start) * self._dtype.itemsize)
            return self._file.read(int(stop - start) * self._dtype.itemsize)


class _Writer:
    def __init__(self) -> None:
        self.bytes = Spool(np.uint8)
        self.ends, self.cuts, self.hashes = array("q", [0]), array("q"), array("Q")
        self._pending: list[bytes] = []
        self._passage = re.compile(_PASSAGE % PASSAGE_BYTES)
        self._flushed, self._writing = 0, ThreadPoolExecutor(1)
        self._written: Future[None] | None = None

    def add(self, text: str) -> None:
        data, start = text.strip().encode(errors="replace"), self.ends[-1]
        if len(data) > PASSAGE_BYTES:
            self.cuts.extend([start + each.end() for each in self._passage.finditer(data)][:-1])
        self.ends.append(start + len(data))
        self.hashes.append(xxh3_64_intdigest(data))
        self._pending.append(data)
        if start + len(data) - self._flushed > 2**21:
            self.flush()

    def flush(self) -> None:
        """Writing can take as long as reading, so it goes on in a thread."""
        data, self._pending, self._flushed = b"".join(self._pending), [], self.ends[-1]
        if self._written:
            self._written.result()
        self._written = self._writing.submit(self.bytes.append, np.frombuffer(data, np.uint8))

    def close(self) -> None:
        self._writing.shutdown()
        if self._written:
            self._written.result()
        self.bytes.append(np.frombuffer(b"".join(self._pending), np.uint8))


class Texts:
    """A study's texts as UTF-8. Long ones are cut, at white space, into passages."""

    def __init__(self, texts: Iterable[str]) -> None:
        plain, packed = _Writer(), _Writer()
        for text in texts:
            plain.add(text)
            if isinstance(text, TaggedText):
                packed.add(text.packed)
        self._take(plain)
        self.tagged: Texts | None = None
        """The packed tokens of those texts that come with their own."""
        if packed.hashes:
            self.tagged = Texts(())
            self.tagged._take(packed)

    def _take(self, writer: _Writer) -> None:
        writer.close()
        self.bytes = writer.bytes
        self.spans: Array = np.column_stack([writer.ends[:-1], writer.ends[1:]]).astype(np.int64)
        """Texts × (first byte, end)."""
        self.cuts: Array = np.array(writer.cuts, np.int64)
        self.first_copy = first_equal(np.array(writer.hashes, np.uint64))
        """For each text, the first one that is identical to it."""

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def size(self) -> int:
        return int(np.diff(self.spans).sum())

    def select(self, rows: Array) -> Self:
        """A view of these texts, for quoting. Only the whole can be counted."""
        selected = copy.copy(self)
        selected.spans, selected.first_copy = self.spans[rows], first_equal(self.first_copy[rows])
        return selected

    def between(self, start: int, stop: int) -> str:
        return self.bytes.raw(start, stop).decode(errors="ignore")

    def opening(self, document: int, size: int) -> str:
        start, stop = self.spans[document]
        return self.between(start, min(stop, start + size))
