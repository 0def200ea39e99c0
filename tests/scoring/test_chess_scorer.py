import csv
import random

import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import llmlimits
from llmlimits import Outcome
from oracles import chess as oracle
from support import rows_of

SCANDINAVIAN = "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"
FIGURINES = str.maketrans("KQRBN", "♔♕♖♗♘")


def row(fen=SCANDINAVIAN, plies=4, captures=2, capture_plies=(1, 2)):
    task = {"fen": fen, "plies": plies, "captures": captures, "capture_plies": capture_plies}
    return {"dataset": "chess", "question": "Play.", "answer": "unused", **task}


def test_every_lichess_opening_is_read_and_its_captures_counted(reference):
    lines = [
        opening["pgn"]
        for path in sorted(reference.glob("lichess_openings/*.tsv"))
        for opening in csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    ]
    assert len(lines) == 3807
    for pgn in lines:
        moves = [word for word in pgn.split() if not word.endswith(".")]
        taking = [ply for ply, move in enumerate(moves, 1) if "x" in move]
        board = chess.Board()
        positions = {board.epd(), *(board.push_san(move) and board.epd() for move in moves)}
        failure = None if len(positions) > len(moves) else "repeated"
        for schedule in (taking, None):
            score = llmlimits.score(row(chess.STARTING_FEN, len(moves), len(taking), schedule), pgn)
            assert [m.rstrip("+#") for m in score.extracted.split()] == [
                m.rstrip("+#") for m in moves
            ]
            assert score.diagnostics == {"legal_prefix": len(moves), "first_failure": failure}
        for miscount in {len(taking) + 1, abs(len(taking) - 1)}:
            assert not llmlimits.score(row(chess.STARTING_FEN, len(moves), miscount, None), pgn)


def write(board, moves, notation, layout):
    """One of the many ways in which a line can be written."""
    written, parts = [], []
    for ply, move in enumerate(moves):
        text = {
            "san": board.san(move),
            "uci": move.uci(),
            "long": board.lan(move),
            "figurine": board.san(move).translate(FIGURINES),
            "bare": board.san(move).replace("x", "").replace("=", "").rstrip("+#"),
            "annotated": board.san(move) + ("!", "?!", "", "!!")[ply % 4],
        }[notation]
        number = f"{board.fullmove_number}{'.' if board.turn else '...'}"
        written.append(text)
        parts.append(
            {
                "pgn": f"{number} {text}" if board.turn or not ply else text,
                "tight": f"{number}{text}" if board.turn or not ply else text,
                "comments": f"{number} {text} {{better than Nf3 or e4}} ({number} a3 a6) $1",
                "list": f"\n{ply + 1}. **{text}** - it does not touch e4, unlike Bb5",
                "table": f"\n| {ply + 1} | {'White' if board.turn else 'Black'} | `{text}` |",
            }.get(layout, text + ",")
        )
        board.push(move)
    return str(written) if layout == "python" else " ".join(parts).rstrip(",")


@pytest.fixture(scope="module")
def schedule_rows(release):
    return rows_of(release("chess"), "test", "schedule")


@given(
    st.integers(0, 1399),
    st.sampled_from(["san", "uci", "long", "figurine", "bare", "annotated"]),
    st.sampled_from(["pgn", "tight", "comments", "list", "table", "commas", "python"]),
    st.sampled_from(
        ["{}", "#### {}", "Nf3 looks good.\n\n**Final answer:**\n{}\n\nHope it helps!"]
    ),
)
def test_a_witness_is_right_however_it_is_written(schedule_rows, number, notation, layout, frame):
    asked = schedule_rows[number]
    board = chess.Board(asked["fen"])
    moves = [board.push_san(move) for move in asked["answer"].split()]
    for line in (moves, moves[:-1]):
        response = frame.format(write(chess.Board(asked["fen"]), line, notation, layout))
        assert llmlimits.score(asked, response).correct == (line == moves), response


def test_the_scorer_and_the_oracle_agree_on_random_lines(release):
    dice, verdicts = random.Random(0), set()
    for asked in [row for row in rows_of(release("chess"), "test") if row["plies"] <= 8]:
        board, line = chess.Board(asked["fen"]), []
        while len(line) < asked["plies"] and (moves := list(board.legal_moves)):
            undoing = [
                m for m in moves if line[1:] and m.to_square == board.move_stack[-2].from_square
            ]
            line.append(board.san_and_push(dice.choice(undoing * 20 + moves)))
        score = llmlimits.score(asked, "#### " + " ".join(line))
        assert score.correct == oracle.complies(asked["question"], line)
        verdicts.add(score.diagnostics["first_failure"])
    assert verdicts >= {None, "repeated", "wrong_capture"}


