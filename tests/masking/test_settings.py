"""How settings are spelt, paired, chosen and made stronger."""

import pytest

from maskshap import InputError
from maskshap.maskings.registry import default_settings, masking_of, one_setting, spelt
from maskshap.table.column import Roles
from maskshap.table.describe import describe
from tests.masking.people import people


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("gaussian:0.5+pram:0.8", "gaussian:0.5+pram:0.8"),
        ("PRAM:.8 + pca:2", "pca:2+pram:0.8"),
        ("laplace-scale:1e+3+pram-epsilon:+2", "laplace-scale:1000+pram-epsilon:2"),
    ],
)
def test_a_pair_has_one_spelling(text, spelling):
    setting = one_setting(text)
    assert str(setting) == spelt(setting.family, setting.parameter) == spelling
    assert one_setting(spelling) == setting
    assert masking_of(spelling) is masking_of(setting.family) is setting.masking


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mdav:5+pram:0.8", "is no pair"),
        ("gaussian:1+laplace:1", "is no pair"),
        ("gaussian:1+pram:0.5+pram:0.5", "is no pair"),
        ("gaussian:1+pram", "exactly one strength"),
        ("gaussian:1+pram:80", "0 to 1"),
        ("rank-swap:101", "0 to 100"),
    ],
)
def test_a_bad_setting_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        one_setting(text)


def test_a_setting_says_what_it_promises():
    settings = [one_setting(text) for text in ("mdav:5", "pca:2", "rank-swap:5+pram:0.8")]
    assert [setting.k for setting in settings] == [5, None, None]
    assert [setting.numbers_only for setting in settings] == [False, True, False]
    assert [len(setting.caveats) for setting in settings] == [0, 0, 1]


@pytest.mark.parametrize(
    ("keep", "words"), [(0.5, "up to 2 labels"), (0.3, "up to 3 labels"), (0, "any category")]
)
def test_a_share_kept_that_wipes_a_category_out_says_so(keep, words):
    [caveat] = one_setting(f"gaussian:1+pram:{keep}").caveats
    assert words in caveat
    assert not one_setting("gaussian:1+pram:0.51").caveats


def families(*names):
    columns = describe(people()[list(names)].assign(y=0.5), Roles(keep=("y",)))
    return {setting.family for setting in default_settings(columns)}


def test_the_default_settings_suit_the_columns():
    grouping = {"mdav", "mondrian", "refined-mdav", "restored-mdav", "distill", "private-distill"}
    noise = {"gaussian", "laplace", "laplace-scale", "rank-swap"}
    assert families("age", "bmi") == grouping | noise  # two components would keep it all
    assert families("age", "bmi", "smokes") == grouping | noise | {"svd", "pca", "nmf"}
    assert families("age", "town") == grouping | {"gaussian+pram:0.7", "rank-swap+pram:0.7"}
    assert families("town") == grouping | {"pram"}


@pytest.mark.parametrize(
    ("text", "idle"),
    [("gaussian:1+pram:1", "pram:1"), ("pca:6+pram:0.5", "pca:6"), ("pca:5+pram:0.5", "None")],
)
def test_the_half_of_a_pair_that_masks_nothing_is_named(text, idle):
    assert str(one_setting(text).idle_half(describe(people()))) == idle


@pytest.mark.parametrize(
    ("text", "first", "count"),
    [
        ("mdav:4", ["mdav:5", "mdav:10"], 4),
        ("pca:4", ["pca:2", "pca:1"], 2),
        ("rank-swap:30", ["rank-swap:60", "rank-swap:100"], 2),
        ("gaussian:1+pram:0.7", ["gaussian:2+pram:0.6", "gaussian:4+pram:0.5"], 8),
    ],
)
def test_stronger_settings_rise_and_end(text, first, count):
    stronger = [str(setting) for setting in one_setting(text).stronger(rows=80)]
    assert (stronger[:2], len(stronger)) == (first, count)
