"""Messages from a real broker count once, whichever side fails."""

import contextlib
import itertools
import random

import pytest

from support.agent import agent_flags
from support.authority import Authority
from support.broker import Broker, Link
from support.program import run
from support.records import closed_windows, counts, promise, reading, reasons, sides, windows
from support.tracing import traced
from support.waiting import wait_for

TOPIC = "fleet/d/up"
PRESS = {"event": "press"}  # The same every time, and with no time of its own.
ACKNOWLEDGEMENT_BYTES = 4
# Arrival times may straddle a window's end, and its pane must not go to an agent that is killed.
ONLY_PROMISES = ("--max-delay", "off", "--idle", "off")


@pytest.fixture
def idle_broker(tmp_path):
    with Broker(tmp_path / "broker") as broker:
        yield broker


@pytest.fixture
def broker(idle_broker):
    return idle_broker.start()


@pytest.fixture
def saving_broker(idle_broker):
    """Saves its sessions when it is stopped, and not when it is killed."""
    idle_broker.configuration.insert(1, "persistence true")
    return idle_broker.start()


@pytest.fixture
def link(broker):
    with contextlib.closing(Link(broker.port)) as link:
        yield link


def wait_for_subscriptions(agent, count):
    wait_for(lambda: agent.log().count("subscribed to") >= count, "the agent to subscribe")


@pytest.fixture
def subscribe(start_agent):
    def start(url, *flags, topics=("fleet/+/up",), **options):
        topic_flags = [word for topic in topics for word in ("--mqtt-topic", topic)]
        agent = start_agent("--mqtt", url, *topic_flags, *ONLY_PROMISES, *flags, **options)
        wait_for_subscriptions(agent, 1)
        return agent

    return start


def finish(agent, broker):
    """All results, once the agent has read a last message and so all that came before."""
    broker.publish("fleet/last/up", closed_windows(["last"]))
    wait_for(lambda: "last" in counts(agent.output()), "the last message")
    return [record for record in agent.finish() if record.get("device") != "last"]


def wait_for_counted(agent, count):
    wait_for(lambda: agent.status()["readings"]["counted"] >= count, f"{count} readings")


def test_a_broker_with_only_qos_0_gets_a_warning_and_is_not_taken_for_down(subscribe, idle_broker):
    idle_broker.configuration.append("max_qos 0")
    agent = subscribe(idle_broker.start().url)
    assert "only at QoS 0 for fleet/+/up" in agent.log()
    assert agent.status()["mqtt"]["trouble"] is None
    idle_broker.publish(TOPIC, PRESS, qos=0)
    wait_for_counted(agent, 1)


def test_the_topic_names_the_device(subscribe, broker):
    agent = subscribe(broker.url, topics=("fleet/+/up", "zigbee/#", "!zigbee/bridge/#"))
    broker.publish("fleet/pump é/up", {"temp": 1})
    broker.publish("fleet/gateway/up", [reading(0, device="own"), {"temp": 1}])
    broker.publish("fleet/hasty/up", {"temp": 1}, qos=0)
    broker.publish("zigbee/hall/lamp", {"state": "ON"})
    broker.publish("zigbee/bridge/info", {"version": 1})
    broker.publish("fleet/pump/down", {"temp": 1})
    wait_for_counted(agent, 5)
    assert counts(finish(agent, broker)) == dict.fromkeys(
        ["pump é", "own", "gateway", "hasty", "hall/lamp"], 1)


def test_a_preset_chooses_topics_and_fields(subscribe, broker):
    agent = subscribe(broker.url, "--preset", "zigbee2mqtt", topics=())
    broker.publish("zigbee2mqtt/bridge/info", {"version": 1})
    broker.publish("zigbee2mqtt/hall/lamp", {"state": "ON", "linkquality": 80})
    wait_for_counted(agent, 2)
    assert counts(agent.finish()) == {"hall/lamp": 2}


def test_a_retained_message_counts_only_when_it_is_new(subscribe, broker):
    broker.publish("fleet/old/up", PRESS, retain=True)
    agent = subscribe(broker.url)
    broker.publish("fleet/new/up", PRESS, retain=True)
    wait_for_counted(agent, 1)
    agent.stop()
    agent = subscribe(broker.url)
    broker.publish("fleet/new/up", b"", retain=True)
    results = finish(agent, broker)
    assert counts(results) == {"new": 1} and not sides(results)


def test_a_bad_message_costs_only_itself(subscribe, broker):
    agent = subscribe(broker.url, "--max-body", "64KiB")
    large = {"temp": 1, "note": "x" * 60_000}
    broker.publish(TOPIC, "Online", b"\xff\x00", {"note": "x" * 3_000_000}, large, PRESS)
    results = finish(agent, broker)
    assert counts(results) == {"d": 2} and reasons(results) == ["invalid"] * 3
    assert "--max-body" in sides(results)[2]["message"]
    wait_for(lambda: broker.acknowledgements() >= 5, "each to be acknowledged")


