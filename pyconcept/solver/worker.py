"""A thread for clingo, since Python sees no Ctrl-C and no clock while clingo holds the main one."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from pyconcept.core.effort import Effort

T = TypeVar("T")

_POLL_SECONDS = 0.05
_running: set[Worker[Any]] = set()
_starting = threading.Lock()


class Worker(Generic[T]):
    """Runs a job that hands over results one at a time, and pauses until the next is wanted.

    The job gets a function to hand a result to. That returns False when no more are wanted.
    """

    def __init__(
        self,
        job: Callable[[Callable[[T], bool]], T],
        interrupt: Callable[[], None],
        stack: int = 0,  # bytes; 0 is the system's size
    ) -> None:
        self._job, self._interrupt, self._stack = job, interrupt, stack
        self._stopped = False
        self._ready: SimpleQueue[tuple[T, bool] | BaseException] = SimpleQueue()
        self._wanted: SimpleQueue[bool] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def results(self, effort: Effort) -> Iterator[T]:
        """What the job hands over, and last what it returns."""
        last = False
        try:
            self._start()
            while not last:
                result, last = self._wait(effort)
                yield result
                self._wanted.put(True)
        finally:
            if not last:
                self.stop()

    def _start(self) -> None:
        with _starting:
            usual = threading.stack_size(self._stack)
            try:
                self._thread.start()
            except RuntimeError:
                raise MemoryError from None  # there is no room for its stack
            finally:
                threading.stack_size(usual)

    def _work(self) -> None:
        def hand_over(result: T) -> bool:
            self._ready.put((result, False))
            return self._wanted.get()

        outcome: tuple[T, bool] | BaseException
        _running.add(self)
        try:
            if self._stopped:  # Ctrl-C came while the thread started
                raise KeyboardInterrupt
            outcome = self._job(hand_over), True
        except BaseException as error:
            # clingo wraps what a callback raises in another exception of the same type.
            wrapped = error.args[0] if error.args else None
            outcome = wrapped if isinstance(wrapped, type(error)) else error
        _running.discard(self)
        self._ready.put(outcome)

    def _wait(self, effort: Effort) -> tuple[T, bool]:
        while True:
            try:
                outcome = self._ready.get(timeout=_POLL_SECONDS)
            except Empty:
                effort.check()
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            return outcome

    def stop(self) -> None:
        self._stopped = True
        self._wanted.put(False)
        # The garbage collector may close an abandoned iterator from inside its own worker.
        if self in _running and self._thread is not threading.current_thread():
            self._interrupt()
            self._thread.join(0.2)  # grounding can't be interrupted, and is left to end by itself


def in_worker(
    job: Callable[[], T], interrupt: Callable[[], None], effort: Effort, stack: int = 0
) -> T:
    """The result of a job that hands nothing over on the way."""
    (result,) = Worker(lambda _: job(), interrupt, stack).results(effort)
    return result


def still_working() -> bool:
    """Stop every worker, and say whether one would not stop."""
    for worker in list(_running):
        worker.stop()
    return bool(_running)


# A worker that woke up while the interpreter shuts down would abort the process.
atexit.register(still_working)
