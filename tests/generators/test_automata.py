import cellpylib
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import llmlimits
from llmlimits.generators.automata.evolution import Automaton, to_bits, to_rows
from llmlimits.generators.automata.screening import needs_every_step
from oracles import automata as oracle
from support import axes_of, build, group_by, manifest_of, refuse, rows_of


def generate(config="depth", rows=20, **axes):
    return llmlimits.generate("automata", config, rows=rows, axes=axes).to_pylist()


def has_a_shortcut(history):
    final, steps = history[-1], len(history) - 1
    early = history[: steps // 2 + 1]
    return (
        len(set(final)) == 1
        or len(set(history)) < len(history)
        or any(row in oracle.disguises(final) for row in early)
    )


def test_the_published_grid(release):
    grid = manifest_of(release("automata"))["grid"]
    points = {
        config: [(c["axes"]["rule"], c["axes"]["width"], c["axes"]["steps"]) for c in cells]
        for config, cells in grid.items()
    }
    steps = (1, 2, 4, 8, 16, 32)
    assert points == {
        "depth": [(rule, 32, n) for rule in (30, 45, 110) for n in steps],
        "width": [(30, width, 1) for width in (8, 16, 32, 64, 128, 256)],
        "equal_work": [(30, 256, 1), (30, 128, 2), (30, 64, 4), (30, 32, 8), (30, 16, 16)],
        "controls": [(rule, w, n) for rule, w in ((204, 32), (170, 32), (90, 31)) for n in steps],
    }


def test_columns_describe_the_question_and_the_filter_holds(release):
    for row in rows_of(release("automata"), "test"):
        history = oracle.history(row)
        assert row | axes_of(row) | {"initial": history[0], "width": len(history[0])} == row
        assert "rule" not in row["question"].lower()
        assert row["filtered"] == (row["config"] != "controls")
        assert not (row["filtered"] and has_a_shortcut(history))


def test_cellpylib_agrees_on_all_256_rules():
    rows = generate(rows=2, rule=range(256), width=17, steps=6)
    assert {row["rule"] for row in rows} == set(range(256))
    for row in rows:
        final = cellpylib.evolve(
            np.array([list(map(int, row["initial"]))]),
            timesteps=row["steps"] + 1,
            apply_rule=lambda cells, place, step, rule=row["rule"]: cellpylib.nks_rule(cells, rule),
        )[-1]
        assert "".join(map(str, final)) == row["answer"]
        assert oracle.is_right(row)


def test_the_zero_boundary_on_all_256_rules():
    assert all(map(oracle.is_right, generate(rows=2, rule=range(256), boundary="zero", steps=5)))


@pytest.mark.parametrize("boundary", ["ring", "zero"])
def test_the_centre_column_of_rule_30_is_oeis_a051023(boundary, reference):
    terms = (reference / "oeis/A051023.txt").read_text().splitlines()[1].split(",")
    reach = len(terms)
    seed = to_bits(pa.array(["0" * reach + "1" + "0" * reach]))
    history = Automaton(30, boundary, len(seed), reach - 1).history(seed)
    assert [str(bits[reach, 0]) for bits in history] == terms
    assert reach == 102


@given(
    st.integers(0, 255), st.text("01", min_size=3, max_size=14), st.integers(1, 12), st.booleans()
)
def test_the_filter_rejects_just_the_rows_with_a_shortcut(rule, initial, steps, is_ring):
    automaton = Automaton(rule, "ring" if is_ring else "zero", len(initial), steps)
    bits = to_bits(pa.array([initial]))
    history = [to_rows(row)[0].as_py() for row in automaton.history(bits)]
    assert needs_every_step(automaton, bits)[0] != has_a_shortcut(history)


@pytest.mark.parametrize("rule", [0, 51, 90, 170, 204])
def test_a_rule_that_the_filter_would_empty_is_built_without_it(rule):
    rows = generate(rule=rule, steps=16)
    assert len(rows) == 20
    assert not any(row["filtered"] for row in rows)


def test_a_small_cell_gives_every_row_that_passes_the_filter():
    rows = generate("width", rows=300, width=8)
    asked = rows[0]["question"].replace(" ".join(rows[0]["initial"]), "{}")
    every = ({"question": asked.format(" ".join(f"{n:08b}"))} for n in range(256))
    passing = {history[0] for history in map(oracle.history, every) if not has_a_shortcut(history)}
    assert {row["initial"] for row in rows} == passing


def test_a_control_does_not_train_on_a_small_filtered_cell(tmp_path):
    axes = "--set rule=110 --set width=10 --set steps=4 --test 1024 --train 1024"
    folder = build(tmp_path, "automata --config depth --config controls", axes)
    tested = group_by(rows_of(folder, "test", "depth"), "initial")
    assert 0 < len(tested) <= 1000
    assert not tested.keys() & group_by(rows_of(folder, "train"), "initial").keys()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("rule=256", "from 0 to 255"),
        ("boundary=mirror", "Choose from: ring, zero"),
        ("width=2", "from 3 to 20,000"),
        ("steps=0", "from 1 to 10,000"),
        ("width=20000 --set steps=101", "limit of 2,000,000"),
    ],
)
def test_a_cell_past_the_limits_is_refused(settings, message, tmp_path):
    assert message in refuse("build automata --set", settings, "--out", tmp_path)


def test_a_solution_shows_every_row_and_update():
    for row in generate(rows=2, rule=45, boundary=["ring", "zero"], width=9, steps=3):
        lines = [line.partition(": ")[2] for line in llmlimits.solution(row).split("\n")[:-1]]
        history = oracle.history(row)
        assert [line.replace(" ", "") for line in lines[::2]] == history
        for updates, before, after in zip(lines[1::2], history, history[1:], strict=False):
            assert all(update in row["question"] for update in updates.split(", "))
            assert (updates[1::8], updates[5::8]) == (before, after)
