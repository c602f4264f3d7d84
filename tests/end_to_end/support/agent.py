"""A real agent on ports of its own choosing."""

import os
import re
import signal
import subprocess
from pathlib import Path

from support.program import BINARY, TIMEOUT_SECONDS, check_for_sanitizer_reports, run
from support.records import parse
from support.waiting import wait_for
from support.wire import Connection, request


def agent_flags(state_dir, *flags):
    """Fills in free ports, and `--max-offline off` because the tests' fixed times are old."""
    defaults = {"--http": "127.0.0.1:0", "--tcp": "127.0.0.1:0", "--admin": "127.0.0.1:0",
                "--state-dir": state_dir, "--max-offline": "off"}
    missing = [word for flag, value in defaults.items() if flag not in flags and value
               for word in (flag, value)]
    return [str(word) for word in (*missing, *flags)]


def folder_contents(folder):
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


class Agent:
    def __init__(self, files, state_dir, flags, environment=None, wrapper=()):
        """Standard output and error are kept in `files` with the suffixes .out and .log."""
        self.state_dir = state_dir
        self.ended = False
        self.tls = None  # The client's SSLContext for uploads.
        self._output_path = files.with_suffix(".out")
        self._log_path = files.with_suffix(".log")
        with self._output_path.open("wb") as output, self._log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [*wrapper, BINARY, *agent_flags(state_dir, *flags)], stdin=subprocess.DEVNULL,
                stdout=output, stderr=log, env={**os.environ, **(environment or {})})

    def wait_until_listening(self):
        def announcement():
            assert self.process.poll() is None, self.log()
            return re.search(r"listening on (.*?);.*\n", self.log())

        listeners = wait_for(announcement, "the agent to listen")[1]
        self.ports = {name: int(port) for name, port in re.findall(r"(\w+) \S+:(\d+)", listeners)}

    def log(self):
        return self._log_path.read_text(errors="replace")

    def output(self):
        """The records on standard output so far."""
        written = self._output_path.read_bytes()
        return parse(written[:written.rfind(b"\n") + 1])

    def wait_for_output(self, count):
        wait_for(lambda: len(self.output()) >= count, f"{count} records on standard output")
        return self.output()

    def connect(self, listener="http"):
        if self.ended:
            raise ConnectionRefusedError("the agent has ended, and its ports may be another's")
        return Connection(self.ports[listener], None if listener == "admin" else self.tls)

    def post(self, body, headers=None, target="/v1/events"):
        with self.connect() as connection:
            return connection.exchange(request(body, headers, target))

    def upload(self, body, headers=None, target="/v1/events"):
        """Posts, expects a 200, and returns the receipt."""
        reply = self.post(body, headers, target)
        assert reply.status == 200, reply
        return reply.json

    def upload_patiently(self, body):
        """Retries after a 503, as a sender should."""
        def attempt():
            reply = self.post(body)
            assert reply.status in (200, 503), reply
            return reply.status == 200 and reply.json

        return wait_for(attempt, "the agent to take an upload")

    def send_tcp(self, body):
        with self.connect("tcp") as connection:
            connection.send(body)
            return connection.receipt()

    def get(self, path, headers=None):
        with self.connect("admin") as connection:
            return connection.exchange(request(b"", headers, path, "GET"))

    def status(self):
        return self.get("/status").json

    def memory_kib(self, measure="VmRSS"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(measure + r":\s*(\d+) kB", status)[1])

    def peak_memory_mib(self):
        return self.memory_kib("VmHWM") / 1024

    def reload(self):
        """Sends SIGHUP, and returns what was logged until it had taken effect."""
        start = len(self.log())
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "reload finished" in self.log()[start:], "the reload")
        return self.log()[start:]

    def wait_for_exit(self):
        self.ended = True
        try:
            status = self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()
        check_for_sanitizer_reports(self.log())
        return status

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        assert self.wait_for_exit() == 0, self.log()

    def kill(self):
        self.process.kill()
        assert self.wait_for_exit() == -signal.SIGKILL, self.log()

    def state(self, action, status=0):
        return run("state", action, "--state-dir", self.state_dir, status=status).stdout

    def finish(self):
        """Stops, and returns what was printed and then all that was not yet sent."""
        self.stop()
        return self.output() + parse(self.state("export"))
