"""The language server, on pygls. `pyconcept lsp` runs it on standard input and output.

This module only translates between the Language Server Protocol and the rest of the package. The
protocol counts lines from 0, where the readers count from 1, and it counts columns in the units
that the editor chose, usually UTF-16.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import pyconcept
from pyconcept.editor.analysis import Analysis, Message
from pyconcept.editor.cursor import completions, hover_text
from pyconcept.editor.highlighting import pieces
from pyconcept.editor.reparsing import Reparser
from pyconcept.errors import InputError, Place, printable
from pyconcept.read.dsl.corrections.correction import CorrectableError, Correction

_PAUSE = 0.005  # seconds before a change is checked, in which a later change cancels the check
_HINT_PAUSE = 0.1  # seconds without a change, after which the version space is counted
# A small text of each kind, with and without an error.
_SAMPLES = ("+ <a>", "A | B\na | b", "P(a). + Q(a)\nIF P(x) THEN Q(x)", "IF A > 1 THEN B = b", "?")
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "information": types.DiagnosticSeverity.Information,
}
_TOKEN_TYPES = {
    "keyword": "keyword",
    "kind": "type",
    "attribute": "property",
    "value": "enumMember",
    "relation": "function",
    "variable": "variable",
    "number": "number",
    "string": "string",
    "operator": "operator",
    "comment": "comment",
}
_TOKEN_NUMBERS = {role: number for number, role in enumerate(_TOKEN_TYPES)}
_COMPLETION_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "kind": types.CompletionItemKind.TypeParameter,
    "attribute": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "relation": types.CompletionItemKind.Function,
}


class ConceptServer(LanguageServer):
    """A server that keeps the latest `Analysis` of each open file."""

    def __init__(self) -> None:
        whole_texts = types.TextDocumentSyncKind.Full
        super().__init__("pyconcept", pyconcept.__version__, text_document_sync_kind=whole_texts)
        self._analyses: dict[str, Analysis] = {}
        self._reparsers: dict[str, Reparser] = defaultdict(Reparser)
        self._checks: dict[str, asyncio.Task[None]] = {}

    def analysis(self, uri: str) -> Analysis:
        """Return the analysis of an open file. One that is not open counts as empty."""
        if uri not in self.workspace.text_documents:
            self._reparsers.pop(uri, None)
            return Analysis("", None)
        if uri not in self._analyses:
            path = to_fs_path(uri) if uri.startswith("file:") else None
            text = self.workspace.text_documents[uri].source
            self._analyses[uri] = Analysis(text, path, self._reparsers[uri])
        return self._analyses[uri]

    def check_soon(self, uri: str) -> None:
        """Forget what is known of a file, and publish its diagnostics unless it changes again."""
        self._analyses.pop(uri, None)
        if uri in self._checks:
            self._checks[uri].cancel()
        self._checks[uri] = asyncio.create_task(self._check(uri))

    async def _check(self, uri: str) -> None:
        await asyncio.sleep(_PAUSE)
        analysis = self.analysis(uri)
        self._publish(uri, analysis, analysis.messages)
        await asyncio.sleep(_HINT_PAUSE)
        for hint in analysis.hints[-1:]:
            if not hint.left:
                cause = f"this example empties the version space of {hint.concept}"
                suggestion = "No single conjunction fits it together with the examples before it."
                error = InputError(cause, suggestion, Place(analysis.source.name, hint.line))
                self._publish(uri, analysis, [*analysis.messages, Message("information", error)])

    def _publish(self, uri: str, analysis: Analysis, messages: list[Message]) -> None:
        document = self.workspace.text_documents.get(uri)
        diagnostics = [self.diagnostic(message, analysis) for message in messages]
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, document.version if document else None)
        )

    def diagnostic(self, message: Message, analysis: Analysis) -> types.Diagnostic:
        """Return a message for the editor. One with no line in this file goes on the first."""
        error, place = message.error, message.error.place
        cause = error.cause
        if place and place.source != analysis.source.name:
            cause = f"{place}: {cause}"
        if not place or place.source != analysis.source.name:
            place = Place(analysis.source.name)
        number = min(max(place.line, 1), len(analysis.lines)) - 1
        line = analysis.lines[number]
        start = len(line) - len(line.lstrip())
        end = len(line)
        if place.column and place.text == line:  # it differs if the error is in a corrected line
            start = max(0, min(place.column - 1, len(line) - 1))
            end = start + place.width
        text = "\n".join(map(printable, [cause, *error.mend.split("\n")])).strip()
        severity = _SEVERITIES[message.severity]
        return types.Diagnostic(
            self.span(line, number, start, end), text, severity, source="pyconcept"
        )

    def units(self, text: str) -> int:
        """Return the length of a text in the editor's units."""
        return len(text) if text.isascii() else self.workspace.position_codec.client_num_units(text)

    def span(self, line: str, number: int, start: int, end: int) -> types.Range:
        """Return the range of some characters of a line."""
        first, last = (types.Position(number, self.units(line[:k])) for k in (start, end))
        return types.Range(first, last)

    def cursor(self, analysis: Analysis, position: types.Position) -> tuple[str, int]:
        """Return the line at a position, and the number of characters before the position."""
        line = analysis.lines[position.line] if position.line < len(analysis.lines) else ""
        column = min(position.character, len(line))
        while self.units(line[:column]) > position.character:
            column -= 1
        return line, column


