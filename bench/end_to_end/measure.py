"""One run: a fresh contestant, a workload, and the check of its answer."""

import contextlib
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import agent
import broker
from contestant import Contestant, Replayer, Server, Site
from errors import BenchmarkError
from load_tool import Delivery, LoadTool
from process import Process
from workloads import Transport, Workload

MIB = 1 << 20


@dataclass(frozen=True)
class Sample:
    readings: int
    uncompressed_bytes: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    # A replay has none of these.
    retries: int = 0
    written_bytes: int = 0
    cpu_seconds_by_thread: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Bench:
    build: Path
    load_flags: tuple[str, ...] = ()

    def require_real_disk(self) -> None:
        command = ["stat", "--file-system", "--format=%T", str(self.build)]
        if subprocess.check_output(command, text=True).strip() in ("tmpfs", "ramfs"):
            raise BenchmarkError(f"{self.build} is in memory, where a sync costs nothing")

    def tidemark(self, *flags: str) -> agent.Tidemark:
        return agent.Tidemark(str(self.build / "tidemark"), *flags)

    def with_load_flags(self, *flags: str) -> "Bench":
        return replace(self, load_flags=flags)

    def load(self, workload: Workload, upload_format: str | None = None) -> LoadTool:
        command = [str(self.build / "tidemark-load"), *self.load_flags]
        command += ["--shape", workload.shape, *(query.load_flag() for query in workload.queries)]
        command += ["--format", upload_format or workload.upload_format]
        command += ["--tls"] if workload.transport is Transport.TLS else []
        return LoadTool(command)

    @contextlib.contextmanager
    def site(self, workload: Workload, collector_port: int) -> Iterator[Site]:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=self.build) as folder:
            yield Site.with_free_ports(Path(folder), workload, collector_port)

    @contextlib.contextmanager
    def prepare(self, workload: Workload) -> Iterator[tuple[LoadTool, Site]]:
        """For a single run of Tidemark."""
        with self.load(workload) as load, self.site(workload, load.begin()) as site:
            yield load, site

    def measure(self, contestant: Contestant, workload: Workload, load: LoadTool) -> Sample:
        with self.site(workload, load.begin()) as site:
            try:
                if workload.transport is Transport.FILE:
                    assert isinstance(contestant, Replayer)
                    return measure_replay(contestant, load, site)
                assert isinstance(contestant, Server)
                return _measure_server(contestant, load, site)
            except (BenchmarkError, OSError) as error:
                error.add_note(f"This was {contestant.name} on {workload.name}.")
                raise


def _measure_server(server: Server, load: LoadTool, site: Site) -> Sample:
    has_broker = site.workload.transport is Transport.MQTT
    with (
        broker.start(site) if has_broker else contextlib.nullcontext(),
        server.start(site) as process,
    ):
        cpu_before, written_before = process.cpu_seconds(), process.written_bytes()
        threads_before = Counter(process.cpu_seconds_by_thread())
        delivery = _deliver(load, site)
        process.wait_until_quiet(server.holds_back_seconds(site.workload))
        sample = Sample(
            load.readings,
            load.uncompressed_bytes,
            delivery.seconds,
            process.cpu_seconds() - cpu_before,
            process.peak_bytes(),
            delivery.retries,
            process.written_bytes() - written_before,
            dict(Counter(process.cpu_seconds_by_thread()) - threads_before),
        )
        server.verify(site, load)
        process.stop()
        return sample


def _deliver(load: LoadTool, site: Site) -> Delivery:
    if site.workload.transport is Transport.TCP:
        return load.stream(site.tcp_port)
    if site.workload.transport is not Transport.MQTT:
        return load.post(site.http_port)
    load.write(site.folder / "messages")
    start = time.monotonic()
    broker.publish_lines(site, site.folder / "messages")
    agent.wait_until_counted(site, load.readings)
    return Delivery(time.monotonic() - start)


def measure_replay(
    replayer: Replayer, load: LoadTool, site: Site, wrapper: tuple[str, ...] = ()
) -> Sample:
    def replay(file: Path) -> tuple[Sample, Path]:
        command = [*wrapper, *replayer.replay_command(file, site)]
        start = time.monotonic()
        with Process(command, site.folder) as process:
            process.wait_until_ended()
            cost = time.monotonic() - start, process.cpu_seconds(), process.peak_bytes()
            process.stop()
            return Sample(load.readings, load.uncompressed_bytes, *cost), process.output

    file = site.folder / "readings.ndjson"
    load.write(file)
    sample, output = replay(file)
    replayer.verify_replay(output, load)
    if not replayer.starts_slowly:
        return sample

    with file.open() as lines:
        first_line = lines.readline()
    file.write_text(first_line)
    start_up, _ = replay(file)
    if start_up.cpu_seconds >= sample.cpu_seconds:
        raise BenchmarkError("the workload is too small to tell from the start-up; raise --scale")
    return replace(
        sample,
        seconds=sample.seconds - start_up.seconds,
        cpu_seconds=sample.cpu_seconds - start_up.cpu_seconds,
    )
