import re

import chess
import pytest

import llmlimits
from llmlimits.generators.chess.play import find_line
from llmlimits.randomness import Rolls
from oracles import chess as oracle
from support import manifest_of, refuse, rows_of


def generate(config="schedule", rows=3, **axes):
    return llmlimits.generate("chess", config, rows=rows, axes=axes).to_pylist()


def test_the_published_grid(release):
    grid = manifest_of(release("chess"))["grid"]
    points = {config: [tuple(c["axes"].values()) for c in cells] for config, cells in grid.items()}
    both = [(2, 0), (2, 1), *((n, k) for n in (4, 8, 16, 32) for k in (0, n // 4, n // 2))]
    assert points == {
        "schedule": both,
        "count": both,
        "all_captures": [(2,), (4,), (8,), (12,), (16,)],
        "opening": [(n, k) for n, k in both if k <= n - 3],
    }
    assert all(c["counts"] == {"test": 1, "validation": 0, "train": 0} for c in grid["opening"])


def test_columns_describe_the_question(release):
    for row in rows_of(release("chess"), "test"):
        fen, plies, captures, listed = oracle.task(row["question"])
        assert (row["fen"], row["plies"], row["size"], row["captures"]) == (
            fen,
            plies,
            plies,
            captures,
        )
        if row["config"] in ("count", "opening"):
            assert row["capture_plies"] is listed is None
        else:
            assert row["capture_plies"] == (listed or list(range(1, captures + 1)))


def test_each_row_has_a_fresh_position_20_to_40_plies_in(release):
    rows = [row for row in rows_of(release("chess")) if row["config"] != "opening"]
    assert len({row["fen"].split()[0] for row in rows}) == len(rows)
    boards = [chess.Board(row["fen"]) for row in rows[::5]]
    assert {board.ply() for board in boards} == set(range(20, 41))
    assert all(board.is_valid() and not board.is_check() for board in boards)
    assert {row["fen"] for row in rows_of(release("chess"), config="opening")} == {
        chess.STARTING_FEN
    }


@pytest.mark.parametrize(
    ("config", "axes"),
    [
        ("schedule", {"plies": 1, "captures": [0, 1]}),
        ("count", {"plies": 200, "captures": [0, 24]}),
        ("schedule", {"plies": 7, "captures": [3, 7]}),
        ("all_captures", {"plies": 22}),
        ("opening", {"plies": [9, 27], "captures": 6}),
    ],
)
def test_other_plies_and_captures(config, axes):
    rows = generate(config, rows=1, **axes)
    assert len(rows) == (1 if config == "all_captures" else 2)
    assert all(map(oracle.is_right, rows))


def test_the_librarys_order_of_moves_changes_no_row(monkeypatch):
    usual = generate(plies=8)
    forwards = chess.Board.generate_legal_moves
    monkeypatch.setattr(
        chess.Board, "generate_legal_moves", lambda *asked: reversed(list(forwards(*asked)))
    )
    assert generate(plies=8) == usual


def test_the_search_stops_at_the_end_of_the_game():
    last_pawn = "8/8/8/8/8/k7/1p6/K7 w - - 0 1"
    assert find_line(chess.Board(last_pawn), 1, [], Rolls(0)) == ["Kb1"]
    bare_kings_after = "8/8/8/8/k7/8/1p6/K7 w - - 0 1"
    assert find_line(chess.Board(bare_kings_after), 1, [1], Rolls(0)) == ["Kxb2"]
    assert find_line(chess.Board(bare_kings_after), 2, [1], Rolls(0)) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("count --set captures=3", "plies=2,captures=3: so many plies hold at most 2 captures"),
        ("opening --set plies=8 --set captures=6", "at most 5 captures, as the first 3 are quiet"),
        ("count --set plies=201", "from 1 to 200"),
        ("count --set plies=60 --set captures=25", "from 0 to 24"),
        ("all_captures --set plies=25", "from 1 to 24"),
    ],
)
def test_a_cell_past_the_limits_is_refused(settings, message, tmp_path):
    assert message in refuse("build chess --config", settings, "--out", tmp_path)


def test_a_solution_follows_the_board(release):
    worked = ""
    for row in rows_of(release("chess"), "test")[::5]:
        board, lines = chess.Board(row["fen"]), llmlimits.solution(row).split("\n")
        for move, said, position in zip(
            row["answer"].split(), lines[::2], lines[1::2], strict=False
        ):
            assert ("takes" in said) == ("x" in move)
            if named := re.search(r": the (\w+) on (\w\w)", said):
                assert (
                    chess.piece_name(board.piece_type_at(chess.parse_square(named[2]))) == named[1]
                )
            board.push_san(move)
            assert position == f"Position: {board.fen()}"
            worked += said
    assert all(rare in worked for rare in ("en passant", "becomes a", "castles"))
