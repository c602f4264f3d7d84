"""Debian's tinyproxy."""

from support.server import Server


class Proxy(Server):
    def command(self):
        return ["tinyproxy", "-d", "-c", self.write("tinyproxy.conf", f"""
Listen 127.0.0.1
Port {self.port}
BasicAuth gateway sesame
LogLevel Connect
""")]
