"""Single rules as text."""

from __future__ import annotations

from collections.abc import Iterator

from pyconcept.model.text import counted
from pyconcept.output.report import aligned
from pyconcept.search.result import RuleResult

TRACE_LIMIT = 20


def level_lines(result: RuleResult, limit: int = TRACE_LIMIT) -> Iterator[str]:
    """Each level of a beam search, best first, as comments. A limit of 0 shows every candidate."""
    for depth, level in enumerate(result.levels):
        shown = [s for k, s in enumerate(level) if not limit or k < limit or s.kept]
        cut = f", {len(shown)} shown" if len(shown) < len(level) else ""
        yield f"# Level {depth}: {counted(len(level), 'candidate')}{cut}; * stays in the beam"
        rows = [
            ("*" if kept else " ", f"{score:.4f}", rule.record(), str(rule))
            for rule, score, kept in shown
        ]
        yield from aligned(rows, "#   ")


def rule_lines(result: RuleResult, verdict: str, limit: int = TRACE_LIMIT) -> Iterator[str]:
    """The trace, the rules and what is claimed of them. All of it parses as rules."""
    yield from level_lines(result, limit)
    yield from str(result).split("\n")
    yield f"# {verdict}"
