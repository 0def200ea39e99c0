"""Random play: the lead-in to a position, and the search for a line from it.

Moves are sorted before any is drawn, so the library's order of generating them changes no row.
"""

from collections.abc import Collection, Iterable, Iterator

from chess import BB_SQUARES, Board, Move, scan_forward

from llmlimits.randomness import Rolls
from llmlimits.scoring.chess import is_drawn, position_of

LEAD_IN = range(20, 41)

_SPARE_NODES = 2000


def in_order(moves: Iterable[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: (move.from_square, move.to_square, move.promotion or 0))


def random_moves(board: Board, rolls: Rolls) -> Iterator[Move]:
    """Every legal move, piece by piece. Most callers want one, and so only one piece is tried."""
    for square in rolls.deal(list(scan_forward(board.occupied_co[board.turn]))):
        yield from rolls.deal(in_order(board.generate_legal_moves(BB_SQUARES[square])))


def starting_positions(rolls: Rolls) -> Iterator[Board]:
    """One random game's positions after each choice of its last ply, none of them in check."""
    board = Board()
    for _ in range(LEAD_IN[rolls.below(len(LEAD_IN))] - 1):
        if not (move := next(random_moves(board, rolls), None)):
            return
        board.push(move)
    for move in random_moves(board, rolls):
        board.push(move)
        if not board.is_check():
            yield board
        board.pop()


def find_line(
    board: Board, plies: int, captures: Collection[int], rolls: Rolls
) -> list[str] | None:
    """A line in SAN that captures on just those plies, by depth-first search within a budget."""

    def choices(ply: int) -> Iterator[Move]:
        if is_drawn(board):
            return iter(())
        if ply in captures:
            return rolls.deal(in_order(board.generate_legal_captures()))
        return (move for move in random_moves(board, rolls) if not board.is_capture(move))

    line: list[str] = []
    visited = {position_of(board): None}
    untried = [choices(1)]
    for _node in range(plies + _SPARE_NODES):
        while not (move := next(untried[-1], None)):
            if not line:
                return None
            for stack in (untried, line, board):
                stack.pop()
            visited.popitem()
        written = board.san_and_push(move)
        if (position := position_of(board)) in visited:
            board.pop()
            continue
        line.append(written)
        if len(line) == plies:
            return line
        visited[position] = None
        untried.append(choices(len(line) + 1))
    return None
