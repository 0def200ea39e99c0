"""The scorer of `chess`. It plays the line out, and never looks at the row's witness."""

from collections.abc import Hashable, Sequence

from chess import AmbiguousMoveError, Board

from llmlimits.scoring.errors import InputError, quoted
from llmlimits.scoring.extraction import find_answer
from llmlimits.scoring.fields import numbers_in
from llmlimits.scoring.lines import LineKind
from llmlimits.scoring.moves import standard_form
from llmlimits.scoring.verdict import Outcome, Row, Score

_PLIES_TO_A_DRAW = 150


def position_of(board: Board) -> Hashable:
    """What the laws of chess compare to tell whether a position has recurred."""
    pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    en_passant = board.ep_square if board.has_legal_en_passant() else None
    return *pieces, *board.occupied_co, board.turn, board.clean_castling_rights(), en_passant


def is_drawn(board: Board) -> bool:
    """Whether the game is over although there may be moves left, which python-chess would play."""
    return board.halfmove_clock >= _PLIES_TO_A_DRAW or (
        not board.pawns and board.is_insufficient_material()
    )


def score_chess(row: Row, response: str, cut_off: bool) -> Score:
    plies = int(row["plies"])
    line, rule, _ = find_answer(response, row["question"], LineKind(plies), cut_off)
    if line is None:
        return Score(Outcome.NO_ANSWER, None, rule)
    tokens = line.split()
    legal, failed_at, failure = _referee(row, tokens)
    if not failure and len(tokens) != plies:
        failed_at, failure = min(len(tokens), plies) + 1, "wrong_length"
    if cut_off and failure and len(tokens) <= plies:
        # The limit may have fallen between two moves, or inside the last.
        is_in_last = failed_at == len(tokens) > legal and response.endswith(tokens[-1])
        if is_in_last or (failure == "wrong_length" and tokens[-1] in response[-20:]):
            return Score(Outcome.TRUNCATED, line, rule)
    diagnostics: dict[str, int | str | None] = {"legal_prefix": legal, "first_failure": failure}
    return Score(Outcome.WRONG if failure else Outcome.CORRECT, line, rule, diagnostics)


def _referee(row: Row, tokens: Sequence[str]) -> tuple[int, int, str | None]:
    """How many of the plies asked for are legal, and the first failure with its ply."""
    board = _board_of(row["fen"])
    plies, owed, schedule = (
        int(row["plies"]),
        int(row["captures"]),
        numbers_in(row["capture_plies"]),
    )
    seen, legal = {position_of(board)}, 0
    failures: list[tuple[int, str]] = []
    for ply, token in enumerate(tokens[:plies], 1):
        try:
            move = board.parse_san("" if is_drawn(board) else standard_form(token))
        except ValueError as fault:
            failures.append(
                (ply, "ambiguous" if isinstance(fault, AmbiguousMoveError) else "illegal")
            )
            break
        captures = board.is_capture(move)
        owed -= captures
        board.push(move)
        legal = ply
        if captures != (ply in schedule) if schedule else not 0 <= owed <= plies - ply:
            failures.append((ply, "wrong_capture"))
        if (position := position_of(board)) in seen:
            failures.append((ply, "repeated"))
        seen.add(position)
    return (legal, *failures[0]) if failures else (legal, 0, None)


def _board_of(fen: object) -> Board:
    try:
        return Board(str(fen))
    except ValueError:
        raise InputError(f"the row's fen is no position: {quoted(fen)}.") from None
