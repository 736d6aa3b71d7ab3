"""Universal Binary JSON, as far as XGBoost writes it.

Its arrays of numbers become numpy's without being parsed, which is several times as fast as
having XGBoost print its trees as text and reading that.
"""

import struct
from typing import Any

import numpy as np

_TYPES = dict(zip(b"iUIlLdD", (">b", ">B", ">h", ">i", ">q", ">f", ">d"), strict=True))
_NUMBERS = {mark: struct.Struct(code) for mark, code in _TYPES.items()}
_DTYPES = {mark: np.dtype(code) for mark, code in _TYPES.items()}
_CONSTANTS = dict(zip(b"TFZ", (True, False, None), strict=True))
_TEXT, _ARRAY, _TYPE, _OBJECT, _END = b"S[${}"


def loads(data: bytes) -> Any:
    r"""The document in these bytes.

    >>> loads(b"{i\x01a[$I#i\x02\x00\x07\x01\x00i\x01b[#i\x02TSi\x02ok}")
    {'a': array([  7, 256], dtype='>i2'), 'b': [True, 'ok']}
    """
    return _value(data, 0)[0]


def _value(data: bytes, at: int) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    mark, at = data[at], at + 1
    if mark in _NUMBERS:
        return _NUMBERS[mark].unpack_from(data, at)[0], at + _NUMBERS[mark].size
    if mark == _TEXT:
        return _text(data, at)
    if mark == _ARRAY and data[at] == _TYPE:
        dtype, size = _DTYPES[data[at + 1]], _NUMBERS[data[at + 3]]
        (count,), at = size.unpack_from(data, at + 4), at + 4 + size.size
        return np.frombuffer(data, dtype, count, at), at + count * dtype.itemsize
    if mark == _ARRAY:
        count, at = _value(data, at + 1)
        items: list[Any] = [None] * count
        for place in range(count):
            items[place], at = _value(data, at)
        return items, at
    if mark == _OBJECT:
        fields = {}
        while data[at] != _END:
            name, at = _text(data, at)
            fields[name], at = _value(data, at)
        return fields, at + 1
    return _CONSTANTS[mark], at


def _text(data: bytes, at: int) -> tuple[str, int]:
    size = _NUMBERS[data[at]]
    start = at + 1 + size.size
    end = start + size.unpack_from(data, at + 1)[0]
    return data[start:end].decode(), end
