"""Tidemark as a contestant."""

from pathlib import Path

from contestant import LOOPBACK, Contestant, Site, get
from load_tool import LoadTool
from process import Process
from workloads import Transport, Workload

QUERY = ["--window", "10s", "--aggregate", "count,sum,min,max"]


class Tidemark(Contestant):
    name = "tidemark"
    transports = set(Transport)

    def arguments(self, site: Site) -> list[str]:
        return [
            *("--http", f"{LOOPBACK}:{site.http_port}"),
            *("--tcp", f"{LOOPBACK}:{site.tcp_port}"),
            *("--admin", f"{LOOPBACK}:{site.admin_port}"),
            *("--state-dir", str(site.folder / "state")),
            *("--upstream", f"http://{LOOPBACK}:{site.collector_port}/"),
            *QUERY,
        ]

    def probe(self, site: Site) -> None:
        get(site.admin_port, "/readyz")

    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        load.check(site.http_port)

    def replay(self, file: Path, site: Site) -> Process:
        return Process([self.binary, "replay", *QUERY, str(file)], site.folder)
