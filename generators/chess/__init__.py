"""Chess under a capture constraint: any legal line that captures as told is right."""

from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from chess import STARTING_FEN, Board
from xxhash import xxh3_64_intdigest

from llmlimits.columns import Mask
from llmlimits.grid import Cell
from llmlimits.protocol import Columns, Generator, Identity, ImpossibleCell, Problems
from llmlimits.randomness import Dice, Rolls, fingerprint
from llmlimits.scoring.chess import score_chess
from llmlimits.scoring.verdict import Row
from llmlimits.splitting import split_of

from .configs import CONFIGS, QUIET_OPENING_PLIES, captures_of, draw_schedule, most_captures
from .play import find_line, starting_positions
from .shortcuts import EASY, SHORTCUTS
from .wording import explain, question_for

# About 30 of the 1,968 moves that UCI can write are legal in a position.
_CHANCE_OF_A_LEGAL_MOVE = 30 / 1968


class _Solved(NamedTuple):
    fen: str = STARTING_FEN
    placement: int = 0
    """A hash of where the pieces stand."""
    schedule: list[int] | None = None
    witness: str | None = None


_SOLVED_SCHEMA = pa.schema(
    zip(_Solved._fields, [pa.string(), pa.uint64(), pa.list_(pa.int32()), pa.string()], strict=True)
)


class Chess(Generator):
    name = "chess"
    version = "1.0.0"
    summary = "Chess under a capture constraint: where tracking a board and planning break."
    configs = CONFIGS
    schema = files("llmlimits.schemas") / "chess.json"
    card = files("llmlimits.dataset_cards") / "chess.md"
    scorer = staticmethod(score_chess)
    scorer_needs = ("chess>=1.11",)
    shortcuts = SHORTCUTS
    easy = EASY
    patience = 2000

    def population(self, cell: Cell) -> int:
        if captures_of(cell) > (most := most_captures(cell)):
            opening = f", as the first {QUIET_OPENING_PLIES} are quiet" * (cell.config == "opening")
            raise ImpossibleCell(
                f"so many plies hold at most {most} captures{opening}. Set plies too"
            )
        return 1 if cell.config == "opening" else 2**64

    def draw(self, cell: Cell, dice: Dice) -> Problems:
        """Only a random word, which stands in for the hash of a position that is not yet played.

        Playing first would waste nine lead-ins in ten when only `test` is wanted.
        """
        return pa.record_batch({"placement": dice.words("game").ravel()})

    def identify(self, cell: Cell, problems: Problems) -> Identity:
        # One position is one problem, whatever is asked of it.
        placement = np.asarray(problems["placement"])
        return Identity(fingerprint(placement), placement)

    def solve(self, cell: Cell, problems: Problems) -> tuple[Problems, Mask]:
        found = [_solve_one(cell, word) for word in problems["placement"].to_pylist()]
        solved = pa.record_batch(list(zip(*found, strict=True)), _SOLVED_SCHEMA)
        return solved, np.asarray(pc.is_valid(solved["witness"]))

    def rows(self, cell: Cell, problems: Problems) -> Columns:
        plies, captures = cell.number("plies"), captures_of(cell)
        is_scheduled = cell.config in ("schedule", "all_captures")
        questions = [
            question_for(row["fen"], plies, captures, row["schedule"] if is_scheduled else None)
            for row in problems.select(["fen", "schedule"]).to_pylist()
        ]
        return {
            "question": pa.array(questions),
            "answer": problems["witness"],
            "fen": problems["fen"],
            "plies": plies,
            "captures": captures,
            "capture_plies": problems["schedule"] if is_scheduled else None,
        }

    def overlaps(self, cell: Cell) -> Iterable[Cell]:
        # The knights could go out and come back.
        return [Cell("opening", {"plies": 1, "captures": 0})]

    def floor(self, cell: Cell) -> float:
        return _CHANCE_OF_A_LEGAL_MOVE ** cell.number("plies")

    def work_out(self, row: Row) -> Iterable[str]:
        return explain(row["fen"], row["answer"].split())

    def seconds_per_row(self, cell: Cell) -> float:
        return 8e-4 + 4e-5 * cell.number("plies") + 1e-2 * 1.6 ** (captures_of(cell) - 20)


def _solve_one(cell: Cell, word: int) -> _Solved:
    rolls = Rolls(word)
    board = Board() if cell.config == "opening" else _position_in_split(word, rolls)
    if board is None:
        return _Solved()
    fen, placement, schedule = board.fen(), _placement_of(board), draw_schedule(cell, rolls)
    line = find_line(board, cell.number("plies"), schedule, rolls)
    return _Solved(fen, placement, schedule, " ".join(line) if line else None)


def _position_in_split(word: int, rolls: Rolls) -> Board | None:
    """Redraws the lead-in's last ply until the position's hash picks the same split as `word`."""
    split = split_of(np.uint64(word))
    for board in starting_positions(rolls):
        if split_of(np.uint64(_placement_of(board))) == split:
            return board
    return None


def _placement_of(board: Board) -> int:
    masks = (
        *board.occupied_co,
        *(board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings),
    )
    return xxh3_64_intdigest(b"".join(mask.to_bytes(8, "little") for mask in masks))