server = ConceptServer()


@server.feature(types.INITIALIZED)
def _warm_up(_: types.InitializedParams) -> None:
    """Import the readers and compile their patterns, so that no keystroke has to wait for that."""
    for text in _SAMPLES:
        Analysis(text, None)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)  # a file that the text names may have changed
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)  # this clears its diagnostics
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    server.check_soon(params.text_document.uri)


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
)
def _quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    first = params.range.start.line
    last = params.range.end.line
    analysis = server.analysis(uri)
    actions = []
    for message in analysis.messages:
        diagnostic = server.diagnostic(message, analysis)
        if (
            isinstance(message.error, CorrectableError)
            and first <= diagnostic.range.start.line <= last
        ):
            correction = message.error.correction
            actions.append(
                types.CodeAction(
                    _title(correction),
                    types.CodeActionKind.QuickFix,
                    diagnostics=[diagnostic],
                    is_preferred=True,
                    edit=types.WorkspaceEdit({uri: list(_text_edits(correction, analysis))}),
                )
            )
    return actions


def _title(correction: Correction) -> str:
    texts = [text.strip() for _, text in sorted(correction.edits.items()) if text]
    if not texts:
        return "Remove the line"
    first, *others = "\n".join(texts).split("\n")
    return printable(f"Write: {first}{' …' if others else ''}")


def _text_edits(correction: Correction, analysis: Analysis) -> Iterator[types.TextEdit]:
    for number, text in sorted(correction.edits.items()):
        line = analysis.lines[number - 1]
        span = server.span(line, number - 1, 0, len(line))
        if not text and number < len(analysis.lines):  # the line break goes too
            span = types.Range(span.start, types.Position(number, 0))
        yield types.TextEdit(span, text)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(list("<,=({")))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    analysis = server.analysis(params.text_document.uri)
    line, column = server.cursor(analysis, params.position)
    start, found = completions(line, column, analysis.vocabulary)
    span = server.span(line, params.position.line, start, column)
    return [
        types.CompletionItem(
            text,
            kind=_COMPLETION_KINDS[role],
            detail=detail or None,
            sort_text=f"{position:04}",
            text_edit=types.TextEdit(span, text),
        )
        for position, (text, role, detail) in enumerate(found)
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    analysis = server.analysis(params.text_document.uri)
    text = hover_text(*server.cursor(analysis, params.position), analysis.vocabulary)
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


@server.feature(
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    types.SemanticTokensLegend(list(_TOKEN_TYPES.values()), token_modifiers=[]),
)
def _semantic_tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    """Return five numbers for each token. Its line and its column are relative to the last one."""
    numbers: list[int] = []
    last_line = last_column = 0
    for number, line in enumerate(server.analysis(params.text_document.uri).lines):
        for start, end, role in pieces(line):
            if role in _TOKEN_NUMBERS:
                column = server.units(line[:start])
                length = server.units(line[start:end])
                step = column - last_column if number == last_line else column
                numbers += [number - last_line, step, length, _TOKEN_NUMBERS[role], 0]
                last_line, last_column = number, column
    return types.SemanticTokens(numbers)


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
    analysis = server.analysis(params.text_document.uri)
    return [
        types.InlayHint(
            types.Position(hint.line - 1, server.units(analysis.lines[hint.line - 1])),
            hint.label(),
            tooltip=f"The conjunctions for {hint.concept} that fit the examples so far.",
            padding_left=True,
        )
        for hint in analysis.hints
        if params.range.start.line <= hint.line - 1 <= params.range.end.line
    ]
