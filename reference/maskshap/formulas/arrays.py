"""Names for the shapes of arrays."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[np.float64]  # rows are records
Vector: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]  # row numbers
Groups: TypeAlias = NDArray[np.intp]  # for each row, the number of its group
