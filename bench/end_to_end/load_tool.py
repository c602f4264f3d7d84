"""Drives tidemark-load, which sends a workload and collects and checks the results."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from errors import BenchmarkError


@dataclass(frozen=True)
class Delivery:
    seconds: float
    # Only HTTP has these.
    retries: int = 0
    p50_seconds: float = 0
    p99_seconds: float = 0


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
        self.collector_port: int = built["collector_port"]
        self.uploads: int = built["uploads"]
        self.records: int = built["records"]
        self.readings: int = built["readings"]
        self.uncompressed_bytes: int = built["bytes"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._child.kill()
        self._child.communicate()

    def post(self, port: int, uploads_per_second: float | None = None) -> Delivery:
        return Delivery(**self._ask(f"post {port} {uploads_per_second or ''}"))

    def stream(self, port: int) -> Delivery:
        return Delivery(**self._ask(f"stream {port}"))

    def write(self, file: Path) -> None:
        self._ask(f"write {file}")

    def check(self, http_port: int) -> None:
        """Closes the last windows with promises, and raises unless every total is right."""
        self._ask(f"check {http_port}")

    def check_file(self, results: Path) -> None:
        self._ask(f"check-file {results}")

    def _ask(self, command: str) -> Any:
        print(command, file=self._child.stdin, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        assert self._child.stdout and self._child.stderr
        if line := self._child.stdout.readline():
            return json.loads(line)
        complaint = self._child.stderr.read().strip()
        raise BenchmarkError(complaint or f"tidemark-load ended with status {self._child.wait()}")
