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
        ("cp1253", ["Ηλικία", "Πόλη κατοικίας"]),
        ("cp1255", ["גיל המטופל", "עיר מגורים"]),
        ("cp1256", ["عمر المريض", "مدينة السكن"]),
        ("gb18030", ["患者年龄", "居住城市"]),
        ("cp932", ["患者の年齢", "住んでいる都市", "血糖値のレベル"]),
    ],
)
@pytest.mark.parametrize("rows", [1, 3000])
def test_a_code_page_is_guessed_and_noted(read, encoding, names, rows):
    records = (",".join([str(row / 8)] * len(names)) for row in range(rows))
    frame = read("\n".join([",".join(names), *records]).encode(encoding))
    assert frame.columns.tolist() == names
    assert f"read as {encoding}; --encoding" in frame.attrs["notes"][0]


@pytest.mark.parametrize("name", ["Größe", "Müller", "José", "Ångström", "£30"])
def test_a_lone_accent_is_not_taken_for_another_script(read, name):
    frame = read((f"{name},age,pay\n" + "17,52,31.4\n" * 30).encode("cp1252"), header=1)
    assert frame.columns[0] == name


@pytest.mark.parametrize("cell", ["£30", "30 €", "3\u00a0000"])
def test_a_lone_sign_of_windows_1252_leaves_its_column_numbers(read, cell):
    frame = read(("town,fee\n" + "Ulm,12.5\n" * 30 + f"Graz,{cell}\n").encode("cp1252"))
    assert frame["fee"].iloc[-1] in (30, 3000)


@pytest.mark.parametrize("name", ["BMI", "MZ", "ID3"])
def test_a_first_name_that_starts_like_a_picture_or_a_program_is_a_name(read, name):
    assert read(f"{name},Größe\n1,2\n").columns.tolist() == [name, "Größe"]


def test_an_accent_is_the_same_label_whether_it_is_composed_or_not(read):
    assert read("town,n\nZ\u00fcrich,1\nZu\u0308rich,2\n")["town"].tolist() == ["Zürich"] * 2


def test_a_named_encoding_is_used(read):
    assert read("Łódź\n1\n".encode("cp1250"), encoding="cp1250").columns[0] == "Łódź"


def test_one_late_accent_decides_the_encoding(read):
    assert read(("a,b\n" + "1,x\n" * 20_000 + "2,é\n").encode("cp1252"))["b"].iloc[-1] == "é"


def test_one_late_euro_sign_is_no_control_character(read):
    assert read(("a,b\n" + "1,café\n" * 5000 + "2,€\n").encode("cp1252"))["b"].iloc[-1] == "€"


def test_a_code_page_that_is_not_on_offer_still_gives_the_numbers_and_a_note(read):
    frame = read("name,n\nMüller,7\n".encode("cp850"))
    assert frame["n"].tolist() == [7]
    assert "--encoding" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "byte 3 is not valid utf-8"), ("klingon", "no text encoding"), ("hex", "no text")],
)
def test_a_wrong_encoding_is_refused(read, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(TEXT.encode("cp1252"), encoding=encoding)
