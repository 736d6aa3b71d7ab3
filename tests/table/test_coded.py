from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError
from maskshap.formulas.extras.mixed import Scale
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from maskshap.table.describe import decisions
from maskshap.table.labels import with_labels


def visits(**more):
    """Twelve patients with three visits each."""
    patient = np.repeat(np.arange(12), 3)
    cells = {name: make(patient) for name, make in more.items()}
    return pd.DataFrame({"pulse": np.arange(36) * 7 % 31 + 60, **cells})


def roles_of(table):
    return {column.name: column.role for column in (*table.columns, *table.left_out)}


def test_a_columns_scale_is_numbered_as_the_formulas_number_it():
    sizes = pd.Categorical([*"SLS"], [*"SL"], ordered=True)
    table = CodedTable.of(pd.DataFrame({"x": [1.5, 2, 9], "size": sizes, "sex": [*"ffm"]}))
    assert table.scales.tolist() == [Scale.NUMERIC, Scale.ORDINAL, Scale.NOMINAL]


@pytest.mark.parametrize("other", ["Flu", " flu", "f lu", "ｆlu", "flu\u200b"])
def test_another_spelling_is_the_same_label_and_the_notes_say_so(other):
    table = CodedTable.of(pd.DataFrame({"illness": ["flu", other, "flu", "cold", "cold"]}))
    assert table.to_frame()["illness"].tolist() == ["flu", "flu", "flu", "cold", "cold"]
    assert table.column("illness").distinct == 2
    assert f'"{other}" as "flu"' in decisions(table.columns)[-1]


def test_a_dtype_lists_no_label_that_its_column_has_lost():
    table = CodedTable.of(pd.DataFrame({"job": pd.Categorical(["cook", "cook", "pope"])}))
    pooled = with_labels(table.column("job"), ["cook", "other"])
    frame = CodedTable(table.values, (pooled,)).to_frame()
    assert frame["job"].cat.categories.tolist() == ["cook", "other"]


def test_an_unmasked_cell_comes_back_exactly_unless_its_value_was_changed():
    fees = [Decimal("410.10"), Decimal("410.1"), Decimal("9000")]
    table = CodedTable.of(pd.DataFrame({"fee": fees}), Roles(keep=("fee",)))
    capped = table.with_values(np.minimum(table.values, 500.5)).take(np.array([2, 1, 0]))
    assert [str(fee) for fee in capped.to_frame()["fee"]] == ["500.5", "410.1", "410.10"]


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("patient_id", lambda p: p + 100),
        ("ID", lambda p: p + 100),
        ("patient", lambda p: [f"P{n}" for n in p]),
        ("patient_code", lambda p: [f"P{n}" for n in p]),
        ("NHS number", lambda p: p + 4_000_000_000),
        ("name", lambda p: [f"Ann Lee{'e' * n}" for n in p]),
    ],
)
@pytest.mark.parametrize("dropped", [False, True])
def test_an_identifier_that_repeats_is_the_person(name, spell, dropped):
    table = CodedTable.of(visits(**{name: spell}), Roles(drop=(name,) if dropped else ()))
    assert roles_of(table)[name] == "person"
    assert np.bincount(table.people).tolist() == [3] * 12


@pytest.mark.parametrize(
    "more",
    [
        {"site_id": lambda p: p % 4},
        {"id": lambda p: np.arange(36) * 2, "hospital_id": lambda p: p},
        {"first_name": lambda p: [f"Ann{'e' * n}" for n in p]},
        {"patient_id": lambda p: np.arange(36) * 2, "doctor_id": lambda p: p},
    ],
)
def test_an_id_that_is_no_persons_leaves_each_row_a_person(more):
    assert CodedTable.of(visits(**more)).person is None


def test_two_columns_that_could_be_the_person_are_a_question():
    frame = visits(patient_id=lambda p: p, doctor_id=lambda p: np.arange(36) % 11)
    with pytest.raises(InputError, match=r'"patient_id", "doctor_id".*--person'):
        CodedTable.of(frame)
    for roles in Roles(person=("patient_id",)), Roles(drop=("doctor_id",)):
        assert len(set(CodedTable.of(frame, roles).people)) == 12


def test_a_name_beside_another_persons_id_is_a_question():
    frame = visits(patient_name=lambda p: p.astype(str), doctor_id=lambda p: np.arange(36) % 11)
    with pytest.raises(InputError, match=r'"patient_name", "doctor_id"'):
        CodedTable.of(frame)


@pytest.mark.parametrize(("sexes", "people"), [(np.arange(120) // 3 % 2, 40), ([0, 1] * 60, 120)])
def test_labels_that_look_like_names_are_people_only_if_they_fix_another_column(sexes, people):
    labels = [f"Sales Manager{'s' * (n // 3)}" for n in range(120)]
    assert len(set(CodedTable.of(pd.DataFrame({"who": labels, "sex": sexes})).people)) == people


def test_a_label_with_a_birth_date_of_its_own_is_the_person_whatever_its_name():
    frame = visits(pt=lambda p: [f"x{n}" for n in p], born=lambda p: pd.to_datetime(p, unit="D"))
    assert roles_of(CodedTable.of(frame))["pt"] == "person"


def test_a_persons_id_is_one_in_any_spelling():
    frame = pd.DataFrame({"patient_id": ["Ann", "ann ", "Bo", "Bo"], "x": [1.5, 2, 3, 4]})
    assert CodedTable.of(frame).people.tolist() == [0, 0, 1, 1]


def test_two_ids_of_the_same_people_are_no_question():
    table = CodedTable.of(visits(patient_id=lambda p: p, mrn=lambda p: 900 - p))
    assert len(set(table.people)) == 12


def test_a_serial_number_or_label_for_each_person_is_an_identifier_and_an_amount_is_not():
    frame = visits(
        patient_id=lambda p: p,
        card=lambda p: 4_000_000_000 + 7919 * p,
        bed=lambda p: [f"b{n}" for n in p],
        salary=lambda p: 30_000 + 977 * p,
    )
    assert CodedTable.of(frame).names == ["pulse", "salary"]
    assert "bed" in CodedTable.of(frame, Roles(categorical=("bed",))).names
