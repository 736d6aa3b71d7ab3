from .runner import laws as laws
from .runner import verify as verify
from .verdict import Verdict as Verdict
