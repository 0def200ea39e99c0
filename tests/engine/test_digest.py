import hashlib

import pyarrow as pa
import pytest

from llmlimits.storage.digest import ROWS_PER_RUN, Digest
from support import group_by, manifest_of, rows_of


def digest_of(*batches):
    digest = Digest()
    for batch in batches:
        digest.add("config", "test", "cell", batch)
    return digest.hex()


def test_any_difference_in_values_changes_it():
    columns = [
        ["ab", "c"],
        ["a", "bc"],
        ["c", "ab"],
        ["abc", ""],
        ["abc", None],
        [None, "abc"],
        [0, 1],
        [None, 1],
        [[1], [2]],
        [[1, 2], []],
        [[1, 2], None],
    ]
    digests = [digest_of(pa.record_batch({"x": column})) for column in columns]
    assert len({*digests, digest_of(pa.record_batch({"y": columns[0]}))}) == len(columns) + 1


def test_batches_and_encodings_do_not_change_it():
    numbers = range(3 * ROWS_PER_RUN + 5)
    text = pa.array([str(n) if n > ROWS_PER_RUN else None for n in numbers])
    lists = pa.array([list(range(n % 3)) for n in numbers])
    whole = pa.record_batch({"text": text, "lists": lists})
    encoded = pa.record_batch({"text": text.dictionary_encode(), "lists": lists})
    assert digest_of(whole) == digest_of(whole[:ROWS_PER_RUN], encoded[ROWS_PER_RUN:])
    with pytest.raises(ValueError, match="unfinished run"):
        digest_of(whole[:5], whole[5:])


def test_the_manifest_matches_the_files(release):
    folder, digest = release("words"), Digest()
    manifest = manifest_of(folder)
    for split in manifest["rows_per_cell"]:
        for (config, cell), rows in group_by(rows_of(folder, split), "config", "cell").items():
            digest.add(config, split, cell, pa.RecordBatch.from_pylist(rows))
    assert digest.hex() == manifest["digest"]
    for shard in manifest["shards"]:
        assert hashlib.sha256((folder / shard["path"]).read_bytes()).hexdigest() == shard["sha256"]
