"""The text of a question, and of its worked solution."""

from collections.abc import Iterator, Sequence

from chess import PAWN, Board, Move, piece_name, square_name

from llmlimits.scoring.chess import position_of

_RULES = (
    "En passant is a capture. No position may occur twice, the starting one included; a position "
    "is the pieces, the side to move, the castling rights and any legal en passant capture. No "
    "move may follow checkmate, stalemate, insufficient material, or 75 moves by each side with no "
    "capture or pawn move. Use standard algebraic notation."
)


def question_for(fen: str, plies: int, captures: int, schedule: Sequence[int] | None) -> str:
    side = "White" if " w " in fen else "Black"
    return (
        f"Chess position (FEN): {fen}\n{side} is to move. Play exactly {plies} legal "
        f"half-move{'s' * (plies > 1)} from this position, moving for both sides in turn. "
        f"{_demand(plies, captures, schedule)}\n{_RULES}"
    )


def _demand(plies: int, captures: int, schedule: Sequence[int] | None) -> str:
    if not captures:
        return "No half-move may be a capture."
    if captures == plies:
        return "Every half-move must be a capture."
    noun = "captures" if captures > 1 else "a capture"
    if schedule is None:
        return f"Exactly {captures} of the half-moves must be {noun}."
    *earlier, last = map(str, schedule)
    listed = f"s {', '.join(earlier)} and {last}" if earlier else f" {last}"
    return f"Counting from 1, half-move{listed} must be {noun}, and no other may be."


def explain(fen: str, line: Sequence[str]) -> Iterator[str]:
    """What each move does, and the position that it leaves."""
    board, captures = Board(fen), 0
    positions = {position_of(board)}
    for ply, written in enumerate(line, 1):
        move = board.parse_san(written)
        captures += board.is_capture(move)
        side, effect = "White" if board.turn else "Black", _effect(board, move)
        board.push(move)
        positions.add(position_of(board))
        yield f"{ply}. {side} plays {written}: {effect}. Captures so far: {captures}."
        yield f"Position: {board.fen()}"
    yield f"Half-moves: {len(line)}. Captures: {captures}. Different positions: {len(positions)}."


def _effect(board: Board, move: Move) -> str:
    if board.is_castling(move):
        return f"the king castles {'king' if board.is_kingside_castling(move) else 'queen'}side"
    mover = piece_name(board.piece_type_at(move.from_square) or PAWN)
    target = square_name(move.to_square)
    if board.is_en_passant(move):
        action = f"goes to {target} and takes a pawn en passant"
    elif victim := board.piece_type_at(move.to_square):
        action = f"takes the {piece_name(victim)} on {target}"
    else:
        action = f"goes to the empty square {target}"
    promotion = f" and becomes a {piece_name(move.promotion)}" if move.promotion else ""
    return f"the {mover} on {square_name(move.from_square)} {action}{promotion}"
