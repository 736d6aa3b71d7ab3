"""A program written against commit 47b4923, which uses what that release added to the one before.

It must run as it stands under every later release, so it is never edited. It writes into the
current folder.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import maskshap as m
from maskshap import report
from maskshap.cli import main

generator = np.random.default_rng(0)
ROWS = 400
numbers = pd.DataFrame(generator.normal(50, 10, (ROWS, 2)).round(1), columns=["a", "b"])
people = numbers.assign(
    job=generator.choice(["clerk", "cook"], ROWS),
    region=generator.integers(1, 3, ROWS),
    y=(numbers @ [3, 2] + generator.normal(scale=5, size=ROWS)).round(),
    illness=generator.choice(["cold", "flu", "gout"], ROWS),
    whose=generator.permutation(ROWS) + 1000,
    spare=generator.uniform(1, 2, ROWS).round(2),
)
ROLES = {"target": "y", "sensitive": "illness", "person": "whose", "categorical": "region"}
FLAGS = " ".join(f"--{role} {name}" for role, name in ROLES.items())


def maskings():
    jobs = people[["job"]]
    assert m.pram(X=jobs, keep=0.7, rng=0).shape == m.pram(jobs, epsilon=1).shape == jobs.shape
    swapped = m.rank_swap(X=numbers, percent=10, rng=0)
    assert sorted(swapped["a"]) == sorted(numbers["a"])
    table = people[["a", "b", "region", "y"]]
    made = m.distill(
        table=table, k=5, target="y", rng=0, teacher=None, categorical="region", progress=False
    )
    assert (list(made), len(made)) == (list(table), ROWS)


def risk():
    inside, outside = people[:300], people[300:]

    def masking(table):
        return table.assign(**m.mdav(table[["a", "b", "y", "job"]], 10))

    found = m.assess(
        original=inside,
        released=masking(inside).drop(columns=["whose", "region"]),
        **ROLES,
        control=outside,
        keep="spare",
        paired=True,
        k=10,
        rng=0,
        quick=True,
        progress=False,
    )
    assert isinstance(found, m.Assessment)
    assert (found.smallest_class, found.copies, found.records, found.rows) == (10, 0, 300, 300)
    assert found.linkage == max(found.attacks.values()) <= 0.1 + 1e-9
    assert (len(found.record_risk), found.paired) == (300, True)
    assert found.diversity >= 1 >= max(found.closeness, found.inference, found.membership)
    assert json.loads(json.dumps(found.as_dict()))["smallest_class"] == 10
    again = m.assess(numbers, m.mdav(numbers, 10), remask=lambda part: m.mdav(part, 10))
    assert again.membership < 1


def releases():
    result = m.release(
        table=people,
        setting="mdav:50",
        **ROLES,
        drop="spare",
        k=20,
        l=2,
        t=0.5,
        max_linkage=0.2,
        max_inference=1,
        block_size=400,
        rng=0,
        progress=False,
    )
    assert isinstance(result, m.Release)
    assert result.passed
    assert list(result.table) == ["a", "b", "job", "region", "y", "illness"]
    assert result.assessment.smallest_class >= 50
    assert result.summary in str(result)
    assert all(note in str(result) for note in result.notes)


def explanations():
    model = LogisticRegression().fit(numbers, people["y"] > 250)
    weights = people["spare"].to_numpy()
    raw = m.explain(model, numbers, background=numbers, weights=weights, raw=True, progress=False)
    centre = np.average(numbers, axis=0, weights=weights)
    assert np.allclose(raw.values, model.coef_ * (numbers - centre))
    drift = m.compare(raw, raw)
    assert (drift.top_spearman, len(drift.by_row.spearman)) == (1, ROWS)


def studies():
    options = {"mask": "mdav:20", "model": "linear", "repeats": 1, "out": "from-python", **ROLES}
    options |= {"k": 5, "l": 2, "t": 0.9, "max_inference": 0.9, "rows": 300, "categories": True}
    study = m.run_study(people, weight="spare", frames=True, **options)
    again = m.run_study(people, weight="spare", frames=True, resume=True, **options)
    assert again.results.equals(study.results)
    assert not len(study.problems)
    ax = Figure().subplots()
    assert ax is report.plot_tradeoff(study, ruled_out=["mdav:20"], ax=ax)


def verdicts():
    one = {"law": "sse.vectors", "case": "sse/pair-and-one"}
    verdict = m.verify(
        "sse", lambda data, groups: 2.0, float32=True, covers=["rows=..1000"], quick=True, **one
    )
    assert (verdict.conforms, verdict.float32, verdict.in_hand) == (True, True, False)
    held = m.verify_output(
        operation="mdav",
        output=m.mdav(numbers, 3),
        columns=["a", "b"],
        float32=False,
        require=[],
        data=numbers,
        k=3,
    )
    assert (held.conforms, held.in_hand) == (True, True)
    assert all(isinstance(note, str) for note in held.notes)


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, (line, result.output)
    return result.stdout


def commands():
    people[:300].to_csv("people.csv", index=False)
    people[300:].to_csv("others.csv", index=False)
    assert m.read_table("people.csv", number="a", quote="double").shape == (300, 8)
    reading, gates = "--quote double --number a", "--k 20 --l 2 --t 0.5 --max-inference 1"
    study = (
        f"study people.csv {reading} {FLAGS} {gates} --weight spare --categories --rows 200"
        " --mask mdav:20 --model linear --repeats 1 --out from-shell"
    )
    run(study)
    run(f"{study} --resume")
    run(
        f"release people.csv {reading} --with mdav:50 {FLAGS} {gates} --max-linkage 0.2"
        " --drop spare --block-size 300 --record record.json -o released.csv --force"
    )
    assert json.loads(Path("record.json").read_text(encoding="utf-8"))["setting"] == "mdav:50"
    printed = run(
        f"audit people.csv released.csv {reading} --sensitive illness --person whose {gates}"
        " --categorical region --control others.csv --record record.json --json"
    )
    assert json.loads(printed)["passed"]
    run(f"mask people.csv {reading} --with distill:5 --target y --categorical region -o made.csv")

    numbers.to_csv("raw.csv", index=False)
    run("mask raw.csv --with mdav:3 -o masked.csv")
    run("verify mdav --output masked.csv --given data=raw.csv --given k=3 --column a --column b")
    run("lessons course --solutions")
    assert len(list(Path("course").glob("*.ipynb"))) >= 10


if __name__ == "__main__":
    maskings()
    risk()
    releases()
    explanations()
    studies()
    verdicts()
    commands()
