"""Clients that send exactly the bytes they are given."""

import base64
import json
import socket
from dataclasses import dataclass

from support.program import TIMEOUT_SECONDS
from support.records import encode


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body.decode())


def head(headers, target="/v1/events", method="POST"):
    lines = [f"{method} {target} HTTP/1.1", "Host: localhost"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def request(body, headers=None, target="/v1/events", method="POST"):
    body = encode(body)
    return head({"Content-Length": len(body), **(headers or {})}, target, method) + body


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def chunked(body, size):
    parts = [body[at:at + size] for at in range(0, len(body), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])


class Connection:
    def __init__(self, port, tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self._incoming = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._incoming.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(encode(data))

    def reply(self):
        """The next HTTP reply. Raises ConnectionError if the connection ends instead."""
        status_line = self._incoming.readline()
        if not status_line:
            raise ConnectionError("closed with no reply")
        headers = {}
        while line := self._incoming.readline().strip():
            name, _, value = line.decode().partition(":")
            headers[name.lower()] = value.strip()
        body = self._incoming.read(int(headers.get("content-length", 0)))
        return Reply(int(status_line.split()[1]), headers, body)

    def exchange(self, data):
        self.send(data)
        return self.reply()

    def rest(self):
        """All that arrives until the agent ends the connection."""
        try:
            return self._incoming.read()
        except ConnectionResetError:
            return b""

    def receipt(self):
        """Shuts down the write side of a TCP connection, and returns the one line that follows."""
        socket.socket.shutdown(self.socket, socket.SHUT_WR)  # TLS's own would stop decrypting.
        line = self.rest()
        if not line:
            raise ConnectionError("closed with no receipt")
        assert line.endswith(b"\n") and line.count(b"\n") == 1, line
        return json.loads(line.decode())
