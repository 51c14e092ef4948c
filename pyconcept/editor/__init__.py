"""Help with writing the language: a language server, a Pygments lexer and an IPython magic.

They all use the grammar and the checks that the command uses. Only `server.py` imports pygls, only
`lexer.py` Pygments, and only `magic.py` IPython.
"""
