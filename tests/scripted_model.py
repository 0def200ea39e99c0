"""An OpenAI-compatible server on loopback whose replies are right, wrong and in between."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from llmlimits import solution
from support import group_by


def reply_to(row, turn):
    """The text and finish reason, and whether that is right. Exact match on the text would err."""
    answer = row["answer"]
    return [
        (f"Let me see.\n\n{'Hmm. ' * 300}\n\n{solution(row)}", "stop", True),
        (f"<think>#### {answer}</think>I cannot tell.", "stop", False),
        (f"<think>#### 77777</think>\n#### {answer}", "stop", True),
        ("#### 77777", "stop", False),
        ("<think>First I", "length", False),
        (None, "stop", False),
        (f"#### {answer}", "stop", True),
    ][turn % 7]


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, rows, failing=()):
        """A row in `failing` gets an error the first time that it is asked."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.rows, self.requests, self.marks = rows, [], {}
        self._failing, self._times_asked, self._lock = failing, Counter(), threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *problem):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        asked = request["messages"][-1]["content"]
        place, row = next(
            (place, row)
            for place, row in enumerate(self.rows)
            if asked.startswith(row["question"] + "\n")
        )
        with self._lock:
            self.requests.append(request)
            before = self._times_asked[place]
            self._times_asked[place] += 1
            marks = self.marks.setdefault(row["id"], [])
            if row in self._failing and not before:
                return 400, {"error": {"message": "The model is asleep."}}
            text, reason, is_right = reply_to(row, place + before)
            marks.append(is_right)
        message = {"role": "assistant", "content": text}
        return 200, {
            **dict.fromkeys(["id", "model"], "scripted"),
            "object": "chat.completion",
            "created": 0,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }

    def accuracy(self, rows):
        """What the script says that it got right, without asking any scorer."""
        marks = [self.marks[row["id"]] or [False] for row in rows]
        return sum(sum(each) / len(each) for each in marks) / len(rows)

    def accuracy_by_cell(self):
        cells = group_by(self.rows, "config", "cell")
        return {label(*where): self.accuracy(rows) for where, rows in cells.items()}


def label(config, cell):
    return "/".join([config, *cell.split(",")])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.answer(request)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *parts):
        pass
