"""RDF graphs in N-Triples, Turtle, N-Quads and TriG, through rdflib.

rdflib is given the text itself and the name of its syntax, and never a path or an address. None of
these four syntaxes can refer to another document, so nothing is fetched and no other file is
opened. RDF/XML, JSON-LD and N3 can, and are not read.

Each term becomes a constant: `<urn:kin:ada>` for an IRI, `_:b1` for a blank node, and its text for
a literal, with any language after it as in `Oslo@en`.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyconcept.errors import InputError, Place
from pyconcept.read.source import Source
from pyconcept.read.tables.formats import RDF_SYNTAXES

# A relative IRI such as <ada> is resolved against this and then loses it again. rdflib would
# otherwise use the working directory, so that one file would give other constants elsewhere.
_BASE = "relative://base/"


def read_rdf(source: Source) -> list[tuple[str, str, str]]:
    """Return the triples of an RDF file, in the order in which it states them."""
    try:
        import rdflib  # noqa: F401
    except ImportError:
        suggestion = (
            "Install it (pip install rdflib), or save the triples as a table of three columns."
        )
        raise InputError("reading RDF needs rdflib", suggestion, Place(source.name)) from None
    text = "".join(source.lines())
    syntax = RDF_SYNTAXES.get(source.suffix, "turtle")
    # N-Triples is a part of Turtle. Its own parser is quicker, but it refuses relative IRIs and
    # does not say on which line an error is.
    attempts = (syntax, "turtle") if syntax == "nt" else (syntax,)
    for attempt in attempts:
        try:
            triples = _parsed(text, attempt)
            break
        except MemoryError:
            raise
        except Exception as error:  # rdflib's parsers raise errors of many classes
            failure = error
    else:
        raise _syntax_error(failure, source)
    if not triples:
        raise InputError("the file holds no triples", "Give it some.", Place(source.name))
    return _as_constants(triples)


def _parsed(text: str, syntax: str) -> list[Any]:
    """Return the triples of a text, as rdflib's terms, in the order in which they are parsed."""
    import rdflib

    triples = []

    class Recorder(rdflib.store.Store):
        """A store that only lists what it is given. rdflib's own would index it and reorder it."""

        context_aware = graph_aware = True  # the named graphs of a file are merged

        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            triples.append(triple)

        def add_graph(self, graph: Any) -> None:
            pass

        def remove_graph(self, graph: Any) -> None:
            pass

    with _without_warnings():
        rdflib.Graph(Recorder()).parse(data=text, format=syntax, publicID=_BASE)
    return triples


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Keep rdflib from logging a traceback for each literal that doesn't fit its datatype."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("rdflib.term")
    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


def _as_constants(triples: list[Any]) -> list[tuple[str, str, str]]:
    """Turn each term into a constant. Blank nodes are numbered in the order in which they occur."""
    import rdflib

    constants: dict[Any, str] = {}
    blank_nodes = 0
    for term in dict.fromkeys(term for triple in triples for term in triple):
        if isinstance(term, rdflib.BNode):  # rdflib's own names for them are random
            blank_nodes += 1
            constants[term] = f"_:b{blank_nodes}"
        elif isinstance(term, rdflib.Literal):
            constants[term] = f"{term}@{term.language}" if term.language else str(term)
        else:
            constants[term] = f"<{str(term).removeprefix(_BASE)}>"
    return [(constants[s], constants[p], constants[o]) for s, p, o in triples]


def _syntax_error(error: Exception, source: Source) -> InputError:
    """Return an error for rdflib's, whose message may run over many lines."""
    message = str(error)
    line = re.match(r"at line ([0-9]+)", message)
    reason = re.search(r"Bad syntax \((.*)\) at \^", message)
    why = reason[1] if reason else message.strip().partition("\n")[0][:200]
    return InputError(
        f"the file is not valid RDF: {why or 'it ends too soon'}",
        "Write each triple as <subject> <relation> <object> . and declare every prefix.",
        source.place(int(line[1]) if line else 0),
    )
