"""Names for the types of NumPy arrays. Only modules that need NumPy anyway import this one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyconcept.core.row_sets import mask_of as mask_of
from pyconcept.core.row_sets import row_set as row_set

Array = NDArray[Any]
Mask = NDArray[np.bool_]
