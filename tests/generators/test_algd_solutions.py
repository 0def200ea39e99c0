import re
from decimal import Decimal, localcontext

import pytest

import llmlimits
from support import rows_of


def equations_in(solution):
    return re.findall(r"(\d+) ([-+*]) (\d+)(?: ([-+]) (\d))? = (\d+)", solution)


def test_every_equation_in_a_solution_is_true(release):
    for row in rows_of(release("algd"), "test")[::9]:
        solution = llmlimits.solution(row)
        equations = equations_in(solution)
        assert len(equations) == solution.count("=")
        assert equations or "0" in (row["a"], row["b"])
        for a, symbol, b, then, carry, result in equations:
            a, b = int(a), int(b)
            assert {"+": a + b, "-": a - b, "*": a * b}[symbol] + int(then + carry or 0) == int(
                result
            )


def test_a_solution_is_worked_out_and_not_copied():
    [row] = llmlimits.generate("algd", rows=1, axes={"operation": "mul", "digits": 3}).to_pylist()
    assert f"The product is {row['answer']}." in llmlimits.solution(row | {"answer": "1"})


@pytest.mark.parametrize("operation", ["add", "sub", "div", "mod"])
def test_a_solution_past_pythons_limit_on_digits(operation):
    axes = {"operation": operation, "digits": 5000}
    [row] = llmlimits.generate("algd", rows=1, axes=axes).to_pylist()
    concluded = llmlimits.solution(row).split("\n")[-2].rpartition(" ")[2].removesuffix(".")
    with localcontext(prec=6000):
        assert Decimal(concluded) == Decimal(row["answer"])


def test_a_solution_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("llmlimits.evaluating.LONGEST_SOLUTION", 10_000)
    [row] = llmlimits.generate("algd", rows=1, axes={"operation": "mul", "digits": 99}).to_pylist()
    with pytest.raises(llmlimits.InputError, match="limit of 10,000 characters"):
        llmlimits.solution(row)


def test_a_row_without_its_columns_is_refused():
    with pytest.raises(llmlimits.InputError, match="no 'decimals' column"):
        llmlimits.solution({"dataset": "algd", "question": "What is 1 + 1?", "answer": "2"})
