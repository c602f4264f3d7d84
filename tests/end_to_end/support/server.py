"""Another project's server, started from a folder of its own on a port of loopback."""

import socket
import subprocess
import urllib.error
import urllib.request

from support.program import TIMEOUT_SECONDS
from support.waiting import wait_for

START_SECONDS = 4 * TIMEOUT_SECONDS


def reserve_port():
    """A bound socket that never listens lets a server in, and keeps others out."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """Subclasses give `command`, which also writes the configuration."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self._reservations = []
        self.port = self.reserve_port()
        self._log_path = folder / "server.log"
        self._process = None

    def reserve_port(self):
        self._reservations.append(reserve_port())
        return self._reservations[-1].getsockname()[1]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self):
        with self._log_path.open("ab") as log:
            self._process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log,
                                             stderr=log, stdin=subprocess.DEVNULL)
        wait_for(self._is_listening, f"{type(self).__name__} to listen", START_SECONDS)
        return self

    def _is_listening(self):
        assert self._process.poll() is None, self.log()
        return all(map(is_open, self.client_ports()))

    def client_ports(self):
        return [self.port]

    def log(self):
        return self._log_path.read_text(errors="replace")

    def stop(self):
        self._process.terminate()
        self._process.wait(START_SECONDS)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def http(self, target, body):
        """Posts, and returns the text of a successful reply."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{target}", body.encode(),
                             TIMEOUT_SECONDS) as reply:
                return reply.read().decode()
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{error.read().decode()} for {body}") from None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process:
            self.kill()
        for reservation in self._reservations:
            reservation.close()
