"""What the scripts share: their common flags, their tables, and how they fail."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from errors import BenchmarkError
from measure import Bench


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not (value := kind(text)) > 0:
            raise argparse.ArgumentTypeError("must be positive")
        return value

    return number


def parser(description: str | None, sized: bool = True) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--build", type=Path, required=True, help="holds tidemark, tidemark-load")
    if sized:
        flags.add_argument("--rounds", type=positive(int), default=5, help="behind each median (5)")
        flags.add_argument(
            "--scale", type=positive(float), default=1.0, help="multiplies each workload (1)"
        )
    return flags


def main(flags: argparse.ArgumentParser, run: Callable[[Bench, argparse.Namespace], None]) -> None:
    options = flags.parse_args()
    sizes = [name for name in ("scale", "grow", "seed") if name in options]
    load_flags = tuple(f"--{name}={getattr(options, name)}" for name in sizes)
    try:
        bench = Bench(options.build.resolve(strict=True), load_flags)
        bench.require_real_disk()
        run(bench, options)
    except (BenchmarkError, OSError, subprocess.SubprocessError) as failure:
        sys.exit("\n".join([f"Failed: {failure}", *getattr(failure, "__notes__", [])]))


def print_header(*columns: str, text_columns: int = 1) -> None:
    """Starts a Markdown table."""
    print()
    print_row(columns)
    print_row(["---"] * text_columns + ["---:"] * (len(columns) - text_columns))


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
