"""A worker thread for long calls into clingo or the decision diagram library.

Python handles Ctrl-C only on its main thread, and only between two Python statements. So a long
native call runs on a worker, while the calling thread waits for it and watches the clock. When the
caller gives up, it interrupts the job.

Ctrl-C can land on any line of the caller. This module therefore uses only primitives that are
written in C, and so can't be left half done. `threading.Thread` is not one: interrupted inside
`start`, it can raise "release unlocked lock", or leave its thread blocked for ever.
"""

from __future__ import annotations

import _thread
import atexit
from collections.abc import Callable, Iterator
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from pyconcept.core.effort import Effort

T = TypeVar("T")

_POLL_SECONDS = 0.05  # between two looks at the clock; raising it overruns a time limit by more
_STOP_SECONDS = 0.2  # to wait for an interrupted job; raising it delays the response to Ctrl-C

_running: set[Worker[Any]] = set()
_stack_size_lock = _thread.allocate_lock()  # the stack size of new threads is one global setting


class _Delivery(NamedTuple, Generic[T]):
    """One result of a job."""

    result: T
    is_last: bool


class Worker(Generic[T]):
    """Runs a job that hands over results one at a time, and pauses until the next is wanted.

    The job is called with a function to hand a result to, which returns False when no more are
    wanted. `interrupt` asks the job to end early. `stack` is the thread's stack size in bytes, or 0
    for the system's default.
    """

    def __init__(
        self,
        job: Callable[[Callable[[T], bool]], T],
        interrupt: Callable[[], None],
        stack: int = 0,
    ) -> None:
        self._job = job
        self._interrupt = interrupt
        self._stack = stack
        self._stopped = False
        self._thread_id: int | None = None
        self._ready: SimpleQueue[_Delivery[T] | BaseException] = SimpleQueue()
        self._wanted: SimpleQueue[bool] = SimpleQueue()
        self._working = _thread.allocate_lock()  # held for as long as the job runs

    def results(self, effort: Effort) -> Iterator[T]:
        """Yield what the job hands over, and last what it returns. Its errors are raised here."""
        is_last = False
        try:
            self._start()
            while not is_last:
                result, is_last = self._wait(effort)
                yield result
                self._wanted.put(True)
        finally:
            if not is_last:
                self.stop()

    def _start(self) -> None:
        """Start the thread, with the stack size that was asked for."""
        if not self._stack:
            self._start_thread()
            return
        with _stack_size_lock:
            usual = _thread.stack_size(self._stack)
            try:
                self._start_thread()
            finally:
                _thread.stack_size(usual)

    def _start_thread(self) -> None:
        try:
            # The job sees the caller's context, so that its messages spell options in the same way.
            _thread.start_new_thread(copy_context().run, (self._work,))
        except RuntimeError:
            raise MemoryError("there is no room for another thread's stack") from None

    def _work(self) -> None:
        """Run the job. This is all that happens on the worker's own thread."""

        def hand_over(result: T) -> bool:
            self._ready.put(_Delivery(result, is_last=False))
            return self._wanted.get()

        outcome: _Delivery[T] | BaseException
        self._thread_id = _thread.get_ident()
        with self._working:
            _running.add(self)
            try:
                if self._stopped:  # Ctrl-C came while the thread started
                    raise KeyboardInterrupt
                outcome = _Delivery(self._job(hand_over), is_last=True)
            except BaseException as error:
                # clingo wraps what a callback raises in another exception of the same type.
                wrapped = error.args[0] if error.args else None
                outcome = wrapped if isinstance(wrapped, type(error)) else error
            _running.discard(self)
        self._ready.put(outcome)

    def _wait(self, effort: Effort) -> _Delivery[T]:
        """Return the job's next result, or raise `OutOfTime` if the clock runs out first."""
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
        """Interrupt the job, and wait briefly for it to end."""
        self._stopped = True
        self._wanted.put(False)
        # The garbage collector may close an abandoned iterator from inside its own worker.
        if self in _running and self._thread_id != _thread.get_ident():
            self._interrupt()
            # Grounding can't be interrupted, so after this wait it is left to end by itself.
            if self._working.acquire(timeout=_STOP_SECONDS):
                self._working.release()


def in_worker(
    job: Callable[[], T], interrupt: Callable[[], None], effort: Effort, stack: int = 0
) -> T:
    """Return the result of a job that hands nothing over on the way."""
    (result,) = Worker(lambda _: job(), interrupt, stack).results(effort)
    return result


def still_working() -> bool:
    """Stop every worker, and return whether one of them would not stop."""
    for worker in list(_running):
        worker.stop()
    return bool(_running)


# A worker that woke up while the interpreter shuts down would abort the process.
atexit.register(still_working)
