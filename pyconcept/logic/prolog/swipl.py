"""SWI-Prolog as a child process that runs `prolog/server.pl`.

This module starts, confines, times and ends the process, and carries requests and replies over its
pipes. `session.py` knows what the requests mean.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from time import monotonic
from typing import Any, TypeAlias

from pyconcept.core.effort import Effort
from pyconcept.core.shipped import shipped_folder
from pyconcept.errors import ConceptError, InputError, LimitError, Place

_PATIENCE = 60  # seconds for one reply; a limit on inferences can't stop a single huge one
_WATCH_INTERVAL = 0.05  # seconds between looks at the clock; more makes a time limit less exact
_STEPS_PER_REQUEST = 250  # raising either of these ends a search with no time limit sooner
_STEPS_PER_INFERENCE = 0.5

_IS_LINUX = sys.platform == "linux"
_OPTIONS = (
    *("-f", "none", "--no-packs"),  # none of the user's own Prolog is loaded
    *("--no-signals", "--no-tty", "--no-debug", "-q"),
    *("--stack-limit=256m", "--table-space=512m"),
)
# The child gets only these of the environment's variables, which it may need in order to start.
_INHERITED = ("PATH", "SWI_HOME_DIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
# SWI-Prolog asks the C library which characters are letters, so the user's locale must not count.
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"

_Started: TypeAlias = "SimpleQueue[subprocess.Popen[bytes] | Exception]"


def find_swipl(place: Place | None = None, cause: str = "this is Prolog") -> str:
    """Return the path of SWI-Prolog, or raise an `InputError` that says how to install it.

    Parameters
    ----------
    place, cause
        What in the user's files needs SWI-Prolog, for the message.
    """
    if path := shutil.which("swipl"):
        return os.path.abspath(path)
    raise InputError(
        f"{cause}, and swipl is not on the path",
        "Install SWI-Prolog: `apt install swi-prolog-nox`, `brew install swi-prolog` or "
        "`conda install -c conda-forge swi-prolog`.",
        place,
    )


def _command() -> list[str]:
    """Return the command that starts the server, inside `confinement.py` where that works."""
    threads = ["--no-threads"] if _IS_LINUX else []  # the seccomp filter allows none
    command = [find_swipl(), *_OPTIONS, *threads, "-g", "serve", "-t", "halt", "server.pl"]
    if os.name != "posix":
        return command
    script = Path(__file__).with_name("confinement.py").absolute()
    return [sys.executable, "-I", "-S", str(script), str(os.getpid()), *command]


class Swipl:
    """A running SWI-Prolog. It ends at `close`, and also when this process ends in any way.

    Parameters
    ----------
    effort
        The budget that each request is charged to. Its deadline ends a request in progress.

    Attributes
    ----------
    sizes
        The size in memory cells of each term that the server has numbered, by its number.
    """

    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.sizes: list[int] = []
        self._asked_at: float | None = None  # while a reply is awaited
        self._has_replied = False
        self._closed = Event()
        started: _Started = SimpleQueue()
        self._watcher = Thread(target=self._run, args=(_command(), started), daemon=True)
        try:
            self._watcher.start()
            outcome = started.get()
        except BaseException:  # such as Ctrl-C
            self._closed.set()
            raise
        if isinstance(outcome, Exception):
            raise outcome
        self._process = outcome

    def _run(self, command: list[str], started: _Started) -> None:
        """Start the process, end it if a reply is overdue, and end it at `close`.

        Linux kills the child when the thread that started it ends. So it is started here, in a
        thread that lasts as long as it is needed, and not in the caller's.
        """
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=shipped_folder("prolog"),
                env={**inherited, "LC_ALL": _LOCALE},
            )
        except Exception as error:
            started.put(error)
            return
        started.put(process)
        with suppress(BrokenPipeError), process:
            while not self._closed.wait(_WATCH_INTERVAL):
                if self._is_overdue():
                    process.kill()
            process.kill()

    def _is_overdue(self) -> bool:
        if (asked_at := self._asked_at) is None:
            return False
        return self.effort.seconds_left() == 0 or monotonic() > asked_at + _PATIENCE

    def forbid_opening_files(self) -> None:
        """On Linux, leave the process unable to open anything more, even for reading."""
        if sys.platform == "linux":
            import resource

            with suppress(ProcessLookupError):  # the next request reports that it has ended
                resource.prlimit(self._process.pid, resource.RLIMIT_NOFILE, (0, 0))

    def ask(self, request: str) -> Any:
        """Send a request and return its answer, decoded from JSON.

        Parameters
        ----------
        request
            A Prolog term that `answer/2` in `server.pl` knows, without its full stop.

        Raises
        ------
        LimitError
            If the time, the steps or SWI-Prolog's memory run out.
        InputError
            If a term of the task is nested so deeply that SWI-Prolog crashes.
        """
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        self._asked_at = monotonic()
        line = b""
        with suppress(BrokenPipeError):
            requests.write(f"{request}.\n".encode())
            requests.flush()
            line = replies.readline()
        self._asked_at = None
        if not line.endswith(b"\n"):
            self.effort.check()
            raise self._no_reply()
        self._has_replied = True
        answer, sizes, inferences = json.loads(line)
        self.sizes += sizes
        self.effort.spend(_STEPS_PER_REQUEST + int(_STEPS_PER_INFERENCE * inferences))
        return answer

    def _no_reply(self) -> ConceptError:
        """Return the error for a process that has ended."""
        if self._process.wait() == -signal.SIGSEGV:  # it walks some terms on the C stack
            return InputError("a term is nested too deeply for SWI-Prolog", "Use a flatter one.")
        if self._has_replied:
            cause = f"SWI-Prolog ran out of memory, or gave no answer in {_PATIENCE} seconds"
            return LimitError(cause, "Look for a background relation that builds a huge term.")
        return LimitError(
            "SWI-Prolog did not start, or could not hold the background in memory",
            f"It may start no other process, so {find_swipl()} must be SWI-Prolog 9 or later "
            "itself, and not a launcher such as Snap's.",
        )

    def close(self) -> None:
        """End the process, and wait until it has gone."""
        self._closed.set()
        self._watcher.join()
