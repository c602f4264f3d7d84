"""The programs that Tidemark is compared with. Their settings are in bench/peers."""

import dataclasses
import json
import os
import re
import shutil
import string
import time
from collections.abc import Callable
from pathlib import Path

from contestant import Contestant, Site, get
from errors import BenchmarkError
from load_tool import LoadTool
from workloads import Transport, Workload

SETTINGS = Path(__file__).resolve().parent.parent / "peers"


def configure(name: str, site: Site) -> Path:
    """Copies a file of settings to the site, with its placeholders filled in."""
    template = string.Template((SETTINGS / name).read_text())
    file = site.folder / name
    file.write_text(template.substitute(dataclasses.asdict(site)))
    return file


def expect_count(count: Callable[[], int], expected: int, unit: str) -> None:
    """Gives the count a few seconds, as both peers serve their metrics from a cache."""
    deadline = time.monotonic() + 5
    while (actual := count()) != expected:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"took in {actual} {unit} of {expected}")
        time.sleep(0.2)


class Vmagent(Contestant):
    name = "vmagent"
    upload_format = "influx"

    def arguments(self, site: Site) -> list[str]:
        configure("vmagent.yaml", site)
        lines = configure("vmagent.flags", site).read_text().splitlines()
        return [line for line in lines if line.startswith("-")]

    def probe(self, site: Site) -> None:
        get(site.http_port, "/ready")

    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        def aggregated() -> int:
            pattern = r"^vm_streamaggr_matched_samples_total\{.*\} (\d+)$"
            return sum(map(int, re.findall(pattern, get(site.http_port, "/metrics"), re.MULTILINE)))

        expect_count(aggregated, load.readings, "readings")


class FluentBit(Contestant):
    name = "fluent-bit"

    def arguments(self, site: Site) -> list[str]:
        return ["--quiet", "--config", str(configure("fluent-bit.yaml", site))]

    def probe(self, site: Site) -> None:
        # It opens this port after those of its inputs.
        get(site.admin_port, "/")

    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        def delivered() -> int:
            metrics = json.loads(get(site.admin_port, "/api/v1/metrics"))
            return int(metrics["output"]["null.0"]["proc_records"])

        # It does not open an envelope, but passes it on as one record.
        expected = load.uploads if workload.shape == "envelope" else load.records
        expect_count(delivered, expected, "records")


class Nginx(Contestant):
    name = "nginx"
    transports = {Transport.HTTP}

    def arguments(self, site: Site) -> list[str]:
        return ["-e", "stderr", "-p", str(site.folder), "-c", str(configure("nginx.conf", site))]

    def probe(self, site: Site) -> None:
        get(site.http_port, "/")

    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        """All that it does is answer, and the load has seen every answer."""


PEERS = [Vmagent.name, FluentBit.name]


def installed() -> list[Contestant]:
    binaries: dict[Callable[[str], Contestant], str | None] = {
        Vmagent: os.environ.get("VMAGENT"),
        FluentBit: os.environ.get("FLUENT_BIT"),
        Nginx: shutil.which("nginx"),
    }
    return [contestant(binary) for contestant, binary in binaries.items() if binary]
