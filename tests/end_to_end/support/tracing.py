"""Watching and spoiling an agent's syncs, with strace."""

import os
import shutil
import subprocess

import pytest


def traced(trace_path, *faults):
    """Options for `start_agent`. With -D the agent stays our own child."""
    trial = ["strace", "-o", trace_path, "true"]
    if not shutil.which("strace") or subprocess.run(trial).returncode:
        pytest.skip("needs strace, and leave to trace")
    # LeakSanitizer cannot run under a tracer.
    options = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    return {"environment": {"ASAN_OPTIONS": options}, "wrapper": [
        "strace", "-D", "-f", "-y", "-o", trace_path, "-e", "trace=fsync,fdatasync", *faults]}