@pytest.mark.parametrize(
    ("asked", "line", "legal", "failure"),
    [
        (row(), "exd5 Qxd5 Nc3 Qa5", 4, None),
        (row(), "exd5 Qxd5 Nc3 Qa4", 3, "illegal"),
        (row(), "exd5 Nf6 Nc3 Nxd5", 4, "wrong_capture"),
        (row(), "exd5 Qxd5 Nc3", 3, "wrong_length"),
        (row(), "exd5 Qxd5 Nc3 Qa5 d4", 4, "wrong_length"),
        (row(), "exd5 Qxd5 Nxc3 Qa5+", 4, None),
        (row(), "EXD5 Qxd5 Nc3 Qa5", 0, "illegal"),
        (row(), "E4D5 D8D5 B1C3 D5A5", 4, None),
        (row(), "exd5 qxd5 bb5+ c6", 4, None),
        *((row(), f"exd5 Qxd5 {junk} Qa5", 2, "illegal") for junk in ("--", "Z0", "0000", "pass")),
        (row(), "exd5 Qxd5 banana Nc3 Qa5", 2, "illegal"),
        (row(), "banana exd5 Qxd5 Nc3 Qa5", 0, "illegal"),
        (row(), "exd5 Qxd5 Nc3 Qa5 banana", 4, "wrong_length"),
        (row(), "exd5 Qxd5 Nc3 Qa5, where exd5 and Qxd5 capture.", 4, None),
        (row(plies=5), "exd5 Qxd5 Nc3 Qa5 Ne2", 4, "ambiguous"),
        (row(plies=5), "exd5 Qxd5 Nc3 Qa5 Nge2", 5, None),
        (row(capture_plies=None), "Nc3 Nf6 exd5 Nxd5", 4, None),
        (row(capture_plies=None), "Nc3 Nf6 a3 dxe4", 4, "wrong_capture"),
        (row(captures=0, capture_plies=[]), "Nf3 Nf6 Ng1 Ng8", 4, "repeated"),
        # The rook's trip costs a castling right, so the position is a new one.
        (row("r3k3/p7/8/8/8/8/P7/4K3 w q - 0 1", 4, 0, None), "Kd1 Rb8 Ke1 Ra8", 4, None),
        # An en passant square counts only if the capture can be made.
        (row(chess.STARTING_FEN, 5, 0, None), "e4 Nf6 Nf3 Ng8 Ng1", 5, "repeated"),
        (row(chess.STARTING_FEN, 4, 0, None), "f3 e5 g4 Qh4#", 4, None),
        (row(chess.STARTING_FEN, 5, 0, None), "f3 e5 g4 Qh4# a3", 4, "illegal"),
        (row("8/8/8/8/k7/8/1p6/K7 w - - 0 1", 2, 1, [1]), "Kxb2 Kb4", 1, "illegal"),
        (row("k7/p7/8/8/8/8/P7/K7 w - - 149 99", 2, 0, None), "Kb1 Kb8", 1, "illegal"),
        (row("7k/P6p/8/8/8/8/8/K7 w - - 0 1", 1, 0, None), "a8", 0, "illegal"),
        (row("7k/P6p/8/8/8/8/8/K7 w - - 0 1", 1, 0, None), "a7a8", 0, "illegal"),
        (row("7k/P6p/8/8/8/8/8/K7 w - - 0 1", 1, 0, None), "a8(N)", 1, None),
    ],
)
def test_the_referee(asked, line, legal, failure):
    score = llmlimits.score(asked, f"#### {line}")
    assert score.diagnostics == {"legal_prefix": legal, "first_failure": failure}
    assert score.correct == (failure is None)


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("#### exd5 Qxd5 Nc3", Outcome.TRUNCATED),
        ("#### exd5 Qxd5 Nc3 Q", Outcome.TRUNCATED),
        ("1. exd5 Qxd5 2. Nc3 Qa5 is one idea, and", Outcome.TRUNCATED),
        ("#### exd5 Qxd4 Nc3", Outcome.WRONG),
        ("#### exd5 Qxd5 Nc3 Qa5", Outcome.CORRECT),
    ],
)
def test_a_line_that_was_cut_off(response, outcome):
    assert llmlimits.score(row(), response, finish_reason="length").outcome == outcome


@pytest.mark.parametrize(
    "plies", [np.array([3, 4]), [np.int64(3), np.int64(4)], "[3, 4]", [3.0, 4.0]]
)
def test_capture_plies_by_way_of_pandas_or_csv(plies):
    assert llmlimits.score(row(capture_plies=plies), "Nc3 Nf6 exd5 Nxd5")
    assert not llmlimits.score(row(capture_plies=plies), "exd5 Qxd5 Nc3 Qa5")
    assert llmlimits.score(row(capture_plies=float("nan")), "exd5 Qxd5 Nc3 Qa5")


def test_a_bad_position_is_named():
    with pytest.raises(llmlimits.InputError, match="fen is no position"):
        llmlimits.score(row(fen="8/8"), "e4")
