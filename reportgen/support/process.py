"""Settings for a process that is reportgen's own: the command's, or a worker's. The API changes none."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from typing import Any

_MUCH_TEXT = 2**29
_SELDOM_USED = ("numpy.f2py", "numpy.testing", "numpy.polynomial")
"""SciPy asks NumPy for all of its submodules."""


class _Sparing(PathFinder):
    """Puts off those, and hides pandas: Arrow and scikit-learn import it only to check their arguments."""

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = None if fullname == "pandas" else super().find_spec(fullname, path, target)
        if spec and spec.loader and fullname in _SELDOM_USED:
            spec.loader = LazyLoader(spec.loader)
        return spec


def _swap_finder(old: Any, new: Any) -> None:
    sys.meta_path[:] = [new if each is old else each for each in sys.meta_path]


def reuse_memory(text_bytes: int | None = None) -> None:
    """Have glibc keep one heap, and keep what is freed: fresh pages cost more than most array operations.

    The largest arrays are kept only for the counts of a corpus, and only if it is not huge.
    """
    trim_threshold, mmap_threshold, mmap_max, arena_max = -1, -3, -4, -8
    options = {trim_threshold: 2**31 - 1, mmap_threshold: 2**25, mmap_max: 0, arena_max: 1}
    if text_bytes is None or text_bytes > _MUCH_TEXT:
        options |= {trim_threshold: 2**27, mmap_max: 2**16}
    is_own = _Sparing in sys.meta_path
    if is_own and sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in options.items():
            mallopt(option, value)


@contextmanager
def tuned(objects_per_scan: int = 200_000) -> Iterator[None]:
    # Nothing here gains from BLAS threads, and their idle spinning slows the threads that do work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps what counting frees, where NumPy cannot reuse it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports and tables make millions of objects that hold no cycles, so scanning them often is wasted.
    gc.set_threshold(objects_per_scan, 50, 50)
    # A thread that comes back from NumPy would otherwise wait 5 ms for one that runs Python.
    sys.setswitchinterval(0.0003)
    _swap_finder(PathFinder, _Sparing)
    reuse_memory()
    try:
        yield
    finally:
        _swap_finder(_Sparing, PathFinder)
