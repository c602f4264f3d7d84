"""Clients that stall or vanish harm nobody else."""

import socket
import struct
from contextlib import ExitStack

import pytest

from support.records import counts, encode, reading
from support.wire import head, request

WHOLE = request([reading(0, device="slow")] * 3)
STALLS = {"in the header": WHOLE[:30], "in the body": WHOLE[:-10],
          "between chunks": head({"Transfer-Encoding": "chunked"}) + b"1\r\n{\r\n"}


def reset_on_close(connection):
    connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


@pytest.mark.parametrize("stall", STALLS)
def test_a_stalled_request_times_out_and_nothing_of_it_is_kept(start_agent, stall):
    agent = start_agent("--read-timeout", "300ms")
    with agent.connect() as connection:
        reply = connection.exchange(STALLS[stall])
        assert reply.status in (408, 503) and reply.json["error"]
        assert connection.rest() == b""
    assert counts(agent.finish()) == {}


def test_stalled_clients_hold_up_neither_others_nor_a_stop(start_agent):
    agent = start_agent("--read-timeout", "1h")
    openings = [("http", data) for data in (b"", *STALLS.values())] + [("tcp", b'{"device":')]
    with ExitStack() as connections:
        for listener, data in openings * 30:
            connections.enter_context(agent.connect(listener)).send(data)
        agent.upload(reading(0))
        agent.send_tcp(reading(0))
        assert agent.get("/readyz").status == 200
        assert counts(agent.finish()) == {"d": 2}


def test_large_bodies_that_are_announced_and_never_sent_hold_up_nobody(start_agent):
    agent = start_agent("--read-timeout", "1h", "--max-memory", "64MiB")
    with ExitStack() as connections:
        for _ in range(50):
            connections.enter_context(agent.connect()).send(head({"Content-Length": 2**21}) + b"{")
        assert agent.upload([reading(0)] * 10_000)["accepted"] == 10_000


def test_a_client_that_never_reads_its_replies_holds_up_nobody(start_agent):
    agent = start_agent()
    with agent.connect() as deaf:
        deaf.socket.setblocking(False)
        deaf.socket.send(request(reading(0, device="deaf")) * 10_000)
        agent.upload(reading(0))
        assert counts(agent.finish())["d"] == 1


def test_a_quiet_tcp_connection_outlives_the_read_timeout(start_agent):
    agent = start_agent("--read-timeout", "200ms")
    with agent.connect("tcp") as quiet:
        quiet.send(reading(0))
        with agent.connect() as stalled:
            stalled.exchange(WHOLE[:30])  # Answered once the timeout has passed.
        quiet.send(reading(1))
        assert quiet.receipt()["accepted"] == 2


@pytest.mark.parametrize("reset", [False, True], ids=["closed", "reset"])
def test_nothing_is_kept_of_a_request_whose_sender_vanished(start_agent, reset):
    agent = start_agent()
    for size in range(0, len(WHOLE), 7):
        with agent.connect() as connection:
            connection.send(WHOLE[:size])
            if reset:
                reset_on_close(connection)
    agent.upload(reading(0))
    assert counts(agent.finish()) == {"d": 1}


def test_a_sender_that_leaves_before_the_reply_counts_whole_or_not_at_all(start_agent):
    agent = start_agent()
    array = encode([[reading(0, device="slow")] * 3])
    for listener, data in [("http", WHOLE), ("tcp", array)] * 50:
        with agent.connect(listener) as connection:
            connection.send(data)
            reset_on_close(connection)
    agent.upload(reading(0))
    counted = counts(agent.finish())
    assert counted["d"] == 1 and counted.get("slow", 0) % 3 == 0
