"""Which positions of an answer are right, with errors of length counted apart."""

import numpy as np


class PositionCounts:
    """A position that a short answer lacks is wrong. Digits past the right answer's are ignored."""

    def __init__(self, from_the_right: bool) -> None:
        self.from_the_right = from_the_right
        self.answers = self.too_short = self.too_long = 0
        self._right, self._asked = np.zeros(0, int), np.zeros(0, int)

    def add(self, answer: str, extracted: str) -> None:
        """Passes over any answer but a run of digits, its sign aside."""
        wanted, given = answer.removeprefix("-"), extracted.removeprefix("-")
        if self.from_the_right:
            given = given.partition(".")[0]
        if not (wanted.isdecimal() and given.isascii() and given.isdecimal()):
            return
        self.answers += 1
        self.too_short += len(given) < len(wanted)
        self.too_long += len(given) > len(wanted)
        if (lacking := len(wanted) - len(self._asked)) > 0:
            self._right, self._asked = (np.pad(c, (0, lacking)) for c in (self._right, self._asked))
        order, shared = -1 if self.from_the_right else 1, min(len(wanted), len(given))
        own, other = (
            np.frombuffer(t[::order][:shared].encode(), np.uint8) for t in (wanted, given)
        )
        self._right[:shared] += own == other
        self._asked[: len(wanted)] += 1

    @property
    def accuracy(self) -> list[float]:
        """From the units digit upwards, or from the first cell on."""
        return list(map(float, self._right / self._asked))
