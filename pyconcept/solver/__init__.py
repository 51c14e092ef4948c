"""The interface to clingo. No other package imports it.

A caller builds a `Question` (`question.py`), which `solver.py` grounds and solves. `strategy.py`
and `shortcuts.py` say which ASP programs are in force. A user's own ASP is checked by
`extension.py`, `name_check.py` and `arithmetic.py` before clingo sees it.
"""
