"""Runs the binary under test for commands that end by themselves."""

import os
import subprocess
from pathlib import Path

import pytest

from support.records import encode, parse

REPOSITORY = Path(__file__).resolve().parents[3]
BINARY = str(Path(os.environ.get("TIDEMARK", REPOSITORY / "build/tidemark")).resolve())
SANITIZED = os.environ.get("TIDEMARK_SANITIZED") == "1"
TIMEOUT_SECONDS = 120 if SANITIZED else 30


def check_for_sanitizer_reports(log):
    """UBSan carries on after a report, and a killed process has no exit status to show one."""
    assert "Sanitizer" not in log and "runtime error:" not in log, log


def run(*arguments, stdin=b"", status=0):
    """Returns the finished process, with its output as text. A status of None allows 0 and 1."""
    done = subprocess.run([BINARY, *map(str, arguments)], input=stdin, capture_output=True,
                          timeout=TIMEOUT_SECONDS)
    done.stdout = done.stdout.decode()
    done.stderr = done.stderr.decode(errors="replace")
    check_for_sanitizer_reports(done.stderr)
    assert done.returncode in ((0, 1) if status is None else (status,)), done.stderr
    return done


def replay(uploads, *flags, status=0):
    return parse(run("replay", *flags, "-", stdin=encode(uploads), status=status).stdout)


def shared(name):
    """A path among the data kept beside the repository. Skips the test if it is absent."""
    path = REPOSITORY.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent")
    return path
