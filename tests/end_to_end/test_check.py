"""--check: what it refuses, what it prints, and that it touches nothing."""

import socket
import tomllib

import pytest

from support.agent import agent_flags, folder_contents
from support.program import replay, run
from support.records import reading


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))


def check(*flags):
    return run("--check", *flags).stdout


def test_it_opens_no_port_and_creates_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        check("--http", f"127.0.0.1:{holder.getsockname()[1]}", "--side-output", "state/side")
    assert list(tmp_path.iterdir()) == []


def test_it_leaves_a_state_folder_alone_even_while_in_use(start_agent):
    agent = start_agent()
    check("--state-dir", agent.state_dir)
    agent.stop()
    before = folder_contents(agent.state_dir)
    check("--state-dir", agent.state_dir, "--window", "1h")
    assert folder_contents(agent.state_dir) == before


def test_it_shows_which_layer_won_and_the_defaults(tmp_path):
    (tmp_path / "t.toml").write_text('preset = "segment"\nid-field = "i"\nmax-disk = "1GiB"\n')
    lines = check("--config", "t.toml", "--max-disk", "2GiB", "--max-memory", "64MiB").splitlines()
    assert {'max-disk = "2GiB"  # from a flag', 'id-field = "i"  # from the file',
            'records-field = "batch"  # from the preset', "# window: 1m", "# max-body: 2MiB",
            f"# state-dir: {tmp_path}/state"} <= set(lines)


@pytest.mark.parametrize("flags", [
    [], ["--window", "10s"], ["--session-gap", "3s"], ["--window", "none"],
    ["--preset", "tasmota", "--time-field", "ts", "--name-field", "name", "--per-record=false"],
    ["--source", 'a "b" \\ ü\t#'],
], ids=" ".join)
def test_what_it_prints_means_the_same_from_another_folder(tmp_path, monkeypatch, flags):
    (tmp_path / "sites.csv").write_text("device_id,site\nd,north\n")
    (tmp_path / "t.toml").write_text("""
        window = "2m"
        slide = "1m"
        lookup = "sites.csv"
        fields = "!rssi"
        mqtt-topic = ["a/+", "b,c/#"]
        [query.sliding]
        aggregate = ["count", "max"]
        alert = "count > 1"
        [query."by site"]
        session-gap = "7s"
        group-by = "site"
        fields = "temp*"
        where = "site == 'north'"
    """)
    flags = ["--config", "t.toml", *flags]
    records = [reading(second, rssi=3, other=4) for second in (0, 1, 5, 70)]
    expected, printed = replay(records, *flags), check(*flags)
    assert {record["query"] for record in expected} == {"sliding", "by site"}

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    (tmp_path / "elsewhere/printed.toml").write_text(printed)
    assert sorted(replay(records, "--config", "printed.toml"), key=str) == sorted(expected, key=str)
    assert tomllib.loads(check("--config", "printed.toml")) == tomllib.loads(printed)
    assert tomllib.loads(printed)["mqtt-topic"] == ["a/+", "b,c/#"]


def test_it_prints_no_secret_and_the_gaps_cannot_be_overlooked(tmp_path, token_file):
    (tmp_path / "login").write_text("user:SECRET\n")
    printed = check(*token_file("SECRET"), "--upstream-credentials-file", "login",
                    "--upstream", "https://a.example/hooks/SECRET",
                    "--upstream-header", "X-Key: SECRET",
                    "--side-output", "http://b.example?key=SECRET")
    assert "SECRET" not in printed
    assert tomllib.loads(printed)["upstream"] == "https://a.example/<hidden>"
    (tmp_path / "printed.toml").write_text(printed)
    assert "put back" in run("--check", "--config", "printed.toml", status=2).stderr


@pytest.mark.parametrize("flags, message", [
    ("--windwo 1m", "did you mean --window?"),
    ("--config typo.toml", "did you mean upstream?"),
    ("--config check.toml", "no such key"),
    ("--token-file absent", "--token-file"),
    ("--token-file broken", "--token-file"),
    ("--tls-cert broken --tls-key broken", "broken"),
    ("--lookup absent", "--lookup"),
    ("--upstream https://a.example --upstream-ca broken", "broken"),
    ("--upstream https://a.example --upstream-credentials-file absent", "absent"),
    ("--mqtt mqtt://a.example --mqtt-topic t --mqtt-credentials-file absent", "absent"),
    ("--state-dir broken/state", "--state-dir: cannot write to"),
    ("--state-dir broken", "Not a directory"),
    ("--side-output absent/side", "--side-output: cannot write to"),
    ("--side-output .", "is a folder"),
    ("--http 0.0.0.0:1", "--allow-anonymous"),
])
def test_it_refuses_what_the_agent_could_not_start_on(tmp_path, flags, message):
    (tmp_path / "broken").write_text("two words; and more\n")
    (tmp_path / "typo.toml").write_text('upstraem = "-"\n')
    (tmp_path / "check.toml").write_text("check = true\n")
    done = run("--check", *flags.split(), status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("flags", [[], ["--upstream", "-"]])
def test_the_service_does_not_start_without_a_collector(tmp_path, flags):
    refusal = run(*agent_flags(tmp_path / "state", "--require-upstream", *flags), status=2).stderr
    assert "--upstream" in refusal and "/etc/default/tidemark" in refusal
    assert not (tmp_path / "state").exists()


def test_the_service_takes_its_collector_from_a_file(tmp_path, start_agent, collector):
    (tmp_path / "t.toml").write_text(f'upstream = "{collector.url}"\n')
    start_agent("--require-upstream", "--config", "t.toml").upload("{}\n" + '{"device":"d"}')
    collector.wait_for_records(1)
