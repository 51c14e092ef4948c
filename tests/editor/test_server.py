"""The language server, end to end over standard input and output."""

import asyncio
import sys

import pytest
import pytest_lsp
from locations import ROOT
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

import pyconcept as pc

pytestmark = pytest.mark.asyncio(loop_scope="module")
SPORT = (ROOT / "examples" / "enjoysport.concept").read_text()
HEAD = "attribute Sky: sunny, rainy\nattribute Wind: strong, weak\ntarget Play: yes, no\n"
FAMILY = "Parent(ann, bob).\nParent(bob, cy).\n+ Grandparent(ann, cy)\n"


@pytest_lsp.fixture(
    scope="module",
    loop_scope="module",
    config=ClientServerConfig(server_command=[sys.executable, "-m", "pyconcept", "lsp"]),
)
async def client(lsp_client: LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    started = await lsp_client.initialize_session(types.InitializeParams(capabilities))
    lsp_client.legend = started.capabilities.semantic_tokens_provider.legend.token_types
    yield
    await lsp_client.shutdown_session()


class Buffer:
    """A file that is open in the editor."""

    def __init__(self, client, uri):
        self.client, self.uri, self.version = client, uri, 0
        self.document = types.TextDocumentIdentifier(uri)

    async def type(self, text):
        """Replace the text, and return the diagnostics."""
        self.text, self.version = text, self.version + 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "concept", 1, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )
        return await self.diagnostics()

    async def diagnostics(self):
        while True:
            waiting = self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            published = await asyncio.wait_for(waiting, 60)
            if (published.uri, published.version) == (self.uri, self.version):
                return published.diagnostics

    @property
    def everything(self):
        return types.Range(types.Position(0, 0), types.Position(self.text.count("\n") + 1, 0))

    async def type_to_cursor(self, text):
        """Replace the text, and return the position of the ‸ in it."""
        await self.type(text.replace("‸", ""))
        *above, line = text.partition("‸")[0].split("\n")
        return types.Position(len(above), len(line.encode("utf-16-le")) // 2)

    async def completions(self, position):
        params = types.CompletionParams(self.document, position)
        return await self.client.text_document_completion_async(params)

    async def hover(self, position):
        found = await self.client.text_document_hover_async(
            types.HoverParams(self.document, position)
        )
        return found and found.contents.value

    async def fixes(self):
        params = types.CodeActionParams(self.document, self.everything, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def hints(self):
        params = types.InlayHintParams(self.document, self.everything)
        return await self.client.text_document_inlay_hint_async(params)

    async def tokens(self):
        params = types.SemanticTokensParams(self.document)
        return (await self.client.text_document_semantic_tokens_full_async(params)).data

    def edited(self, action):
        lines = self.text.split("\n")

        def offset(position):
            return sum(len(line) + 1 for line in lines[: position.line]) + position.character

        text = self.text
        for edit in reversed(action.edit.changes[self.uri]):
            text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
        return text


@pytest.fixture
def buffer(client, tmp_path):
    (tmp_path / "folder").mkdir()
    return Buffer(client, (tmp_path / "folder" / "a.concept").as_uri())


def places(diagnostics):
    return [
        (d.range.start.line, d.range.start.character, d.range.end.character) for d in diagnostics
    ]


async def test_errors_come_and_go_as_you_type(buffer):
    assert await buffer.type("") == ()
    found = await buffer.type(HEAD + "+ <suny, weak>\nwhat?\n- <rainy>\n")
    assert places(found) == [(3, 3, 7), (4, 0, 5), (5, 0, 9)]
    assert found[0].message.startswith('"suny" is not a value of Sky\nDid you mean "sunny"?')
    assert {d.severity for d in found} == {types.DiagnosticSeverity.Error}
    assert await buffer.type(HEAD + "+ <sunny, weak>\n") == ()


async def test_columns_count_as_the_editor_counts_them(buffer):
    found = await buffer.type("attribute A: 😀😀\r\nattribute B: good\r\n+ <😀😀, god>\r\n")
    assert places(found) == [(2, 9, 12)]


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        (HEAD + "+ <suny, weak>\n", HEAD + "+ <sunny, weak>\n"),
        ("attribute X: 0-10\n+ <4>", "attribute X: 0..10\n+ <4>"),
        ("attribute Pet:\n  mammal: dog\n+ <dog>", "attribute Pet: mammal(dog)\n+ <dog>"),
        (FAMILY + "Parnet(cy, di).", FAMILY + "Parent(cy, di)."),
        ("+ <1>\n+ <2>\n- <3>", "attribute A1: number\n+ <1>\n+ <2>\n- <3>"),
    ],
)
async def test_a_quick_fix_removes_its_error_or_slip(buffer, text, fixed):
    assert len(await buffer.type(text)) == 1
    (action,) = await buffer.fixes()
    assert buffer.edited(action) == fixed
    assert await buffer.type(fixed) == ()


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (HEAD + "+ <sunny, ‸", ["strong", "weak"]),
        (HEAD + "+ <su‸, weak>", ["sunny", "rainy"]),
        (HEAD + "<sunny, weak, ‸>", ["yes", "no"]),
        ("+ <a, b>\n- <c, d>\n+ <a, ‸", ["b", "d"]),
        ("| Sky | Wind | Play |\n|--|--|--|\n| a | b | yes |\n| a | ‸ | no |", ["b"]),
        (HEAD + "IF Sky = sunny AND Wind != ‸", ["strong", "weak"]),
        (HEAD + "IF Sky IN {sunny, ‸", ["sunny", "rainy"]),
        (HEAD + "IF Sky = sunny THEN ‸", ["Play"]),
        (HEAD + "forbid W‸", ["Sky", "Wind"]),
        (HEAD + "max ‸", ["conditions", "rules", "variables"]),
        ("attribute X: ‸", ["text", "free text", "number"]),
        (FAMILY + "- ‸", ["Parent", "Grandparent"]),
        (FAMILY + "Parent(ann, ‸", ["ann", "bob", "cy"]),
        (FAMILY + "IF Parent(x, y) AND ‸", ["Parent", "Grandparent"]),
    ],
)
async def test_completion(buffer, text, labels):
    items = await buffer.completions(await buffer.type_to_cursor(text))
    assert [item.label for item in items][: len(labels)] == labels


