"""A differentially private table, such as a synthesiser makes."""

from maskshap.conformance.operation import Output
from maskshap.conformance.privacy.laws import private_operation, read_table

OPERATION = private_operation("private_table", Output("a table", read=read_table))
