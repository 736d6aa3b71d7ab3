import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import maskshap
from tests.cli.steward import figures, people, refusal, run, save

AUDIT = "audit in.csv out.csv"
FEATURES = ["age", "bmi", "pulse"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def audit(masked, words="", original=None):
    (people() if original is None else original).to_csv("in.csv", index=False)
    masked.to_csv("out.csv", index=False)
    return run(f"{AUDIT} {words}")


def grouped():
    return maskshap.mdav(people()[FEATURES], 5)


def noisy(ratio, rows=60):
    return maskshap.gaussian_noise(people(rows), variance_ratio=ratio, rng=1)


@pytest.mark.parametrize(
    ("words", "status", "verdict"),
    [
        ("", 1, "FAILED: linkage is 0.5, above --max-linkage 0.2."),
        ("--k 2 --max-linkage 0.5", 0, "limits: --k 2, --max-linkage 0.5, no copies. But member"),
        ("--k 3 --max-linkage 0.5", 1, "FAILED: the smallest class is 2, below --k 3."),
        ("--max-linkage 0.49", 1, "FAILED: linkage is 0.5, above --max-linkage 0.49."),
        ("--max-linkage 0", 1, "above --max-linkage 0."),
        ("--drop name --max-linkage 1", 0, 'limits: no "name", no copies. Lifted'),
        ("--drop x --max-linkage 1", 1, 'FAILED: the file holds "x", which --drop rules out.'),
    ],
)
def test_the_exit_status_gates_a_release(words, status, verdict):
    save("name,x\nAnn,0\nBob,2\nCy,4\nDi,6\n")
    save("x\n1\n1\n5\n5\n", "out.csv")
    result = run(f"{AUDIT} {words}")
    assert (result.exit_code, figures(result)) == (status, (2, 50, 20))
    assert verdict in result.stdout.splitlines()[-3]


def test_a_file_from_r_is_matched_despite_its_names_and_dialect():
    save("Age (years);2015;id\n0;1,5;7\n2;1,5;8\n4;2,5;9\n6;2,5;3\n")
    save('"","X2015","Age..years."\n"1",1.5,1\n"2",1.5,1\n"3",2.5,5\n"4",2.5,5\n', "out.csv")
    for flags in ("", "--separator ';' --decimal , --header 1"):
        assert figures(run(f"{AUDIT} {flags}")) == (2, 50, 10)  # SSE/SST is 20% and 0


def test_the_flags_that_the_original_needs_serve_for_its_masked_file():
    save("Report\n400;410;tag\n1.000;7;1\n2.000;8;2\n5.000;9;3+\n9.000;1;4\n")
    flags = "--header 2 --decimal , --text tag --keep tag"
    masked = run(f"mask in.csv --with mdav:2 -o out.csv {flags}")
    assert figures(run(f"{AUDIT} {flags}")) == figures(masked)


LEAKS = {
    "an unchanged column": lambda masked: masked.assign(cost=people()["cost"]),
    "a rounded column": lambda masked: masked.assign(cost=people()["cost"].round(2)),
    "a rescaled column": lambda masked: masked.assign(cost=-np.log(people()["cost"])),
    "a new column": lambda masked: masked.assign(old=people()["age"]),
    "names": lambda masked: masked.assign(name=[f"person {n}" for n in range(60)]),
    "numbers as text": lambda masked: masked.assign(cost=people()["cost"].map("c{}".format)),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_one_leaking_column_fails_both_gates(leak):
    assert audit(grouped(), "--k 5 --max-linkage 0.2").exit_code == 0
    result = audit(LEAKS[leak](grouped()), "--k 5 --max-linkage 0.2")
    assert (result.exit_code, figures(result)[:2]) == (1, (1, 100))


@pytest.mark.parametrize("leak", LEAKS)
def test_loud_noise_does_not_hide_a_leaking_column(leak):
    masked = noisy(100)[FEATURES]
    assert figures(audit(masked))[1] < 10
    assert figures(audit(LEAKS[leak](masked)))[1] == 100


def test_loud_noise_does_not_hide_cells_that_were_spared():
    masked = noisy(100)
    masked.loc[:44, "age"] = people()["age"]
    assert figures(audit(masked))[1] == 75


def test_a_kept_column_is_outside_the_gate_but_its_risk_is_stated():
    masked = grouped().assign(cost=people()["cost"])
    assert "On the masked numbers alone, the smallest class is 5" in audit(masked).stdout
    result = audit(masked, "--k 5 --keep COST")
    assert result.exit_code == 0
    assert "values too, the smallest class is 1 and linkage is 100.0%" in result.stdout


def test_text_and_gaps_split_a_class():
    save("x,sex\n0,f\n2,m\n4,f\n6,f\n")
    save("x,sex\n1,f\n1,m\n5,f\n5,f\n", "out.csv")
    assert figures(run(AUDIT))[:2] == (1, 75)  # the first two rows, and one of the last two
    save("x,y\n0,NA\n2,1\n4,1\n6,3\n")
    save("x,y\n1,NA\n1,1\n5,2\n5,2\n", "out.csv")
    result = run(AUDIT)
    assert figures(result)[:2] == (1, 75)
    assert 'remain in "y"' in result.stdout


def test_row_names_count_unless_they_only_number_the_rows():
    save("x\n0\n2\n")
    save('"","x"\n"Ann",1\n"Bob",1\n', "out.csv")
    assert run(f"{AUDIT} --k 2").exit_code == 1
    assert run(f"{AUDIT} --k 2 --max-linkage 0.5 --keep 'row names'").exit_code == 0


def test_an_unmasked_copy_is_fully_linkable():
    assert figures(audit(people())) == (1, 100, 0)


REORDERED = {
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "sorted": lambda frame: frame.sort_values("cost"),
    "half shuffled": lambda frame: pd.concat([frame[:100], frame[100:][::-1]]),
    "moved by a row": lambda frame: pd.concat([frame[1:], frame[:1]]),
}


@pytest.mark.parametrize("order", REORDERED)
def test_rows_in_another_order_cannot_pass_for_unlinkable(order):
    masked = REORDERED[order](noisy(0.001, 200))
    result = audit(masked, "--max-linkage 0.6 --target cost", people(200))
    assert result.exit_code == 1
    assert "at most 100.0%" in result.stdout
    assert "Drift was not measured" in result.stderr


def test_a_kept_column_shows_even_two_rows_out_of_place():
    masked = noisy(1).assign(cost=people()["cost"]).iloc[[1, 0, *range(2, 60)]]
    assert "not seem to be in the original's order" in audit(masked, "--keep cost").stdout


def test_classes_bound_the_linkage_in_any_order():
    result = audit(REORDERED["shuffled"](grouped()), "--k 5 --max-linkage 0.2")
    assert result.exit_code == 0
    assert "at most 20.0%" in result.stdout


@pytest.mark.parametrize("ratio", [0.2, 1.5, 100])
def test_noise_is_not_taken_for_another_order_and_links_at_least_as_the_nearest_row(ratio):
    linkage = maskshap.disclosure_risk(people(), noisy(ratio)).linkage
    assert figures(audit(noisy(ratio)))[1] >= round(100 * linkage, 1)


def test_a_second_sheet_fails_the_gate():
    people().to_csv("in.csv", index=False)
    with pd.ExcelWriter("out.xlsx") as book:
        grouped().to_excel(book, sheet_name="Masked", index=False)
        people().to_excel(book, sheet_name="Raw", index=False)
    result = run("audit in.csv out.xlsx --k 5")
    assert result.exit_code == 1
    assert 'not judged: "Raw"' in result.stdout


def test_a_target_adds_the_drift_and_is_kept_if_unchanged():
    masked = grouped().assign(cost=people()["cost"])
    result = audit(masked, "--target COST --model linear --repeats 2 --k 5")
    assert result.exit_code == 0
    for row in ("masked file", "bootstrap", "shuffled"):
        assert row in result.stdout


def test_a_masked_target_counts():
    masked = grouped().assign(cost=noisy(1)["cost"])
    assert audit(masked, "--target cost --model linear --repeats 1 --k 5").exit_code == 1


@pytest.mark.parametrize(
    ("change", "words", "cause"),
    [
        (lambda masked: masked.add_prefix("new "), "", "none of the original's columns"),
        (lambda masked: masked[:0], "", "Cannot read out.csv"),
        (lambda masked: masked[["age"]], "--keep age --k 2", "none is left to judge"),
        (lambda masked: masked, "--keep puls", 'Did you mean "pulse"'),
        (lambda masked: masked, "--model linear", "without --target"),
        (lambda masked: masked, "--max-linkage nan", "not allowed"),
        (lambda masked: masked, "--l 2", "Name one with --sensitive"),
        (lambda masked: masked, "--control in.csv", "are records of the original"),
        (lambda masked: masked, "--control absent.csv", "Cannot read absent.csv"),
    ],
)
def test_what_cannot_be_judged_is_refused(change, words, cause):
    assert cause in refusal(audit(change(grouped()), words))


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("USA_Housing.csv", "Price"),
        ("risk_factors_cervical_cancer.csv", "Biopsy"),
        ("dataR2.csv", "Classification"),
    ],
)
def test_a_masked_file_of_the_papers_data_is_confirmed(data_file, name, target):
    path = data_file(name)
    masked = run(f"mask '{path}' --with mdav:5 --keep {target} -o out.csv")
    audited = run(f"audit '{path}' out.csv --keep {target} --k 5 --max-linkage 0.2")
    after = pd.read_csv("out.csv", na_values="?").drop(columns=target)
    sizes = after.value_counts(dropna=False)
    by_pandas = sizes.min(), round(100 * len(sizes) / len(after), 1)
    assert (audited.exit_code, figures(audited)[:2]) == (0, by_pandas)
    assert figures(audited) == figures(masked)


