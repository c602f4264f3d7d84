"""A fleet whose devices come and go in real time, and a collector that counts its results."""

import contextlib
import http.client
import http.server
import json
import random
import socket
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator

from contestant import LOOPBACK, Site
from errors import BenchmarkError

SERIES = "temperature", "humidity", "power.voltage", "power.current"
UPLOAD_SECONDS = 10
UPLOADS_PER_SECOND = 40
DEVICES_PRESENT = UPLOAD_SECONDS * UPLOADS_PER_SECOND


def _line(**record: object) -> str:
    return json.dumps(record) + "\n"


class Fleet:
    """Each upload has a connection of its own. A device that leaves is replaced by a new one."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._random = random.Random(1)
        self.devices = 0
        self.sound_readings = 0
        self._present = deque(self._new_device() for _ in range(DEVICES_PRESENT))

    def upload(self) -> str:
        """Sends for the device whose turn it is, and returns its name."""
        device = self._present.popleft()
        self._present.append(self._new_device() if self._chance(1 / 3) else device)
        now = time.time()
        # A few have been away, and their readings revise windows or open old ones.
        end = now - 120 if self._chance(0.05) else now
        lines = [
            _line(device_id=device, ts=end - second, name=name, value=self._random.random(),
                  message_id=uuid.uuid4().hex)
            for second in range(UPLOAD_SECONDS)
            for name in SERIES
        ]
        sound = len(lines)
        if self._chance(0.05):
            wrong_time = now + self._random.choice((-86_400, 86_400))
            lines += [_line(device_id=f"{device}-unset", ts=wrong_time, value=1), '{"device_id":\n']
        send = self._stream if self._chance(0.2) else self._post
        # A sender that misses its reply sends again.
        for _ in range(2 if self._chance(0.05) else 1):
            if (accepted := send("".join(lines).encode())) != sound:
                raise BenchmarkError(f"{accepted} records of {sound} were accepted")
        self.sound_readings += sound
        return device

    def close_windows(self, devices: list[str]) -> None:
        end = time.time() + UPLOAD_SECONDS
        self._post("".join(_line(device_id=each, watermark=end) for each in devices).encode())

    def _new_device(self) -> str:
        self.devices += 1
        return f"dev-{self.devices:06}"

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _post(self, body: bytes) -> int:
        connection = http.client.HTTPConnection(LOOPBACK, self._site.http_port, timeout=60)
        with contextlib.closing(connection):
            connection.request("POST", "/v1/events", body, {"Idempotency-Key": uuid.uuid4().hex})
            return _accepted(connection.getresponse().read())

    def _stream(self, body: bytes) -> int:
        with socket.create_connection((LOOPBACK, self._site.tcp_port), timeout=60) as connection:
            connection.sendall(body)
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as replies:
                return _accepted(replies.readline())


def _accepted(receipt: bytes) -> int:
    try:
        return int(json.loads(receipt)["accepted"])
    except (ValueError, KeyError) as error:
        raise BenchmarkError(f"an upload was refused: {receipt!r}") from error


class Collector(http.server.ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.readings = 0
        self._counts: dict[tuple[str, str, int], int] = {}

    @contextlib.contextmanager
    def serving(self) -> Iterator[int]:
        threading.Thread(target=self.serve_forever).start()
        try:
            yield self.server_port
        finally:
            self.shutdown()
            self.server_close()

    def receive(self, body: bytes) -> None:
        """A window's panes come in order, and each replaces the last."""
        for result in map(json.loads, body.splitlines()):
            if result["type"] == "window":
                window = result["device"], result["name"], result["start"]
                self.readings += result["count"] - self._counts.get(window, 0)
                self._counts[window] = result["count"]


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Collector

    def do_POST(self) -> None:
        self.server.receive(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response_only(http.client.NO_CONTENT)
        self.end_headers()
