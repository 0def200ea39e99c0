"""The carry example. Its page in the manual gives it a short run from the command line."""

import runpy
from types import SimpleNamespace

import pytest
import torch

import llmlimits
from support import ROOT


@pytest.fixture(scope="module")
def example():
    return SimpleNamespace(**runpy.run_path(ROOT / "examples/carry_circuit.py"))


@pytest.mark.parametrize("layers", [1, 2])
def test_no_digit_is_predicted_from_itself_or_a_later_one(example, layers):
    torch.manual_seed(0)
    model = example.Transformer(layers)
    tokens = example.encode(llmlimits.generate("algd", rows=4, axes=example.SUMS))[:, :-1]
    whole = model(tokens)
    for digit in range(example.DIGITS + 1):
        alone = model(tokens[:, : example.QUESTION + digit])
        torch.testing.assert_close(alone[:, -1], whole[:, digit])


def test_each_adder_fails_where_its_reach_ends_and_on_no_twin(example):
    exact = SimpleNamespace(add=lambda rows: [int(r["a"]) + int(r["b"]) for r in rows.to_pylist()])
    counts = example.count_right({"exact": exact}, 20)
    assert counts.pop("exact") == [20] * 11
    assert {name: right[1:] for name, right in counts.items()} == {
        f"look back {columns}": [20 * (cascade < columns) for cascade in range(5)] + [20] * 5
        for columns in (1, 2, 4)
    }


def test_a_short_training_learns_most_uniform_sums(example):
    model = example.train(layers=1, steps=800, seed=0)
    rows = llmlimits.generate("algd", rows=100, axes=example.SUMS)
    answers = zip(model.add(rows), rows["answer"].to_pylist(), strict=True)
    assert sum(given == right for given, right in answers) > 50


def test_a_figure_is_not_overwritten(example, tmp_path, monkeypatch, capsys):
    (figure := tmp_path / "figure.png").write_text("mine")
    monkeypatch.setattr("sys.argv", ["carry_circuit.py", str(figure)])
    with pytest.raises(SystemExit):
        example.main()
    assert "must be a new" in capsys.readouterr().err
    assert figure.read_text() == "mine"
