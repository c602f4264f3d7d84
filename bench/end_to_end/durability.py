"""Measures what state costs: memory for each series, recovery, and growth at ten times the size."""

import argparse
import contextlib
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import script
from agent import Tidemark, status
from contestant import LOOPBACK, Site
from errors import BenchmarkError
from measure import MIB, Bench
from workloads import WORKLOADS

SERIES = 1_000_000


@dataclass(frozen=True)
class Cost:
    items: int
    cpu_seconds: float
    peak_bytes: int


def report_series_memory(bench: Bench) -> None:
    with bench.prepare(WORKLOADS["million"]) as (load, site):
        with bench.tidemark().start(site) as process:
            idle = process.peak_bytes()
            load.post(site.http_port)
            process.wait_until_quiet()
            each = (process.peak_bytes() - idle) / SERIES
            written = process.written_bytes()
            time.sleep(5)
            idle_writes = process.written_bytes() - written
            load.check(site.http_port)
    print(f"A million live series, one open window each: {each:.0f} bytes a series.")
    print(f"Written in the five quiet seconds that followed: {idle_writes} bytes.")


def report_recovery(bench: Bench) -> None:
    # Enough for one checkpoint, and then a journal that is nearly due for the next.
    bench = bench.with_load_flags("--grow=readings", "--scale=7.5")
    tidemark = bench.tidemark()
    with bench.prepare(WORKLOADS["million"]) as (load, site):
        with tidemark.start(site) as process:
            load.post(site.http_port)
            process.wait_until_quiet()
        journal = sum(file.stat().st_size for file in (site.folder / "state").glob("journal-*"))
        with tidemark.start(site) as process:
            seconds = process.cpu_seconds()
            load.check(site.http_port)
    print(f"Recovery of them after kill -9, with {journal // MIB} MiB of journal: "
          f"{seconds:.2f} s of CPU.")


def many_devices(bench: Bench, factor: int) -> Cost:
    with bench.with_load_flags(f"--scale={factor}").load(WORKLOADS["batched"]) as load:
        sample = bench.measure(bench.tidemark(), WORKLOADS["batched"], load)
    return Cost(sample.readings, sample.cpu_seconds, sample.peak_bytes)


def long_backlog(bench: Bench, factor: int) -> Cost:
    """Two devices are offline for half the time. One sends its backlog newest first."""
    tidemark = bench.tidemark()
    with spare_site(bench) as site, tidemark.start(site) as process:
        simulate(tidemark, site, "--devices=2", "--outages=100%", f"--duration={14 * factor}h",
                 "--upload-interval=5m")
        process.wait_until_quiet()
        readings = status(site)["readings"]["counted"]
        return Cost(readings, process.cpu_seconds(), process.peak_bytes())


def large_outbox(bench: Bench, factor: int) -> Cost:
    """Results pile up with no collector. What counts is the next start, which drains them."""
    # It keeps no window once it is sent, so that only the outbox grows.
    tidemark = bench.tidemark("--max-lateness=0")
    with spare_site(bench) as site, socket.socket() as never_listening:
        never_listening.bind((LOOPBACK, 0))
        with tidemark.start(replace(site, collector_port=never_listening.getsockname()[1])) as away:
            simulate(tidemark, site, "--devices=100", "--outages=0%", f"--duration={3 * factor}h",
                     "--interval=10s", "--upload-interval=30m")
            away.wait_until_quiet()
            results = status(site)["results"]["waiting"]
            away.stop()
        with tidemark.start(site) as process:
            process.wait_until_quiet()
            if status(site)["results"]["waiting"] > 0:
                raise BenchmarkError("the outbox did not drain")
            return Cost(results, process.cpu_seconds(), process.peak_bytes())


@contextlib.contextmanager
def spare_site(bench: Bench) -> Iterator[Site]:
    """With the load tool as its collector only."""
    with bench.with_load_flags("--scale=0.001").prepare(WORKLOADS["batched"]) as (_, site):
        yield site


def simulate(tidemark: Tidemark, site: Site, *fleet: str) -> None:
    command = [tidemark.binary, "simulate", f"--to=http://{LOOPBACK}:{site.http_port}/v1/events"]
    command += ["--fast", "--wrong-clocks=0%", "--stragglers=0%", "--disorder=0%", *fleet]
    subprocess.run(command, check=True, capture_output=True)


def report_growth(bench: Bench) -> None:
    script.print_header("What grows", "Size", "Readings or results", "CPU s", "Peak MiB")
    growths = {"Devices": many_devices, "Backlog": long_backlog, "Outbox": large_outbox}
    for name, grow in growths.items():
        for factor in 1, 10:
            cost = grow(bench, factor)
            script.print_row([name, f"{factor}x", f"{cost.items:,}", f"{cost.cpu_seconds:.2f}",
                              f"{cost.peak_bytes / MIB:.0f}"])


def run(bench: Bench, _options: argparse.Namespace) -> None:
    for report in report_series_memory, report_recovery, report_growth:
        report(bench)


if __name__ == "__main__":
    script.main(script.parser(__doc__, sized=False), run)
