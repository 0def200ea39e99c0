"""One module per dataset, sharing no code with its generator or its scorer.

`is_right(row)` checks the row's answer against the question's text. `problem(row)` is equal for
rows that give each other away.
"""
