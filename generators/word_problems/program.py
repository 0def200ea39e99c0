"""A template's arithmetic. Python's parser reads it into a list of steps; nothing is executed."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


def _exact_quotient(dividend: int, divisor: int) -> int:
    return 0 if dividend % divisor else dividend // divisor


# Each gives less than 1 where a story would make no sense.
_OPERATIONS: dict[type[ast.AST], tuple[str, Callable[[int, int], int]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", _exact_quotient),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.NotEq: ("!=", operator.ne),
}
_LEAF = re.compile(r"\w+")


class _Step(NamedTuple):
    """`left`, `right` and `result` are places in the list of values."""

    symbol: str
    apply: Callable[[int, int], int]
    left: int
    right: int
    result: int


class Program:
    """An expression over named slots, and the inequalities that its story needs."""

    def __init__(self, text: str, slots: Sequence[str] = (), requires: Sequence[str] = ()) -> None:
        self._places = {name: place for place, name in enumerate(slots)}
        self._past_slots: list[int] = []
        self._steps: list[_Step] = []
        self._answer = self._place_of(ast.parse(text, mode="eval").body)
        self.steps = len(self._steps)
        """A part that the expression repeats is worked out once."""
        for inequality in requires:
            self._place_of(ast.parse(inequality, mode="eval").body)
        self._leaves = [self._places[leaf] for leaf in _LEAF.findall(text)]
        self._form = _LEAF.sub("{}", text)

    def answer(self, numbers: Sequence[int]) -> int | None:
        """None unless each step gives a positive whole number, and each inequality holds."""
        values = self._run(numbers)
        return values[self._answer] if values else None

    def leaves(self, numbers: Sequence[int]) -> list[int]:
        """The numbers of the expression as it is written, constants included."""
        values = [*numbers, *self._past_slots]
        return [values[place] for place in self._leaves]

    def expression(self, numbers: Sequence[int]) -> str:
        return self._form.format(*self.leaves(numbers))

    def working(self) -> Iterator[str]:
        """A line for each step of an expression that has no slots."""
        if not (values := self._run(())):
            raise ValueError("a step is not a positive whole number")
        for symbol, _, left, right, result in self._steps:
            yield f"{values[left]} {symbol} {values[right]} = {values[result]}"

    def _run(self, numbers: Sequence[int]) -> list[int] | None:
        values = [*numbers, *self._past_slots]
        for _, apply, left, right, result in self._steps:
            values[result] = value = apply(values[left], values[right])
            if value < 1:
                return None
        return values

    def _place_of(self, node: ast.expr) -> int:
        text = ast.unparse(node)
        if text in self._places:
            return self._places[text]
        match node:
            case ast.Constant(int(value)) if value > 0:
                return self._new_place(text, value)
            case ast.BinOp(left, kind, right) | ast.Compare(left, [kind], [right]) if (
                type(kind) in _OPERATIONS
            ):
                operands = self._place_of(left), self._place_of(right)
                result = self._new_place(text, 0)
                self._steps.append(_Step(*_OPERATIONS[type(kind)], *operands, result))
                return result
        raise ValueError(f"{text} is not a slot, a positive whole number or arithmetic on them")

    def _new_place(self, text: str, value: int) -> int:
        self._past_slots.append(value)
        return self._places.setdefault(text, len(self._places))
