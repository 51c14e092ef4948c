"""Every error in a text, each with its corrected line where one can be worked out.

Nothing here is imported until a text fails to read, so it can't change what a valid text means.
Start with `diagnosis.py`.
"""
