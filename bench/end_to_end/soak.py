"""Runs the agent at a light load while devices come and go, and fails unless it stays flat.

Flat means that nothing peaks higher in the last third of the run than in the middle third. The
first third fills the agent, which takes ten minutes, so a much shorter run fails.
"""

import argparse
import contextlib
import time
from collections import deque
from pathlib import Path

import script
from agent import status
from contestant import Site
from errors import BenchmarkError
from measure import MIB, Bench
from process import Process
from soak_fleet import UPLOADS_PER_SECOND, Collector, Fleet
from watcher import Watcher
from workloads import WORKLOADS

# Ids would otherwise be remembered for a week, within their share of memory.
FLAGS = "--max-offline=5m", "--dedup=5m"
# Each gauge may rise by this share or by its slack, as the fleet is random. The outbox is trimmed a
# segment at a time, and may be full or empty when the journal peaks.
TOLERANCE = 0.05
SLACKS = {"Resident MiB": 1, "Disk MiB": 16, "Descriptors": 1, "Devices": 0, "Windows": 0}
ROWS = 30
WATCH_SECONDS = 10
# A device that was last heard before this has had its windows sent as idle.
RECENT_SECONDS = 120

Gauges = tuple[float, ...]


def disk_bytes(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += file.stat().st_blocks * 512
    return total


def read_gauges(process: Process, site: Site) -> Gauges:
    sizes = process.resident_bytes() / MIB, disk_bytes(site.folder / "state") / MIB
    descriptors = process.descriptors()
    held = status(site)
    return *sizes, descriptors, held["devices"], held["windows"]


def peaks(history: list[Gauges]) -> Gauges:
    return tuple(map(max, zip(*history)))


def print_peaks(when: str, history: list[Gauges]) -> None:
    script.print_row([when, *(f"{round(peak, 1):,}" for peak in peaks(history))])


def soak(fleet: Fleet, process: Process, site: Site, seconds: int) -> list[Gauges]:
    """Returns the gauges at each second."""
    history = []
    watcher = Watcher(site)
    recent: deque[str] = deque(maxlen=RECENT_SECONDS * UPLOADS_PER_SECOND)
    row_seconds = max(1, seconds // ROWS)
    start = time.monotonic()
    for second in range(1, seconds + 1):
        for turn in range(UPLOADS_PER_SECOND):
            recent.append(fleet.upload())
            due = start + second - 1 + (turn + 1) / UPLOADS_PER_SECOND
            time.sleep(max(0, due - time.monotonic()))
        history.append(read_gauges(process, site))
        if second % WATCH_SECONDS == 0:
            watcher.scrape_and_refresh(recent[-UPLOADS_PER_SECOND])
        if second % row_seconds == 0:
            print_peaks(f"{second // 60}:{second % 60:02}", history[-row_seconds:])
    fleet.close_windows(list(recent))
    return history


def require_flat(history: list[Gauges]) -> None:
    third = len(history) // 3
    middle, last = history[third:2 * third], history[2 * third:]
    print_peaks("The middle third", middle)
    print_peaks("The last third", last)
    grown = [
        f"{gauge} from {before:.1f} to {after:.1f}"
        for gauge, before, after in zip(SLACKS, peaks(middle), peaks(last))
        if after > before + max(before * TOLERANCE, SLACKS[gauge])
    ]
    if grown:
        raise BenchmarkError(f"not flat: {', '.join(grown)}")


def run(bench: Bench, options: argparse.Namespace) -> None:
    seconds = options.minutes * 60
    collector = Collector()
    with (
        collector.serving() as port,
        bench.site(WORKLOADS["batched"], port) as site,
        bench.tidemark(*FLAGS).start(site) as process,
    ):
        fleet = Fleet(site)
        script.print_header("Peaks up to", *SLACKS)
        history = soak(fleet, process, site, seconds)
        process.wait_until_quiet()
        share = process.cpu_seconds() / seconds
        process.stop()
    if collector.readings != fleet.sound_readings:
        raise BenchmarkError(f"{collector.readings} readings of {fleet.sound_readings} arrived")
    require_flat(history)
    print(f"\nFlat. All {fleet.sound_readings:,} readings of {fleet.devices:,} devices arrived, "
          f"for {share:.1%} of a core.")


if __name__ == "__main__":
    flags = script.parser(__doc__, sized=False)
    flags.add_argument("--minutes", type=script.positive(int), default=30, help="of the run (30)")
    script.main(flags, run)
