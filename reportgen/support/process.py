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


def _reuse_memory() -> None:
    """Have glibc keep one heap, and keep what is freed: fresh pages cost more than most array operations."""
    trim_threshold, mmap_max, arena_max = -1, -4, -8
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0), (arena_max, 1)):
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
    _reuse_memory()
    _swap_finder(PathFinder, _Sparing)
    try:
        yield
    finally:
        _swap_finder(_Sparing, PathFinder)
