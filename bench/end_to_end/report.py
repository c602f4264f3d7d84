"""Heats as Markdown. Figures are medians, but for the spread (lowest to highest) and the 503s."""

from statistics import median

from agent import Tidemark
from heats import YARDSTICK, Heat
from measure import MIB, Sample
from script import print_header, print_row
from workloads import AGAINST_PEERS, WORKLOADS

RATE_COLUMNS = "M readings/CPU-s", "Spread", "Rounds", "Peak MiB"
AGENT_COLUMNS = "MB/CPU-s", "M readings/s", "Disk/input", "503s"


def print_tables(heats: list[Heat]) -> None:
    if contests := [heat for heat in heats if WORKLOADS[heat.workload] in AGAINST_PEERS]:
        columns = "Workload", "Contestant", "To best peer", *RATE_COLUMNS, *AGENT_COLUMNS
        print_header(*columns, text_columns=2)
        for heat in contests:
            _print_contest(heat)
    if variants := [heat for heat in heats if YARDSTICK in heat.samples]:
        print_header("Workload", "To `batched`", *RATE_COLUMNS, *AGENT_COLUMNS)
        for heat in variants:
            share = heat.rate(Tidemark.name) / heat.rate(YARDSTICK)
            cells = _rate_cells(heat, Tidemark.name) + _agent_cells(heat.samples[Tidemark.name])
            print_row([f"`{heat.workload}`", f"{share:.0%}", *cells])

    print()
    for conditions in dict.fromkeys(heat.conditions for heat in heats):
        names = ", ".join(heat.workload for heat in heats if heat.conditions == conditions)
        print(f"With {conditions}: {names}.")


def _print_contest(heat: Heat) -> None:
    for name, samples in heat.samples.items():
        if name != YARDSTICK:
            is_agent = name == Tidemark.name
            lead = f"{heat.lead():.2f}x" if is_agent and heat.lead() else ""
            more = _agent_cells(samples) if is_agent else [""] * len(AGENT_COLUMNS)
            print_row([f"`{heat.workload}`", name, lead, *_rate_cells(heat, name), *more])


def _rate_cells(heat: Heat, name: str) -> list[str]:
    rates = heat.rates(name)
    peak = median(each.peak_bytes for each in heat.samples[name])
    spread = f"{min(rates):.3g} to {max(rates):.3g}"
    return [f"{median(rates):.3g}", spread, str(len(rates)), f"{peak / MIB:.0f}"]


def _agent_cells(samples: list[Sample]) -> list[str]:
    disk = [each.written_bytes / each.uncompressed_bytes for each in samples if each.written_bytes]
    return [
        f"{median(each.uncompressed_bytes / each.cpu_seconds for each in samples) / 1e6:.0f}",
        f"{median(each.readings / each.seconds for each in samples) / 1e6:.3g}",
        f"{median(disk):.0%}" if disk else "",
        str(sum(each.retries for each in samples)),
    ]
