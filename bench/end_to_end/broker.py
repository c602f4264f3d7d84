"""Debian's Mosquitto, between the load and the agent. Its own cost is not counted."""

import contextlib
import itertools
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from contestant import LOOPBACK, Site, wait_until_ready
from process import PATIENCE_SECONDS, Process

TOPIC_FILTER = "fleet/+/readings"
# mosquitto_pub ends once its last packet id is acknowledged, so ids must not wrap within a call.
MESSAGES_PER_CALL = 20_000


@contextlib.contextmanager
def start(site: Site) -> Iterator[None]:
    folder = site.folder / "broker"
    folder.mkdir()
    command = ["/usr/sbin/mosquitto", "-c", str(site.configure("mosquitto.conf"))]
    with Process(command, folder) as process:
        address = (LOOPBACK, site.broker_port)
        wait_until_ready(process, lambda: socket.create_connection(address).close())
        yield


def publish_lines(site: Site, file: Path) -> None:
    command = ["mosquitto_pub", "-h", LOOPBACK, "-p", str(site.broker_port), "-q", "1", "-l"]
    command += ["-t", TOPIC_FILTER.replace("+", "gateway")]
    with file.open("rb") as lines:
        while messages := b"".join(itertools.islice(lines, MESSAGES_PER_CALL)):
            subprocess.run(command, input=messages, check=True, timeout=PATIENCE_SECONDS)
