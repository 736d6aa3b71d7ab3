from .checking import check as check
from .data import clinic as clinic
from .data import diabetes as diabetes
from .pictures import side_by_side as side_by_side
from .pictures import waterfall as waterfall
