from pyconcept.cli.main import script

script()
