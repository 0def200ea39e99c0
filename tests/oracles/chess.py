"""A referee that takes the task from the question, and tells captures by counting pieces."""

import re

import chess


def task(question):
    """The position, the plies, how many capture, and which if that is fixed."""
    fen = re.search(r"\(FEN\): (.+)", question)[1]
    plies = int(re.search(r"Play exactly (\d+) legal", question)[1])
    if listed := re.search(r"half-moves? ([\d, and]+) must be", question):
        schedule = [int(ply) for ply in re.findall(r"\d+", listed[1])]
        return fen, plies, len(schedule), schedule
    if counted := re.search(r"Exactly (\d+) of", question):
        return fen, plies, int(counted[1]), None
    if "Every half-move must be a capture" in question:
        return fen, plies, plies, None
    assert "No half-move may be a capture" in question
    return fen, plies, 0, None


def complies(question, moves):
    fen, plies, captures, schedule = task(question)
    board = chess.Board(fen)
    positions, taken = [board.epd()], []
    for ply, move in enumerate(moves, 1):
        if board.is_game_over():
            return False
        pieces = board.occupied.bit_count()
        board.push_san(move)
        taken += [ply] * (pieces - board.occupied.bit_count())
        positions.append(board.epd())
    has_captures = len(taken) == captures and schedule in (None, taken)
    return has_captures and len(set(positions)) == len(positions) == plies + 1


def is_right(row):
    return complies(row["question"], row["answer"].split())


def problem(row):
    return task(row["question"])[0].split()[0]
