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
        ("gb18030", ["患者年龄", "居住城市"]),
        ("cp932", ["患者の年齢", "住んでいる都市", "血糖値のレベル"]),
    ],
)
def test_a_code_page_is_guessed_and_noted(read, encoding, names):
    frame = read(f"{','.join(names)}\n{','.join('1' * len(names))}\n".encode(encoding))
    assert frame.columns.tolist() == names
    assert f"read as {encoding}; --encoding" in frame.attrs["notes"][0]


def test_cyrillic_needs_the_flag_and_is_told_so(read):
    data = "Возраст,Город\n41,Москва\n".encode("cp1251")
    guessed = read(data)
    assert guessed.iloc[0, 0] == 41
    assert "--encoding" in guessed.attrs["notes"][0]
    assert read(data, encoding="cp1251").to_dict("list") == {"Возраст": [41], "Город": ["Москва"]}


@pytest.mark.parametrize("cell", ["£30", "30 €", "3\u00a0000"])
def test_a_lone_sign_of_windows_1252_leaves_its_column_numbers(read, cell):
    frame = read(("town,fee\n" + "Ulm,12.5\n" * 30 + f"Graz,{cell}\n").encode("cp1252"))
    assert frame["fee"].iloc[-1] in (30, 3000)


@pytest.mark.parametrize("name", ["BMI", "MZ", "ID3"])
def test_a_first_name_that_starts_like_a_picture_or_a_program_is_a_name(read, name):
    assert read(f"{name},Größe\n1,2\n").columns.tolist() == [name, "Größe"]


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
