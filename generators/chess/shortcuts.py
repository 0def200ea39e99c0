"""Players that do not search, and the cells in which they comply all the same."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, cycle, islice

import pyarrow as pa
from chess import PAWN, Board, Move

from llmlimits.grid import Cell
from llmlimits.protocol import COMMONEST_ANSWER, Easy, Shortcut
from llmlimits.randomness import Rolls, fingerprint
from llmlimits.scoring.chess import position_of
from llmlimits.scoring.folder import rows_in
from llmlimits.scoring.verdict import Row

from .configs import captures_of, draw_schedule, most_captures
from .play import find_line, in_order, random_moves

_TRIES_TO_MEMORISE = 200

Player = Callable[[Board, Row, Rolls], Iterator[Move]]


def _played_by(player: Player) -> Callable[[Cell, pa.RecordBatch], Iterator[str]]:
    def answers(cell: Cell, rows: pa.RecordBatch) -> Iterator[str]:
        for row, word in zip(rows_in(rows), fingerprint(rows["id"]).tolist(), strict=True):
            moves = islice(player(Board(row["fen"]), row, Rolls(word)), row["plies"])
            yield " ".join(map(Move.uci, moves))

    return answers


def _play_at_random(board: Board, row: Row, rolls: Rolls) -> Iterator[Move]:
    while move := next(random_moves(board, rolls), None):
        yield move
        board.push(move)


def _play_greedily(board: Board, row: Row, rolls: Rolls) -> Iterator[Move]:
    schedule, owed = row["capture_plies"], row["captures"]
    visited = {position_of(board)}
    for ply in range(1, row["plies"] + 1):
        is_due = owed > 0 if schedule is None else ply in schedule
        captures = rolls.deal(in_order(board.generate_legal_captures()) if is_due else [])
        quiet = (move for move in random_moves(board, rolls) if not board.is_capture(move))
        for move in chain(captures, quiet):
            is_capture = board.is_capture(move)
            board.push(move)
            if position_of(board) not in visited:
                break
            board.pop()
        else:
            return
        visited.add(position_of(board))
        owed -= is_capture
        yield move


def _shuffle(board: Board, row: Row, rolls: Rolls) -> Iterator[Move]:
    out = []
    for _side in range(2):
        for move in random_moves(board, rolls):
            if not board.is_capture(move) and board.piece_type_at(move.from_square) != PAWN:
                out.append(move)
                board.push(move)
                break
    return cycle([*out, *(Move(move.to_square, move.from_square) for move in out)])


@cache
def _memorised_line(plies: int, captures: int) -> str:
    opening = Cell("opening", {"plies": plies})
    opening = Cell("opening", {"plies": plies, "captures": min(captures, most_captures(opening))})
    for rolls in map(Rolls, range(_TRIES_TO_MEMORISE)):
        if line := find_line(Board(), plies, draw_schedule(opening, rolls), rolls):
            return " ".join(line)
    return ""


SHORTCUTS = (
    Shortcut(
        "memorised line",
        "Recites a line from the initial position, of that length and with those many captures.",
        lambda cell, rows: [_memorised_line(cell.number("plies"), captures_of(cell))] * len(rows),
    ),
    Shortcut("shuffling", "Moves one piece of each side out and back.", _played_by(_shuffle)),
    Shortcut(
        "random legal play",
        "Plays legal moves, and takes no notice of captures.",
        _played_by(_play_at_random),
    ),
    Shortcut(
        "greedy play",
        "Plays a legal move to a new position, capturing if a capture is due. Never looks ahead.",
        _played_by(_play_greedily),
    ),
)
EASY = (
    Easy(
        "memorisable",
        "All of `opening`. A cell is one question, the same for every seed.",
        [COMMONEST_ANSWER, *(shortcut.name for shortcut in SHORTCUTS)],
        lambda cell: cell.config == "opening",
    ),
    Easy(
        "lucky line",
        "Up to 8 plies, where a line from another position is now and then legal.",
        [COMMONEST_ANSWER, "memorised line"],
        lambda cell: cell.number("plies") <= 8,
    ),
    Easy(
        "too short to repeat",
        "Up to 4 plies. Shuffling repeats no position before its fourth ply, nor then if it has "
        "cost a castling right or an en passant capture.",
        ["shuffling"],
        lambda cell: cell.number("plies") <= 4,
    ),
    Easy(
        "little planning",
        "Every cell outside `opening`, to the extent of its score. Random and greedy play never "
        "plan, but follow the board without a slip, which a model must do for itself. Where greedy "
        "play scores high, a cell measures state tracking, not planning.",
        ["random legal play", "greedy play"],
        lambda cell: cell.config != "opening",
    ),
)
