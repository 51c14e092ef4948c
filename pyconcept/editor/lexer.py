"""The Pygments lexer `concept`, which colours the language in documents and notebooks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

_TOKEN_TYPES = {
    "keyword": Keyword,
    "kind": Keyword.Type,
    "attribute": Name.Attribute,
    "value": Name.Constant,
    "relation": Name.Function,
    "variable": Name.Variable,
    "number": Number,
    "string": String,
    "operator": Operator,
    "punctuation": Punctuation,
    "comment": Comment.Single,
}


class ConceptLexer(Lexer):  # type: ignore[misc]
    """The lexer for `.concept` files and saved rules. Its keywords are those of the grammar."""

    name = "Concept"
    aliases = ("concept",)
    filenames = ("*.concept",)
    mimetypes = ("text/x-concept",)

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        """Yield the position, the type and the text of each token."""
        # Pygments imports every plugin's lexer in order to find any lexer, and Lark loads slowly.
        from pyconcept.editor.highlighting import pieces

        offset = done = 0  # where the line starts, and how much of the text has been yielded
        for line in text.split("\n"):
            for start, end, role in pieces(line):
                if done < offset + start:
                    yield done, Text, text[done : offset + start]
                yield offset + start, _TOKEN_TYPES[role], line[start:end]
                done = offset + end
            offset += len(line) + 1
        if done < len(text):
            yield done, Text, text[done:]
