"""Tidemark as a contestant."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from broker import TOPIC_FILTER
from contestant import LOOPBACK, Replayer, Server, Site, get
from errors import BenchmarkError
from load_tool import LoadTool
from process import PATIENCE_SECONDS
from workloads import Transport, Workload


def status(site: Site) -> Any:
    return json.loads(get(site.admin_port, "/status"))


def wait_until_counted(site: Site, readings: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (counted := status(site)["readings"]["counted"]) < readings:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"counted {counted} readings of {readings}")
        time.sleep(0.1)


def _query_flags(site: Site) -> list[str]:
    file = site.folder / "queries.toml"
    file.write_text("\n".join(query.table() for query in site.workload.queries))
    return ["--config", str(file), *site.workload.flags]


def _tls_flags(site: Site) -> list[str]:
    key, certificate = str(site.folder / "key.pem"), str(site.folder / "certificate.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return ["--tls-key", key, "--tls-cert", certificate]


def _mqtt_flags(site: Site) -> list[str]:
    return ["--mqtt", f"mqtt://{LOOPBACK}:{site.broker_port}", "--mqtt-topic", TOPIC_FILTER]


class Tidemark(Server, Replayer):
    name = "tidemark"

    def __init__(self, binary: str, *flags: str) -> None:
        super().__init__(binary)
        self._flags = flags

    @classmethod
    def can_run(cls, workload: Workload) -> bool:
        return True

    def upload_format(self, workload: Workload) -> str:
        return workload.upload_format

    def holds_back_seconds(self, workload: Workload) -> float:
        # A fleet's watermark moves once a second, and its revisions wait as long again.
        has_fleet = any(query.fleet for query in workload.queries)
        return 2.2 if has_fleet else super().holds_back_seconds(workload)

    def arguments(self, site: Site) -> list[str]:
        return [
            *("--http", f"{LOOPBACK}:{site.http_port}"),
            *("--tcp", f"{LOOPBACK}:{site.tcp_port}"),
            *("--admin", f"{LOOPBACK}:{site.admin_port}"),
            *("--state-dir", str(site.folder / "state")),
            *("--upstream", f"http://{LOOPBACK}:{site.collector_port}/"),
            *_query_flags(site),
            *(_tls_flags(site) if site.workload.transport is Transport.TLS else []),
            *(_mqtt_flags(site) if site.workload.transport is Transport.MQTT else []),
            *self._flags,
        ]

    def probe(self, site: Site) -> None:
        get(site.admin_port, "/readyz")
        if site.workload.transport is Transport.MQTT and status(site)["mqtt"]["trouble"]:
            raise OSError("it has not subscribed")

    def verify(self, site: Site, load: LoadTool) -> None:
        load.check(site.http_port)

    def replay_command(self, file: Path, site: Site) -> list[str]:
        return [self.binary, "replay", *_query_flags(site), *self._flags, str(file)]

    def verify_replay(self, output: Path, load: LoadTool) -> None:
        load.check_file(output)
