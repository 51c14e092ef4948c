"""Facts to predict on."""

from __future__ import annotations

import os
from typing import Any

from pyconcept.logic import Program, Task
from pyconcept.reading.language.document import Document
from pyconcept.reading.language.relational import build
from pyconcept.reading.options import Options
from pyconcept.reading.source import Source
from pyconcept.reading.tables.formats import format_of


def load_facts(path: str, **options: Any) -> Task | Program | None:
    """No example is needed, so none is made up: the world is open. A table gives None."""
    chosen = Options.of(**options)
    if os.path.isdir(path):
        from pyconcept.reading.prolog.popper import load_folder

        return load_folder(path)
    source = Source.at(path, chosen.encoding)
    if format_of(source, chosen) != "language" or not (document := Document(source)).relational:
        return None
    return build(document, chosen._replace(world="open"), rules=False)
