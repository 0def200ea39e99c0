"""Any vowel of the word is right."""

from llmlimits.scoring.verdict import Outcome, Score


def score_words(row, response, cut_off):
    _, marker, letter = response.rpartition("#### ")
    if not marker:
        return Score(Outcome.NO_ANSWER)
    return Score(Outcome.CORRECT if letter in row["vowels"] else Outcome.WRONG, letter, "marker")
