"""No predicate on the allow-list takes a goal, an option or an attribute that escapes vetting."""

import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from locations import ROOT
from prolog_tasks import answers_to, needs_swipl

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.prolog.background import PrologBackground

pytestmark = needs_swipl

IMPORTS = "".join(f":- use_module(library({name})).\n" for name in ("clpb", "clpfd", "dcg/basics"))
# By kind of argument, one that is safe, and some that are not.
SAFE = {"?": "_", "grammar": "[a]", "fact": "seen(_)", "format": '"~w"', "sink": "atom(_)"}
UNSAFE = {
    "grammar": ["_", "{halt}", "([a], call(open, a, b))", "user:mine"],
    "fact": ["_", "(seen(_) :- true)", "(seen(_) => true)", "user:seen(_)", "term_expansion(_,_)"],
    "format": ["_", '"~@"', "'~p'", "`~W`", '"~~~2@"', '"~`-t~*@"', "[0'~|_]"],
    "sink": ["_", "1", "current_output"],
}
UNSAFE_CLOSURES = ["_", "reaches_halt", "user:mine", "call(reaches_halt)", "[]>>reaches_halt"]


class Entry(NamedTuple):
    module: str
    name: str
    kinds: list[str]
    declared: list[str]  # by SWI-Prolog's own meta_predicate directive


def in_plain_swipl(goal, folder):
    files = [ROOT / "prolog" / "reading.pl", Path(__file__).with_name("try_allow_list.pl")]
    command = ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt", *files]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    done = subprocess.run(command, cwd=folder, text=True, check=True, timeout=300, **pipes)
    return done.stdout.splitlines()


@cache
def entries():
    lines = (line.split("\t") for line in in_plain_swipl("list_entries", ROOT))
    found = [Entry(module, name, a.split(), b.split()) for module, name, a, b in lines]
    assert len(found) > 400
    return found


def test_every_argument_that_swi_prolog_calls_is_vetted_as_a_goal():
    as_ours = {"^": "0", "//": "grammar"}
    for entry in entries():
        assert entry.declared != ["missing"], entry
        for ours, theirs in zip(entry.kinds, entry.declared, strict=True):
            if theirs.isdigit() or theirs in as_ours:
                assert ours == as_ours.get(theirs, theirs), entry
            elif theirs == ":":  # a format's arguments are called only by ~@
                assert ours == "fact" or "format" in entry.kinds, entry


def test_no_data_argument_is_ever_called(tmp_path):
    """The bait is shown to work on predicates that are known to take it, and are not listed."""
    unlisted = ["put_attr/3", "term_string/3", "write_term/2", "print/1"]
    assert not {f"{entry.name}/{len(entry.kinds)}" for entry in entries()}.intersection(unlisted)
    assert in_plain_swipl(f"list_escapes([{','.join(unlisted)}])", tmp_path) == unlisted


def test_every_other_argument_is_refused_unless_it_is_safe():
    goals = {}  # with whether each should pass
    for _, name, kinds, _ in entries():
        safe = [SAFE.get(kind, "mine") for kind in kinds]
        goals[_goal(name, safe)] = True
        for position, kind in enumerate(kinds):
            for unsafe in () if kind == "?" else UNSAFE.get(kind, UNSAFE_CLOSURES):
                goals[_goal(name, [*safe[:position], unsafe, *safe[position + 1 :]])] = False
    text = IMPORTS + "".join(f"p{n} :- {goal}.\n" for n, goal in enumerate(goals))
    for arity in range(8):
        blanks = ["_"] * arity
        text += f"{_goal('mine', blanks)}. {_goal('reaches_halt', blanks)} :- halt.\n"
    with PrologBackground(((text, "bk.pl"),)).session(Effort()) as session:
        passed = {goal: _passes(session, f"p{n}") for n, goal in enumerate(goals)}
    assert passed == goals


def _goal(name, arguments):
    return f"{name}({', '.join(f'({a})' for a in arguments)})" if arguments else name


def _passes(session, name):
    try:
        session.vet((name, 0))
    except pc.InputError:
        return False
    return not session.notes()


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("aggregate(max(N, K), member(K-N, [a-1, b-2]), X)", "max(2,b)"),
        ("aggregate_all(set(N), foreach(member(N, [1]), N > 0), L), length(L, X)", "1"),
        ("foldl([A, B, C]>>(C is A + B), [1, 2, 3], 0, X)", "6"),
        ("list_to_assoc([a-1], A), get_assoc(a, A, X)", "1"),
        ("sumlist([1, 2], N), concat_atom([a, N], X)", "a3"),
        ("sat_count(A + B, X), A = 1, B = 1", "3"),
        ("[A, B] ins 0..9, A + B #= 12, A #= 2 * B, labeling([min(A)], [A, B]), X = A", "8"),
        ("to_upper(0'a, X)", "65"),
        ("phrase((blanks, integer(X)), `  42`)", "42"),
        ("dif(X, a), member(X, [a, b])", "b"),
        ("catch(must_be(integer, a), error(type_error(X, _), _), true)", "integer"),
        ("list_to_heap([2-b, 1-a], H), min_of_heap(H, _, X)", "a"),
        ("list_to_set([b, a, b], S), nth1(2, S, X)", "a"),
        ("occurrences_of_term(a, f(a, g(a)), X)", "2"),
        ("option(size(X), [size(3)])", "3"),
        ("ord_union([[a], [b]], X)", "[a,b]"),
        ("map_list_to_pairs(atom_length, [ab], P), pairs_keys(P, X)", "[2]"),
        ("abs(-2, X)", "2"),
        ("list_to_rbtree([a-1], T), rb_lookup(a, X, T)", "1"),
        (
            "findall(N, limit(2, order_by([desc(N)], distinct(N, member(N, [3,3,2])))), X)",
            "[3,2]",
        ),
        ("predsort(compare, [b, a], X)", "[a,b]"),
        ("mapargs(succ, f(1), X)", "f(2)"),
        ("vertices_edges_to_ugraph([], [a-b, b-c], G), reachable(a, G, X)", "[a,b,c]"),
        ("when(ground(A), X is A + 1), freeze(A, true), A = 1", "2"),
        ('split_string("a,b", ",", "", [S|_]), format(atom(X), "~s~t~3|~2f", [S, 1])', "a  1.00"),
        ("term_to_atom(T, 'f(1)'), with_output_to(atom(X), write(g-T))", "g-f(1)"),
    ],
)
def test_each_library_works_once_no_file_can_be_opened(goal, expected):
    """Each runs in a process of its own, so that no library is there only because of another."""
    hints = {"sat_count": "clpb", "#=": "clpfd", "blanks": "dcg/basics"}
    imports = "".join(f":- use_module(library({hints[h]})).\n" for h in hints if h in goal)
    (found,) = answers_to(f"{imports}p(X) :- {goal}.")
    assert found.strip("'") == expected
