"""The pages and completions that are made from the flags."""

import os
import pty
import re
import subprocess
import sys
from functools import cache

import pytest

from support.program import BINARY, REPOSITORY, TIMEOUT_SECONDS, run

GENERATOR = "packaging/manuals/generate.py"
COMPLETIONS = [
    ("--max-del", "--max-delay"), ("rep", "replay"), ("simulate --dev", "simulate --devices"),
    ("state ver", "state verify"), ("--panes re", "--panes retracting"),
    ("--panes=re", "--panes=retracting"), ("--lookup sit", "--lookup sites.csv"),
    ("--side-output dr", "--side-output drop"), ("--state-dir s", "--state-dir saved"),
    ("replay --window 1m sit", "replay --window 1m sites.csv"),
    ("--window 1m --shar", "--window 1m --shards"),
    # Nothing fits these.
    ("replay --upstream-b", "replay --upstream-b"), ("--window sit", "--window sit"),
]


@cache
def generated(name):
    return subprocess.check_output([sys.executable, REPOSITORY / GENERATOR, name, BINARY],
                                   text=True)


def test_the_page_of_flags_is_current():
    assert (REPOSITORY / "docs/flags.md").read_text() == generated("markdown"), (
        f"run: python3 {GENERATOR} markdown build/tidemark > docs/flags.md")


def test_the_man_page_renders_with_every_command_and_flag():
    done = subprocess.run(["man", "--warnings", "--local-file", "-"], input=generated("man"),
                          capture_output=True, text=True, check=True,
                          env={**os.environ, "LC_ALL": "C.UTF-8"})
    assert done.stderr == ""
    commands = re.findall(r'\{"(\w+)", run_\w+\}', (REPOSITORY / "agent/main.cpp").read_text())
    assert "replay" in commands
    for command in ["", *commands]:
        section = done.stdout[done.stdout.index(f"\nTIDEMARK {command.upper()}\n" if command
                                                else "\nDESCRIPTION\n"):]
        flags = re.findall(r"^  (--[\w-]+)", run(*command.split(), "--help").stdout, re.MULTILINE)
        assert flags and set(flags) <= set(re.findall(r"--[\w-]+", section))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sites.csv").touch()
    (tmp_path / "saved").mkdir()
    return tmp_path


@pytest.mark.parametrize("shell, setup", [
    ("bash --norc", "source _tidemark"),
    ("zsh -f", "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
], ids=["bash", "zsh"])
def test_tab_completes_at_a_terminal(folder, shell, setup):
    (folder / "_tidemark").write_text(generated(shell.split()[0]))
    keyboard, terminal = pty.openpty()
    keys = [setup, 'tidemark() { echo "$*" >>typed; }',
            *(f"tidemark {typed}\t" for typed, _ in COMPLETIONS), "exit\n"]
    with subprocess.Popen([*shell.split(), "-i"], stdin=terminal, stdout=terminal, stderr=terminal,
                          cwd=folder, start_new_session=True,
                          env={"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "vt100"}):
        os.close(terminal)
        os.write(keyboard, "\n".join(keys).encode())
        # Reads the screen until the shell has gone.
        subprocess.run(["cat"], stdin=keyboard, capture_output=True, timeout=TIMEOUT_SECONDS)
        os.close(keyboard)
    lines = (folder / "typed").read_text().splitlines()
    assert [line.rstrip("/") for line in lines] == [whole for _, whole in COMPLETIONS]


@pytest.mark.parametrize("typed, whole", COMPLETIONS)
def test_fish_completes(folder, typed, whole):
    (folder / "completions").write_text(generated("fish"))
    script = f"function tidemark; end; source completions; complete -C 'tidemark {typed}'"
    offers = subprocess.check_output(
        ["fish", "-c", script], cwd=folder, text=True,
        env={"PATH": os.environ["PATH"], "HOME": str(folder / "saved")})
    words = [line.split("\t")[0].rstrip("/") for line in offers.splitlines()]
    assert words == ([] if typed == whole else whole.split()[-1:])
