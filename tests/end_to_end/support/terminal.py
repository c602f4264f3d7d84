"""A reader's shell, with the manual's ports and system folders swapped for private ones."""

import os
import re
import shlex
import signal
import subprocess
from contextlib import ExitStack, suppress

from support.broker import Broker
from support.clickhouse import ClickHouse
from support.influxdb import InfluxDb
from support.program import BINARY, REPOSITORY, TIMEOUT_SECONDS, check_for_sanitizer_reports
from support.sdks import MODULES
from support.server import reserve_port
from support.waiting import wait_for

ADDRESS = re.compile(r"\b(?:(127\.0\.0\.1|0\.0\.0\.0|localhost):(\d+)|[\w.-]+\.example\b(?::\d+)?)")
UNSWAPPED = re.compile(r"://|\b847[012]\b")
SYSTEM_FOLDER = re.compile(r"(?<![\w./])/(?:etc|tmp|var)/")
STARTS_AGENT = re.compile(r"(build/)?tidemark(?!.* --(check|help|version)\b)( +[-&].*)?")
# A page that names a server's usual port gets that server, and a client that finds it.
SERVERS = {"1883": (Broker, "mosquitto_pub", "-h 127.0.0.1 -p {0.port}"),
           "8123": (ClickHouse, "clickhouse-client", "--host 127.0.0.1 --port {0.native_port}"),
           "8086": (InfluxDb, "influx", "-host 127.0.0.1 -port {0.port}")}
TIDEMARK = """
case " $* " in
  *" --check "*) ;;
  " status "*) set -- status --admin 127.0.0.1:8472 "${@:2}" ;;
  " simulate "*) set -- simulate --to http://127.0.0.1:8470/v1/events "${@:2}" ;;
  " -"* | "  ") set -- --http 127.0.0.1:8470 --tcp 127.0.0.1:8471 --admin 127.0.0.1:8472 "$@" ;;
esac
"""
STOP_AGENT = 'for job in $(jobs -pr); do kill $job; done; [ -z "$!" ] || wait $!'


class Terminal(ExitStack):
    """One bash, which ends at the first command that fails."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._home = folder / "home"
        self._ports = {}
        self._originals = {}
        self._printed_path = folder / "printed"
        self._block_start = 0

    def open(self, text):
        """Prepares for the commands in `text`."""
        for name in ("home/build", "root/etc/tidemark", "root/tmp", "root/var/lib"):
            (self._folder / name).mkdir(parents=True)
        (self._home / "packaging").symlink_to(REPOSITORY / "packaging")
        (self._home / ".curlrc").write_text("no-progress-meter\n")  # As on a terminal.
        for port, (kind, client, flags) in SERVERS.items():
            if f":{port}" in text:
                server = self.enter_context(kind(self._folder / kind.__name__)).start()
                self._ports[port] = server.port
                self._add_program(client, f'exec /usr/bin/{client} {flags.format(server)} "$@"')
        self._add_program("tidemark", self._swap(TIDEMARK) + f'exec {shlex.quote(BINARY)} "$@"')
        with self._printed_path.open("ab") as printed:
            self._shell = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail"], cwd=self._home, start_new_session=True,
                stdin=subprocess.PIPE, stdout=printed, stderr=printed, text=True,
                env=self._environment())
        self.callback(self._kill)

    def _environment(self):
        """With no proxy, and no state folder but the one under this home."""
        kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        return {**kept, "PATH": f"{self._home}/build:{os.environ['PATH']}", "HOME": self._home,
                "NODE_PATH": MODULES, "LANG": "C.UTF-8"}

    def _add_program(self, name, script):
        (self._home / "build" / name).write_text(f"#!/bin/bash\n{script}\n")
        (self._home / "build" / name).chmod(0o755)

    def _swap_address(self, match):
        key = match[2] or match[0]
        if key not in self._ports:
            self._ports[key] = self.enter_context(reserve_port()).getsockname()[1]
        address = f"{match[1] or '127.0.0.1'}:{self._ports[key]}"
        self._originals[address] = match[0]
        return address

    def _swap(self, text):
        assert not UNSWAPPED.search(re.sub("(://)?" + ADDRESS.pattern, "", text)), (
            f"write each address as 127.0.0.1:PORT, or as a host in .example:\n{text}")
        text = SYSTEM_FOLDER.sub(lambda match: f"{self._folder}/root{match[0]}", text)
        return ADDRESS.sub(self._swap_address, text)

    def write(self, name, text):
        path = self._home / self._swap(name)
        path.write_text(self._swap(text))

    def printed(self):
        """Since the last block began, as the reader would see it."""
        text = self._printed_path.read_bytes()[self._block_start:].decode(errors="replace")
        text = ADDRESS.sub(lambda match: self._originals.get(match[0], match[0]), text)
        return text.replace(f"{self._folder}/root", "")

    def run(self, block):
        """An agent runs on, as if in a terminal of its own, until a block starts another."""
        script = self._swap(block.text.rstrip())
        starts_agent = any(map(STARTS_AGENT.fullmatch, block.commands))
        if starts_agent:
            self._execute(STOP_AGENT)
        if STARTS_AGENT.fullmatch(block.commands[-1]) and not script.endswith("&"):
            script += " &"
        self._block_start = self._printed_path.stat().st_size
        self._execute(script)
        if starts_agent:
            news = wait_for(lambda: re.search("listening on|tidemark: error", self.printed()),
                            "the agent to start")
            assert news[0] == "listening on", f"the agent did not start:\n{script}"

    def finish(self):
        self._execute(STOP_AGENT)
        check_for_sanitizer_reports(self._printed_path.read_text(errors="replace"))

    def _execute(self, script):
        path, done = self._folder / "block.sh", self._folder / "done"
        path.write_text(script + "\n")
        done.unlink(missing_ok=True)
        print(f". {path} </dev/null; : >{done}", file=self._shell.stdin, flush=True)
        wait_for(lambda: done.exists() or self._shell.poll() is not None, script)
        assert done.exists(), f"exit status {self._shell.returncode} from:\n{script}"

    def _kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate(timeout=TIMEOUT_SECONDS)
        print(self._printed_path.read_text(errors="replace"))  # Shown if the test failed.
