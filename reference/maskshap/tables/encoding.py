"""Bytes as text."""

import chardet

from maskshap.checks import InputError

MARKED = ("utf-8-sig", "utf-16", "utf-32")  # a byte-order mark overrules --encoding
# With Cyrillic or Greek among these, chardet reads a lone £30 or Müller as one of them.
CODE_PAGES = ("cp1252", "cp932", "gbk", "cp949", "cp950")
ENCODINGS = (*MARKED, "ascii", "utf-8", "utf-16-le", "utf-16-be", *CODE_PAGES)


def decode(data: bytes, given: str | None, notes: list[str]) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    found = chardet.detect(
        data, include_encodings=ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )["encoding"]
    encoding = found if found in MARKED else given or found or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1:,} is not valid {encoding}, so the file is binary, cut short, "
            "damaged or in another encoding. Name the right one with --encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f'there is no text encoding "{given}". Give --encoding one like utf-8 or cp1250.'
        ) from None
    if not given and encoding not in (*MARKED, "ascii", "utf-8"):
        notes.append(f"The text is not UTF-8 and was read as {encoding}; --encoding names another.")
    return text, "utf-8" if encoding == "ascii" else encoding
