"""Measures how long replies and results take, and what a backlog does to other devices."""

import argparse
from statistics import median

import script
from load_tool import Delays
from measure import Bench
from workloads import WORKLOADS, Workload

BATCHED = WORKLOADS["batched"]
BACKLOG = Workload("backlog", "backlog")
LIGHT_LOAD = 100
LOAD_BESIDE_BACKLOG = 2_000


def print_delays(what: str, uploads_per_second: float, rounds: list[Delays]) -> None:
    seconds = (
        median(each.p50 for each in rounds),
        median(each.p99 for each in rounds),
        max(each.p99 for each in rounds),
        max(each.worst for each in rounds),
    )
    counts = f"{uploads_per_second:,.0f}", f"{median(each.count for each in rounds):,.0f}"
    script.print_row([what, *counts, *(f"{each * 1000:.1f}" for each in seconds)])


def half_of_full_load(bench: Bench) -> float:
    with bench.load(BATCHED) as load:
        return load.uploads / bench.measure(bench.tidemark(), BATCHED, load).seconds / 2


def report_paced(bench: Bench, name: str, uploads_per_second: float, rounds: int) -> None:
    replies, results = [], []
    with bench.load(BATCHED) as load:
        for _ in range(rounds):
            with bench.site(BATCHED, load.begin()) as site, bench.tidemark().start(site) as process:
                delivery = load.post(site.http_port, uploads_per_second)
                # The promises would otherwise help to fill the last POST.
                process.wait_until_quiet(0.4)
                load.check(site.http_port)
            assert delivery.replies
            replies.append(delivery.replies)
            results.append(load.result_delays())
    print_delays(f"Replies at {name}", uploads_per_second, replies)
    print_delays(f"Results at {name}", uploads_per_second, results)


def report_backlog(bench: Bench, rounds: int) -> None:
    replies, seconds = [], []
    # Never scaled: the others must send for as long as the backlog takes.
    with bench.with_load_flags().load(BACKLOG) as load:
        for _ in range(rounds):
            with bench.site(BACKLOG, load.begin()) as site, bench.tidemark().start(site):
                delivery = load.post_with_backlog(site.http_port, LOAD_BESIDE_BACKLOG)
                load.check(site.http_port)
            assert delivery.replies
            replies.append(delivery.replies)
            seconds.append(delivery.seconds)
    print_delays("Others' replies during a three-day backlog", LOAD_BESIDE_BACKLOG, replies)
    print(f"\nThe backlog took {median(seconds):.2f} s.")


def run(bench: Bench, options: argparse.Namespace) -> None:
    half_load = half_of_full_load(bench)
    script.print_header(
        "Milliseconds for", "Uploads/s", "Timed", "p50", "p99", "Worst round's p99", "Worst"
    )
    few_devices = bench.with_load_flags(f"--scale={options.scale / 100}")
    report_paced(few_devices, "a light load", LIGHT_LOAD, options.rounds)
    report_paced(bench, "half of full load", half_load, options.rounds)
    report_backlog(bench, options.rounds)


if __name__ == "__main__":
    script.main(script.parser(__doc__), run)