async def test_a_line_starts_with_a_keyword_and_a_comment_with_nothing(buffer):
    items = await buffer.completions(await buffer.type_to_cursor(FAMILY + "at‸"))
    assert {"attribute", "IF", "Parent"} <= {item.label for item in items}
    assert items[0].text_edit.range.start.character == 0
    assert not await buffer.completions(await buffer.type_to_cursor("# at‸"))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (HEAD + "+ <sunny, we‸ak>\n- <rainy, strong>", ["Wind = weak", "1 of 2 examples"]),
        (HEAD + "forbid W‸ind", ["attribute Wind: strong, weak"]),
        ("attribute Pet: mammal(d‸og)", ["dog < mammal"]),
        (FAMILY + "Pa‸rent(cy, di)", ["Parent(_, _)", "3 facts"]),
        ("tar‸get Play", ["first class"]),
    ],
)
async def test_hover(buffer, text, parts):
    shown = await buffer.hover(await buffer.type_to_cursor(text))
    assert all(part in shown for part in parts)


async def test_semantic_tokens(buffer, client):
    await buffer.type("attribute X: number  # kg\n\n+ <3>")
    numbers = await buffer.tokens()
    tokens = [
        (*numbers[k : k + 3], client.legend[numbers[k + 3]]) for k in range(0, len(numbers), 5)
    ]
    assert tokens == [
        (0, 0, 9, "keyword"),
        (0, 10, 1, "property"),
        (0, 3, 6, "type"),
        (0, 8, 4, "comment"),
        (2, 0, 1, "operator"),
        (0, 3, 1, "number"),
    ]


async def test_hints_count_the_hypotheses_and_mark_the_example_that_leaves_none(buffer):
    assert await buffer.type(SPORT + "- <sunny, warm, high, strong, cool, same>\n" * 2) == ()
    (mark,) = await buffer.diagnostics()
    assert (mark.range.start.line, "empties the version space" in mark.message) == (13, True)
    data = pc.parse(SPORT)
    sizes = [pc.version_space(data.take(range(n))).count() for n in (1, 2, 3, 4)]
    hints = await buffer.hints()
    assert [hint.position.line for hint in hints] == [9, 10, 11, 12, 13]
    assert [int(hint.label.split()[0]) for hint in hints] == [*sizes, 0]


async def test_a_long_file_gets_errors_but_no_hints(buffer):
    rows = "+ <sunny, weak>\n" * 5000
    assert places(await buffer.type(HEAD + rows + "- <rainy, waek>")) == [(5003, 10, 14)]
    await buffer.type(HEAD + rows)
    assert not await buffer.hints()


async def test_it_reads_only_inside_the_folder_of_the_file(buffer, client, tmp_path):
    for path in ("outside.csv", "folder/inside.csv"):
        (tmp_path / path).write_text("Sky,Play\nsunny,yes\nrainy,no\n")
    (tmp_path / "folder" / "link.csv").symlink_to(tmp_path / "outside.csv")
    assert await buffer.type('data "inside.csv"\n+ <sunny>') == ()
    assert [hint.position.line for hint in await buffer.hints()] == [1]
    for path in ("../outside.csv", "link.csv", tmp_path / "outside.csv"):
        (refusal,) = await buffer.type(f'data "{path}"')
        assert "is not inside" in refusal.message
    (refusal,) = await Buffer(client, "untitled:1").type('data "inside.csv"')
    assert "reads no file" in refusal.message


async def test_a_prolog_file_is_read_as_the_language(client, tmp_path):
    marker = tmp_path / "marker"
    found = await Buffer(client, (tmp_path / "bk.pl").as_uri()).type(f":- tell('{marker}'), told.")
    assert (len(found), marker.exists()) == (1, False)


async def test_half_typed_text_gets_an_answer_to_every_request(buffer, client):
    whole = 'attribute S: a(b), "c"\n+ <b>\nx | y\nIF 1 < X AND P(x) THEN C = y\nP(a).\0'
    for length in range(0, len(whole) + 1, 2):
        end = await buffer.type_to_cursor(whole[:length] + "‸")
        for position in (end, types.Position(end.line, 0), types.Position(99, 99)):
            await buffer.completions(position)
            await buffer.hover(position)
        await asyncio.gather(buffer.fixes(), buffer.hints(), buffer.tokens())
    assert not client.messages
