import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

from llmlimits.cli import main

TESTS = Path(__file__).parent
ROOT = TESTS.parent

# A build that takes a moment.
TINY = (
    "algd --config classic --set operation=mul --set digits=3,7 --test 5 --validation 2 --train 8"
)


def cli(*parts):
    """Runs the command in this process. Text is split at spaces; a path is one argument."""
    arguments = [w for p in parts for w in (p.split() if isinstance(p, str) else [str(p)])]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def succeed(*parts):
    result = cli(*parts)
    assert result.exit_code == 0, result.output
    return result.stdout


def refuse(*parts):
    result = cli(*parts)
    assert result.exit_code != 0
    assert result.stdout == ""
    return result.stderr


def python(*arguments, cwd=None, **environment):
    """Runs another interpreter that sees the outside dataset too."""
    environment = os.environ | {"PYTHONPATH": str(TESTS / "outside")} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def build(out, *options):
    """Builds the dataset that `options` starts with, and returns its folder."""
    succeed("build", *options, "--out", out)
    return out / options[0].split()[0]


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def rows_of(folder, split=None, config=None):
    return [
        row
        for shard in manifest_of(folder)["shards"]
        if split in (None, shard["split"]) and config in (None, shard["config"])
        for row in pq.read_table(folder / shard["path"]).to_pylist()
    ]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def group_by(rows, *columns):
    groups = {}
    for row in rows:
        groups.setdefault(tuple(row[column] for column in columns), []).append(row)
    return groups


def axes_of(row):
    pairs = (part.split("=") for part in row["cell"].split(","))
    return {axis: int(value) if value.isdigit() else value for axis, value in pairs}


def labelled_cases(*names):
    return [case for name in names for case in read_lines(TESTS / "cases" / f"{name}.jsonl")]
