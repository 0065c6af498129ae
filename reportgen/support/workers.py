"""Threads for array work and processes for Python work. Results never depend on how many there are."""

import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from numbers import Integral
from typing import Any, Self, TypeVar

import loky

from reportgen.problems import Problem
from reportgen.support.process import tuned

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or its like in threads. Results keep their order."""
# Each one costs memory, and past this many the serial stages dominate.
MOST_JOBS = 8
AHEAD = 2
"""Items in hand for each core, so that one slow item leaves no core idle."""
# These modules take a second or more to import, so they run in other processes.
DRAWING, TRAINING = "reportgen.render.figures", "reportgen.analyses.systems.logistic"


_for_life = ExitStack()


def _start_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    _for_life.enter_context(tuned())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _call(module: str, function: str | None, *arguments: Any) -> Any:
    loaded = importlib.import_module(module)
    return function and getattr(loaded, function)(*arguments)


def _can_fork() -> bool:
    """A fork spares starting three interpreters. It is safe only before any thread or library runs."""
    return sys.platform == "linux" and threading.active_count() == 1 and "numpy" not in sys.modules


def _done(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


def once(make: Callable[[], Result]) -> Callable[[], Result]:
    """Put off a call until its result is wanted, by whichever thread asks first."""
    lock, waiting, made = threading.Lock(), [make], list[Result]()

    def result() -> Result:
        if waiting:
            with lock:
                if waiting:
                    made.append(waiting[0]())
                    waiting.clear()
        return made[0]

    return result


class Workers:
    def __init__(self, jobs: int | None = None) -> None:
        """As in scikit-learn, -1 is all cores, and -2 all but one."""
        if not isinstance(jobs, Integral | None):
            raise Problem("jobs must be a whole number of cores, or -1 for all.")
        wanted = int(jobs or -1)
        self.jobs = wanted if wanted > 0 else max(1, min(loky.cpu_count() + 1 + wanted, MOST_JOBS))
        self._threads, self._aside = ThreadPoolExecutor(self.jobs), ThreadPoolExecutor(1)
        self._pools: dict[str, Any] = {}
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._threads.shutdown(cancel_futures=True)
        self._aside.shutdown(cancel_futures=True)
        for pool in set(self._pools.values()):
            pool.shutdown(kill_workers=True)

    def _pool(self, purpose: str) -> Executor:
        if purpose not in self._pools:
            # Unlike multiprocessing, loky needs no `__main__` guard in a user's script.
            self._pools[purpose] = loky.ProcessPoolExecutor(
                {DRAWING: self.jobs - 1, TRAINING: 1}.get(purpose, self.jobs),
                context=multiprocessing.get_context("fork") if _can_fork() else None,
                initializer=_start_worker,
                initargs=(os.getpid(),),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
        return self._pools[purpose]

    def share_spare_core(self) -> None:
        """With one spare core, train in the drawing process. A second would only import as much again."""
        if self.jobs == 2:
            self._pools[TRAINING] = self._pool(DRAWING)

    def preload(self, module: str, function: str | None = None) -> None:
        """Have the module imported, and the function called, in its own process while the caller goes on."""
        if self.jobs > 1:
            self.submit(module, function)

    def submit(self, module: str, function: str | None, *arguments: Any) -> Future[Any]:
        """Call a function of DRAWING or TRAINING by name, so that this process need not import it."""
        if self.jobs > 1:
            return self._pool(module).submit(_call, module, function, *arguments)
        return _done(_call(module, function, *arguments))

    def start(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Call a function in a thread. It gains time if it spends that outside the interpreter."""
        return self._threads.submit(function, *arguments) if self.jobs > 1 else _done(function(*arguments))

    def alongside(self, work: Callable[[Mapper], Result]) -> Callable[[], Result]:
        """Start work on one spare core. Call what is returned to wait for it, and its mapper takes all."""
        is_awaited = threading.Event()

        def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            rest = iter(items)
            for item in rest:
                yield function(item)
                if self._is_closed:
                    raise CancelledError
                if is_awaited.is_set():
                    break
            yield from self.in_threads(function, rest)

        def wait() -> Result:
            is_awaited.set()
            return running.result()

        running = self._aside.submit(work, mapper) if self.jobs > 1 else _done(work(map))
        return wait

    def in_threads(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        is_alone = self.jobs == 1 or self._is_closed
        return map(function, items) if is_alone else self._in_order(self._threads, function, items)

    def in_processes(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items) if self.jobs == 1 else self._in_order(self._pool("any"), function, items)

    def _in_order(
        self, pool: Executor, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        # Executor.map would take every item at once, and so hold the whole corpus.
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > AHEAD * self.jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
