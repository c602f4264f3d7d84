"""Measures readings per CPU-second, prints Markdown tables and draws a chart.

The peers come from the environment variables VMAGENT, FLUENT_BIT and FLINK_HOME, and nginx from
PATH. The exit status is 1 if a contestant loses a reading or gets a total wrong.
"""

import argparse
import contextlib
import hashlib
import sys
from pathlib import Path

import chart
import heats
import peers
import report
import script
from agent import Tidemark
from contestant import Contestant
from heats import YARDSTICK, Heat
from measure import Bench, Sample
from workloads import AGAINST_BATCHED, AGAINST_PEERS, WORKLOADS, Workload

CONTESTANTS = [Tidemark.name, *(peer.name for peer in peers.PEERS), peers.Nginx.name]
GROUPS: dict[str, list[str]] = {
    "peers": [workload.name for workload in AGAINST_PEERS],
    "shares": [workload.name for workload in AGAINST_BATCHED if workload not in AGAINST_PEERS],
    "none": [],
}


def add_choice(
    flags: argparse.ArgumentParser, flag: str, known: list[str], groups: dict[str, list[str]]
) -> None:
    choices = ", ".join([*groups, *known])

    def parse(text: str) -> list[str]:
        names = {name for word in text.split(",") for name in groups.get(word, [word])}
        if not names <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {choices}")
        return [name for name in known if name in names]

    flags.add_argument(flag, type=parse, default=known, help=choices)


def parser() -> argparse.ArgumentParser:
    flags = script.parser(__doc__)
    add_choice(flags, "--workloads", list(WORKLOADS), GROUPS)
    add_choice(flags, "--contestants", CONTESTANTS, {})
    flags.add_argument(
        "--grow", choices=["devices", "readings"], default="devices", help="what --scale multiplies"
    )
    flags.add_argument("--seed", type=int, default=1, help="decides the values and ids (1)")
    flags.add_argument("--samples", type=Path, help="adds to this file, and reports all it holds")
    flags.add_argument("--chart", type=Path, help="where to draw (BUILD/benchmarks.svg)")
    return flags


def run_heat(
    bench: Bench, contestants: list[Contestant], workload: Workload, rounds: int
) -> dict[str, list[Sample]]:
    """Contestants take turns, so that a slow spell of the machine falls on them all."""
    entries = {contestant.name: (contestant, workload) for contestant in contestants}
    if Tidemark.name in entries and workload in AGAINST_BATCHED:
        entries[YARDSTICK] = bench.tidemark(), WORKLOADS["batched"]
    inputs = {name: (task, who.upload_format(task)) for name, (who, task) in entries.items()}
    samples: dict[str, list[Sample]] = {name: [] for name in entries}
    with contextlib.ExitStack() as stack:
        loads = {each: stack.enter_context(bench.load(*each)) for each in set(inputs.values())}
        for _ in range(rounds):
            for name, entry in entries.items():
                samples[name].append(bench.measure(*entry, loads[inputs[name]]))
    return samples


def run_heats(bench: Bench, options: argparse.Namespace, file: Path) -> None:
    everyone = [bench.tidemark(), *peers.installed()]
    present = [each for each in everyone if each.name in options.contestants]
    if absent := [name for name in CONTESTANTS if all(each.name != name for each in present)]:
        print(f"Absent: {', '.join(absent)}. A ratio needs every peer of its workload.")
    digest = hashlib.sha256((bench.build / "tidemark").read_bytes()).hexdigest()
    conditions = f"binary {digest[:8]}, {options.grow} at scale {options.scale:g}"

    for workload in (WORKLOADS[name] for name in options.workloads):
        if able := [each for each in present if each.can_run(workload)]:
            heat = Heat(workload.name, conditions, run_heat(bench, able, workload, options.rounds))
            heat.append_to(file)
            rates = ", ".join(f"{name} {heat.rate(name):.3g}" for name in heat.samples)
            print(f"{workload.name}: {rates}", file=sys.stderr)


def run(bench: Bench, options: argparse.Namespace) -> None:
    file = options.samples or bench.build / "samples.ndjson"
    if not options.samples:
        file.write_text("")
    if options.workloads:
        run_heats(bench, options, file)
    saved = heats.read(file)
    report.print_tables(saved)
    if drawing := chart.draw(saved):
        picture = options.chart or bench.build / "benchmarks.svg"
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_text(drawing)
        print(f"The chart is in {picture}.")


if __name__ == "__main__":
    script.main(parser(), run)
