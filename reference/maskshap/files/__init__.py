"""Users' files: reading them as people save them, and writing them back the same way."""

from maskshap.files.read import read_table

__all__ = ["read_table"]
