"""The name under which `tables/lists/offer.py` imports `mask_of`."""

from pyconcept.core.row_sets import mask_of

row_flags = mask_of
