import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from llmlimits.building.seen import SeenHashes
from llmlimits.randomness import Dice, fingerprint

texts = st.text("0123456789abc /-", max_size=40)


def test_golden_vectors():
    assert Dice(b"key", 5, 2).words("name").ravel().tolist() == [
        16323464177931789869,
        17673785688404485641,
    ]
    assert fingerprint("add", pa.array(["7", "123456789"])).tolist() == [
        12177064571104931961,
        1112072122452379853,
    ]


@given(st.integers(0, 50), st.integers(1, 20), st.integers(0, 9), st.integers(1, 10**12))
def test_a_candidate_gets_the_same_numbers_in_any_block(first, count, width, bound):
    whole = Dice(b"key", 0, first + count).below("name", bound, width)
    block = Dice(b"key", first, count)
    assert (block.below("name", bound, width) == whole[first:]).all()
    assert (block.words("name", width) % bound == whole[first:]).all()


def test_names_and_keys_give_unrelated_streams():
    draws = [Dice(key, 0, 1000).words(name) for key in (b"1", b"2") for name in "ab"]
    assert len(np.unique(draws)) == 4000


@given(st.lists(texts, min_size=1))
def test_a_fingerprint_depends_on_its_own_text_alone(column):
    together = fingerprint(pa.array(["sliced off", *column])[1:]).tolist()
    assert together == [int(fingerprint(pa.array([text]))[0]) for text in column]
    assert len(set(together)) == len(set(column))


def test_fingerprints_of_similar_texts_are_distinct_and_even():
    hashes = fingerprint(pa.array([f"{number:017d}" for number in range(200_000)]))
    assert len(np.unique(hashes)) == 200_000
    assert np.abs(np.bincount((hashes >> np.uint64(60)).astype(int)) - 12_500).max() < 450


@given(st.lists(st.lists(st.integers(0, 60) | st.integers(2**64 - 9, 2**64 - 1), max_size=30)))
def test_seen_hashes_behave_as_a_set(blocks):
    seen, model = SeenHashes(), set()
    for block in blocks:
        expected = [value not in model and not model.add(value) for value in block]
        assert seen.add(np.array(block, np.uint64)).tolist() == expected
