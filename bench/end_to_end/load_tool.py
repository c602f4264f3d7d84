"""Drives tidemark-load, which sends a workload and collects and checks the results."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from errors import BenchmarkError


@dataclass(frozen=True)
class Delays:
    """In seconds."""

    count: int
    p50: float
    p99: float
    worst: float


@dataclass(frozen=True)
class Delivery:
    seconds: float
    # Only HTTP has these.
    retries: int = 0
    replies: Delays | None = None


class LoadTool:
    """Has built its workload by the time that it is constructed. Use it in a `with` block."""

    def __init__(self, command: Sequence[str]) -> None:
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        built = self._answer()
        self.uploads: int = built["uploads"]
        self.records: int = built["records"]
        self.readings: int = built["readings"]
        self.uncompressed_bytes: int = built["bytes"]
        self.windows: int = built["windows"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._child.kill()
        self._child.communicate()

    def begin(self) -> int:
        """Starts a run, and returns the port of its collector."""
        return int(self._ask("begin")["collector_port"])

    def post(self, port: int, uploads_per_second: float | None = None) -> Delivery:
        return self._deliver(f"post {port} {uploads_per_second or ''}")

    def post_with_backlog(self, port: int, uploads_per_second: float) -> Delivery:
        """The backlog's seconds, and the other devices' replies in that time."""
        return self._deliver(f"backlog {port} {uploads_per_second}")

    def stream(self, port: int) -> Delivery:
        return self._deliver(f"stream {port}")

    def write(self, file: Path) -> None:
        self._ask(f"write {file}")

    def check(self, http_port: int) -> None:
        """Closes the last windows with promises, and raises unless every total is right."""
        self._ask(f"check {http_port}")

    def check_file(self, results: Path) -> None:
        self._ask(f"check-file {results}")

    def result_delays(self) -> Delays:
        return Delays(**self._ask("result-delays"))

    def _deliver(self, command: str) -> Delivery:
        answer = self._ask(command)
        if "replies" in answer:
            answer["replies"] = Delays(**answer["replies"])
        return Delivery(**answer)

    def _ask(self, command: str) -> Any:
        print(command, file=self._child.stdin, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        assert self._child.stdout and self._child.stderr
        if line := self._child.stdout.readline():
            return json.loads(line)
        complaint = self._child.stderr.read().strip()
        raise BenchmarkError(complaint or f"tidemark-load ended with status {self._child.wait()}")
