from validation.mutation.equivalents import complaints, listed


def test_a_survivor_must_be_listed_and_a_listed_mutant_must_survive():
    assert complaints(survivors=["f: a"], excused=["f: a"]) == []
    assert complaints(survivors=["f: a", "f: b"], excused=["f: a", "f: c"]) == [
        "Kill it, or list it in equivalents.toml: f: b",
        "Listed, but killed or gone: f: c",
    ]


def test_only_mutants_of_formulas_are_listed():
    assert {name.partition(".")[0] for name in listed()} == {"formulas"}