def test_the_broker_keeps_messages_while_the_agent_is_away(subscribe, broker):
    subscribe(broker.url).stop()
    broker.publish(TOPIC, *[PRESS] * 300)
    assert counts(finish(subscribe(broker.url), broker)) == {"d": 300}


def test_a_backlog_from_an_earlier_filter_is_read_unless_it_is_skipped(subscribe, broker):
    subscribe(broker.url, topics=("old/#",)).stop()
    broker.publish("old/kept", reading(0, device="kept"))
    broker.publish("old/skipped", reading(0, device="skipped"))
    agent = subscribe(broker.url, topics=("fleet/+/up", "!old/skipped"))
    assert counts(finish(agent, broker)) == {"kept": 1}


@pytest.mark.parametrize("ending, flags", [("cut", ()), ("kill", ()), ("stop", ()),
                                           ("kill", ("--window", "30s"))])
def test_a_lost_acknowledgement_does_not_count_twice(subscribe, broker, link, ending, flags):
    agent = subscribe(link.url)
    link.is_deaf = True
    broker.publish(TOPIC, *[PRESS] * 5)
    wait_for(lambda: len(link.lost) >= 5 * ACKNOWLEDGEMENT_BYTES, "acknowledgements to be lost")
    if ending == "cut":
        link.cut()
    else:
        getattr(agent, ending)()
        agent = subscribe(link.url, *flags)
    broker.publish(TOPIC, *[PRESS] * 2)
    wait_for(lambda: agent.status()["readings"]["duplicate"] == 5, "five duplicates")
    assert counts(finish(agent, broker)) == {"d": 7}


def test_kills_of_the_agent_lose_nothing_and_count_nothing_twice(subscribe, broker):
    subscribe(broker.url).stop()
    for _ in range(5):
        broker.publish(TOPIC, *[PRESS] * 400)
        before = broker.acknowledgements()
        agent = subscribe(broker.url)
        wait_for(lambda: broker.acknowledgements() > before, "some progress")
        agent.kill()
    assert counts(finish(subscribe(broker.url), broker)) == {"d": 2000}


def test_kills_amid_a_backlog_longer_than_the_round_of_packet_ids(start_agent, subscribe,
                                                                  idle_broker):
    idle_broker.configuration.remove("log_type all")
    broker = idle_broker.start()
    subscribe(broker.url).stop()
    for _ in range(80):
        broker.publish(TOPIC, *[PRESS] * 1000)
    for progress in (20_000, 40_000):
        agent = start_agent("--mqtt", broker.url, "--mqtt-topic", "fleet/+/up", *ONLY_PROMISES)
        wait_for_counted(agent, progress)
        agent.kill()
    assert counts(finish(subscribe(broker.url), broker)) == {"d": 80_000}


def test_nothing_is_acknowledged_before_it_is_synced(subscribe, broker, tmp_path):
    agent = subscribe(broker.url, **traced(tmp_path / "trace", "-e",
                                           "inject=fdatasync:error=EIO:when=20+"))
    for sent in itertools.count(1):
        broker.publish(TOPIC, PRESS)
        wait_for(lambda: broker.acknowledgements() == sent or agent.process.poll(), "its fate")
        if agent.process.poll():
            break
    assert agent.wait_for_exit() != 0 and "sync" in agent.log()
    wait_for(lambda: "client tidemark" in broker.log().lower(), "the broker to notice")
    assert broker.acknowledgements() == sent - 1
    assert counts(finish(subscribe(broker.url), broker)) == {"d": sent}


def test_a_broker_that_forgot_its_sessions_uses_the_same_ids_for_new_messages(subscribe, broker):
    agent = subscribe(broker.url)
    for life in (1, 2, 3):
        broker.publish(TOPIC, reading(0), PRESS)
        wait_for_counted(agent, 2 * life)
        broker.kill()
        wait_for(lambda: agent.status()["mqtt"]["trouble"], "the loss to be noticed")
        broker.start()
        wait_for(lambda: not agent.status()["mqtt"]["trouble"], "the agent to subscribe again")
    assert counts(finish(agent, broker)) == {"d": 6}


def test_a_broker_that_crashed_back_to_a_snapshot_repeats_its_queue(subscribe, saving_broker):
    broker = saving_broker
    subscribe(broker.url).stop()
    broker.publish(TOPIC, *[reading(second) for second in range(50)])
    broker.stop()
    broker.start()
    agent = subscribe(broker.url)
    wait_for_counted(agent, 50)
    broker.kill()
    broker.start()
    wait_for(lambda: agent.status()["readings"]["duplicate"] == 50, "the queue to come again")
    assert counts(finish(agent, broker)) == {"d": 50}


