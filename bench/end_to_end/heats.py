"""The samples of each workload, what is compared among them, and the file that keeps them."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agent import Tidemark
from errors import BenchmarkError
from measure import Sample
from peers import peers_of
from workloads import WORKLOADS

# The name under which Tidemark runs `batched` in another workload's heat.
YARDSTICK = "yardstick"


@dataclass
class Heat:
    """Contestants that took turns at one workload. Nothing is compared across heats."""

    workload: str
    # The agent's binary and the size of the workload.
    conditions: str
    samples: dict[str, list[Sample]]

    def rates(self, contestant: str) -> list[float]:
        """In millions of readings for each second of CPU."""
        return [each.readings / each.cpu_seconds / 1e6 for each in self.samples[contestant]]

    def rate(self, contestant: str) -> float:
        return median(self.rates(contestant))

    def lead(self) -> float | None:
        """Tidemark over the best peer. With a peer missing it could flatter, so there is none."""
        peers = peers_of(WORKLOADS[self.workload])
        if not peers or not {Tidemark.name, *peers} <= self.samples.keys():
            return None
        return self.rate(Tidemark.name) / max(map(self.rate, peers))

    def append_to(self, file: Path) -> None:
        with file.open("a") as lines:
            print(json.dumps(dataclasses.asdict(self)), file=lines)


def read(file: Path) -> list[Heat]:
    """One for each workload: its last, with all earlier ones of the same kind pooled into it."""
    saved = []
    for number, line in enumerate(file.read_text().splitlines(), 1):
        try:
            heat = json.loads(line)
            samples = {name: [Sample(**s) for s in own] for name, own in heat["samples"].items()}
            saved.append(Heat(heat["workload"], heat["conditions"], samples))
        except (ValueError, KeyError, TypeError) as error:
            raise BenchmarkError(f"{file}:{number} is not a line of samples: {error}") from error

    def kind(heat: Heat) -> object:
        return heat.workload, heat.conditions, heat.samples.keys()

    def pool(last: Heat) -> Heat:
        alike = [heat for heat in saved if kind(heat) == kind(last)]
        pooled = {name: [s for heat in alike for s in heat.samples[name]] for name in last.samples}
        return dataclasses.replace(last, samples=pooled)

    last_heats = {heat.workload: heat for heat in saved}
    return [pool(last_heats[name]) for name in WORKLOADS if name in last_heats]
