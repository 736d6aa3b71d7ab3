"""What `release` does to a table before the gates judge it, checked on the frames in pandas."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from maskshap.conformance.law import require
from maskshap.maskings.apply import apply_masking
from maskshap.maskings.protect import protect
from maskshap.maskings.registry import one_setting
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from tests.laws.subject import Subject

GROUPING = ["mdav:3", "mdav:8", "mondrian:4", "restored-mdav:5", "refined-mdav:4"]
OTHERS = ["gaussian:1+pram:0.6", "laplace:4+pram:0.3", "rank-swap:30+pram:0.7", "distill:5"]
TOWNS = {"A1": "Wien", "A2": "Wien", "B1": "Graz", "C1": "Bern", "C2": "Bern"}
SECRETS = ["illness", "pay"]
LABELS = ["job", "zip", "town", "band", "sex", "ward", "illness", "died"]
NUMBERS = ["age", "admitted", "discharged", "room", "drugs", "total", "gain", "icd", "pay"]


def band(age):
    return np.select([age < 40, age < 65], ["young", "middle"], "old")


def hospital(seed, visits, gaps):
    """Stays that obey a rule of every kind, with rare labels and extremes among them."""
    rng, n = np.random.default_rng(seed), 160
    who = np.sort(np.append(np.arange(n), rng.integers(n, size=n // 2 if visits else 0)))
    rows, age = len(who), rng.integers(18, 90, n)[who]
    sex = rng.choice(["f", "m"], n)[who]
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D")
    cents = np.round(rng.lognormal(9, 1, (2, rows)))
    zips = rng.choice([*TOWNS], n)[who]
    table = {
        "who": who,
        "age": age,
        "band": band(age),
        "job": pd.Categorical(np.minimum(rng.geometric(0.3, n), 12)[who].astype(str)),
        "zip": zips,
        "town": [TOWNS[code] for code in zips],
        "sex": sex,
        "ward": np.where((sex == "f") & (rng.random(rows) < 0.7), "births", "general"),
        "admitted": start,
        "discharged": start + pd.to_timedelta(rng.integers(1, 20, rows), "D"),
        "room": cents[0] / 100,
        "drugs": cents[1] / 100,
        "total": cents.sum(axis=0) / 100,
        "gain": np.round(rng.lognormal(8, 1, rows)) * (rng.random(rows) < 0.25),
        "icd": rng.choice([250, 401, 428, 486, 820], rows),
        "illness": np.where(rng.random(rows) < 0.02, "rare", np.where(age > 60, "gout", "flu")),
        "pay": age * 100 + rng.integers(500, size=rows),
        "died": np.where(rng.random(rows) < age / 200, "yes", "no"),
    }
    frame = pd.DataFrame(table)
    for name in ("discharged", "drugs", "town", "illness") if gaps else ():
        frame[name] = frame[name].mask(rng.random(rows) < 0.08)
    return frame


@cache  # every law meets the same cases
def mend(seed, visits, gaps, setting):
    frame = hospital(seed, visits, gaps)
    roles = Roles(target=("died",), sensitive=tuple(SECRETS), person=("who",))
    safe = protect(CodedTable.of(frame, roles)).table
    masked = apply_masking(safe, one_setting(setting), rng=seed, safe=True).to_frame()
    known = masked.drop(columns=SECRETS)
    classes = known.groupby([*known], dropna=False, observed=True).ngroup()
    return SimpleNamespace(
        original=frame, protected=safe.to_frame(), masked=masked, classes=classes
    )


cases = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 999),
        "visits": st.booleans(),
        "gaps": st.booleans(),
        "setting": st.sampled_from(GROUPING + OTHERS),
    }
)
mending = Subject(cases, {"release": mend}, 16)


def forms_groups(case):
    return case.setting in GROUPING


@mending.law("mending.common-labels")
def common_labels(_, new):
    """Five people or more hold each label of the protected table, and no other label is released
    or listed."""
    for name in LABELS:
        people = new.original["who"].groupby(new.protected[name], observed=False).nunique()
        require((people >= 5).all(), f"A label of {name} is rare.", got=people)
        listed = new.masked[name].astype("category").cat.categories
        require(set(listed) <= set(people.index), f"{name} has another label.", got=listed)


@mending.law("mending.no-extremes")
def no_extremes(_, new):
    """No released number or date lies beyond that of the original's fifth most extreme person."""
    for name in NUMBERS:
        own = new.original.groupby("who")[name]
        low, high = own.min().nsmallest(5).max(), own.max().nlargest(5).min()
        require(new.masked[name].dropna().between(low, high).all(), f"{name} has an extreme.")


@mending.law("mending.k-people", where=forms_groups)
def k_people(case, new):
    """After a masking by groups, every class of equal rows holds k people, whatever was rounded or
    mended."""
    fewest = new.original["who"].groupby(new.classes).nunique().min()
    require(fewest >= one_setting(case.setting).k, "A class is too small.", got=fewest)


@mending.law("mending.diverse", where=forms_groups)
def diverse(_, new):
    """No such class has just one value of a secret, unless nine in ten of the table have it. A
    number counts by its quartile."""
    pay = new.masked["pay"]
    quartile = np.floor(4 * (pay.rank() - 0.5) / len(pay))
    for secret in (new.masked["illness"], quartile):
        require((secret.groupby(new.classes).nunique() != 1).all(), "A class gives one away.")


@mending.law("mending.label-pairs")
def label_pairs(_, new):
    """No row pairs two labels that fewer than five people hold together, where chance would give
    15 or more."""
    require(new.masked.query("sex == 'm' and ward == 'births'").empty, "A man gave birth.")


@mending.law("mending.determined")
def determined(_, new):
    """A column that another determines, by its labels or by intervals, is still determined so."""
    rows = new.masked.dropna(subset="town")
    require((rows["town"] == rows["zip"].map(TOWNS)).all(), "A postcode is in another town.")
    ages = new.protected.groupby("band")["age"]
    for name, other in new.masked.groupby("band")["age"]:
        inside = new.masked["age"].between(ages.min()[name], ages.max()[name])
        require(inside.sum() == inside[other.index].sum(), "An age is in another band.")


@mending.law("mending.order")
def order(_, new):
    """A column that is below another in every row is still below it."""
    require(not (new.masked["admitted"] >= new.masked["discharged"]).any(), "A stay is negative.")


@mending.law("mending.total")
def total(_, new):
    """A total is the sum of its masked parts."""
    cents = (100 * new.masked[["room", "drugs", "total"]].dropna()).round()
    require((cents["room"] + cents["drugs"] == cents["total"]).all(), "A total is wrong.")


@mending.law("mending.own-values")
def own_values(_, new):
    """A number with few values takes one of its own."""
    require(new.masked["icd"].isin([250, 401, 428, 486, 820]).all(), "A code does not exist.")


@mending.law("mending.zeros")
def zeros(case, new):
    """A column keeps its number of zeros, to within a class of equal rows, or a run of distill."""
    change = (new.masked["gain"] == 0).sum() - (new.protected["gain"] == 0).sum()
    run = 5 * new.original["who"].value_counts().max() if case.setting == "distill:5" else 0
    require(abs(change) <= max(new.classes.value_counts().max(), run), "Zeros changed.", got=change)
