"""Tidemark as a contestant."""

import subprocess
from pathlib import Path

from contestant import LOOPBACK, Contestant, Site, get
from load_tool import LoadTool
from process import Process
from workloads import Transport, Workload


def _query_flags(site: Site) -> list[str]:
    file = site.folder / "queries.toml"
    file.write_text("\n".join(query.table() for query in site.workload.queries))
    return ["--config", str(file)]


def _tls_flags(site: Site) -> list[str]:
    key, certificate = str(site.folder / "key.pem"), str(site.folder / "certificate.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return ["--tls-key", key, "--tls-cert", certificate]


class Tidemark(Contestant):
    name = "tidemark"

    def can_run(self, workload: Workload) -> bool:
        return True

    def arguments(self, site: Site) -> list[str]:
        return [
            *("--http", f"{LOOPBACK}:{site.http_port}"),
            *("--tcp", f"{LOOPBACK}:{site.tcp_port}"),
            *("--admin", f"{LOOPBACK}:{site.admin_port}"),
            *("--state-dir", str(site.folder / "state")),
            *("--upstream", f"http://{LOOPBACK}:{site.collector_port}/"),
            *_query_flags(site),
            *(_tls_flags(site) if site.workload.transport is Transport.TLS else []),
            *(["--device-field", "device_id"] if site.workload.upload_format else []),
        ]

    def probe(self, site: Site) -> None:
        get(site.admin_port, "/readyz")

    def verify(self, site: Site, workload: Workload, load: LoadTool) -> None:
        load.check(site.http_port)

    def replay(self, file: Path, site: Site) -> Process:
        return Process([self.binary, "replay", *_query_flags(site), str(file)], site.folder)
