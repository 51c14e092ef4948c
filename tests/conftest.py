import json
from dataclasses import dataclass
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
