"""An automaton on strings, with its table read from the question."""

import re


def history(row):
    question = row["question"]
    table = dict(re.findall(r"([01]{3})->([01])", question))
    rows = [re.search(r"^Row: (.+)$", question, re.MULTILINE)[1].replace(" ", "")]
    for _ in range(int(re.search(r"after (\d+) step", question)[1])):
        last = rows[-1]
        padded = last[-1] + last + last[0] if "is a ring" in question else f"0{last}0"
        rows.append("".join(table[padded[place : place + 3]] for place in range(len(last))))
    return rows


def disguises(cells):
    """Every rotation of `cells`, and of its complement."""
    both = cells, cells.translate(str.maketrans("01", "10"))
    return {form[place:] + form[:place] for form in both for place in range(len(cells))}


def is_right(row):
    return row["answer"] == history(row)[-1]


def problem(row):
    return min(disguises(row["initial"]))
