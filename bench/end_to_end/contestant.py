"""What every contestant has in common, and the one place where servers start."""

import contextlib
import dataclasses
import http.client
import socket
import string
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from errors import BenchmarkError
from load_tool import LoadTool
from process import PATIENCE_SECONDS, Process
from workloads import AGAINST_PEERS, Transport, Workload

LOOPBACK = "127.0.0.1"
SETTINGS = Path(__file__).resolve().parent.parent / "peers"


@dataclass(frozen=True)
class Site:
    """Where a contestant runs. Starting it again on the same site is a restart."""

    folder: Path
    workload: Workload
    collector_port: int
    http_port: int
    tcp_port: int
    admin_port: int
    broker_port: int

    @classmethod
    def with_free_ports(cls, folder: Path, workload: Workload, collector_port: int) -> Self:
        # Held together, so that they differ.
        with contextlib.ExitStack() as held:
            listeners = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(4)]
            ports = [listener.getsockname()[1] for listener in listeners]
        return cls(folder, workload, collector_port, *ports)

    def configure(self, name: str) -> Path:
        """Copies a file of settings here, with its placeholders filled in."""
        template = string.Template((SETTINGS / name).read_text())
        file = self.folder / name
        file.write_text(template.substitute(dataclasses.asdict(self)))
        return file


def get(port: int, path: str) -> str:
    """Raises OSError unless the loopback server answers with success."""
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=10)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        body = response.read().decode()
    if response.status >= http.client.MULTIPLE_CHOICES:
        raise OSError(f"{path} got status {response.status}: {body}")
    return body


def wait_until_ready(process: Process, probe: Callable[[], None]) -> None:
    start = time.monotonic()
    while process.running():
        try:
            return probe()
        except OSError as error:
            waited = time.monotonic() - start
            if waited > PATIENCE_SECONDS:
                raise BenchmarkError(f"not ready: {error}") from error
            # Often enough to time a quick start, and not to burden a slow one.
            time.sleep(0.001 + waited / 50)
    raise BenchmarkError("ended before it was ready")


class Contestant(ABC):
    name: ClassVar[str]
    transports: ClassVar[set[Transport]] = {Transport.HTTP, Transport.TCP}

    def __init__(self, binary: str) -> None:
        self.binary = binary

    @classmethod
    def can_run(cls, workload: Workload) -> bool:
        return workload in AGAINST_PEERS and workload.transport in cls.transports

    def upload_format(self, workload: Workload) -> str:
        return "json"


class Server(Contestant):
    def holds_back_seconds(self, workload: Workload) -> float:
        """After a silence of this length, it has done all that its input will cause."""
        return 0.4

    @abstractmethod
    def arguments(self, site: Site) -> list[str]:
        """Its flags, after writing any files that they name."""

    @abstractmethod
    def probe(self, site: Site) -> None:
        """Raises OSError while it is not ready."""

    @abstractmethod
    def verify(self, site: Site, load: LoadTool) -> None:
        """Raises BenchmarkError unless it has dealt with every reading."""

    @contextlib.contextmanager
    def start(self, site: Site) -> Iterator[Process]:
        """Yields the process as soon as it is ready, and kills it afterwards if it still runs."""
        with Process([self.binary, *self.arguments(site)], site.folder) as process:
            wait_until_ready(process, lambda: self.probe(site))
            yield process


class Replayer(Contestant):
    # If so, the cost of replaying a single record is subtracted.
    starts_slowly: ClassVar[bool] = False

    @abstractmethod
    def replay_command(self, file: Path, site: Site) -> list[str]:
        """Reads the file to its end."""

    @abstractmethod
    def verify_replay(self, output: Path, load: LoadTool) -> None:
        """Raises BenchmarkError unless what it printed accounts for every reading."""