def test_svd_is_not_taken_for_another_order(data_file):
    path = data_file("dataR2.csv")
    masked = run(f"mask '{path}' --with svd:1 -o out.csv")
    assert figures(run(f"audit '{path}' out.csv")) == figures(masked)


def test_a_file_against_itself_fails_with_every_gate_lifted():
    for table in (people(), grouped()):
        result = audit(table, "--max-linkage 1 --max-inference 1", table)
        assert (result.exit_code, "the file is the original itself" in result.stdout) == (1, True)


def test_the_verdict_says_what_was_kept_and_what_could_not_be_measured():
    result = audit(grouped().assign(cost=people()["cost"]), "--keep cost --k 5")
    assert result.stdout.splitlines()[-3:] == [
        "PASSED: the file keeps these limits: --k 5, --max-linkage 0.2, no copies. But membership "
        'was not measured; it assumes that no attacker knows "cost", and that this is no secret '
        "(for one who does know it, linkage is 100.0%).",
        "An attacker who knows the 20 most unusual people finds the row of 20%. What else the "
        "file shows of them was not measured.",
        "Next: Before you hand it over, audit it with a --control: records that were never masked.",
    ]


def test_numbers_and_ranges_with_thousands_are_read_as_the_table_reads_them():
    save('pay,n\n"1,100",1\n"1,900",1\n"12,400",2\n"12,600",2\n')
    save('pay,n\n"1,000-2,000",1\n"1,000-2,000",1\n"12,500",2\n"12,500",2\n', "out.csv")
    found = json.loads(run(f"{AUDIT} --json").stdout)["assessment"]
    assert (found["paired"], found["linkage"]) == (True, 0.5)  # 1 to 2 would not hold 1,100


