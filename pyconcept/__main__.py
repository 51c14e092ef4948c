"""`python -m pyconcept`, which is the same as the `pyconcept` command."""

from pyconcept.cli.main import script

if __name__ == "__main__":
    script()
