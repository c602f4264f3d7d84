"""One run: a fresh contestant, a fresh workload, and the check of its answer."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agent import Tidemark
from contestant import Contestant, Site
from errors import BenchmarkError
from load_tool import Delivery, LoadTool
from workloads import Transport, Workload


@dataclass(frozen=True)
class Sample:
    uploads: int
    readings: int
    delivery: Delivery
    cpu_seconds: float
    peak_bytes: int
    # Bytes written to disk for each byte received, uncompressed. A replay keeps no state.
    disk_share: float | None = None


@dataclass(frozen=True)
class Bench:
    build: Path
    load_flags: list[str]

    def require_real_disk(self) -> None:
        command = ["stat", "--file-system", "--format=%T", str(self.build)]
        if subprocess.check_output(command, text=True).strip() in ("tmpfs", "ramfs"):
            raise BenchmarkError(f"{self.build} is in memory, where a sync costs nothing")

    @contextlib.contextmanager
    def prepare(
        self, contestant: Contestant, workload: Workload
    ) -> Iterator[tuple[LoadTool, Site]]:
        """A workload that is ready to send, and an empty site for the contestant."""
        command = [str(self.build / "tidemark-load"), *self.load_flags]
        command += ["--shape", workload.shape, *(query.load_flag() for query in workload.queries)]
        command += ["--format", workload.upload_format or contestant.upload_format]
        command += ["--tls"] if workload.transport is Transport.TLS else []
        with (
            tempfile.TemporaryDirectory(prefix="bench-", dir=self.build) as folder,
            LoadTool(command) as load,
        ):
            yield load, Site.with_free_ports(Path(folder), load.collector_port, workload)

    def measure(
        self, contestant: Contestant, workload: Workload, uploads_per_second: float | None = None
    ) -> Sample:
        with self.prepare(contestant, workload) as (load, site):
            if workload.transport is Transport.FILE:
                assert isinstance(contestant, Tidemark)
                return _measure_replay(contestant, load, site)
            return _measure_server(contestant, workload, load, site, uploads_per_second)


def _measure_server(
    contestant: Contestant,
    workload: Workload,
    load: LoadTool,
    site: Site,
    uploads_per_second: float | None,
) -> Sample:
    with contestant.start(site) as process:
        cpu_before, written_before = process.cpu_seconds(), process.written_bytes()
        if workload.transport is Transport.TCP:
            delivery = load.stream(site.tcp_port)
        else:
            delivery = load.post(site.http_port, uploads_per_second)
        process.wait_until_quiet()
        sample = Sample(
            load.uploads,
            load.readings,
            delivery,
            process.cpu_seconds() - cpu_before,
            process.peak_bytes(),
            (process.written_bytes() - written_before) / load.uncompressed_bytes,
        )
        contestant.verify(site, workload, load)
        process.stop()
        return sample


def _measure_replay(tidemark: Tidemark, load: LoadTool, site: Site) -> Sample:
    file = site.folder / "readings.ndjson"
    load.write(file)
    start = time.monotonic()
    with tidemark.replay(file, site) as process:
        process.wait_until_ended()
        delivery = Delivery(time.monotonic() - start)
        sample = Sample(
            load.uploads, load.readings, delivery, process.cpu_seconds(), process.peak_bytes()
        )
        process.stop()
        load.check_file(process.output)
        return sample
