"""A small stand-in for the Hugging Face Hub, on loopback: repos, commits, tags and LFS uploads."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN, READ_ONLY_TOKEN = "hf_writer0123456789", "hf_reader0123456789"


class Refusal(Exception):
    def __init__(self, status, code="", body=None, headers=()):
        self.reply = status, body or {"error": code}, {"X-Error-Code": code, **dict(headers)}


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    head: str = ""

    def commit(self, changes):
        """`changes` maps a path to its bytes, or to None to delete it."""
        files = self.commits.get(self.head, {}) | changes
        self.head = hashlib.sha1(repr((id(self), self.head, changes)).encode()).hexdigest()
        self.commits[self.head] = {path: data for path, data in files.items() if data is not None}

    def resolve(self, revision):
        commit = {"main": self.head, **self.tags}.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]


def object_id(path, data):
    if path.endswith(".parquet"):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub:
    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub, self.lock = self, threading.Lock()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.reset()
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.uploads, self.requests = {}, {}, []
        self.intercept = lambda step, serve: serve()
        """Gets each request's step and a function that serves it. None drops the connection."""

    def create(self, name, private=False, **files):
        self.repos[name] = Repo(private)
        self.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n", **files})
        return self.repos[name]

    def answer(self, method, path, headers, body):
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        for step, route in _ROUTES.items():
            if found := re.fullmatch(route, f"{method.replace('HEAD', 'GET')} {path}"):
                self.requests.append((step, path))
                parts = {key: unquote(part) for key, part in found.groupdict().items() if part}
                return self.intercept(step, lambda: self._serve(step, token, body, parts))  # noqa: B023
        return 404, {"error": f"the double has no {method} {path}"}, {}

    def _serve(self, step, token, body, parts):
        try:
            if token and token not in (TOKEN, READ_ONLY_TOKEN):
                raise Refusal(
                    401, headers={"X-Error-Message": "Invalid credentials in Authorization header"}
                )
            if step in ("create", "preupload", "batch", "commit", "tag") and token != TOKEN:
                raise Refusal(403 if token else 401)
            if "name" in parts:
                parts["repo"] = self.repos.get(parts["name"])
                if not parts["repo"] or (parts["repo"].private and not token):
                    raise Refusal(404, "RepoNotFound")
            with self.lock:
                reply = getattr(self, f"_{step}")(body, **parts)
            return reply if isinstance(reply, tuple) else (200, reply, {})
        except Refusal as refusal:
            return refusal.reply

    def _create(self, body):
        asked = json.loads(body)
        name = f"{asked['organization']}/{asked['name']}"
        reply = {"url": f"{self.url}/datasets/{name}"}
        if name in self.repos:
            raise Refusal(409, body=reply)
        self.create(name, asked.get("visibility") == "private")
        return reply

    def _validate(self, body):
        return {}

    def _info(self, body, name, repo, revision="main"):
        return {"id": name, "sha": repo.resolve(revision), "private": repo.private}

    def _tree(self, body, name, repo, revision, path=""):
        files = {p: d for p, d in repo.files(revision).items() if p.startswith(path and path + "/")}
        if not files:
            raise Refusal(404, "EntryNotFound")
        folders = {p.rpartition("/")[0] for p in files} - {"", path}
        return [{"type": "directory", "path": p, "size": 0, "oid": "0" * 40} for p in folders] + [
            {"type": "file", "path": p, "size": len(data), "oid": object_id(p, data)}
            for p, data in files.items()
        ]

    def _preupload(self, body, name, repo, revision):
        there = repo.files(revision)
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = {path: "lfs" if path.endswith(".parquet") else "regular" for path in paths}
        ids = {path: object_id(path, data) for path, data in there.items()}
        return {
            "files": [
                {"path": path, "uploadMode": mode, "shouldIgnore": False, "oid": ids.get(path)}
                for path, mode in modes.items()
            ]
        }

    def _batch(self, body, name, repo):
        objects = json.loads(body)["objects"]
        for wanted in (each for each in objects if each["oid"] not in self.uploads):
            wanted["actions"] = {"upload": {"href": f"{self.url}/upload/{wanted['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def _upload(self, body, oid):
        assert hashlib.sha256(body).hexdigest() == oid
        self.uploads[oid] = body
        return {}

    def _commit(self, body, name, repo, revision):
        header, *operations = map(json.loads, body.splitlines())
        if header["value"].get("parentCommit", repo.head) != repo.head:
            raise Refusal(412)
        changes = {}
        for kind, value in ((each["key"], each["value"]) for each in operations):
            if kind == "deletedFile" and value["path"] not in repo.files():
                raise Refusal(404, "EntryNotFound")
            content = base64.b64decode(value["content"]) if kind == "file" else None
            changes[value["path"]] = self.uploads[value["oid"]] if kind == "lfsFile" else content
        repo.commit(changes)
        return {
            "commitOid": repo.head,
            "commitUrl": f"{self.url}/datasets/{name}/commit/{repo.head}",
        }

    def _tag(self, body, name, repo, revision):
        tag = json.loads(body)["tag"]
        if tag in repo.tags:
            raise Refusal(409)
        repo.tags[tag] = repo.resolve(revision)
        return {}

    def _download(self, body, name, repo, revision, path):
        headers = {"X-Repo-Commit": repo.resolve(revision)}
        if (data := repo.files(revision).get(path)) is None:
            raise Refusal(404, "EntryNotFound", headers=headers)
        return 200, data, headers | {"ETag": f'"{object_id(path, data)}"'}


_REPO = r"datasets/(?P<name>[^/]+/[^/]+?)"
_AT = r"(?P<revision>[^/]+)"
_ROUTES = {
    "create": "POST /api/repos/create",
    "validate": "POST /api/validate-yaml",
    "info": f"GET /api/{_REPO}(?:/revision/{_AT})?",
    "tree": f"GET /api/{_REPO}/tree/{_AT}(?:/(?P<path>.+))?",
    "preupload": f"POST /api/{_REPO}/preupload/{_AT}",
    "batch": f"POST /{_REPO}.git/info/lfs/objects/batch",
    "upload": "PUT /upload/(?P<oid>.+)",
    "commit": f"POST /api/{_REPO}/commit/{_AT}",
    "tag": f"POST /api/{_REPO}/tag/{_AT}",
    "download": f"GET /{_REPO}/resolve/{_AT}/(?P<path>.+)",
}


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.hub.answer(self.command, urlsplit(self.path).path, self.headers, body)
        if not reply:
            return
        status, content, headers = reply
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        if status == 200 and (
            span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        ):
            status, data = 206, data[int(span[1]) : int(span[2] or len(data)) + 1]
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = _handle

    def log_message(self, *arguments):
        pass
