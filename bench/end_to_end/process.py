"""A child process, and what Linux says that it has used."""

import contextlib
import os
import re
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from errors import BenchmarkError

POLL_SECONDS = 0.05
QUIET_SHARE_OF_A_CORE = 0.02
PATIENCE_SECONDS = 300


class Process:
    """Keeps its output in files in `folder`. Leaving a `with` block kills it if it still runs."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self.output = folder / "stdout"
        self._log = folder / "stderr"
        self._peak_bytes = 0
        with self.output.open("wb") as output, self._log.open("wb") as log:
            self._child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=log
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.kill()
        if error and self._child.returncode not in (0, -signal.SIGKILL):
            error.add_note(f"Its exit status was {self._child.returncode}.")
        if error and (log := self._log.read_text(errors="replace").strip()):
            error.add_note(f"The end of its log:\n{log[-2000:]}")

    def running(self) -> bool:
        # Does not reap, so that the CPU clock can still be read.
        return not os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def cpu_seconds(self) -> float:
        """User and system time of all threads. /proc would round it to 10 ms."""
        # What clock_getcpuclockid(3) returns; Python does not wrap it.
        return time.clock_gettime((~self._child.pid << 3) | 2)

    def cpu_seconds_by_thread(self) -> dict[str, float]:
        """Threads of one name are added up."""
        seconds: dict[str, float] = defaultdict(float)
        for thread in Path(f"/proc/{self._child.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                nanoseconds = int((thread / "schedstat").read_text().split()[0])
                seconds[(thread / "comm").read_text().strip()] += nanoseconds / 1e9
        return seconds

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self._child.pid}/fd"))

    def resident_bytes(self) -> int:
        return self._counter("status", "VmRSS") * 1024

    def peak_bytes(self) -> int:
        """Peak resident memory; for a process that has ended, as last seen."""
        self._peak_bytes = max(self._peak_bytes, self._counter("status", "VmHWM") * 1024)
        return self._peak_bytes

    def written_bytes(self) -> int:
        return self._counter("io", "write_bytes")

    def wait_until_quiet(self, seconds: float = 1.5) -> None:
        """Returns once it has been all but idle for that long."""
        began = since = time.monotonic()
        cpu_then = self.cpu_seconds()
        while (now := time.monotonic()) < since + seconds:
            if now > began + PATIENCE_SECONDS:
                raise BenchmarkError(f"still busy after {PATIENCE_SECONDS} s")
            time.sleep(POLL_SECONDS)
            if (cpu := self.cpu_seconds()) - cpu_then > seconds * QUIET_SHARE_OF_A_CORE:
                since, cpu_then = time.monotonic(), cpu

    def wait_until_ended(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.running():
            if time.monotonic() > deadline:
                raise BenchmarkError(f"still running after {PATIENCE_SECONDS} s")
            # The peak leaves /proc with the process, and that of wait4(2) includes Python's own.
            self.peak_bytes()
            time.sleep(0.005)

    def stop(self) -> None:
        """Sends SIGTERM unless it has ended, and insists on exit status 0."""
        if self.running():
            # Popen.terminate might reap it.
            os.kill(self._child.pid, signal.SIGTERM)
            self.wait_until_ended()
        if self._child.wait() != 0:
            raise BenchmarkError("did not end cleanly")

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def _counter(self, file: str, name: str) -> int:
        text = Path(f"/proc/{self._child.pid}/{file}").read_text()
        found = re.search(rf"^{name}:\s*(\d+)", text, re.MULTILINE)
        return int(found[1]) if found else 0
