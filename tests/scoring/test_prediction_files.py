"""Predictions in every form that `score` reads."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from llmlimits import InputError
from llmlimits.scoring import records
from llmlimits.scoring.predictions import read_predictions
from llmlimits.scoring.records import Layout
from support import TESTS, refuse, rows_of, succeed, write_lines

FOLDER = TESTS / "stored/format_1"
ROWS = rows_of(FOLDER)
NATIVE = [
    {"id": ROWS[0]["id"], "response": f'Easy, "really"; 3 × 4\t| so\r\n#### {ROWS[0]["answer"]}'},
    {"id": ROWS[1]["id"], "response": "#### 1"},
    {"id": ROWS[2]["id"], "response": "First we", "finish_reason": "length"},
    {"id": ROWS[3]["id"], "error": "429"},
    {"id": ROWS[4]["id"], "response": ""},
]
COLUMNS = ["id", "response", "finish_reason", "error"]
ONE_OF_EACH = {"correct": 1, "wrong": 1, "no_answer": 1, "truncated": 1, "error": 1, "missing": 5}
WITH_A_FILE = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def summary_of(*arguments):
    return json.loads(succeed("score", FOLDER, *arguments, "--json"))


def table(lines=NATIVE, delimiter=",", header=COLUMNS):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([header, *([line.get(key) for key in COLUMNS] for line in lines)])
    return text.getvalue()


def parquet(lines):
    file = io.BytesIO()
    pq.write_table(pa.table({key: [line.get(key) for line in lines] for key in COLUMNS}), file)
    return file.getvalue()


def openai_chat(line):
    if "error" in line:
        return {
            "custom_id": line["id"],
            "response": {"status_code": 429, "body": {}},
            "error": None,
        }
    message = {"content": line["response"] or None, "reasoning": f"#### {ROWS[4]['answer']}"}
    body = {
        "model": "m",
        "choices": [{"message": message, "finish_reason": line.get("finish_reason")}],
    }
    return {
        "id": "batch_req_1",
        "custom_id": line["id"],
        "response": {"status_code": 200, "body": body},
    }


def vllm(line):
    failed = {"id": "vllm-1", "custom_id": line["id"], "response": None, "error": "too long"}
    return failed if "error" in line else openai_chat(line)


def openai_responses(line):
    if "error" in line:
        return {"custom_id": line["id"], "response": None, "error": {"code": "batch_expired"}}
    output = [
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "#### 5"}]},
        {"type": "message", "content": [{"type": "output_text", "text": line["response"]}]},
    ]
    cut = {"reason": "max_output_tokens"} if "finish_reason" in line else None
    body = {"output": output, "incomplete_details": cut, "error": None}
    return {"custom_id": line["id"], "response": {"status_code": 200, "body": body}}


def anthropic(line):
    if "error" in line:
        return {"custom_id": line["id"], "result": {"type": "expired"}}
    content = [
        {"type": "thinking", "thinking": "#### 5"},
        {"type": "text", "text": line["response"]},
    ]
    message = {
        "content": content,
        "stop_reason": "max_tokens" if "finish_reason" in line else "end_turn",
    }
    return {"custom_id": line["id"], "result": {"type": "succeeded", "message": message}}


FORMS = {
    "array": json.dumps(NATIVE).encode(),
    "indented array": json.dumps(NATIVE, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(line, indent=2) for line in NATIVE).encode(),
    "utf-16 json": json.dumps(NATIVE).encode("utf-16"),
    "csv": table().encode("utf-8-sig"),
    "semicolons": table(delimiter=";").encode(),
    "unicode text": table(delimiter="\t").encode("utf-16"),
    "titled": (
        "sep=,\nRun 3,,,\n,,,\n"
        + table(header=["ID ", "Response", "Finish reason", "Error", ""])
        + ",,,\n"
    ).encode(),
    "joined tables": (table(NATIVE[:2]) + table(NATIVE[2:])).encode(),
    "parquet": parquet(NATIVE),
    **{
        shape.__name__: "\n".join(json.dumps(shape(line)) for line in NATIVE[::-1]).encode()
        for shape in (openai_chat, vllm, openai_responses, anthropic)
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_outcomes(form, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_JSON_CHUNK", 7)
    (tmp_path / "run").write_bytes(FORMS[form])
    assert summary_of(tmp_path / "run")["outcomes"] == ONE_OF_EACH


def test_options_name_the_columns_and_the_encoding(tmp_path):
    path = tmp_path / "run.csv"
    path.write_bytes(table(header=["Row ID", "Output", *COLUMNS[2:]]).encode("cp1252"))
    assert "--encoding cp1252" in refuse("score", FOLDER, path)
    assert "--id-column and --response-column" in refuse("score", FOLDER, path, "--encoding cp1252")
    named = summary_of(path, "--encoding cp1252 --id-column row_id --response-column OUTPUT")
    assert named["outcomes"] == ONE_OF_EACH


def test_lm_evals_own_logs():
    once, thrice = (
        summary_of(TESTS / f"logs/lm_eval_{name}.jsonl") for name in ("samples", "repeats")
    )
    assert (once["accuracy"], once["samples"], once["outcomes"]["no_answer"]) == (0.6, 10, 1)
    assert once["settings"] == {"temperature": 0.7, "max_tokens": 64}
    assert (thrice["accuracy"], thrice["majority_accuracy"]) == (pytest.approx(2 / 3), 1)


@pytest.mark.parametrize("name", ["inspect.json", "inspect.eval"])
def test_inspects_own_logs(name):
    if name.endswith(".eval"):
        pytest.importorskip("inspect_ai")
    summary = summary_of(TESTS / "logs" / name)
    assert list(summary["outcomes"].values()) == [3, 1, 0, 2, 1, 6]
    assert (summary["accuracy"], summary["model"]) == (0.15, "scripted/tiny")
    assert summary["settings"] == {"temperature": 0.7, "max_tokens": 64}


def test_a_servers_refusal_in_an_inspect_log_is_an_error_not_an_answer(tmp_path):
    refusal = {"stop_reason": "model_length", "message": {"content": NATIVE[0]["response"]}}
    sample = {"id": NATIVE[0]["id"], "output": {"choices": [refusal]}}
    log = {"eval": {"model": "m"}, "plan": {}, "samples": [sample]}
    assert summary_of(write_lines(tmp_path / "refused", [log]))["outcomes"]["error"] == 1
    sample["output"]["usage"] = {"output_tokens": 9}
    assert summary_of(write_lines(tmp_path / "cut", [log]))["outcomes"]["correct"] == 1


def test_each_choice_of_a_batch_result_is_a_sample(tmp_path):
    result = openai_chat(NATIVE[0])
    result["response"]["body"]["choices"].append({"text": "#### 1"})
    assert summary_of(write_lines(tmp_path / "run", [result]))["accuracy"] == 0.05


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,response\nx,1,234\n", "line 2: more cells than the header"),
        (b'id,response\nx,"a\nb"\ny,"open\n', "line 4: not CSV"),
        (b"id;response\nx;1,23457E+11\n", "a spreadsheet has rounded"),
        (b"id,response,response\n", "two columns are called 'response'"),
        (b"PK\x03\x04 a workbook", "Save it as CSV"),
        (b"PAR1 cut short", "cannot read"),
        (b"\x1f\x8b\x08\x08\xff", "Unpack it"),
        (json.dumps(NATIVE).encode()[:-1], "the array never ends"),
        (parquet([{"id": "x", "response": 1e23}]), "has lost digits"),
        (b'{"custom_id": "x", "result": {}}', "not laid out as one"),
        (b'{"custom_id": "x", "body": {"messages": []}}', "this is a batch request"),
        (b'{"id": {"0": "x"}, "response": {"0": "1"}}', 'orient="records"'),
        (b"id,response\nx,\"['#### 7', '#### 0']\"", "a record of its own"),
        (b'{"id": "x", "response": ["7", "0"]}', "a record of its own"),
        (b"id,response,settings\nx,7,warm", '"settings" must be like'),
        (b"id,response,settings\nx,7,{'temperature': 0.0}\nx,7,temperature=1", "temperature 1"),
    ],
    ids=lambda value: str(value[:30]),
)
def test_an_unsafe_file_is_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "run").write_bytes(content)
    assert message in refuse("score", FOLDER, tmp_path / "run")


@WITH_A_FILE
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0E")), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_comes_back_unchanged(tmp_path, responses, delimiter):
    lines = [{"id": "x", "response": text} for text in responses]
    for content in (table(lines, delimiter), json.dumps(lines, ensure_ascii=False)):
        (tmp_path / "run").write_bytes(content.encode())
        assert [
            made.response for made in read_predictions([tmp_path / "run"], Layout())
        ] == responses


@settings(WITH_A_FILE, max_examples=600)
@given(
    st.sampled_from(list(FORMS.values())),
    st.integers(0, 3000),
    st.integers(0, 40),
    st.binary(max_size=6),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, content, place, cut, patch):
    place %= len(content)
    (tmp_path / "run").write_bytes(content[:place] + patch + content[place + cut :])
    try:
        made = list(read_predictions([tmp_path / "run"], Layout()))
    except InputError as refusal:
        made = [refusal]
        assert "run" in str(made[0])
    assert len(made) <= 2 * len(NATIVE)