@pytest.mark.parametrize("payload, waits_in_queue", [(PRESS, True), (reading(0), False)])
def test_a_new_message_with_an_old_id_topic_and_payload_counts(subscribe, saving_broker, payload,
                                                               waits_in_queue):
    broker = saving_broker
    subscribe(broker.url).stop()
    broker.stop()
    broker.start()
    agent = subscribe(broker.url)
    broker.publish(TOPIC, payload)
    wait_for_counted(agent, 1)
    agent.stop()
    broker.kill()
    broker.start()
    if waits_in_queue:
        broker.publish(TOPIC, payload)
    agent = subscribe(broker.url)
    if not waits_in_queue:
        broker.publish(TOPIC, payload)
    assert counts(finish(agent, broker)) == {"d": 2}
    assert broker.log().count(f"(d0, q1, r0, m1, '{TOPIC}'") == 4  # In and out, twice.


def test_messages_wait_at_the_broker_while_the_disk_is_full(subscribe, broker, absent_collector):
    agent = subscribe(broker.url, "--upstream", absent_collector.url, "--max-disk", "1MiB",
                      "--max-lateness", "0", "--max-delay", "5s")
    rng, sent = random.Random(1), 0
    while agent.get("/readyz").status == 200 or broker.acknowledgements() * 200 == sent:
        broker.publish(TOPIC, [reading((sent + index) * 60, rng.getrandbits(48))
                               for index in range(200)])
        sent += 200
        wait_for(lambda: broker.acknowledgements() * 200 == sent or
                 agent.get("/readyz").status != 200, "the message to be taken, or not")
    broker.publish(TOPIC, promise(sent * 60))
    absent_collector.come_up()
    results = absent_collector.wait_for_records(sent)
    assert counts(results) == {"d": sent} and len(windows(results)) == sent


def test_tls_with_a_client_certificate_and_a_password(start_agent, idle_broker, tmp_path):
    broker, authority = idle_broker, Authority(tmp_path / "authority")
    server, client = authority.issue("broker"), authority.issue("edge")
    port = broker.reserve_port()
    broker.configuration += [
        f"listener {port} 127.0.0.1", f"cafile {authority.cert}", f"certfile {server.cert}",
        f"keyfile {server.key}", "require_certificate true",
        f"password_file {broker.password_file('edge', 'hush: 1')}"]
    broker.start()
    login = tmp_path / "login"
    login.write_text("edge:hush\n")
    flags = ("--mqtt", f"mqtts://localhost:{port}", "--mqtt-topic", "fleet/+/up",
             "--mqtt-cert", client.cert, "--mqtt-key", client.key, "--mqtt-credentials-file", login)

    doubting = start_agent(*flags)
    wait_for(lambda: "certificate cannot be trusted" in doubting.log(), "a refusal")
    doubting.stop()
    agent = start_agent(*flags, "--mqtt-ca", authority.cert)
    wait_for(lambda: "does not authorize" in agent.log(), "a refusal")
    login.write_text("edge:hush: 1\r\n")
    wait_for_subscriptions(agent, 1)
    broker.publish(TOPIC, *[PRESS] * 100)
    assert counts(finish(agent, broker)) == {"d": 100}
    assert "hush" not in agent.log()


def test_an_absent_broker_hinders_nothing_else(start_agent, idle_broker):
    agent = start_agent("--mqtt", idle_broker.url, "--mqtt-topic", "fleet/+/up")
    wait_for(lambda: agent.status()["mqtt"]["trouble"] == "Connection refused", "the trouble")
    agent.upload(reading(0))
    idle_broker.start()
    wait_for_subscriptions(agent, 1)
    assert agent.status()["mqtt"] == {"trouble": None}
    assert counts(finish(agent, idle_broker)) == {"d": 1}


@pytest.mark.parametrize("flags, words", [
    ((), "needs a --mqtt-topic"),
    (("--mqtt-topic", "!a/#"), "needs a --mqtt-topic"),
    (("--mqtt-topic", "a/#/b"), "must be last"),
    (("--mqtt-topic", "a/b+"), "fill a level"),
    (("--mqtt", "127.0.0.1:1"), "mqtt://HOST:PORT"),
    (("--mqtt", "mqtt://edge:hush@127.0.0.1:1"), "credentials go in a file"),
    (("--mqtt", "mqtt://127.0.0.1:1/tele"), "--mqtt-topic"),
    (("--mqtt-topic", "a", "--mqtt-ca", "ca.pem"), "mqtts://127.0.0.1:1"),
    (("--mqtt-topic", "a", "--mqtt-credentials-file", "missing"), "missing"),
])
def test_wrong_flags(tmp_path, flags, words):
    message = run(*agent_flags(tmp_path, "--mqtt", "mqtt://127.0.0.1:1", *flags), status=2).stderr
    assert words in message and "hush" not in message
