"""Many connections at once: idle, stalled, or more than there is room for."""

import resource
import select
import ssl
from contextlib import ExitStack, suppress

import pytest

from support.authority import Authority
from support.program import SANITIZED
from support.records import encode, reading
from support.tls import serving, trusting
from support.waiting import wait_for
from support.wire import Connection, head, request

START_OF_A_HUGE_HELLO = b"\x16\x03\x01\x40\x00\x01\x02\x00\x00" + bytes(16380)


@pytest.fixture
def crowd():
    """Holds connections until the test ends."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most < 11_000:
        pytest.skip("the limit on open files is too low")
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536), most))
    with ExitStack() as connections:
        yield connections


def secure(start_agent, tmp_path, *flags):
    authority = Authority(tmp_path / "authority")
    agent = start_agent(*serving(authority.issue("agent")), *flags)
    agent.tls = trusting(authority)
    return agent


def stall(crowd, agent, count, data, listener="http"):
    for _ in range(count):
        with suppress(ConnectionError):  # Some are turned away.
            crowd.enter_context(Connection(agent.ports[listener])).send(data)


def gets_through(agent, body):
    with suppress(OSError):
        return agent.post(body).status == 200


def client_hello():
    outgoing = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(
            ssl.MemoryBIO(), outgoing, server_hostname="localhost").do_handshake()
    return outgoing.read()


def kib_for_each(crowd, agent, count):
    """Of idle connections that have been used, half of them HTTP and half TCP."""
    agent.upload(reading(0))
    before = agent.memory_kib()
    for _ in range(count // 2):
        assert crowd.enter_context(agent.connect()).exchange(request(b"")).status == 200
        crowd.enter_context(agent.connect("tcp")).send("[]\n")
    agent.send_tcp(reading(0))
    each = (agent.memory_kib() - before) / count
    print(f"{each:.1f} KiB each")
    return each


@pytest.mark.skipif(SANITIZED, reason="sanitizers take memory of their own")
def test_ten_thousand_idle_connections_cost_under_10_kb_each(crowd, start_agent):
    assert kib_for_each(crowd, start_agent("--max-memory", "1GiB"), 10_000) * 1024 < 10_000


@pytest.mark.skipif(SANITIZED, reason="sanitizers take memory of their own")
def test_an_idle_tls_connection_stays_within_its_share(crowd, start_agent, tmp_path):
    # So many that the allocator's noise of a few MiB does not matter.
    assert kib_for_each(crowd, secure(start_agent, tmp_path, "--max-memory", "1GiB"), 3000) < 28


@pytest.mark.parametrize("listener, data", [("http", b""), ("http", b"POST /v1/e"), ("tcp", b"{")])
def test_stalled_connections_give_up_their_places(crowd, start_agent, listener, data):
    agent = start_agent("--max-memory", "64MiB", "--read-timeout", "1h")
    with agent.connect("tcp") as established:
        established.send("oops\n")
        agent.wait_for_output(1)
        stall(crowd, agent, 1000, data, listener)
        assert agent.get("/readyz").status == 200
        wait_for(lambda: gets_through(agent, reading(0)), "a place")
        established.send(reading(0))
        assert established.receipt()["accepted"] == 1


def test_stalled_bodies_give_up_their_buffers(crowd, start_agent):
    agent = start_agent("--max-memory", "64MiB", "--read-timeout", "1h")
    stall(crowd, agent, 300, head({"Content-Length": 2**20}) + b" " * 40_000)
    wait_for(lambda: gets_through(agent, [reading(0)] * 3000), "room for a body")
    assert SANITIZED or agent.peak_memory_mib() <= 64


@pytest.mark.parametrize("data", [client_hello(), START_OF_A_HUGE_HELLO],
                         ids=["after the hello", "in a huge hello"])
def test_stalled_handshakes_give_up_their_memory(crowd, start_agent, tmp_path, data):
    agent = secure(start_agent, tmp_path, "--max-memory", "64MiB", "--read-timeout", "1h")
    stall(crowd, agent, 80, data)
    wait_for(lambda: gets_through(agent, reading(0)), "room for a handshake")
    assert SANITIZED or agent.peak_memory_mib() <= 64


def test_tcp_senders_leave_places_for_requests(crowd, start_agent):
    agent = start_agent("--max-memory", "64MiB", "--read-timeout", "1h")
    for count in range(1, 1000):
        connection = crowd.enter_context(agent.connect("tcp"))
        connection.send(reading(0))
        wait_for(lambda: agent.status()["readings"]["counted"] == count or
                 select.select([connection.socket], [], [], 0)[0], "the line to count, or not")
        if agent.status()["readings"]["counted"] < count:
            break
    assert b"too many TCP connections" in connection.rest()
    assert agent.post(reading(0)).status == 200


def send_in_steps(connection, tls):
    """Opens a stream, sends half the TLS record of a reading, and sends the rest."""
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    session = tls.wrap_bio(incoming, outgoing, server_hostname="localhost")
    while True:
        with suppress(ssl.SSLWantReadError):
            session.do_handshake()
            break
        connection.send(outgoing.read())
        incoming.write(connection.socket.recv(65_536))
    session.write(b"[]\n")
    connection.send(outgoing.read())
    yield
    session.write(encode(reading(0)))
    record = outgoing.read()
    connection.send(record[:20])
    yield
    connection.send(record[20:])
    yield


def test_a_tls_sender_waits_for_room_in_the_middle_of_a_record(crowd, start_agent, tmp_path):
    agent = secure(start_agent, tmp_path, "--max-memory", "64MiB", "--read-timeout", "1h")
    hogs = [crowd.enter_context(agent.connect("tcp")) for _ in range(40)]
    senders = [send_in_steps(crowd.enter_context(Connection(agent.ports["tcp"])), agent.tls)
               for _ in range(40)]

    def step():
        for sender in senders:
            next(sender)
            agent.get("/healthz")  # A round trip lets the agent read it.

    step()
    for hog in hogs:
        hog.send(b"[]\n[" + b" " * 66_000)
    step()
    for hog in hogs:
        hog.send("]\n")
    step()
    wait_for(lambda: agent.status()["readings"]["counted"] == len(senders), "every reading")
