"""Each option is declared once, and the functions, the command and the estimators all follow."""

import inspect

import pytest

import pyconcept as pc
from pyconcept import options
from pyconcept.cli.arguments import flag
from pyconcept.core.option import declared
from pyconcept.search.measures import MEASURES
from pyconcept.sklearn import RuleClassifier, VersionSpaceClassifier

TAKERS = [
    (pc.load, options.ReadOptions, "check"),
    (pc.parse, options.ReadOptions, "check"),
    (pc.from_frame, options.FrameOptions, "check"),
    (pc.version_space, options.SpaceOptions, "space"),
    (pc.best_rule, options.BestRuleOptions, "rule"),
    (pc.learn_one_rule, options.OneRuleOptions, "rule"),
    (pc.learn_rules, options.LearnOptions, "learn"),
    (RuleClassifier, options.RuleClassifierParameters, None),
    (VersionSpaceClassifier, options.SpaceClassifierParameters, None),
]


@pytest.fixture
def data(examples):
    return pc.load(examples / "playtennis.concept")


@pytest.mark.parametrize(("taker", "group", "command"), TAKERS)
def test_a_declared_option_is_a_documented_keyword_and_a_flag(taker, group, command, capsys, cli):
    for name in declared(group):
        assert name in inspect.signature(taker).parameters
        assert f"\n{name} : " in taker.__doc__
    if command:
        shown = ""
        for described in (command, "check"):  # the reading options are listed only by `check`
            with pytest.raises(SystemExit):
                cli(described, "--help")
            shown += capsys.readouterr().out
        assert all(flag(name) in shown for name, one in declared(group).items() if one.in_command)


def test_the_help_names_every_measure():
    assert all(name in declared(options.MeasureOptions)["measure"].help for name in MEASURES)


def test_an_error_names_the_keyword_in_python_and_the_flag_in_the_command(data, cli, examples):
    with pytest.raises(pc.InputError, match=r"^max_variables is for relational data"):
        pc.learn_rules(data, max_variables=3)
    run = cli("learn", examples / "playtennis.concept", "--max-variables", 3)
    assert "--max-variables is for relational data" in run.err


def test_one_check_serves_the_function_the_command_and_the_estimator(data, cli, examples):
    with pytest.raises(pc.InputError, match="a whole number, 0 or more"):
        pc.learn_rules(data, max_rules=-1)
    with pytest.raises(pc.InputError, match="a whole number, 0 or more"):
        RuleClassifier(max_rules=-1).fit([["a"], ["b"]], ["yes", "no"])
    run = cli("learn", examples / "playtennis.concept", "--max-rules=-1")
    assert "a whole number, 0 or more" in run.err


def test_an_unknown_keyword_gets_a_suggestion(data):
    with pytest.raises(TypeError, match='Did you mean "max_rules"'):
        pc.learn_rules(data, max_rule=1)
    with pytest.raises(TypeError, match='Did you mean "max_rules"'):
        RuleClassifier(max_rule=1)


def test_two_names_of_one_option_may_not_disagree(data):
    with pytest.raises(pc.InputError, match="k and beam are one option"):
        pc.learn_one_rule(data, 1, beam=4)
    with pytest.raises(pc.InputError, match="jobs and n_jobs are one option"):
        pc.learn_rules(data, jobs=1, n_jobs=2)
