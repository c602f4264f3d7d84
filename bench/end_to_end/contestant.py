"""What every contestant has in common, and the one place where they start."""

import contextlib
import socket
import time
import urllib.request
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from errors import BenchmarkError
from load_tool import LoadTool
from process import PATIENCE_SECONDS, Process
from workloads import Transport, Workload

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Site:
    """Where a contestant runs. Starting it again on the same site is a restart."""

    folder: Path
    collector_port: int
    http_port: int
    tcp_port: int
    admin_port: int
    workload: Workload

    @classmethod
    def with_free_ports(cls, folder: Path, collector_port: int, workload: Workload) -> Self:
        # Held together, so that the three differ.
        with contextlib.ExitStack() as held:
            listeners = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(3)]
            http, tcp, admin = (listener.getsockname()[1] for listener in listeners)
        return cls(folder, collector_port, http, tcp, admin, workload)


def get(port: int, path: str) -> str:
    """Raises OSError unless the loopback server answers with success."""
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(f"http://{LOOPBACK}:{port}{path}", timeout=10) as response:
        return str(response.read().decode())


class Contestant(ABC):
    name: ClassVar[str]
    upload_format: ClassVar[str] = "json"
    transports: ClassVar[set[Transport]] = {Transport.HTTP, Transport.TCP}

    def __init__(self, binary: str) -> None:
        self.binary = binary

    def can_run(self, workload: Workload) -> bool:
        return workload.suits_peers and workload.transport in self.transports

    @abstractmethod
    def arguments(self, site: Site) -> list[str]:
        """Its flags, after writing any files that they name."""

    @abstractmethod
    def probe(self, site: Site) -> None:
        """Raises OSError while it is not ready."""

    @abstractmethod
    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        """Raises BenchmarkError unless it has dealt with every reading."""

    @contextlib.contextmanager
    def start(self, site: Site) -> Iterator[Process]:
        """Yields the process as soon as it is ready, and kills it afterwards if it still runs."""
        with Process([self.binary, *self.arguments(site)], site.folder) as process:
            self._wait_until_ready(site, process)
            yield process

    def _wait_until_ready(self, site: Site, process: Process) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while process.running():
            try:
                return self.probe(site)
            except OSError as error:
                if time.monotonic() > deadline:
                    raise BenchmarkError(f"not ready: {error}") from error
                time.sleep(0.01)
        raise BenchmarkError("ended before it was ready")