FAMILIES = "age,kids,ill\n31,1,flu\n35,1,gout\n42,2,flu\n47,2,gout\n71,6,flu\n88,9,gout\n55,3,flu\n"
OTHER_TOOLS = {
    "ARX": (";", "[30, 40[", "[40, 50[", ">=70", "*", "*;*;flu\n"),
    "ARX, with the secret suppressed too": (";", "3*", "4*", "*", "[6, 9]", "*;*;*\n"),
    "sdcMicro": (",", '"(30,40]"', '"(40,50]"', '"(70,90]"', "NA", "NA,NA,flu\n"),
    "by hand, with a row removed": (",", "30-39", "40-49", "70+", "6+", ""),
}


@pytest.mark.parametrize("tool", OTHER_TOOLS)
def test_intervals_top_codes_stars_and_suppressed_or_removed_rows_are_audited(tool):
    separator, young, middle, old, many, last = OTHER_TOOLS[tool]
    classes = [(young, "1"), (middle, "2"), (old, many)]
    rows = [("age", "kids", "ill"), *((*c, ill) for c in classes for ill in ("flu", "gout"))]
    save(FAMILIES)
    save("".join(separator.join(row) + "\n" for row in rows) + last, "out.csv")
    result = run(f"{AUDIT} --sensitive ill --k 2 --l 2 --max-linkage 0.5 --json")
    found = json.loads(result.stdout)["assessment"]
    assert (result.exit_code, found["smallest_class"], found["diversity"]) == (0, 2, 2)
    # Each of the three classes gives one record away.
    assert found["linkage"] == pytest.approx(3 / 7 if last else 3 / 6)
    assert (found["suppressed"], found["basis"]) == ((1, "measured") if last else (0, "bound"))


