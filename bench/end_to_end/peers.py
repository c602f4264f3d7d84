"""The programs that Tidemark is compared with. Their settings are in bench/peers."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from contestant import SETTINGS, Contestant, Replayer, Server, Site, get
from errors import BenchmarkError
from load_tool import LoadTool
from workloads import Transport, Workload


def expect_count(count: Callable[[], int], expected: int, unit: str) -> None:
    """Gives the count a few seconds, as both peers serve their metrics from a cache."""
    deadline = time.monotonic() + 5
    while (actual := count()) != expected:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"took in {actual} {unit} of {expected}")
        time.sleep(0.2)


class Vmagent(Server):
    name = "vmagent"

    def upload_format(self, workload: Workload) -> str:
        return "influx"

    def arguments(self, site: Site) -> list[str]:
        site.configure("vmagent.yaml")
        lines = site.configure("vmagent.flags").read_text().splitlines()
        return [line for line in lines if line.startswith("-")]

    def probe(self, site: Site) -> None:
        get(site.http_port, "/ready")

    def verify(self, site: Site, load: LoadTool) -> None:
        def aggregated() -> int:
            pattern = r"^vm_streamaggr_matched_samples_total\{.*\} (\d+)$"
            return sum(map(int, re.findall(pattern, get(site.http_port, "/metrics"), re.MULTILINE)))

        expect_count(aggregated, load.readings, "readings")


class FluentBit(Server):
    name = "fluent-bit"

    def holds_back_seconds(self, workload: Workload) -> float:
        """It flushes once a second."""
        return 1.2

    def arguments(self, site: Site) -> list[str]:
        return ["--quiet", "--config", str(site.configure("fluent-bit.yaml"))]

    def probe(self, site: Site) -> None:
        # It opens this port after those of its inputs.
        get(site.admin_port, "/")

    def verify(self, site: Site, load: LoadTool) -> None:
        def delivered() -> int:
            metrics = json.loads(get(site.admin_port, "/api/v1/metrics"))
            return int(metrics["output"]["null.0"]["proc_records"])

        # It does not open an envelope, but passes it on as one record.
        expected = load.uploads if site.workload.shape == "envelope" else load.records
        expect_count(delivered, expected, "records")


class Flink(Replayer):
    """Its binary is the folder of a distribution. Java comes from PATH."""

    name = "flink"
    transports = {Transport.FILE}
    starts_slowly = True

    def replay_command(self, file: Path, site: Site) -> list[str]:
        classes = site.folder / "classes"
        flags = ["-classpath", f"{self.binary}/lib/*:{classes}"]
        if not classes.exists():
            source = SETTINGS / "FlinkReplay.java"
            subprocess.run(["javac", "-proc:none", *flags, "-d", classes, source], check=True)
        # The collector that costs the least CPU.
        flags += ["-XX:+UseSerialGC", f"-Djava.io.tmpdir={site.folder}"]
        return ["java", *flags, "FlinkReplay", str(file)]

    def verify_replay(self, output: Path, load: LoadTool) -> None:
        counts = output.read_text().splitlines()[-1:]
        if counts != [f"{load.readings} readings in {load.windows} windows"]:
            raise BenchmarkError(f"gave {counts} for {load.readings} in {load.windows} windows")


class Nginx(Server):
    name = "nginx"
    transports = {Transport.HTTP}

    def arguments(self, site: Site) -> list[str]:
        return ["-e", "stderr", "-p", str(site.folder), "-c", str(site.configure("nginx.conf"))]

    def probe(self, site: Site) -> None:
        get(site.http_port, "/")

    def verify(self, site: Site, load: LoadTool) -> None:
        """All that it does is answer, and the load has seen every answer."""


PEERS: list[type[Contestant]] = [Vmagent, FluentBit, Flink]


def peers_of(workload: Workload) -> list[str]:
    return [peer.name for peer in PEERS if peer.can_run(workload)]


def installed() -> list[Contestant]:
    binaries: dict[Callable[[str], Contestant], str | None] = {
        Vmagent: os.environ.get("VMAGENT"),
        FluentBit: os.environ.get("FLUENT_BIT"),
        Flink: os.environ.get("FLINK_HOME"),
        Nginx: shutil.which("nginx"),
    }
    return [contestant(binary) for contestant, binary in binaries.items() if binary]
