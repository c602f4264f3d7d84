"""An HTTP collector whose answers a test chooses."""

import gzip
import socket
import ssl
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import zstandard

from support.records import parse
from support.waiting import wait_for

LOST_REPLY = "lost reply"  # The collector keeps the POST, and hangs up without saying so.


@dataclass
class Post:
    path: str
    headers: dict
    body: bytes
    client_port: int
    arrival: float
    answer: object = None

    @property
    def key(self):
        return self.headers["Idempotency-Key"]

    @property
    def kept(self):
        return self.answer == LOST_REPLY or 200 <= self.answer < 300

    @cached_property
    def records(self):
        decode = {None: bytes, "gzip": gzip.decompress, "zstd": zstandard.decompress}
        return parse(decode[self.headers["Content-Encoding"]](self.body))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        collector = self.server
        length = int(self.headers["Content-Length"])
        post = Post(self.path, self.headers, self.rfile.read(length), self.client_address[1],
                    time.monotonic())
        if len(post.body) < length:
            raise ConnectionError("the sender went away")
        with collector.lock:
            answer = collector.answer
            post.answer = answer(post) if callable(answer) else answer
            collector.posts.append(post)
        if post.answer == LOST_REPLY:
            self.close_connection = True
            return
        self.send_response(post.answer)
        body = collector.reply_body(post)
        for name, value in {"Content-Length": len(body), **collector.reply_headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Collector(ThreadingHTTPServer):
    """Holds its port from the start, and refuses connections until `come_up`.

    `answer` is a status, LOST_REPLY, or a function from a Post to either.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.socket.bind(self.server_address)
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}/ingest"
        self.answer = 200
        self.reply_headers = {}
        self.reply_body = lambda post: b""
        self._tls = None
        self.posts = []
        self.lock = threading.Lock()
        self._thread = None

    def come_up(self):
        self.socket.listen(socket.SOMAXCONN)
        self._thread = threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()

    def use_tls(self, context):
        self._tls = context
        self.url = self.url.replace("http:", "https:")

    def finish_request(self, request, client_address):
        if not self._tls:
            return super().finish_request(request, client_address)
        with self._tls.wrap_socket(request, server_side=True) as secured:
            return super().finish_request(secured, client_address)

    def close(self):
        if self._thread:
            self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], (ConnectionError, ssl.SSLError)):
            super().handle_error(request, client_address)

    def records(self):
        """What was kept, in order. A POST with a known Idempotency-Key counts once."""
        kept = {post.key: post for post in list(self.posts) if post.kept}
        return [record for post in kept.values() for record in post.records]

    def wait_for_records(self, count):
        wait_for(lambda: len(self.records()) >= count, f"{count} records at the collector")
        return self.records()

    def wait_for_posts(self, count):
        wait_for(lambda: len(self.posts) >= count, f"{count} POSTs to the collector")

    def check_resent_posts_are_identical(self):
        first_bodies = {}
        for post in list(self.posts):
            assert first_bodies.setdefault(post.key, post.body) == post.body
