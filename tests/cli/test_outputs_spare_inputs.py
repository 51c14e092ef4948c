"""No output may replace a file that the command reads."""

import shutil

import pytest

FILES = {
    "t.csv": "a,y\np,yes\nq,no\np,yes\nq,no\n",
    "data.concept": 'data "t.csv"',
    "keyed.concept": 'table t from "t.csv"\ntarget t.y',
    "from.concept": 'relation P(a, b) from "t.csv"\n+ Q(p)\n- Q(q)',
    "triples.csv": "a,r,b\nb,r,a\n",
    "graph.concept": 'triples "triples.csv"\ntarget r',
    "more.lp": "% no constraint",
    "rules": "IF a = p THEN y = yes\nELSE y = no",
    "task/bk.pl": "p(a).",
    "task/exs.pl": "pos(f(a)). neg(f(b)).",
    "task/bias.pl": "head_pred(f,1). body_pred(p,1).",
    "aleph.b": ":- modeh(1, f(+t)).\n:- modeb(1, p(+t)).\n:- determination(f/1, p/1).\np(a).",
    "aleph.f": "f(a).",
    "aleph.n": "f(b).",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "task").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.svg").symlink_to("t.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "learn t.csv -o t.csv",
        "learn data.concept -o t.csv",
        "learn keyed.concept -o ./t.csv",
        "learn from.concept -o t.csv",
        "learn graph.concept -o triples.csv",
        "learn t.csv --method smallest --extend more.lp -o more.lp",
        "learn task -o task/bk.pl",
        "learn task -o task/exs.pl",
        "learn task -o task/bias.pl",
        "learn aleph.b -o aleph.f",
        "learn aleph.b -o aleph.n",
        "space data.concept --plot link.svg",
        "score rules data.concept -o t.csv",
    ],
)
def test_an_input_is_not_replaced(cli, folder, command):
    run = cli(*command.split())
    assert run.status == 2 and "would replace" in run.err
    assert all((folder / name).read_text() == text for name, text in FILES.items())


def test_a_program_of_the_asp_folder_is_not_replaced(cli, folder):
    cli("asp", "programs")
    program = next((folder / "programs").glob("*.lp"))
    assert "would replace" in cli("learn", "t.csv", "--asp", "programs", "-o", program).err


def test_other_files_may_be_replaced(cli, folder):
    shutil.copy("rules", "task/learned.pl")
    assert cli("learn", "task", "--export", "prolog", "-o", "task/learned.pl").status == 0
    assert cli("score", "rules", "t.csv", "-o", "rules").status == 0
    assert "record 1: 2, 0" in (folder / "rules").read_text()
