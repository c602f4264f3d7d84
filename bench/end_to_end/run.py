"""Measures Tidemark and its peers end to end, and prints a Markdown table.

The peers' binaries come from the environment variables VMAGENT and FLUENT_BIT, and nginx from
PATH. The exit status is 1 if a contestant loses a reading or gets a total wrong.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

import peers
import report
from agent import Tidemark
from contestant import Contestant
from errors import BenchmarkError
from measure import Bench, Sample
from workloads import WORKLOADS, Workload

CONTESTANTS = [Tidemark.name, *peers.PEERS, peers.Nginx.name]


def names_from(known: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return names

    return parse


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="holds tidemark, tidemark-load")
    for flag, known in (("--workloads", list(WORKLOADS)), ("--contestants", CONTESTANTS)):
        parser.add_argument(flag, type=names_from(known), default=known, help=", ".join(known))
    parser.add_argument("--rounds", type=int, default=5, help="runs behind each median (5)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each workload (1)")
    parser.add_argument(
        "--grow", choices=["devices", "readings"], default="devices", help="what --scale multiplies"
    )
    parser.add_argument("--seed", type=int, default=1, help="decides the values and ids (1)")
    options = parser.parse_args()
    if options.rounds < 1 or options.scale <= 0:
        parser.error("--rounds and --scale must be positive")
    return options


def alternate(
    bench: Bench,
    contestants: list[Contestant],
    workload: Workload,
    rounds: int,
    uploads_per_second: float | None = None,
) -> dict[str, list[Sample]]:
    """Contestants take turns, so that a slow spell of the machine falls on them all."""
    samples: dict[str, list[Sample]] = {contestant.name: [] for contestant in contestants}
    for _ in range(rounds):
        for contestant in contestants:
            try:
                sample = bench.measure(contestant, workload, uploads_per_second)
            except (BenchmarkError, OSError) as error:
                error.add_note(f"This was {contestant.name} on {workload.name}.")
                raise
            samples[contestant.name].append(sample)
    return samples


def report_replies(bench: Bench, tidemark: Tidemark, at_full_load: list[Sample]) -> None:
    half_load = median(each.uploads / each.delivery.seconds for each in at_full_load) / 2
    paced = alternate(bench, [tidemark], WORKLOADS["batched"], len(at_full_load), half_load)
    print(f"\n{report.replies(half_load, paced[tidemark.name])}")


def run(options: argparse.Namespace) -> None:
    load_flags = [f"--scale={options.scale}", f"--grow={options.grow}", f"--seed={options.seed}"]
    bench = Bench(options.build.resolve(strict=True), load_flags)
    bench.require_real_disk()
    tidemark = Tidemark(str(bench.build / "tidemark"))
    present = [each for each in [tidemark, *peers.installed()] if each.name in options.contestants]
    if absent := [name for name in CONTESTANTS if all(each.name != name for each in present)]:
        print(f"Absent: {', '.join(absent)}. A ratio needs both VMAGENT and FLUENT_BIT.\n")

    print(report.header(), flush=True)
    batched: list[Sample] = []
    # In the table's order, which starts with `batched`: the others are given as a share of it.
    for name in (name for name in WORKLOADS if name in options.workloads):
        if able := [each for each in present if each.can_run(WORKLOADS[name])]:
            samples = alternate(bench, able, WORKLOADS[name], options.rounds)
            if name == "batched":
                batched = samples.get(tidemark.name, [])
            print(report.rows(name, samples, batched), flush=True)

    if batched:
        report_replies(bench, tidemark, batched)


if __name__ == "__main__":
    try:
        run(parse_options())
    except (BenchmarkError, OSError) as failure:
        sys.exit("\n".join([f"Failed: {failure}", *getattr(failure, "__notes__", [])]))