def test_top_codes_stay_apart_though_the_original_is_read_with_number():
    save("n\n1\n1\n2\n2\n6\n9\n")
    for last, k in (("6+", 2), ("9+", 1)):
        save(f"n\n1\n1\n2\n2\n6+\n{last}\n", "out.csv")
        assert f"Smallest class:    {k}" in run(f"{AUDIT} --number n").stdout


def test_long_ids_that_were_left_in_fail_the_gate():
    ids = 10**18 + np.arange(60)
    result = audit(grouped().assign(key=ids), "--k 5", people().assign(key=ids))
    assert (result.exit_code, figures(result)[:2]) == (1, (1, 100))


def test_what_was_not_judged_fails_whatever_the_gates():
    save("x,y\n1,1\n2,2\n3,3\n5,9\n")
    save("x,y\n1.5,1.5\n1.5,1.5\n4,6\n4,6\nTotal,15\n", "out.csv")
    result = run(f"{AUDIT} --max-linkage 1")
    assert result.exit_code == 1
    assert "not judged: numbers outside the table, from line 6" in result.stdout


def test_the_loss_counts_changed_labels_and_dates_that_are_spelt_anew():
    save("x,job,day\n0,a,21/01/2024\n2,a,23/01/2024\n4,b,25/01/2024\n6,c,27/01/2024\n")
    save("x,job,day\n" + "1,a,2024-01-22\n" * 2 + "5,a,2024-01-26\n" * 2, "out.csv")
    assert figures(run(f"{AUDIT} --keep job"))[2] == 20
    assert figures(run(AUDIT))[2] == 46.67  # with 100 for "job", whose commonest label is left


def test_inference_needs_a_control_and_its_gate_fails_without_one():
    people(200)[100:].to_csv("control.csv", index=False)
    original, words = people(200)[:100], "--sensitive cost --max-inference 0.5"
    masked = original[FEATURES].round(1).assign(cost=original["cost"])
    without = audit(masked, words, original)
    assert (without.exit_code, "were not measured" in without.stderr) == (1, True)
    assert "--max-inference 0.5 needs a --control" in without.stdout
    assert 'inference of "cost" is 1.00' in run(f"{AUDIT} {words} --control control.csv").stdout


