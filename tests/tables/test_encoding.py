import pytest

from maskshap import InputError

TEXT = "Größe,Stadt\n1.5,Zürich €\n"


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(read, encoding, bom):
    frame = read((bom + TEXT).encode(encoding))
    assert frame.to_dict("list") == {"Größe": [1.5], "Stadt": ["Zürich €"]}


def test_a_byte_order_mark_overrules_the_flag(read):
    assert read(TEXT.encode("utf-32"), encoding="cp1252").columns[0] == "Größe"


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Größe", "Prix en €"]),
        ("cp1251", ["Возраст пациента", "Город проживания", "Уровень глюкозы"]),
        ("cp932", ["患者の年齢", "住んでいる都市", "血糖値のレベル"]),
    ],
)
def test_a_code_page_is_guessed_and_noted(read, encoding, names):
    frame = read(f"{','.join(names)}\n{','.join('1' * len(names))}\n".encode(encoding))
    assert frame.columns.tolist() == names
    assert f"read as {encoding}; --encoding" in frame.attrs["notes"][0]


def test_a_named_encoding_is_used(read):
    assert read("Łódź\n1\n".encode("cp1250"), encoding="cp1250").columns[0] == "Łódź"


def test_one_late_accent_decides_the_encoding(read):
    assert read(("a,b\n" + "1,x\n" * 20_000 + "2,é\n").encode("cp1252"))["b"].iloc[-1] == "é"


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "byte 3 is not valid utf-8"), ("klingon", "no text encoding"), ("hex", "no text")],
)
def test_a_wrong_encoding_is_refused(read, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(TEXT.encode("cp1252"), encoding=encoding)
