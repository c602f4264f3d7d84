"""Debian's mosquitto, and a network to it that a test can spoil."""

import contextlib
import getpass
import socket
import subprocess
import threading

from support.program import TIMEOUT_SECONDS
from support.records import encode
from support.server import Server


def _packet(first_byte, body):
    header, length = [first_byte], len(body)
    while length >= 128:
        header.append(length % 128 + 128)
        length //= 128
    return bytes([*header, length]) + body


def _text(text):
    return len(text.encode()).to_bytes(2, "big") + text.encode()


class Broker(Server):
    """Publishers use `port`. Lines added to `configuration` take effect at the next start."""

    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.configuration = ["per_listener_settings true", f"user {getpass.getuser()}",
                              "log_type all", "max_queued_messages 0", "set_tcp_nodelay true",
                              f"listener {self.port} 127.0.0.1", "allow_anonymous true"]

    def command(self):
        text = "\n".join(self.configuration) + "\n"
        return ["/usr/sbin/mosquitto", "-c", self.write("mosquitto.conf", text)]

    def publish(self, topic, *payloads, qos=1, retain=False):
        """Returns once the broker has them."""
        hello = _packet(0x10, _text("MQTT") + b"\4\2\0\0" + _text("publisher"))
        messages = [_packet(0x30 | qos << 1 | retain, _text(topic) +
                            (number.to_bytes(2, "big") if qos else b"") + encode(payload))
                    for number, payload in enumerate(payloads, 1)]
        with socket.create_connection(("127.0.0.1", self.port), TIMEOUT_SECONDS) as connection:
            connection.sendall(b"".join([hello, *messages, _packet(0xE0, b"")]))
            replies = connection.makefile("rb").read()
        assert len(replies) == 4 * (1 + qos * len(payloads))

    def password_file(self, user, password):
        path = self.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", path, user, password], check=True)
        return path

    def acknowledgements(self):
        return self.log().count("Received PUBACK from tidemark")


class Link:
    """Passes connections on to a port. While `is_deaf`, what clients send is lost."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"mqtt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_deaf = False
        self.lost = b""
        self._sockets = []
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def _accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.is_deaf = False
                server = socket.create_connection(("127.0.0.1", port))
                self._sockets += [client, server]
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink, is_from_client):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if is_from_client and self.is_deaf:
                    self.lost += data
                else:
                    sink.sendall(data)
        self._shut(source, sink)

    @staticmethod
    def _shut(*sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def cut(self):
        """The next connection hears again."""
        self._shut(*self._sockets)

    def close(self):
        self._shut(self._listener, *self._sockets)
        for each in (self._listener, *self._sockets):
            each.close()
