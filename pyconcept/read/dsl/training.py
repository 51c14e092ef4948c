"""Reading what a saved rule list remembers of its training data.

`records` and `record` lines hold each rule's coverage counts. A `seen` line holds the values that
an attribute had, and a `stored` line how the data spelled a column.
"""

from __future__ import annotations

from dataclasses import replace

from pyconcept.errors import InputError
from pyconcept.read.dsl.document import Document
from pyconcept.read.dsl.statements import RecordLine, RecordsHead, SeenLine, StoredLine
from pyconcept.read.source import blaming
from pyconcept.tables.rule import rule_name
from pyconcept.tables.rule_list import RECORD_AGAIN, RuleList
from pyconcept.tables.training import Records, Seen, fingerprint

_EDITED = "The rules were edited, so their records are not used (score -o counts them anew)."


def with_training(rules: RuleList, document: Document) -> RuleList:
    """Return the rules with those facts. The counts are dropped if a condition has been edited."""
    used = {attribute.name: attribute for attribute in rules._used}
    seen = []
    for name, missing, values, place in document.all(SeenLine):
        if (attribute := used.get(name)) is not None:
            with blaming(place):
                read = tuple(map(attribute.named, values)) if attribute.numeric else values
            seen.append(Seen(name, missing, read, attribute.numeric))
    stored = {name: storage for name, storage, _ in document.all(StoredLine) if name in used}
    if seen or stored:
        rules = replace(rules, _seen=tuple(seen), _stored=stored)
    heads = document.all(RecordsHead)
    if not heads:
        return rules
    if heads[0].fingerprint != fingerprint(rules.rules):
        return replace(rules, notes=(*rules.notes, _EDITED))
    return rules._with_records(_records(heads[0], document.all(RecordLine), len(rules)))


def _records(head: RecordsHead, lines: list[RecordLine], rules: int) -> Records:
    """Return the counts of the `record` lines, after checking that they fit the rules."""
    suggestion = "Remove the lines that start with record or records. " + RECORD_AGAIN
    if [line.rule.upper() for line in lines] != [rule_name(k, rules) for k in range(rules + 1)]:
        raise InputError(
            "there must be a record for each rule and for ELSE", suggestion, head.place
        )
    weighted = bool(lines[0].weights)
    for _, rows, weights, place in lines:
        if len(rows) != len(head.classes) or len(weights) != (len(rows) if weighted else 0):
            raise InputError("a record must have a number for each class", suggestion, place)
    counts = tuple(line.rows for line in lines)
    weighed = tuple(line.weights for line in lines if weighted)
    if not all(any(map(any, table)) for table in (counts, weighed or counts)):
        raise InputError("the records count no rows", suggestion, head.place)
    return Records(head.fingerprint, head.classes, counts, weighed)
