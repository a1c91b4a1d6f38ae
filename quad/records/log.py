"""`calls.jsonl`: append-only and hash-chained, beginning from the manifest's hash."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from quad.records.calls import REPLY_TYPES, Call, Fault, LoggedReply
from quad.records.tally import Tally

_HASH_FIELD = b',"hash":"'
_ENDING = len(_HASH_FIELD) + 64 + len(b'"}\n')
_KEY_FIELD = b'{"key":'
_AFTER_KEY = b',"kind":'


def _link(previous: bytes, body: bytes) -> bytes:
    return hashlib.sha256(previous + body).hexdigest().encode()


def sealed_line(previous: bytes, record: dict[str, Any]) -> tuple[bytes, bytes]:
    """A record as it is stored after the hash `previous`, and its own hash."""
    body = orjson.dumps(record)[:-1]
    link = _link(previous, body)
    return body + _HASH_FIELD + link + b'"}\n', link


class CallLog:
    """Only the records' places are held in memory. Opening a log checks its chain."""

    def __init__(self, path: Path, manifest_hash: str, writable: bool = False) -> None:
        self._name = path.name
        self._head = manifest_hash.encode()
        self._places: dict[str, tuple[int, int]] = {}
        self._unread: set[str] = set()
        self._faults: list[Fault] = []
        self._size = self._lines = 0
        self.tally = Tally()
        """The cost of the calls that were answered from this log."""
        self.torn = False
        """Whether the last line was cut off, as by a kill. Such a line was never a record."""
        self._writer: BinaryIO | None = path.open("ab", buffering=0) if writable else None
        self._reader = path.open("rb")
        self._scan()

    @property
    def seal(self) -> str:
        """The last hash of the chain, which covers the manifest and every record."""
        return self._head.decode(errors="replace")

    def __len__(self) -> int:
        return self._lines

    def _fault(self, kind: str, line: int, message: str) -> None:
        self._faults.append(Fault(kind, f"{self._name}, line {line}", message))

    def _scan(self) -> None:
        for line in self._reader:
            if not line.endswith(b"\n"):
                self.torn = True
                break
            self._lines += 1
            self._index(line)
            self._size += len(line)
        self._unread = set(self._places)

    def _index(self, line: bytes) -> None:
        number, body, ending = self._lines, line[:-_ENDING], line[-_ENDING:]
        try:
            key = orjson.loads(body[len(_KEY_FIELD) : body.index(_AFTER_KEY)])
        except ValueError:
            key = None
        if not isinstance(key, str) or not ending.startswith(_HASH_FIELD) or ending[-3:-1] != b'"}':
            self._fault("chain", number, "This line is not a record as quad writes them.")
            return
        stated = ending[len(_HASH_FIELD) : -3]
        if stated != _link(self._head, body):
            before = "the record before it" if number > 1 else "manifest.json"
            self._fault(
                "chain", number, f"The hash of {key} is wrong: it or {before} was changed or moved."
            )
        self._head = stated
        if key in self._places:
            self._fault("doubled", number, f"{key} is also on line {self._places[key][1]}.")
        else:
            self._places[key] = (self._size, number)

    def record(self, key: str) -> dict[str, Any] | None:
        """The record under `key`, which now counts as accounted for."""
        if key not in self._places:
            return None
        offset, number = self._places[key]
        self._unread.discard(key)
        self._reader.seek(offset)
        try:
            record: dict[str, Any] = orjson.loads(self._reader.readline())
        except orjson.JSONDecodeError:
            self._fault("chain", number, f"The record of {key} is not JSON.")
            return None
        return record

    def records(self, prefix: str = "") -> Iterator[dict[str, Any]]:
        """The records whose keys begin with `prefix`, in the order they were written."""
        for key in [key for key in self._places if key.startswith(prefix)]:
            if record := self.record(key):
                yield record

    def reply_to(self, call: Call) -> LoggedReply | None:
        """The recorded reply. A recorded request that differs from this one is a fault."""
        record = self.record(call.key)
        if record is None:
            return None
        number = self._places[call.key][1]
        if orjson.dumps(record.get("request")) != orjson.dumps(call.request):
            self._fault(
                "request", number, f"The request of {call.key} is not the one the plan dictates."
            )
        try:
            reply = REPLY_TYPES[record["reply_kind"]](**record["reply"])
            self.tally.add(call, reply, record["seconds"])
        except (KeyError, TypeError):
            self._fault("reply", number, f"The reply of {call.key} is malformed.")
            return None
        return reply

    def append(self, call: Call, reply: LoggedReply, seconds: float) -> None:
        self.append_record(
            call.key,
            call.request.kind,
            request=call.request,
            reply_kind=reply.kind,
            reply=reply,
            seconds=round(seconds, 4),
        )

    def append_record(self, key: str, kind: str, **fields: object) -> None:
        assert self._writer is not None
        assert key not in self._places, f"two calls share the key {key}"
        if self.torn:
            self._writer.truncate(self._size)
        line, link = sealed_line(self._head, {"key": key, "kind": kind, **fields})
        self.torn, unwritten = True, memoryview(line)
        while unwritten:
            unwritten = unwritten[self._writer.write(unwritten) :]
        self.torn, self._head = False, link
        self._lines += 1
        self._places[key] = (self._size, self._lines)
        self._size += len(line)

    def sync(self) -> None:
        assert self._writer is not None
        os.fsync(self._writer.fileno())

    def broken(self) -> list[Fault]:
        """The faults seen so far."""
        return list(self._faults)

    def faults(self) -> list[Fault]:
        """The faults seen so far, and the records that nothing has asked for."""
        strays = sorted((self._places[key][1], key) for key in self._unread)
        return self._faults + [
            Fault("stray", f"{self._name}, line {number}", f"{key} has no place in the plan.")
            for number, key in strays
        ]

    def close(self) -> None:
        self._reader.close()
        if self._writer:
            self._writer.close()
