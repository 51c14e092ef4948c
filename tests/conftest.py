import json
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pyconcept.cli.main import main

ROOT = Path(__file__).parent.parent


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def run(*argv):
        capsys.readouterr()
        status = main([str(word) for word in argv])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def tune(monkeypatch):
    """Change some tuned constants of the search for a relational program."""
    from pyconcept.logic import tuning

    def change(**values):
        monkeypatch.setattr(tuning, "current", replace(tuning.current, **values))

    return change
