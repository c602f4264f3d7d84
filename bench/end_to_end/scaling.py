"""Measures what a second core and a second shard gain, and which thread would limit more."""

import argparse
import os
from collections.abc import Callable
from statistics import median

import script
from errors import BenchmarkError
from measure import Bench, Sample, measure_replay
from workloads import WORKLOADS

# However many cores there are, the agent has one of each of these at work on its results.
LONE_THREADS = "sequencer", "writer", "forwarder"


def compare(what: str, rounds: int, measure: Callable[[int], Sample]) -> list[Sample]:
    """Takes turns with one and with two, prints their row, and returns the samples with two."""
    ones, twos = zip(*((measure(1), measure(2)) for _ in range(rounds)))
    rates = [median(each.readings / each.seconds for each in side) / 1e6 for side in (ones, twos)]
    seconds = [median(each.seconds for each in side) for side in (ones, twos)]
    cells = [f"{rate:.3g} ({time:.2f} s)" for rate, time in zip(rates, seconds)]
    script.print_row([what, *cells, f"{rates[1] / rates[0]:.2f}x"])
    return list(twos)


def compare_cores(bench: Bench, rounds: int) -> None:
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    if len(cores) < 2:
        raise BenchmarkError("this needs two cores")
    with bench.prepare(WORKLOADS["replay"]) as (load, site):

        def on_cores(count: int) -> Sample:
            load.begin()
            taskset = "taskset", "--cpu-list", ",".join(cores[:count])
            return measure_replay(bench.tidemark(), load, site, taskset)

        compare("`replay`, cores", rounds, on_cores)


def compare_shards(bench: Bench, name: str, rounds: int) -> list[Sample]:
    with bench.load(WORKLOADS[name]) as load:

        def with_shards(count: int) -> Sample:
            return bench.measure(bench.tidemark(f"--shards={count}"), WORKLOADS[name], load)

        return compare(f"`{name}`, shards", rounds, with_shards)


def share(thread: str, samples: list[Sample]) -> float:
    return median(each.cpu_seconds_by_thread.get(thread, 0) / each.cpu_seconds for each in samples)


def report_threads(samples: dict[str, list[Sample]]) -> None:
    script.print_header("Share of CPU, with two shards", *(f"`{name}`" for name in samples))
    threads = {name for own in samples.values() for name in own[0].cpu_seconds_by_thread}
    for thread in sorted(threads):
        script.print_row([thread, *(f"{share(thread, own):.1%}" for own in samples.values())])
    for thread in LONE_THREADS:
        shares = [share(thread, own) for own in samples.values()]
        limits = [f"{1 / each:.1f}" if each > 0.01 else "over 100" for each in shares]
        script.print_row([f"Cores at which the {thread} is the limit", *limits])


def run(bench: Bench, options: argparse.Namespace) -> None:
    script.print_header("M readings/s", "With one", "With two", "Gain")
    compare_cores(bench, options.rounds)
    names = "batched", "tcp", "million", "single"
    report_threads({name: compare_shards(bench, name, options.rounds) for name in names})


if __name__ == "__main__":
    script.main(script.parser(__doc__), run)
