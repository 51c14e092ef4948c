"""The command: the only package that prints or exits.

`main.py` is the entry point, and `commands.py` lists the commands. Each one is a module of the same
name, whose `add_options` declares its flags and whose `run` returns a `Report` for `main.py` to
print.
"""
