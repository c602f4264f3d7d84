"""Runs the scripts in sdks/, which send through their makers' own Node libraries."""

import json
import os
import subprocess

import pytest

from support.program import REPOSITORY, TIMEOUT_SECONDS

MODULES = REPOSITORY / "build/sdks/node_modules"


def run_sdk(script, agent, token, listener="http", environment=None):
    """The script gets the agent's port and the token, and prints its outcome as JSON."""
    if not MODULES.exists():
        pytest.skip("./dev test installs the SDKs")
    # With no proxy settings, it can reach only the port that it is given.
    done = subprocess.run(
        ["node", REPOSITORY / "tests/end_to_end/sdks" / script, str(agent.ports[listener]), token],
        env={"PATH": os.environ["PATH"], "NODE_PATH": MODULES, **(environment or {})},
        capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
