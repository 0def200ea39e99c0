def _word(row):
    word = row["question"].removeprefix("Name a vowel in ").removesuffix(".")
    return word if row["cell"].endswith("forwards") else word[::-1]


def is_right(row):
    return row["answer"] == next(letter for letter in _word(row) if letter in "aeiou")


def problem(row):
    return min(_word(row), _word(row)[::-1])
