"""Bytes as text."""

import re

import chardet

from maskshap.checks import InputError

MARKED = ("utf-8-sig", "utf-16", "utf-32")  # a byte-order mark overrules --encoding
WESTERN = (*MARKED, "ascii", "utf-8", "utf-16-le", "utf-16-be", "cp1252", "iso8859-1")
# These are on offer only if a whole word lies outside ASCII. Otherwise chardet takes a lone £30
# or Müller for Cyrillic, and Größe for Chinese.
OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "cp950")
FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")


def decode(data: bytes, given: str | None, notes: list[str]) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    word = None if data.isascii() else FOREIGN_WORD.search(data)
    found = chardet.detect(
        data,
        include_encodings=WESTERN + OTHER_SCRIPTS if word else WESTERN,
        max_bytes=word.end() + 500 if word else len(data) + 1,  # many digits would drown the words
        prefer_superset=True,  # or else a late € is a control character of ISO 8859-1
        compat_names=False,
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
    if not given and encoding == "cp1252" and text.isascii():  # chardet's superset of ASCII
        return text, "utf-8"
    if not given and encoding not in (*MARKED, "utf-8"):
        notes.append(f"The text is not UTF-8 and was read as {encoding}; --encoding names another.")
    return text, encoding
