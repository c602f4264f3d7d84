"""Debian's InfluxDB."""

import json
from urllib.parse import urlencode

from support.server import Server


class InfluxDb(Server):
    def command(self):
        return ["influxd", "-config", self.write("influxdb.conf", f"""
reporting-enabled = false
reporting-disabled = true
bind-address = "127.0.0.1:{self.reserve_port()}"
[meta]
dir = "meta"
[data]
dir = "data"
wal-dir = "wal"
[monitor]
store-enabled = false
[http]
bind-address = "127.0.0.1:{self.port}"
log-enabled = false
""")]

    def url(self, database):
        return f"http://127.0.0.1:{self.port}/write?db={database}"

    def query(self, database, statement):
        """Rows as dictionaries, with times in nanoseconds and without null columns."""
        form = urlencode({"db": database, "epoch": "ns", "q": statement})
        result, = json.loads(self.http("/query", form))["results"]
        assert "error" not in result, result
        return [{column: value for column, value in zip(series["columns"], row)
                 if value is not None}
                for series in result.get("series", []) for row in series["values"]]
