"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Keys = NDArray[np.int64]
"""Lineages or sets of them, each as one integer, and the indices that go with them."""
Nodes = NDArray[np.int16]
"""Numbers of networks' nodes, with −1 for none."""
Records = NDArray[Any]
"""An array with named fields."""
