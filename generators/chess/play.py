"""Random play: the lead-in to a position, and the search for a line from it.

Moves are sorted before any is drawn, so the library's order of generating them changes no row.
"""

from collections.abc import Collection, Iterable, Iterator

from chess import BB_BACKRANKS, BB_RANK_2, BB_RANK_7, BB_SQUARES, Board, Move, scan_forward

from llmlimits.randomness import Rolls
from llmlimits.scoring.chess import is_drawn, position_of

LEAD_IN = range(20, 41)

_SPARE_NODES = 2000


def in_order(moves: Iterable[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: (move.from_square, move.to_square, move.promotion or 0))


def random_moves(board: Board, rolls: Rolls) -> Iterator[Move]:
    """Every legal move, piece by piece. Most callers want one, and so only one piece is tried."""
    in_check = board.is_check()
    for square in rolls.deal(list(scan_forward(board.occupied_co[board.turn]))):
        reach = _reach(board, square)
        if not reach:
            continue
        if in_check or _has_special_rules(board, square, reach):
            yield from rolls.deal(in_order(board.generate_legal_moves(BB_SQUARES[square])))
        else:
            targets = scan_forward(reach & board.pin_mask(board.turn, square))
            for target in rolls.deal(list(targets)):
                yield Move(square, target)


def _reach(board: Board, square: int) -> int:
    """The squares that a piece could go to if its king did not matter, castling aside."""
    attacked = board.attacks_mask(square)
    if not board.pawns >> square & 1:
        return attacked & ~board.occupied_co[board.turn]
    step, home = (8, BB_RANK_2) if board.turn else (-8, BB_RANK_7)
    ahead = BB_SQUARES[square + step] & ~board.occupied
    if ahead and home >> square & 1:
        ahead |= BB_SQUARES[square + 2 * step] & ~board.occupied
    passed = BB_SQUARES[board.ep_square] if board.ep_square else 0
    return ahead | attacked & (board.occupied_co[not board.turn] | passed)


def _has_special_rules(board: Board, square: int, reach: int) -> bool:
    """A king's moves, a promotion and en passant, which are left to python-chess."""
    if board.pawns >> square & 1:
        return bool(reach & BB_BACKRANKS or (board.ep_square and reach >> board.ep_square & 1))
    return bool(board.kings >> square & 1)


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
