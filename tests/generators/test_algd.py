"""Each config holds what its card says."""

import sys
from collections import Counter
from itertools import product

import datasets
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llmlimits
from llmlimits.registry import load_generator
from oracles import algd as oracle
from support import axes_of, build, group_by, manifest_of, rows_of

CONFIGS = [config.name for config in load_generator("algd").configs]


def generate(config, split="test", rows=100, seed=5, **axes):
    return llmlimits.generate("algd", config, split, seed, rows, axes).to_pylist()


def check_against_oracle(rows):
    assert rows
    for row in rows:
        assert row["answer"] == oracle.answer(row)
        assert row | oracle.labels(row) == row


@pytest.fixture
def published(release):
    return lambda config: [(row, axes_of(row)) for row in rows_of(release("algd"), "test", config)]


def test_the_default_config_has_3480_test_rows_also_when_streaming(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build(tmp_path / "llmlimits", "algd --train 1")
    loaded = datasets.load_dataset("llmlimits/algd", cache_dir=tmp_path / "cache")["test"]
    assert len(loaded) == 3480
    assert list(datasets.load_dataset("llmlimits/algd", streaming=True)["test"]) == loaded.to_list()


def test_the_published_grids(release):
    grid = manifest_of(release("algd"))["grid"]
    assert {config: len(cells) for config, cells in grid.items()} == {
        "classic": 5 * 7,
        "length": 8 + 8 + 8 * 8,
        "division": 3 * 4 * 4,
        "unique_digits": 8 + 4,
        "zeros": (8 + 6) + (4 + 2),
        "carry": 2 * (7 + 6 + 4) * 2,
        "nines": 8,
    }


def test_labels_of_every_test_row(release):
    check_against_oracle(rows_of(release("algd"), "test"))


def test_classic(published):
    for row, axes in published("classic"):
        assert len(row["a"]) == len(row["b"]) == axes["digits"] == row["size"]
        assert row["decimals"] == (4 if row["operation"] == "div" else None)


@pytest.mark.parametrize(
    ("operation", "least_b"), [("add", 0), ("sub", 0), ("mul", 0), ("div", 1), ("mod", 1)]
)
def test_one_digit_means_0_to_9(operation, least_b):
    rows = generate("classic", rows=500, operation=operation, digits=1)
    expected = list(product(range(10), range(least_b, 10)))
    assert sorted((int(row["a"]), int(row["b"])) for row in rows) == expected


def test_a_quotient_ending_in_five_rounds_up():
    rows = [
        row
        for split in ("test", "validation", "train")
        for row in generate("classic", split, 9000, operation="div", digits=2)
    ]
    check_against_oracle(rows)
    assert {(row["a"], row["b"]): row["answer"] for row in rows}["13", "32"] == "0.4063"  # 0.40625


def test_digits_are_uniform():
    numbers = [row["a"] for row in generate("classic", "train", 9000, operation="mul", digits=9)]
    for place in range(9):
        counts = Counter(number[place] for number in numbers)
        assert sorted(counts) == list("0123456789" if place else "123456789")
        assert all(abs(count - 9000 / len(counts)) < 130 for count in counts.values())


def test_length(published):
    for row, axes in published("length"):
        assert (len(row["a"]), len(row["b"])) == (axes["digits"], axes["digits_b"])
        assert not row["answer"].startswith("-")
        assert axes["digits"] == axes["digits_b"] or not {row["a"], row["b"]} & {"0", "1"}


def test_division(published):
    for row, axes in published("division"):
        b = int(row["b"])
        quotient, remainder = divmod(int(row["a"]), b)
        assert len(str(quotient)) == axes["quotient_digits"]
        assert len(row["b"]) == axes["divisor_digits"]
        assert min(quotient, b) >= 2
        assert row["operation"] != "div" or remainder == 0


def test_remainders_spread_over_the_divisor():
    rows = generate("division", rows=2000, operation="mod", quotient_digits=2, divisor_digits=12)
    quarters = Counter(4 * int(row["answer"]) // int(row["b"]) for row in rows)
    assert all(420 < quarters[quarter] < 580 for quarter in range(4))


def test_unique_digits(published):
    for row, axes in published("unique_digits"):
        for operand in (row["a"], row["b"]):
            assert len(operand) == {"add": 8, "mul": 4}[row["operation"]]
            assert len(set(operand)) == axes["unique_digits"] == row["size"]
            assert "0" not in operand


def test_zeros(published):
    for row, axes in published("zeros"):
        for operand in (row["a"], row["b"]):
            assert len(operand) == {"add": 8, "mul": 4}[row["operation"]]
            assert operand.count("0") == axes["zeros"] == row["size"]
            trailing = len(operand) - len(operand.rstrip("0"))
            assert trailing == (axes["zeros"] if axes["position"] == "trailing" else 0)


def test_nines(published):
    for row, axes in published("nines"):
        assert row["a"] == "9" * axes["digits"]
        assert row["b"].count("0") == row["cascade"] == axes["digits"] - 2


class TestCarry:
    def test_one_run_and_a_twin_with_no_carry_into_it(self, published):
        for row, twin in group_by([row for row, _ in published("carry")], "pair").values():
            k = row["size"]
            assert (row["cascade"], twin["cascade"], twin["size"]) == (k, 0, k)
            assert row["make_sum_9"] == twin["make_sum_9"]
            assert row["make_sum_9"].strip("0") == "1" * k
            columns = zip(row["a"], row["b"], twin["a"], twin["b"], strict=True)
            [changed] = [place for place, digits in enumerate(columns) if digits[:2] != digits[2:]]
            assert k == 0 or changed == row["make_sum_9"].rindex("1") + 1
            assert "-" not in row["answer"] + twin["answer"]

    def test_the_total_of_carries_is_even_across_cascades(self, published):
        totals = {}
        for row, axes in published("carry"):
            if axes["twin"] == "no" and (axes["digits"], axes["cascade"]) != (8, 6):
                totals.setdefault(axes["digits"], set()).add(row["carries"])
        assert totals == {8: {6}, 32: {26}, 256: {250}}

    def test_the_run_takes_every_place(self):
        rows = generate("carry", operation="add", digits=8, cascade=2, twin="no")
        assert {row["make_sum_9"].index("1") for row in rows} == {1, 2, 3, 4, 5}

    def test_only_the_cells_that_the_card_names_have_a_constant_carry(self, published):
        easy = {
            (axes["digits"], axes["cascade"], axes["twin"])
            for row, axes in published("carry")
            if len(set(row["carry_out"][1:])) == 1
        }
        assert easy == {(8, 6, "no"), (8, 6, "yes"), (8, 5, "yes")}


class TestSmallCells:
    @pytest.mark.parametrize(
        ("config", "axes", "problems"),
        [
            ("length", {"operation": "sub", "digits": 1}, 55),
            ("length", {"operation": "mul", "digits": 1, "digits_b": 2}, 8 * 90),
            ("length", {"operation": "add", "digits": 2, "digits_b": 1}, 900),
            ("division", {"operation": "mod", "quotient_digits": 1, "divisor_digits": 1}, 8 * 44),
            ("division", {"operation": "div", "quotient_digits": 2, "divisor_digits": 1}, 90 * 8),
            ("unique_digits", {"operation": "mul", "digits": 30, "unique_digits": 1}, 81),
            ("zeros", {"operation": "add", "position": "trailing", "zeros": 7}, 81),
            ("nines", {"digits": 2}, 81),
        ],
    )
    def test_gives_all_that_it_has_to_test(self, config, axes, problems):
        assert len(generate(config, rows=5000, **axes)) == problems
        assert generate(config, "train", **axes) == generate(config, "validation", **axes) == []

    def test_no_large_cell_trains_on_a_small_cells_problem(self, tmp_path):
        """At two digits every cell can be exhausted, so any overlap would show."""
        everything = "--test 9999 --validation 9999 --train 9999 --set digits=2"
        others = "--set quotient_digits=1,2 --set divisor_digits=1,2"
        configs = " ".join(f"--config {config}" for config in CONFIGS if config != "carry")
        folder = build(tmp_path, "algd", everything, others, configs)
        test = set(map(oracle.problem, rows_of(folder, "test")))
        assert {("+", "11", "22"), ("*", "20", "30"), ("+", "11", "99"), ("/", "84", "12")} <= test
        for split in ("validation", "train"):
            assert not test & set(map(oracle.problem, rows_of(folder, split)))

    def test_an_exhausted_large_cell_gives_every_problem(self):
        rows = [
            row
            for split in ("test", "validation", "train")
            for row in generate("classic", split, 10**6, operation="mod", digits=2)
        ]
        assert len({row["question"] for row in rows}) == len(rows) == 90 * 90


@pytest.mark.parametrize(
    ("config", "axes"),
    [
        ("classic", {"digits": 20_000}),
        ("length", {"digits": 10_000, "digits_b": [3, 10_000]}),
        ("division", {"quotient_digits": 10_000, "divisor_digits": 10_000}),
        ("unique_digits", {"digits": 10_000, "unique_digits": 3}),
        ("zeros", {"digits": 10_000, "zeros": 5000}),
        ("carry", {"digits": 10_000, "cascade": 9000}),
        ("nines", {"digits": 10_000}),
    ],
)
def test_very_long_operands(config, axes):
    limit = sys.get_int_max_str_digits()
    rows = generate(config, rows=1, **axes)
    check_against_oracle(rows)
    assert all(llmlimits.score(row, f"It is {row['answer']}.").correct for row in rows)
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize("digits", [8, 9, 10, 12, 13, 14, 17, 18, 19])
def test_where_results_outgrow_64_bits(digits):
    check_against_oracle(generate("classic", digits=digits))
    check_against_oracle(generate("division", quotient_digits=[9, 10], divisor_digits=digits))


@settings(max_examples=25)
@given(st.sampled_from(CONFIGS), st.integers(3, 24), st.integers(0, 2**128 - 1))
def test_any_length_and_seed(config, digits, seed):
    axis = "quotient_digits" if config == "division" else "digits"
    check_against_oracle(generate(config, rows=2, seed=seed, **{axis: digits}))