def test_json_is_versioned_and_is_all_that_stdout_holds():
    masked = grouped().assign(cost=people()["cost"])
    result = audit(masked, "--k 6 --target cost --model linear --repeats 1 --json")
    found = json.loads(result.stdout, parse_constant=pytest.fail)
    assert (result.exit_code, found["format_version"], found["passed"]) == (1, 2, False)
    assert (found["failures"][0]["code"], found["gates"]["k"]) == ("k", 6)
    assert "masked file" in [trial["masking"] for trial in found["drift"]]


@pytest.mark.slow
def test_a_record_lends_its_roles_and_figures_to_an_audit_with_the_same_roles_only():
    people().assign(who=np.arange(60) // 2).to_csv("in.csv", index=False)
    flags = "--sensitive cost --person who --max-linkage 1 --max-inference 1"
    assert run(f"release in.csv --with mdav:6 -o out.csv --record r.json {flags}").exit_code == 0
    record = json.loads(Path("r.json").read_text())
    found = json.loads(run(f"{AUDIT} --record r.json --json").stdout)["assessment"]
    for figure in ("smallest_class", "linkage", "inference", "membership", "sensitive", "person"):
        assert found[figure] == record["assessment"][figure]
    assert "(from the record)" in run(f"{AUDIT} --record r.json").stdout
    assert 'not count "cost"' in refusal(run(f"{AUDIT} --record r.json --sensitive age"))
    assert "not count people" in refusal(run(f"{AUDIT} --record r.json --person age"))
    record["assessment"]["linkage"] = -1
    save(json.dumps(record), "r.json")
    assert "damaged" in refusal(run(f"{AUDIT} --record r.json"))


def released(words, table):
    table.to_csv("in.csv", index=False)
    result = run(f"release in.csv -o out.csv --record r.json {words}")
    assert result.exit_code == 0, result.stdout
    return result, json.loads(Path("r.json").read_text()), run(f"{AUDIT} --record r.json")


def verdict(result):
    lines = result.stdout.splitlines()
    [first] = [n for n, line in enumerate(lines) if line.startswith(("PASSED", "FAILED"))]
    return lines[first : first + 2]


@pytest.mark.slow
def test_a_record_holds_the_gates_as_applied_and_the_roles_as_decided():
    table = people().assign(patient_id=np.arange(60) // 2, ward=[*"ab"] * 30)
    release, record, audited = released("--with mdav:6 --keep ward --max-membership 1", table)
    limits = {"max_linkage": 0.2, "max_inference": 0.5, "max_membership": 1}
    assert record["gates"] == {"k": 6, "l": None, "t": None, **limits}
    assert (record["format_version"], record["lifted"]) == (2, ["max_membership"])
    assert (record["roles"]["person"], record["roles"]["keep"]) == (["patient_id"], ["ward"])
    assert any("top-coded" in change for change in record["changes"])
    assert "steward's own" in record["confidential"]
    assert (audited.exit_code, verdict(audited)) == (0, verdict(release))
    assert run(f"{AUDIT} --record r.json --k 99").exit_code == 1


@pytest.mark.slow
def test_a_distilled_target_is_not_called_kept():
    table = people(100).assign(cost=lambda frame: frame["cost"] > 300)
    words = "--with distill:5 --target cost --max-linkage 0.9 --max-inference 1"
    release, _, audited = released(words, table)
    assert (audited.exit_code, verdict(audited)) == (0, verdict(release))
    assert "kept" not in audited.stdout.lower()


@pytest.mark.slow
def test_a_private_release_s_guarantee_is_reported_and_not_gated():
    release, record, audited = released("--with private-distill:4", people(600))
    assert (record["guarantee"]["epsilon"], record["guarantee"]["delta"]) == (4, 1e-6)
    assert (audited.exit_code, verdict(audited)) == (0, verdict(release))
    as_json = json.loads(run(f"{AUDIT} --record r.json --json").stdout)
    assert as_json["guarantee"] == record["guarantee"]
    assert "in place of gates" in refusal(run(f"{AUDIT} --record r.json --k 5"))
