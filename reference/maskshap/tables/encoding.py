"""Which encoding a file's bytes are in, if they are text at all."""

import codecs
import re

from maskshap.checks import InputError

# UTF-32's mark starts with UTF-16's, so it comes first.
BOMS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "cp950"]
CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1e]")
SAMPLE = 65_536


def find_encoding(data: bytes, given: str | None, notes: list[str]) -> tuple[str, bool]:
    """The encoding, and whether the data start with a byte-order mark, which overrules `given`."""
    marked = next((name for name in BOMS if data.startswith("\ufeff".encode(name))), None)
    encoding = marked or (_known(given) if given else _guess(data))
    start = data[:SAMPLE].decode(encoding, errors="replace")
    if len(CONTROL.findall(start)) > max(1, len(start) // 50):
        raise InputError("it is binary, not a table in text. Save it as CSV or xlsx.")
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start + 1:,} is not valid {encoding}, so the file is cut short, damaged "
            "or in another encoding. Name the right one with --encoding."
        ) from None
    if not (marked or given or encoding == "utf-8"):
        notes.append(f"The text is not UTF-8 and was read as {encoding}; --encoding names another.")
    return encoding, marked is not None


def _known(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f'there is no text encoding "{name}". Give --encoding one like utf-8 or cp1250.'
        ) from None
    codec = codecs.lookup(name).name
    # These three would write a byte-order mark, and this file has none.
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(codec, codec)


def _guess(data: bytes) -> str:
    start = data[:SAMPLE]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if abs(even - odd) > len(start) / 4:  # in UTF-16, one byte of each digit and comma is 0
        return "utf-16-le" if odd > even else "utf-16-be"
    if _decodes(data, "utf-8"):
        return "utf-8"
    guesses = [*_other_script(data), "cp1252"]
    return next((name for name in guesses if _decodes(data, name)), "latin-1")


def _other_script(data: bytes) -> list[str]:
    """Likely code pages, if whole words lie outside ASCII. Accents alone show too little."""
    word = re.search(rb"[\x80-\xff]{4}", data)
    if not word:
        return []
    from charset_normalizer import from_bytes

    start = data.rfind(b"\n", max(0, word.start() - SAMPLE), word.start()) + 1 or word.start()
    pieces = re.split(rb"[\x00-\x2f;]+", data[start : start + SAMPLE])[:-1]
    words = b" ".join(piece for piece in pieces if not piece.isascii())
    return [match.encoding for match in from_bytes(words, cp_isolation=CODE_PAGES)]


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
