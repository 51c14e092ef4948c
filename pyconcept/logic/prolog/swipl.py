"""SWI-Prolog in a process of its own, running `prolog/server.pl`."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread
from time import monotonic
from typing import Any

from pyconcept.core.effort import Effort
from pyconcept.core.shipped import shipped_folder
from pyconcept.errors import InputError, LimitError, Place

_MEMORY = 2 << 30  # bytes for the whole process, where the system can limit that
_LIMITS = ("--stack-limit=256m", "--table-space=512m")
_PATIENCE = 60  # seconds for one reply: a single inference can take for ever
_WATCH = 0.05  # seconds between looks at the clock
_PER_REQUEST = 250  # steps
_PER_INFERENCE = 0.5  # steps


def find_swipl(place: Place | None = None, cause: str = "this is Prolog") -> str:
    """The path of SWI-Prolog, or an error that says how to install it."""
    if path := shutil.which("swipl"):
        return path
    raise InputError(
        f"{cause}, and swipl is not on the path",
        "Install SWI-Prolog: `apt install swi-prolog-nox`, `brew install swi-prolog` or "
        "`conda install -c conda-forge swi-prolog`.",
        place,
    )


class Swipl:
    """Requests and their replies. `sizes` has the size of each term that has a number."""

    def __init__(self, effort: Effort) -> None:
        self.effort, self.sizes = effort, list[int]()
        server = str(shipped_folder("prolog") / "server.pl")
        alone = ("-f", "none", "--no-packs", "--no-signals", "--no-tty", "--no-debug", "-q")
        self._process = subprocess.Popen(
            [find_swipl(), *alone, *_LIMITS, "-g", "serve", "-t", "halt", server],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._asked: float | None = None  # when, if the reply is still to come
        self._closed = Event()
        Thread(target=self._watch, daemon=True).start()
        if sys.platform == "linux":
            import resource

            with suppress(OSError, ValueError):  # a tighter limit is already set
                resource.prlimit(self._process.pid, resource.RLIMIT_AS, (_MEMORY, _MEMORY))

    def ask(self, request: str) -> Any:
        """Raises `LimitError` if time, steps or Prolog's memory run out."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        self._asked, line = monotonic(), b""
        with suppress(BrokenPipeError):
            requests.write(f"{request}.\n".encode())
            requests.flush()
            line = replies.readline()
        self._asked = None
        if not line.endswith(b"\n"):
            self.effort.check()
            cause = f"SWI-Prolog ran out of memory, or gave no answer in {_PATIENCE} seconds"
            raise LimitError(cause, "Look for a background relation that builds a huge term.")
        answer, sizes, inferences = json.loads(line)
        self.sizes += sizes
        self.effort.spend(_PER_REQUEST + int(_PER_INFERENCE * inferences))
        return answer

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH):
            asked = self._asked
            if asked and (self.effort.seconds_left() == 0 or monotonic() > asked + _PATIENCE):
                self._process.kill()

    def close(self) -> None:
        self._closed.set()
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
