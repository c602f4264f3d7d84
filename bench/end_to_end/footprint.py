"""Measures what the agent costs at rest: to start, to sit idle, and to be watched."""

import argparse
import time
from collections.abc import Callable
from statistics import median

import script
from agent import status
from contestant import Site
from errors import BenchmarkError
from load_tool import LoadTool
from measure import Bench
from process import Process
from watcher import Watcher
from workloads import WORKLOADS

# Short enough that open windows have not yet gone out as idle.
QUIET_SECONDS = 15
DEFAULT_IDLE_SECONDS = 60


def print_figure(what: str, values: list[float], unit: str) -> None:
    script.print_row([what, f"{median(values):.3g} {unit}", f"{max(values):.3g} {unit}"])


def report_empty_start(bench: Bench, load: LoadTool, rounds: int) -> None:
    milliseconds, megabytes = [], []
    for _ in range(rounds):
        with bench.site(WORKLOADS["million"], load.begin()) as site:
            start = time.monotonic()
            with bench.tidemark().start(site) as process:
                milliseconds.append((time.monotonic() - start) * 1000)
                process.wait_until_quiet(1)
                megabytes.append(process.resident_bytes() / 1e6)
    print_figure("From an empty start to `/readyz`", milliseconds, "ms")
    print_figure("Resident when idle", megabytes, "MB")


def report_at_rest(what: str, process: Process, site: Site, rounds: int) -> None:
    def cpu_seconds(action: Callable[[], None]) -> float:
        before = process.cpu_seconds()
        action()
        return process.cpu_seconds() - before

    def look() -> None:
        watcher.scrape_and_refresh("dev-000000")
        # The page's pace. Work that follows the replies counts too.
        time.sleep(1)

    process.wait_until_quiet()
    share = cpu_seconds(lambda: time.sleep(QUIET_SECONDS)) / QUIET_SECONDS
    print_figure(f"Idle, {what}", [share * 100], "% of a core")
    watcher = Watcher(site)
    looks = [cpu_seconds(look) * 1000 for _ in range(rounds)]
    print_figure(f"A scrape and a refresh, {what}", looks, "ms of CPU")


def run(bench: Bench, options: argparse.Namespace) -> None:
    with bench.load(WORKLOADS["million"]) as load:
        script.print_header("At rest", "Median", "Worst")
        report_empty_start(bench, load, options.rounds)
        with (
            bench.site(WORKLOADS["million"], load.begin()) as site,
            bench.tidemark().start(site) as process,
        ):
            load.post(site.http_port)
            all_idle = time.monotonic() + DEFAULT_IDLE_SECONDS
            what = f"{load.windows:,} series with open windows"
            report_at_rest(what, process, site, options.rounds)
            # Each device's timer fires once. That is the cost of its upload, and not of idling.
            time.sleep(max(0, all_idle - time.monotonic()))
            load.check(site.http_port)
            report_at_rest("once those are sent", process, site, options.rounds)
            if (series := status(site)["series"]) != load.windows:
                raise BenchmarkError(f"it holds {series} series, not {load.windows}")


if __name__ == "__main__":
    script.main(script.parser(__doc__), run)
