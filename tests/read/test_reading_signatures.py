"""The readers list their keywords, and their examples run."""

import doctest
import inspect

import pytest

from pyconcept.options import ReadOptions
from pyconcept.read import files


@pytest.mark.parametrize("reader", [files.load, files.parse])
def test_every_reading_option_is_a_keyword(reader):
    assert set(ReadOptions.__annotations__) <= set(inspect.signature(reader).parameters)


def test_the_examples_in_the_docstrings(examples, monkeypatch):
    monkeypatch.chdir(examples.parent)
    assert tuple(doctest.testmod(files)) == (0, 3)
