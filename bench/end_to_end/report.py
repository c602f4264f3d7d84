"""Samples as Markdown."""

from statistics import median

from agent import Tidemark
from measure import Sample
from peers import PEERS

MIB = 1 << 20
COLUMNS = [
    "Workload",
    "Contestant",
    "M readings/CPU-s",
    "Spread",
    "Peak MiB",
    "To best peer",
    "To `batched`",
    "M readings/s",
    "Disk/JSON",
    "503s",
]


def header() -> str:
    return _line(COLUMNS) + "\n" + _line(["---"] * 2 + ["---:"] * (len(COLUMNS) - 2))


def rows(workload: str, samples: dict[str, list[Sample]], batched: list[Sample]) -> str:
    """One row for each contestant: medians, but for the spread (lowest to highest) and the 503s."""
    lines = []
    for name, own in samples.items():
        rates = _efficiencies(own)
        cells = [f"`{workload}`", name, f"{median(rates):.3g}"]
        cells.append(f"{min(rates):.3g} to {max(rates):.3g}")
        cells.append(f"{median(each.peak_bytes for each in own) / MIB:.0f}")
        if name == Tidemark.name:
            cells += [_ratio(samples), _share(own, batched), *_agent_cells(own)]
        lines.append(_line(cells + [""] * (len(COLUMNS) - len(cells))))
    return "\n".join(lines)


def replies(uploads_per_second: float, samples: list[Sample]) -> str:
    p50 = median(each.delivery.p50_seconds for each in samples)
    p99 = median(each.delivery.p99_seconds for each in samples)
    return (
        f"Tidemark's replies on `batched` at half load ({uploads_per_second:,.0f} uploads/s): "
        f"50th percentile {p50 * 1000:.2f} ms, 99th {p99 * 1000:.2f} ms."
    )


def _efficiencies(samples: list[Sample]) -> list[float]:
    return [each.readings / each.cpu_seconds / 1e6 for each in samples]


def _ratio(samples: dict[str, list[Sample]]) -> str:
    # Against one peer alone, the ratio could flatter.
    if not all(peer in samples for peer in PEERS):
        return ""
    best = max(median(_efficiencies(samples[peer])) for peer in PEERS)
    return f"{median(_efficiencies(samples[Tidemark.name])) / best:.2f}x"


def _share(samples: list[Sample], batched: list[Sample]) -> str:
    if not batched:
        return ""
    return f"{median(_efficiencies(samples)) / median(_efficiencies(batched)):.0%}"


def _agent_cells(samples: list[Sample]) -> list[str]:
    shares = [each.disk_share for each in samples if each.disk_share is not None]
    return [
        f"{median(each.readings / each.delivery.seconds for each in samples) / 1e6:.3g}",
        f"{median(shares):.0%}" if shares else "",
        str(sum(each.delivery.retries for each in samples)),
    ]


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
