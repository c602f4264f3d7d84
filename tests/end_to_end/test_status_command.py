"""`tidemark status`."""

import re
import unicodedata

import pytest

from support.authority import Authority
from support.program import REPOSITORY, run
from support.records import DAY, HOUR, MINUTE, now, promise, reading
from support.tls import serving
from support.waiting import wait_for


def ask(agent, *flags, scheme="", status=0):
    """What it prints, on one line."""
    done = run("status", "--admin", f"{scheme}127.0.0.1:{agent.ports['admin']}", "--over", "0",
               *flags, status=status)
    assert all(unicodedata.category(each) != "Cc" or each == "\n"
               for each in done.stdout + done.stderr)
    return " ".join((done.stdout + done.stderr).split())


def upload(agent, *uploads):
    """Returns once the shards have seen them."""
    wanted = agent.status()["readings"]["received"]
    for records in uploads:
        agent.upload(records)
        wanted += sum("watermark" not in record for record in records)
    wait_for(lambda: agent.status()["readings"]["received"] == wanted, "the readings")


def test_it_sums_up_the_agent_and_names_the_collectors_error(start_agent, collector):
    collector.answer = 500
    agent = start_agent("--upstream", collector.url, "--source", "edge-1", "--dedup", "36h",
                        "--max-memory", "128MiB", "--max-lateness", "0", "--side-output", "drop")
    upload(agent, [reading(0), reading(1), reading(2), promise(MINUTE)], [reading(3)])
    wait_for(lambda: agent.status()["results"]["trouble"], "the collector's error")
    report = ask(agent, "--over", "20ms")
    for pattern in ("^edge-1 is ready",
                    r"Readings [\d.,]+ a second since the start, and 0\.0 in",
                    r"Late 25\.00%, or 1 reading", r"Outbox 1 record, the oldest for \d",
                    r"Last error \w+ ago, at \S+: [^.]*500", r"Disk \S+ of 4GiB; .*room",
                    r"Memory [\d.]+MiB of 128MiB", "Duplicates remembered for 1d 12h",
                    "Results are not getting through", r"device reason when d late"):
        assert re.search(pattern, report), report
    collector.answer = 200
    wait_for(lambda: "Needs attention" not in ask(agent), "the delivery")
    assert re.search("Outbox empty Last error .*500", ask(agent))


def test_it_says_why_each_devices_number_is_wrong(start_agent):
    agent = start_agent("--max-lateness", "1m", "--max-offline", "7d", "--max-delay", "0")
    minute = now() // MINUTE * MINUTE
    upload(agent, [reading(now() + 3 * DAY, device="dreamer")] * 2,
           [reading(now() - 30 * DAY, device="ancient")],
           [reading(now() - 3 * HOUR, 21.5, device="abroad")],
           [reading(now(), device="straggler")], [reading(now() - HOUR, 7, device="straggler")],
           [reading(minute - 1, device="revised"), promise(minute, "revised")],
           [reading(minute - 2, device="revised")])
    expected = {
        "dreamer": ["Clock offset 3d ahead", "lack 2 readings, set aside as future"],
        "ancient": ["Clock offset 30d behind", "lack 1 reading, set aside as too_old"],
        "abroad": ["Its times run 3h behind", "Readings in 1 window have not gone out",
                   "open not yet count=1 sum=21.5", "Last set aside nothing"],
        "straggler": ["temp = 7, dated", "Because late:", "Raise --max-lateness"],
        "revised": ["1 window went out more than once", "passed 2 panes count=2"],
    }
    for device, phrases in expected.items():
        report = ask(agent, "--device", device)
        assert [phrase for phrase in phrases if phrase not in report] == [], report
        assert ("Its windows lack" in report) == (device in ("dreamer", "ancient", "straggler"))


def test_it_lists_every_kind_of_window(start_agent):
    agent = start_agent("--config", REPOSITORY / "tests/end_to_end/fixtures/every-query.toml")
    upload(agent, [reading(second, device="a") for second in (0, 1, 2, 300)])
    report = ask(agent, "--device", "a")
    for phrase in ("The query sliding holds", "The query sessions holds 2 windows", "index 1"):
        assert phrase in report
    wait_for(lambda: "the fleet's is" in ask(agent, "--device", "a"), "the combiner")


def test_it_says_when_it_knows_no_reason_or_no_such_device(start_agent):
    agent = start_agent("--window", "1s", "--max-delay", "0")
    upload(agent, [reading(now() - 2, device="boiler-1"), promise(now(), "boiler-1")])
    assert "knows of no reason" in ask(agent, "--device", "boiler-1")
    assert "their ids: boiler-1" in ask(agent, "--device", "Boiler", status=1)
    assert "tidemark inspect" in ask(agent, "--device", "pump", status=1)


def test_control_characters_stay_off_the_terminal(start_agent):
    agent = start_agent()
    name = "a\x1b[2J\x9b2J\r\x07&id=b+%é"
    upload(agent, [reading(now(), device=name, name=name),
                   reading(now() + DAY, device=name, name=name)])
    shown = "a [2J 2J &id=b+%é"
    assert shown in ask(agent)
    assert ask(agent, "--device", name).count(shown) >= 3
    assert shown in ask(agent, "--device", name[:3], status=1)


def test_it_uses_tls_and_the_agents_own_token_file(start_agent, token_file, tmp_path):
    authority = Authority(tmp_path / "authority")
    tokens = token_file("for-apps", "tied devices=d", "sesame admin # operators")
    agent = start_agent("--admin", "0.0.0.0:0", *tokens, *serving(authority.issue("agent")))
    trust = "--admin-ca", authority.cert
    assert "is ready" in ask(agent, *trust, *tokens, scheme="https://")
    assert "use --admin https://" in ask(agent, *tokens, status=1)
    assert "--admin-ca" in ask(agent, *tokens, scheme="https://", status=1)
    assert "give --token-file" in ask(agent, *trust, scheme="https://", status=1)
    for token, advice in [("guess", "does not know the token"), ("for-apps", "marked admin")]:
        report = ask(agent, *trust, *token_file(token), scheme="https://", status=1)
        assert advice in report and token not in report


def test_it_says_what_to_do_when_no_agent_answers(start_agent, absent_collector):
    agent = start_agent()
    for address, advice in [(absent_collector.url, "systemctl status tidemark"),
                            (f"127.0.0.1:{agent.ports['http']}", "is not an agent's admin port")]:
        assert advice in run("status", "--admin", address, status=1).stderr


def test_it_finds_the_port_in_the_agents_configuration(start_agent, tmp_path):
    config = tmp_path / "agent.toml"
    config.write_text(f'admin = "localhost:{start_agent().ports["admin"]}"\nwindow = "5m"\n')
    assert "is ready" in run("status", "--config", config, "--over", "0").stdout


@pytest.mark.parametrize("flag, value", [("--admin", "off"), ("--admin", "host"), ("--device", "")])
def test_a_wrong_flag_is_named(absent_collector, flag, value):
    assert flag in run("status", "--admin", absent_collector.url, flag, value, status=2).stderr
