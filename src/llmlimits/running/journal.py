"""A predictions file that grows a line at a time, and that a later run can go on with."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from llmlimits.running.replies import Reply, Request
from llmlimits.scoring.errors import InputError

Record = dict[str, Any]

_LINE_START = b'{"id": "'
_WAY_OUT = "Name another file with --out."


class Journal:
    def __init__(self, path: Path, file: BinaryIO, stamp: Mapping[str, object]) -> None:
        self.path, self._file, self._stamp = path, file, json.loads(json.dumps(stamp))
        self.answered: dict[str, int] = {}
        """Where in the file each id's reply is."""
        self.failed: dict[str, int] = {}
        """The same for the latest failure of each id that has no reply."""
        self._resume()

    def add(self, request: Request, reply: Reply) -> None:
        fields = {name: value for name, value in reply._asdict().items() if value is not None}
        record = {"id": request.id, **fields, **request.notes, **self._stamp}
        try:
            place = self._file.seek(0, 2)
            self._file.write(json.dumps(record).encode() + b"\n")
            self._file.flush()
        except OSError as problem:
            raise _cannot_write(self.path, problem) from None
        self._note(record, place)

    def reply_to(self, row_id: str) -> Reply:
        self._file.seek(self.answered.get(row_id, self.failed.get(row_id, -1)))
        record = json.loads(self._file.readline())
        return Reply(*map(record.get, Reply._fields))

    def _note(self, record: Record, place: int) -> None:
        if not record.get("error"):
            self.answered[record["id"]] = place
            self.failed.pop(record["id"], None)
        elif record["id"] not in self.answered:
            self.failed[record["id"]] = place

    def _resume(self) -> None:
        whole, difference, line = self._file.seek(0), None, b"\n"
        for number, line in enumerate(self._file, 1):
            if record := self._parse(line):
                difference = difference or self._difference(record)
                self._note(record, whole)
                whole += len(line)
            elif not _is_torn(line):
                place = f"{self.path}, line {number},"
                raise InputError(f"{place} is not from `llmlimits run` or `probe`. {_WAY_OUT}")
        if difference and self.answered:
            raise InputError(f"{self.path} {difference}. Go on with the same, or name a new --out.")
        if difference:  # Nothing but failures, which the change is probably meant to cure.
            self.failed, whole = {}, 0
        if not self._file.writable():
            return
        if whole < self._file.tell():
            self._file.truncate(whole)
        elif not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _parse(self, line: bytes) -> Record | None:
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            has_stamp = isinstance(record, dict) and record.keys() >= self._stamp.keys()
            if has_stamp and isinstance(record.get("id"), str):
                return dict(record)
        return None

    def _difference(self, record: Record) -> str | None:
        for name, value in self._stamp.items():
            if record[name] != value:
                return f"was made with {name} {json.dumps(record[name])}, not {json.dumps(value)}"
        return None


@contextmanager
def open_journal(
    path: Path, stamp: Mapping[str, object], read_only: bool = False
) -> Iterator[Journal]:
    """Every line gets `stamp`, and a file whose lines have another is refused."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. {_WAY_OUT}")
        if read_only:
            file: BinaryIO = path.open("rb") if path.exists() else BytesIO()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("a+b")
    except OSError as problem:
        raise _cannot_write(path, problem) from None
    with ExitStack() as held:
        held.callback(_close, file)
        if not read_only:
            _lock(path, file)
            held.callback(_remove_if_empty, path)
        yield Journal(path, file, stamp)


def _is_torn(line: bytes) -> bool:
    """Whether a kill cut this line short. Someone else's last line may only lack its newline."""
    if line.endswith(b"\n") or not _LINE_START.startswith(line[: len(_LINE_START)]):
        return False
    with suppress(ValueError, RecursionError):
        json.loads(line)
        return False
    return True


def _lock(path: Path, file: BinaryIO) -> None:
    """Where the file system has locks. The system drops one when its holder is killed."""
    with suppress(ImportError, OSError):
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is writing to {path}. {_WAY_OUT}") from None


def _close(file: BinaryIO) -> None:
    with suppress(OSError):  # Closing tries again to write what `add` has already reported.
        file.close()


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()


def _cannot_write(path: Path, problem: OSError) -> InputError:
    return InputError(f"cannot write {path}: {problem.strerror}. What it holds is kept.")
