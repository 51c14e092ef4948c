"""The type of a NumPy array. Only modules that need NumPy anyway import this one."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
