"""How long the language server takes from a change to its diagnostics, over its real pipes."""

from __future__ import annotations

import json
import random
import subprocess
from argparse import Namespace
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.common import COMMAND, row

TARGETS = {200: 0.1, 20_000: 1.0}  # seconds, by the number of lines
CHANGES = 3  # for each case; the median is printed
NAMES = ["Sky", "Temp", "Damp", "Wind", "Water", "Outlook"]
HEAD = [*(f"attribute {name}: low, mid, high" for name in NAMES), "target Play: yes, no"]


def _values(rng: random.Random) -> list[str]:
    return rng.choices(["low", "mid", "high"], k=len(NAMES))


def _rule(rng: random.Random) -> str:
    conditions = " AND ".join(map("{} = {}".format, rng.sample(NAMES, 2), _values(rng)))
    return f"IF {conditions} AND Age > {rng.randrange(1000)} THEN Play = yes"


# For each kind of file: its first lines, a maker of further lines, and a line with an error.
KINDS: dict[str, tuple[list[str], Callable[[random.Random], str], str]] = {
    "rows": (
        HEAD,
        lambda rng: f"{rng.choice('+-')} <{', '.join(_values(rng))}>",
        "+ <low, mid, hihg, low, low, low>",
    ),
    "pipe table": (
        [*HEAD, " | ".join([*NAMES, "Play"])],
        lambda rng: " | ".join([*_values(rng), rng.choice(["yes", "no"])]),
        "low | mid | hihg | low | low | low | yes",
    ),
    "facts": (
        ["+ Knows(p1, p2)", "- Knows(p2, p3)"],
        lambda rng: f"Friend(p{rng.randrange(2000)}, p{rng.randrange(2000)}).",
        "Friend(p1, p2",
    ),
    "rules": (HEAD, _rule, "IF Sky = low THEN yes"),
}


class _Editor:
    """The least that an editor does: it sends whole texts, and waits for their diagnostics."""

    def __init__(self, server: subprocess.Popen[bytes]) -> None:
        self._input, self._output, self._version = server.stdin, server.stdout, 0
        self.send("initialize", {"capabilities": {}}, id=1)
        self._receive()
        self.send("initialized", {})
        opened = {"uri": "untitled:a", "languageId": "concept", "version": 0, "text": ""}
        self.send("textDocument/didOpen", {"textDocument": opened})

    def send(self, method: str, params: object, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._input.flush()

    def _receive(self) -> Any:
        headers = dict(line.split(b": ") for line in iter(self._output.readline, b"\r\n"))
        return json.loads(self._output.read(int(headers[b"Content-Length"])))

    def seconds_to_check(self, lines: list[str], errors: int) -> float:
        self._version += 1
        document = {"uri": "untitled:a", "version": self._version}
        change = {"textDocument": document, "contentChanges": [{"text": "\n".join(lines)}]}
        start = perf_counter()
        self.send("textDocument/didChange", change)
        while (answer := self._receive().get("params", {})).get("version") != self._version:
            pass
        seconds = perf_counter() - start
        assert len(answer["diagnostics"]) == errors, answer
        return seconds


def run(args: Namespace) -> None:
    row("seconds from a change to its diagnostics", "opened", "no error", "an error", "target")
    pipe = subprocess.PIPE
    with subprocess.Popen([COMMAND, "lsp"], stdin=pipe, stdout=pipe) as server:
        editor = _Editor(server)
        editor.seconds_to_check([*HEAD, "+ <low>", "IF"], errors=2)  # waits for the start-up
        for size, target in TARGETS.items():
            for kind, (head, make_line, faulty) in KINDS.items():
                rng = random.Random(size)
                lines = [*head, *(make_line(rng) for _ in range(size - len(head)))]
                seconds = [editor.seconds_to_check(lines, errors=0)]
                for errors in (0, 1):
                    times = []
                    for _ in range(CHANGES):
                        edited = list(lines)
                        edited.insert(rng.randrange(20, size), faulty if errors else make_line(rng))
                        times.append(editor.seconds_to_check(edited, errors))
                    seconds.append(median(times))
                row(f"{size:,} lines of {kind}", *seconds, target)
