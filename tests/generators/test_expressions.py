import json
import re
from itertools import accumulate, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llmlimits
from llmlimits.grid import Cell
from llmlimits.registry import load_generator
from oracles import expressions as oracle
from support import axes_of, group_by, manifest_of, refuse, rows_of


def generate(config="modular", rows=10, **axes):
    return llmlimits.generate("expressions", config, rows=rows, axes=axes).to_pylist()


def nesting(text):
    return max(accumulate({"(": 1, ")": -1}.get(character, 0) for character in text))


def check_twins(rows):
    for twins in group_by(rows, "pair").values():
        balanced, chain = (row["expression"] for row in twins)
        leaves = twins[0]["leaves"]
        assert balanced != chain
        assert re.sub("[()]", "", balanced) == re.sub("[()]", "", chain)
        assert (nesting(balanced), nesting(chain)) == ((leaves - 1).bit_length(), leaves - 1)
        is_left = twins[1]["shape"] == "left"
        assert ("(" * (leaves - 1) if is_left else ")" * (leaves - 1)) in chain
    for row in rows:
        text = row["expression"]
        counts = [text.count(symbol) for symbol in "+-*"]
        assert row | axes_of(row) | {"depth": nesting(text)} == row
        assert counts == [row["additions"], row["subtractions"], row["multiplications"]]
        assert text.count("(") == sum(counts) == row["leaves"] - 1
        assert all(2 <= int(leaf) < (row["modulus"] or 11) for leaf in re.findall(r"\d+", text))
        assert oracle.is_right(row)
        if row["modulus"]:
            assert max(counts) - min(counts) <= 1
            assert all(value % row["modulus"] for value in oracle.subvalues(text))


def test_the_oracle_agrees_with_big_bench_hard(reference):
    examples = json.loads((reference / "bbh/multistep_arithmetic_two.json").read_text())["examples"]
    assert len(examples) == 250
    for example in examples:
        assert oracle.value(example["input"].rstrip(" =")) == int(example["target"])


def test_the_published_grid(release):
    grid = manifest_of(release("expressions"))["grid"]
    points = {config: [tuple(c["axes"].values()) for c in cells] for config, cells in grid.items()}
    sizes = (8, 16, 32, 64, 128)
    assert points == {
        "modular": list(product([11], sizes, ["balanced", "right"])),
        "modular_left": list(product([11], sizes, ["balanced", "left"])),
        "integer": list(product([4, 8, 16], ["balanced", "right"])),
    }


def test_twins_differ_only_in_parentheses(release):
    check_twins(rows_of(release("expressions"), "test"))


@settings(max_examples=25)
@given(
    st.sampled_from(["modular", "modular_left"]),
    st.sampled_from([5, 7, 13, 101, 2**31 - 1]),
    st.integers(3, 70),
)
def test_any_prime_and_leaf_count(config, modulus, leaves):
    rows = generate(config, rows=4, modulus=modulus, leaves=leaves)
    assert len(rows) == 8
    check_twins(rows)


@pytest.mark.parametrize("config", ["modular", "modular_left"])
def test_changing_any_one_leaf_changes_the_answer(config):
    for row in generate(config, rows=2):
        text = row["expression"]
        for leaf in re.finditer(r"\d+", text):
            for other in range(11) if row["leaves"] <= 32 else [int(leaf[0]) - 1]:
                changed = oracle.value(f"{text[: leaf.start()]}{other}{text[leaf.end() :]}", 11)
                assert (str(changed) == row["answer"]) == (other == int(leaf[0]))


def test_answers_are_even_and_equal_twins_are_kept(release):
    rows = rows_of(release("expressions"), config="modular")
    shares = [len(same) / len(rows) for same in group_by(rows, "answer").values()]
    assert len(shares) == 10
    assert 0.085 < min(shares) < max(shares) < 0.115
    pairs = group_by(rows, "pair").values()
    assert 0.08 < sum(a["answer"] == b["answer"] for a, b in pairs) / len(pairs) < 0.14


def test_integers_stay_small_and_the_card_reports_the_mix(release):
    rows = rows_of(release("expressions"), "test", "integer")
    assert all(abs(value) < 2000 for row in rows for value in oracle.subvalues(row["expression"]))
    card = (release("expressions") / "README.md").read_text()
    for (cell, leaves), of_cell in group_by(rows, "cell", "leaves").items():
        share = sum(row["multiplications"] for row in of_cell) / len(of_cell) / (leaves - 1)
        assert share > 0.15
        assert re.search(rf"\| {cell} \|.* {share:.1%} \|\n", card)


@pytest.mark.parametrize("config", ["modular", "modular_left", "integer"])
def test_a_deep_chain_needs_no_recursion(config):
    for row in generate(config, rows=1, leaves=1500):
        assert llmlimits.solution(row).endswith(
            f"The result is {row['answer']}.\n#### {row['answer']}"
        )


@pytest.mark.parametrize(("modulus", "leaves"), [(5, 3), (5, 4), (5, 5), (7, 3), (7, 4), (11, 3)])
def test_a_cell_is_small_just_if_it_has_at_most_1000_problems(modulus, leaves):
    orders = {
        p[: leaves - 1] for extra in "+-*" for p in permutations("+-*" + extra * (leaves > 4))
    }
    cell = Cell("modular", {"modulus": modulus, "leaves": leaves, "shape": "right"})
    bound = load_generator("expressions").population(cell)
    assert bound == len(orders) * (modulus - 2) ** leaves
    found = sum(
        len(llmlimits.generate("expressions", split=split, rows=1000, axes=cell.axes))
        for split in ("test", "validation", "train")
    )
    assert (found <= 1000) == (bound <= 1000)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("modulus=12", "must be prime, as 13 is"),
        ("modulus=3", "a modulus below 5"),
        ("modulus=5 --set leaves=129", "only up to 128 leaves"),
        ("modulus=2147483659", "from 2 to 2,147,483,647"),
        ("leaves=2", "from 3 to 10,000"),
        ("shape=left", "Choose from: balanced, right"),
    ],
)
def test_a_cell_past_the_limits_is_refused(settings, message, tmp_path):
    assert message in refuse("build expressions --set", settings, "--out", tmp_path)


@pytest.mark.parametrize("config", ["modular", "integer"])
def test_a_solution_has_one_true_step_for_each_operator(config):
    for row in generate(config, rows=3, leaves=13):
        steps = llmlimits.solution(row).split("\n")[1:-2]
        assert len(steps) == 12
        for equation in (part for step in steps for part in step.split(", and ")):
            left, right = equation.split(" = ")
            text, _, modulus = left.partition(" mod ")
            assert oracle.value(text, modulus and int(modulus)) == int(right)
