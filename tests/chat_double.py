"""An OpenAI-compatible server on loopback, which multiplies, or fails as it is told to."""

import json
import re
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread


def completion(text, finish_reason="stop", tokens=5):
    message = {"role": "assistant", "content": text}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "served",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 20, "completion_tokens": tokens, "total_tokens": 20 + tokens},
    }


def failure(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.fault = lambda prompt, attempt: None
        """Gives a status and a body to send instead of the product."""
        self.attempts, self.bodies, self.keys = Counter(), [], set()
        self.lock, self.closed = Lock(), Event()
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *problem):
        self.close()

    def answer(self, prompt, attempt):
        a, b = map(int, re.findall(r"\d+", prompt))
        return completion(f"#### {a * b}")

    def hang(self):
        self.closed.wait()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][-1]["content"]
        with server.lock:
            server.bodies.append(body)
            server.keys.add(self.headers["Authorization"])
            server.attempts[prompt] += 1
            attempt = server.attempts[prompt]
        status, reply = server.fault(prompt, attempt) or server.answer(prompt, attempt)
        content = json.dumps(reply).encode()
        with suppress(OSError):  # The client has timed out, or been killed.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
