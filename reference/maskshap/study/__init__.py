"""The study: mask a table in many ways, and advise the safe one that keeps explanations best.

In reading order: `settings` are what a user asks for, and a `plan` resolves them for a `sample` of
the table. `run` sends each `trial` to the `workers`, and then dry runs of the best releases.
`gating` and `ranking` weigh the `results`, and `advice` puts the choice into words.
"""
