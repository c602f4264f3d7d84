"""Debian's ClickHouse, with the schema that is shipped."""

import json
import re

from support.program import REPOSITORY
from support.server import Server

INSERT = ("/?input_format_skip_unknown_fields=1"
          "&query=INSERT+INTO+tidemark.records+FORMAT+JSONEachRow")


class ClickHouse(Server):
    def __init__(self, folder):
        super().__init__(folder)
        self.native_port = self.reserve_port()

    def client_ports(self):
        return [self.port, self.native_port]

    def command(self):
        configuration = self.write("config.xml", f"""<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{self.port}</http_port>
  <tcp_port>{self.native_port}</tcp_port>
  <path>{self.folder}/data/</path>
  <mark_cache_size>5368709120</mark_cache_size>
  <users_config>config.xml</users_config>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users><default>
    <password/><networks><ip>127.0.0.1</ip></networks>
    <profile>default</profile><quota>default</quota>
  </default></users>
</yandex>""")
        return ["/usr/sbin/clickhouse-server", f"--config-file={configuration}"]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{INSERT}"

    def execute(self, statement):
        return self.http("/?output_format_json_quote_64bit_integers=0", statement)

    def load_schema(self):
        script = (REPOSITORY / "packaging/clickhouse/schema.sql").read_text()
        for statement in re.sub(r"--.*", "", script).split(";")[:-1]:
            self.execute(statement)

    def select(self, statement):
        reply = json.loads(self.execute(statement + " FORMAT JSONCompact"))
        return [tuple(row) for row in reply["data"]]
