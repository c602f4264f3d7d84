"""Asks the admin port what Prometheus and an open page would."""

import json
from urllib.parse import urlencode

from contestant import Site, get

# As in agent/admin/page/agent.js.
OVERLAP_MS = 10_000


class Watcher:
    def __init__(self, site: Site) -> None:
        self._port = site.admin_port
        self._since: dict[str, int] = {}

    def scrape_and_refresh(self, device: str) -> None:
        """The page follows a device, which the agent must know."""
        get(self._port, "/metrics")
        get(self._port, "/status")
        query = urlencode({"device": device, **self._since})
        activity = json.loads(get(self._port, f"/activity?{query}"))
        get(self._port, f"/device?{urlencode({'id': device})}")
        self._since = {"since": activity["now"] - OVERLAP_MS}
