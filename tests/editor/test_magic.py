"""`%%concept` in a real IPython shell."""

import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import pyconcept as pc

ROWS = "attribute Sky: sunny, rainy\n+ <sunny>\n- <rainy>\n"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = Config({"HistoryManager": {"enabled": False}})
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    assert shell.run_cell("%load_ext pyconcept").success
    yield shell
    InteractiveShell.clear_instance()


def test_a_cell_is_bound_and_displayed(shell, capsys):
    assert shell.run_cell("%%concept days\n" + ROWS).success
    assert shell.user_ns["days"] == pc.parse(ROWS)
    assert capsys.readouterr().out.count("<Dataset: 2 rows") == 1


def test_errors_are_shown_without_a_traceback_and_bind_nothing(shell, capsys):
    assert not shell.run_cell("%%concept days\n" + ROWS + "+ <suny>\n+ sunny, rainy").success
    shown = capsys.readouterr()
    assert 'cell:5:4: "suny" is not a value of Sky' in shown.err
    assert "cell:6" in shown.err
    assert "Traceback" not in shown.out + shown.err
    assert "days" not in shell.user_ns


def test_slips_are_pointed_out_and_files_are_found(shell, capsys, tmp_path):
    (tmp_path / "t.csv").write_text("Sky,Play\nsunny,yes\nsunny,yes\nrainy,no\n")
    assert shell.run_cell('%%concept\ndata "t.csv"\n+ <suny>').success
    assert "Is it sunny?" in capsys.readouterr().err


def test_the_name_must_be_a_variable(shell, capsys):
    assert not shell.run_cell("%%concept my days\n" + ROWS).success
    assert "%%concept NAME" in capsys.readouterr().err
