"""Runs a simulated fleet through a real agent into a collector, and compares the totals."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

WINDOW_MS = 5000
QUERY = "--window 5s --max-delay 1s --max-lateness 30s --idle 4s".split()
FLEET = "--devices 6 --upload-interval 1s --outages 1% --stragglers 1% --wrong-clocks 1%".split()

Record = dict[str, Any]
# A device, a series and the start of a window.
Window = tuple[str, str, int]


def clock(milliseconds: int) -> str:
    return time.strftime("%H:%M:%S", time.localtime(milliseconds / 1000))


def say(who: str, text: str) -> None:
    sys.stdout.write(f"{time.strftime('%H:%M:%S')}  {who:<10} {text}\n")
    sys.stdout.flush()


class Collector(ThreadingHTTPServer):
    """What any consumer does: the highest pane of a window replaces the others."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.counted: dict[Window, int] = {}
        self.set_aside: Counter[tuple[str, str]] = Counter()
        self.watched = ""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self, result: Record) -> None:
        if result["type"] == "side":
            device, reason = result["record"]["device_id"], result["reason"]
            if not self.set_aside[device, reason]:
                say("collector", f"side output: a reading of {device} is {reason}")
            self.set_aside[device, reason] += 1
            return
        self.counted[result["device"], result["name"], result["start"]] = result["count"]
        if result["device"] == self.watched and result["name"] == "temperature":
            say(
                "collector",
                f"{self.watched} window {clock(result['start'])}: pane {result['pane']}, "
                f"{result['timing']}, count {result['count']}, mean {result['mean']:.1f}",
            )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Collector

    def do_POST(self) -> None:
        for line in self.rfile.read(int(self.headers["Content-Length"])).splitlines():
            self.server.take(json.loads(line))
        self.send_response_only(204)
        self.end_headers()


def run_fleet(binary: str, seconds: int, folder: Path, collector: Collector) -> Counter[Window]:
    """Returns the readings that were sent, grouped without Tidemark's help."""
    command = [binary, *QUERY, "--http", "127.0.0.1:0", "--tcp", "off", "--admin", "127.0.0.1:0"]
    command += ["--upstream", f"http://127.0.0.1:{collector.server_port}/"]
    command += ["--state-dir", str(folder / "state")]
    copy = folder / "sent.ndjson"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as agent:
        try:
            assert agent.stderr
            greeting = agent.stderr.readline()
            if not (address := re.search(r"http ([\d.:]+), admin ([\d.:]+)", greeting)):
                sys.exit(f"The agent did not start: {greeting}")
            say("agent", f"listening on {address[1]} with {' '.join(QUERY)}")
            page = f"http://{address[2]}/"
            say("agent", f"watch it in a browser: {page}")
            command = [binary, "simulate", *FLEET, "--duration", f"{seconds}s", "--copy", str(copy)]
            narrate([*command, "--to", f"http://{address[1]}/v1/events"], collector)
            offer(page, f"{binary} status --admin {address[2]}", collector.watched)
        finally:
            agent.terminate()
            agent.communicate()
    return Counter(
        (upload["device_id"], reading["name"], reading["ts"] - reading["ts"] % WINDOW_MS)
        for upload in map(json.loads, copy.read_text().splitlines())
        for reading in upload["readings"]
    )


def narrate(command: list[str], collector: Collector) -> None:
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as fleet:
        assert fleet.stderr
        for line in fleet.stderr:
            say("fleet", line.strip())
            if "goes offline" in line:
                collector.watched = line.split()[0]
    if fleet.returncode != 0:
        sys.exit("The simulated fleet failed.")


def offer(page: str, status: str, device: str) -> None:
    """Keeps the agent running for as long as someone at a terminal wants to look at it."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return
    print(f"\nThe fleet is done, and the agent still runs. Look at {page} or ask it:\n")
    print(f"  {status}\n  {status} --device {device}\n")
    print("Press Enter to stop it and compare the totals.")
    sys.stdin.readline()


def compare(sent: Counter[Window], collector: Collector) -> bool:
    print(f"\nThe temperature windows of {collector.watched}, which was offline:\n")
    print(f"  {'window':<10}{'sent':>6}{'counted':>9}")
    for window in sorted(sent):
        if window[:2] == (collector.watched, "temperature"):
            print(f"  {clock(window[2]):<10}{sent[window]:>6}{collector.counted.get(window, 0):>9}")

    print(f"\nAll readings:\n\n  {'device':<10}{'sent':>6}{'counted':>9}  side output")
    balanced = all(sent[window] == count for window, count in collector.counted.items())
    for device in sorted({window[0] for window in sent}):
        total = sum(count for window, count in sent.items() if window[0] == device)
        counted = sum(count for window, count in collector.counted.items() if window[0] == device)
        side = {why: count for (of, why), count in collector.set_aside.items() if of == device}
        listed = ", ".join(f"{count} {why}" for why, count in side.items())
        print(f"  {device:<10}{total:>6}{counted:>9}  {listed}".rstrip())
        balanced = balanced and total == counted + sum(side.values())
    return balanced


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    with Collector() as collector, tempfile.TemporaryDirectory() as folder:
        sent = run_fleet(options.binary, options.seconds, Path(folder), collector)
        if not compare(sent, collector):
            sys.exit("\nThe totals differ.")
    print("\nEvery reading is in its own window, or in the side output, exactly once.")


if __name__ == "__main__":
    main()
