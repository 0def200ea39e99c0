"""Prints a peer's rows per CPU-second: `peers.py NAME ROWS FOLDER`. Its imports are not timed."""

import random
import sys
import time
from functools import partial
from pathlib import Path

import cellpylib
import chess
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import reasoning_gym

# The mean lead-in, and then the line.
PLIES = 30 + 16


def gym(task: str, rows: int, folder: Path, **settings: object) -> None:
    items = reasoning_gym.create_dataset(task, size=rows, seed=1, **settings)
    pq.write_table(pa.Table.from_pylist(list(items)), folder / "peer.parquet")


def automata(rows: int, folder: Path) -> None:
    for initial in np.random.default_rng(1).integers(2, size=(rows, 1, 32)):
        cellpylib.evolve(initial, 17, lambda n, c, t: cellpylib.nks_rule(n, 30), memoize=True)


def playouts(rows: int, folder: Path) -> None:
    dice = random.Random(1)
    for _ in range(rows):
        board = chess.Board()
        while board.ply() < PLIES and (moves := list(board.legal_moves)):
            board.push(dice.choice(moves))


PEERS = {
    "products7": partial(gym, "products", min_digits=7, max_digits=7),
    "products100": partial(gym, "products", min_digits=100, max_digits=100),
    # Without division, which we do not have, and on which it can stall for minutes.
    "expressions": partial(gym, "basic_arithmetic", min_terms=16, max_terms=16, operators="+-*"),
    "automata": automata,
    "chess": playouts,
}

if __name__ == "__main__":
    name, rows, folder = sys.argv[1:]
    pa.array([1])
    started = time.process_time()
    PEERS[name](int(rows), Path(folder))
    print(int(rows) / (time.process_time() - started))
