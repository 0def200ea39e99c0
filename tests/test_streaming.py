import pickle
from collections import Counter
from importlib import import_module
from itertools import islice

import datasets
import pytest
from datasets.distributed import split_dataset_by_node

import llmlimits
from llmlimits.building.candidates import Share
from llmlimits.registry import dataset_names, load_generator
from support import group_by, rows_of

TWO_DIGITS = {"operation": "mul", "digits": 2}


def first(rows, count):
    return list(islice(rows, count))


def questions(rows, count):
    return [row["question"] for row in islice(rows, count)]


@pytest.mark.parametrize("dataset", dataset_names())
def test_each_cell_starts_with_the_train_rows_of_a_build(dataset, release):
    config = load_generator(dataset).configs[0].name
    built = group_by(rows_of(release(dataset), "train", config), "cell")
    streamed = group_by(first(llmlimits.stream(dataset), 25 * len(built)), "cell")
    assert streamed.keys() == built.keys()
    for cell, rows in streamed.items():
        assert rows == built[cell][: len(rows)]
        assert all(map(import_module(f"oracles.{dataset}").is_right, rows))


def test_a_small_cell_goes_round_for_ever_without_a_test_problem():
    def problems(rows):
        return {frozenset([row["a"], row["b"]]) for row in rows}

    whole = {
        split: llmlimits.generate("algd", split=split, rows=8100, axes=TWO_DIGITS).to_pylist()
        for split in ("test", "validation", "train")
    }
    rows = first(llmlimits.stream("algd", seed=3, axes=TWO_DIGITS), 3 * len(whole["train"]))
    assert Counter(row["id"] for row in rows) == {row["id"]: 3 for row in whole["train"]}
    assert not problems(rows) & problems(whole["test"] + whole["validation"])


def test_the_seed_decides_the_rows():
    def rows(seed):
        return questions(llmlimits.stream("algd", seed=seed, axes={"digits": 7}), 500)

    assert rows(1) == rows(1)
    assert not set(rows(1)) & set(rows(2))


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_ranks_share_no_problem_even_of_a_small_cell(ranks):
    whole = llmlimits.stream("algd", axes=TWO_DIGITS)
    seen = [set(questions(split_dataset_by_node(whole, n, ranks), 5000)) for n in range(ranks)]
    assert sum(map(len, seen)) == len(set().union(*seen))
    assert set().union(*seen) == set(questions(whole, 8100))


def test_ranks_and_their_shards_split_every_dataset_without_overlap():
    whole = llmlimits.stream(dict.fromkeys(["algd", "automata", "expressions"], 1))
    parts = [whole.shard(2, rank).shard(3, worker) for rank in range(2) for worker in range(3)]
    ids = [row["id"] for part in parts for row in first(part, 600)]
    assert len(set(ids)) == len(ids) == 3600


def test_a_reader_that_owns_nothing_of_a_cell_reads_the_others():
    from llmlimits.streaming.mixture import mixed_tables

    mixture = llmlimits.stream("algd", axes={"operation": "mul", "digits": [2, 9]})._ex_iterable
    owned = llmlimits.generate("algd", split="train", rows=8100, axes=TWO_DIGITS)
    cell = mixture._mixture.streams[0].cells[0]
    readers = 900
    taken = set(
        load_generator("algd").identify(cell, owned.combine_chunks().to_batches()[0]).problem
        % readers
    )
    idle = min(set(range(readers)) - taken)
    table = next(mixed_tables(mixture._mixture, Share(idle, readers), 0))
    assert set(table["size"].to_pylist()) == {9}


def test_sources_come_by_weight_and_other_columns_are_null():
    mixed = llmlimits.stream({"algd/carry": 6, "expressions": 3, "automata": 1, "chess": 0})
    assert isinstance(mixed, datasets.IterableDataset)
    rows = first(mixed, 6000)
    shares = {name: len(of) / 6000 for name, of in group_by(rows, "dataset", "config").items()}
    expected = {("algd", "carry"): 0.6, ("expressions", "modular"): 0.3, ("automata", "depth"): 0.1}
    assert shares == pytest.approx(expected, abs=0.025)
    assert all((row["rule"] is None) == (row["dataset"] != "automata") for row in rows)
    assert all(llmlimits.score(row, f"#### {row['answer']}").correct for row in rows)


def test_it_resumes_pickles_shuffles_and_changes_with_the_epoch():
    rows = llmlimits.stream("algd", axes={"digits": 7})
    expected = questions(rows, 300)
    assert questions(pickle.loads(pickle.dumps(rows)), 300) == expected
    reader = iter(rows)
    first(reader, 100)
    resumed = llmlimits.stream("algd", axes={"digits": 7})
    resumed.load_state_dict(rows.state_dict())
    assert questions(resumed, 200) == expected[100:]
    assert len(set(questions(rows.shuffle(seed=1, buffer_size=50), 300))) == 300
    rows.set_epoch(1)
    assert not set(questions(rows, 300)) & set(expected)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sources": "algb"}, "algb"),
        ({"sources": "algd/cary"}, "cary"),
        ({"sources": ["algd"]}, "weights"),
        ({"sources": {}}, "above 0"),
        ({"sources": {"algd": -1}}, "0 or more"),
        ({"sources": {"algd": float("nan")}}, "0 or more"),
        ({"sources": "algd", "axes": {"leaves": 8}}, "leaves"),
        ({"sources": "algd", "axes": {"digits": 1}}, "no training rows"),
        ({"sources": "chess/opening"}, "no training rows"),
        ({"sources": "algd", "seed": -1}, "seed"),
    ],
)
def test_a_mistake_is_named_at_once(arguments, cause):
    with pytest.raises(llmlimits.InputError, match=cause):
        llmlimits.stream(**arguments)
