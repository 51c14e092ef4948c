"""Each command's help opens with what it does and an example, and the example runs."""

import re
import shlex
import shutil

import pytest
from locations import ROOT

from pyconcept.cli.commands import COMMANDS
from pyconcept.cli.main import main


def help_of(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    return capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_help_opens_with_the_purpose_and_an_example(command, capsys):
    purpose, example, usage, _ = help_of(command, capsys).split("\n\n", 3)
    assert purpose.split() == COMMANDS[command].description.split()
    assert example.startswith(f"example: pyconcept {command}")
    assert usage.startswith(f"usage: pyconcept {command} ") and "\n" not in usage


def test_the_reading_options_are_listed_once(capsys):
    listed = [name for name in COMMANDS if re.search(r"^  --sheet", help_of(name, capsys), re.M)]
    assert listed == ["check"]


def test_the_examples_run(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name in [name for name in COMMANDS if name != "lsp"]:  # the server waits for an editor
        run = cli(*shlex.split(COMMANDS[name].example)[1:])
        assert (run.status, bool(run.out)) == (0, True), run.err
