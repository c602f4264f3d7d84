"""Debian's Prometheus, scraping one agent."""

import json
from urllib.parse import urlencode

from support.server import Server
from support.waiting import wait_for


class Prometheus(Server):
    def __init__(self, folder, agent):
        super().__init__(folder)
        self._target = f"127.0.0.1:{agent.ports['admin']}"

    def command(self):
        config = self.write("prometheus.yml", f"""
global: {{scrape_interval: 500ms}}
scrape_configs:
  - job_name: tidemark
    static_configs: [targets: ["{self._target}"]]
""")
        return ["prometheus", f"--config.file={config}", "--storage.tsdb.path=data",
                f"--web.listen-address=127.0.0.1:{self.port}"]

    def wait_until_ready(self):
        wait_for(lambda: "ready to receive web requests" in self.log(), "Prometheus")

    def query(self, expression):
        reply = json.loads(self.http("/api/v1/query", urlencode({"query": expression})))
        return reply["data"]["result"]
