from maskshap.conformance.shared.columns import centred as centred
from maskshap.conformance.shared.columns import classes as classes
