"""Runs the command with as many rows in a shard as the first argument says."""

import sys

from llmlimits.building import shards
from llmlimits.cli import main

if __name__ == "__main__":
    shards._ROWS_PER_SHARD = int(sys.argv.pop(1))
    main()
