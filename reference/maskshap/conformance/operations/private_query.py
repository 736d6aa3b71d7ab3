"""A differentially private number or vector, such as a count, a mean or a histogram."""

from maskshap.conformance.operation import Output
from maskshap.conformance.privacy.laws import private_operation, read_vector

OPERATION = private_operation("private_query", Output("a number or a vector", read=read_vector))
