"""Flags, help, starting and stopping."""

import signal
import socket
import subprocess

import pytest

from support.agent import agent_flags
from support.program import BINARY, TIMEOUT_SECONDS, run
from support.records import counts, encode, now, reading

WRONG_ENGINE_FLAGS = [
    "--windwo 1m", "--window", "--window 0", "--window 5", "--window 1fortnight",
    "--window 99999999999999999999d", "--max-delay soon", "--max-lateness -1s", "--idle never",
    "--aggregate median", "--time-unit days", "--timezone Mars/Olympus", "--shards 0",
    "--shards many", "--dedup 1", "--max-future 5",
]
WRONG_AGENT_FLAGS = [
    "--http nonsense", "--tcp 127.0.0.1:70000", "--admin 127.0.0.1", "--upstream ftp://127.0.0.1/",
    "--side-output http://", "--max-memory 1KiB", "--max-disk lots", "--max-body 0",
    "--fsync sometimes", "--upstream-batch -1", "--upstream-linger 5", "--checkpoint-interval x",
]


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


@pytest.mark.parametrize("wrong", WRONG_ENGINE_FLAGS + WRONG_AGENT_FLAGS)
def test_a_wrong_flag_of_the_agent_names_itself_and_creates_nothing(tmp_path, wrong):
    done = run(*agent_flags(tmp_path / "state", *wrong.split()), status=2)
    assert wrong.split()[0] in done.stderr and not done.stdout
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("command, wrong", [
    *[("replay -", wrong) for wrong in WRONG_ENGINE_FLAGS], ("replay -", "--http off"),
    ("replay -", "--device-field a++b"),
    ("simulate --to -", "--devices 0"), ("simulate --to -", "--disorder 150%"),
    ("simulate --to -", "--start noon"), ("simulate", "--to nowhere"), ("state", "--stat-dir x"),
])
def test_a_wrong_flag_of_a_command_names_itself(command, wrong):
    assert wrong.split()[0] in run(*command.split(), *wrong.split(), status=2).stderr


def test_an_unknown_command_names_itself(tmp_path):
    assert "replya" in run("replya", *agent_flags(tmp_path), status=2).stderr


def test_help_shows_the_defaults_and_the_other_commands():
    text = run("--help").stdout
    lines = {line.split()[0]: line for line in text.splitlines() if line.startswith("  --")}
    for flag, default in {
        "--http": "127.0.0.1:8470", "--tcp": "127.0.0.1:8471", "--admin": "127.0.0.1:8472",
        "--window": "1m", "--max-delay": "5s", "--max-lateness": "auto", "--idle": "1m",
        "--max-future": "5m", "--max-offline": "7d", "--dedup": "7d", "--fsync": "always",
        "--checkpoint-interval": "5m", "--max-memory": "1GiB", "--max-disk": "4GiB",
        "--max-body": "16MiB", "--aggregate": "count,sum,min,max,mean",
    }.items():
        assert f"[{default}" in lines[flag]
    assert all(f"tidemark {command}" in text for command in ("replay", "simulate", "state"))


@pytest.mark.parametrize("command", ["replay", "simulate", "state"])
def test_each_command_has_its_own_help(command):
    assert f"Usage: tidemark {command}" in run(command, "--help").stdout


@pytest.mark.parametrize("flag", ["--http", "--tcp", "--admin"])
def test_a_port_in_use_is_a_clear_failure(tmp_path, busy_port, flag):
    message = run(*agent_flags(tmp_path, flag, f"127.0.0.1:{busy_port}"), status=1).stderr
    assert f"127.0.0.1:{busy_port}" in message and "in use" in message


@pytest.mark.parametrize("flag", ["--http", "--tcp", "--admin"])
def test_a_listener_off_loopback_is_refused_before_binding(tmp_path, busy_port, flag):
    # The port is taken, so an attempt to bind shows as status 1 and nothing is ever exposed.
    flags = agent_flags(tmp_path, flag, f"0.0.0.0:{busy_port}")
    refusal = run(*flags, status=2).stderr
    assert flag in refusal and "--allow-anonymous" in refusal
    assert "in use" in run(*flags, "--allow-anonymous", status=1).stderr


def test_listeners_can_be_off(start_agent):
    assert set(start_agent("--tcp", "off", "--admin", "off").ports) == {"http"}


def test_the_admin_port_reports_health_and_takes_no_uploads(start_agent):
    agent = start_agent()
    expected = {"/healthz": 200, "/readyz": 200, "/status": 200, "/v1/events": 404}
    assert {path: agent.get(path).status for path in expected} == expected


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_stop_is_clean_and_closes_no_window(start_agent, how):
    agent = start_agent()
    agent.upload(reading(now()))
    agent.stop(how)
    assert agent.output() == []
    assert counts(start_agent().finish()) == {"d": 1}


def test_a_restart_can_take_the_same_port_at_once(start_agent):
    agent = start_agent()
    agent.upload(reading(0), {"Connection": "close"})
    agent.stop()
    start_agent("--http", f"127.0.0.1:{agent.ports['http']}").upload(reading(0))


@pytest.mark.parametrize("variable, folder", [("STATE_DIRECTORY", "."),
                                              ("XDG_STATE_HOME", "tidemark")])
def test_the_environment_names_the_state_folder(start_agent, tmp_path, monkeypatch, variable,
                                                folder):
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(variable, str(tmp_path / "home"))
    start_agent(state_dir=None).stop()
    run("state", "verify", "--state-dir", tmp_path / "home" / folder)


def test_a_state_folder_that_cannot_be_made_is_a_clear_failure(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in run(*agent_flags(tmp_path / "file/state"), status=1).stderr


@pytest.mark.parametrize("command", ["replay -", "inspect -", "simulate --to - --devices 1",
                                     "status --over 0 --admin 127.0.0.1:{admin}", "--help"])
def test_output_that_cannot_be_written_is_a_failure(start_agent, command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([BINARY, *command.format(**start_agent().ports).split()],
                              input=encode(reading(0)), stdout=full, stderr=subprocess.PIPE,
                              timeout=TIMEOUT_SECONDS)
    assert done.returncode == 1 and b"standard output: No space left" in done.stderr
