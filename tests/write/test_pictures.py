import shutil
from xml.etree import ElementTree

import pytest
from hard_spaces import haussler

import pyconcept as pc

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def dot(data):
    return pc.plot(pc.version_space(data)).render("dot").decode()


def test_the_lattice_has_only_direct_steps(examples):
    text = dot(pc.load(examples / "enjoysport.concept"))
    assert (text.count("fillcolor"), text.count("->")) == (6, 7)
    assert (text.count('"S: '), text.count('"G: ')) == (1, 2)


def test_a_large_space_shows_its_boundaries_and_says_so():
    text = dot(pc.parse(haussler(10)))
    assert "too large to draw" in text
    assert "G is cut" in text


@needs_dot
def test_values_stay_text_in_pictures_and_notebooks():
    nasty = '"];<b>&lt;\\N$x$'
    data = pc.from_frame([{"a": nasty, "c": "yes"}, {"a": "other", "c": "no"}])
    space = pc.version_space(data)
    words = "".join(ElementTree.fromstring(pc.plot(space).render("svg")).itertext())
    assert str(space.specific[0]) in words
    for shown in (
        data,
        space,
        space.general,
        space.trace(),
        pc.best_rule(data),
        pc.best_rule(data).rule,
    ):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()


@pytest.mark.parametrize(
    ("name", "suffix", "start"),
    [
        ("rectangles", "png", b"\x89PNG"),
        ("rectangles", "svg", b"<?xml"),
        ("rectangles", "dot", b"digraph"),
        pytest.param("shapes", "png", b"\x89PNG", marks=needs_dot),
        pytest.param("cars", "svg", b"<?xml", marks=needs_dot),
    ],
)
def test_files(cli, examples, tmp_path, name, suffix, start):
    assert (
        cli("space", examples / f"{name}.concept", "--plot", tmp_path / f"p.{suffix}").status == 0
    )
    assert (tmp_path / f"p.{suffix}").read_bytes().startswith(start)


def test_an_unknown_format_is_refused(cli, examples, tmp_path):
    run = cli("space", examples / "cars.concept", "--plot", tmp_path / "p.bmp")
    assert (run.status, ".svg" in run.err) == (2, True)


@pytest.mark.parametrize(("name", "beam"), [("playtennis", 2), ("daughter", 1)])
def test_each_arrow_of_a_search_tree_adds_a_condition(cli, examples, tmp_path, name, beam):
    path = examples / f"{name}.concept"
    result = pc.learn_one_rule(pc.load(path), beam=beam, trace=True)
    for above, level in zip(result.levels, result.levels[1:], strict=False):
        for one in level:
            parent = above[one.parent]
            assert parent.kept
            assert one.rule.size == parent.rule.size + 1
            assert name == "daughter" or {*parent.rule.conditions} < {*one.rule.conditions}
    run = cli("rule", path, "--beam", beam, "--plot", tmp_path / "tree.dot")
    assert "# Level" not in run.out
    assert (tmp_path / "tree.dot").read_bytes() == pc.plot(result).render("dot")
    assert cli("rule", path, "--plot", tmp_path / "tree.dot").status == 2
    with pytest.raises(pc.InputError, match="trace=True"):
        pc.plot(pc.learn_one_rule(pc.load(path)))
