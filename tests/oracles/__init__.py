"""One module per dataset, sharing no code with its generator.

`answer(row)` works out the answer from the question's text. `problem(row)` is equal for rows that
give each other away.
"""
