"""Testing a claim of differential privacy, for `private_query` and `private_table`.

In reading order: `claim` is what the implementer declares, `neighbours` the pairs of tables,
`statistics` what is measured of an answer, `events` the search for an event that tells two tables
apart, `experiment` the runs and the bound, `causes` the diagnosis, and `laws` the verdict.
"""
