"""POST /v1/events: the reply, and the ways HTTP can carry a body."""

import gzip
import json
import shutil
import subprocess

import pytest
import zstandard

from support.program import SANITIZED, TIMEOUT_SECONDS
from support.records import DAY, counts, encode, finals, group_by, now, reading
from support.wire import chunked, head, request

RECORDS = [reading(second, second) for second in range(3)]
BODY = encode(RECORDS)
RECEIPT = {"accepted": 3, "set_aside": 0, "stamped": 0, "errors": []}
COMPRESSORS = {"gzip": gzip.compress, "zstd": zstandard.compress}


def test_the_reply_counts_records_and_lists_errors_in_order(start_agent):
    reply = start_agent().post([{"device": "d", "a": 1, "b": 2}, reading(now() + DAY), reading(0),
                                "{oops}"])
    assert (reply.status, reply.headers["content-type"]) == (200, "application/json")
    receipt = reply.json
    assert all(error.pop("message") for error in receipt["errors"])
    assert receipt == {"accepted": 2, "set_aside": 2, "stamped": 1, "errors": [
        {"index": 1, "reason": "future"}, {"index": 3, "reason": "invalid"}]}


def test_the_status_is_400_only_if_every_record_is_invalid(start_agent):
    agent = start_agent()
    reply = agent.post(["{oops}"] * 1000)
    assert (reply.status, reply.json["accepted"], reply.json["set_aside"]) == (400, 0, 1000)
    assert 0 < len(reply.json["errors"]) < 100
    assert agent.post(["{oops}", reading(now() + DAY)]).status == 200


@pytest.mark.parametrize("body", ["", "[]"])
def test_an_upload_with_no_records_is_fine(start_agent, body):
    assert start_agent().upload(body) == {**RECEIPT, "accepted": 0}


def test_a_late_record_is_accepted(start_agent):
    agent = start_agent("--max-lateness", "0")
    agent.upload(reading(DAY))
    assert agent.upload(BODY) == RECEIPT


def test_any_content_type_will_do(start_agent):
    agent = start_agent()
    for kind in ("application/json", "text/plain", "application/x-www-form-urlencoded"):
        assert agent.upload(BODY, {"Content-Type": kind}) == RECEIPT


def test_a_connection_is_kept_alive_also_after_a_400(start_agent):
    with start_agent().connect() as connection:
        statuses = [connection.exchange(request(body)).status for body in (BODY, "oops", BODY)]
    assert statuses == [200, 400, 200]


@pytest.mark.parametrize("data", [request(BODY, {"Connection": "close"}),
                                  request(BODY).replace(b"HTTP/1.1", b"HTTP/1.0")],
                         ids=["Connection: close", "HTTP/1.0"])
def test_a_connection_closes_when_the_client_expects_it(start_agent, data):
    with start_agent("--read-timeout", "1h").connect() as connection:
        assert connection.exchange(data).json == RECEIPT
        assert connection.rest() == b""


def test_pipelined_requests_are_answered_in_order(start_agent):
    sizes = range(1, 41)
    with start_agent().connect() as connection:
        connection.send(b"".join(request([reading(0)] * size) for size in sizes))
        assert [connection.reply().json["accepted"] for _ in sizes] == list(sizes)


def test_chunks_may_have_extensions_and_trailers(start_agent):
    body = b"%X;note=1\r\n%s\r\n0\r\nX-Checksum: 1\r\n\r\n" % (len(BODY), BODY)
    with start_agent().connect() as connection:
        assert connection.exchange(head({"transfer-encoding": "Chunked"}) + body).json == RECEIPT
        assert connection.exchange(request(BODY)).json == RECEIPT


def test_expect_is_answered_before_the_body_is_sent(start_agent):
    with start_agent().connect() as connection:
        opening = head({"Content-Length": len(BODY), "Expect": "100-continue"})
        assert connection.exchange(opening).status == 100
        assert connection.exchange(BODY).json == RECEIPT


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_compressed_body_may_have_one_frame_or_several(start_agent, encoding):
    agent, compress = start_agent(), COMPRESSORS[encoding]
    for body in (compress(BODY), compress(BODY[:20]) + compress(BODY[20:])):
        assert agent.upload(body, {"Content-Encoding": encoding}) == RECEIPT
    assert finals(agent.finish()) == group_by(RECORDS * 2)


def test_zstd_may_be_streamed_with_no_declared_size(start_agent):
    stream = zstandard.ZstdCompressor().compressobj()
    body = stream.compress(BODY * 5000) + stream.flush()
    assert start_agent().upload(body, {"Content-Encoding": "zstd"})["accepted"] == 15_000


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_broken_compressed_body_is_refused_whole(start_agent, encoding):
    agent = start_agent()
    for body in (COMPRESSORS[encoding](BODY)[:-5], b"not compressed at all"):
        reply = agent.post(body, {"Content-Encoding": encoding})
        assert reply.status == 400 and encoding in reply.json["error"]
    assert counts(agent.finish()) == {}


def test_chunked_gzip_with_expect_may_be_split_at_every_byte(start_agent):
    agent = start_agent()
    data = head({"Transfer-Encoding": "chunked", "Content-Encoding": "gzip",
                 "Expect": "100-continue"}) + chunked(gzip.compress(BODY, mtime=0), 17)
    splits = [[data[:at], data[at:]] for at in range(1, len(data))]
    splits.append([bytes([byte]) for byte in data])
    with agent.connect() as connection:
        for parts in splits:
            for part in parts:
                connection.send(part)
                agent.get("/healthz")  # A round trip lets the agent read this part alone.
            reply = connection.reply()
            assert (connection.reply() if reply.status == 100 else reply).json == RECEIPT
    assert finals(agent.finish()) == group_by(RECORDS * len(splits))


@pytest.mark.parametrize("encoding", ["identity", "chunked", *COMPRESSORS])
def test_max_body_is_exact_and_applies_after_decompression(start_agent, encoding):
    agent = start_agent("--max-body", "4KiB")

    def send(size):
        body = BODY.ljust(size)
        if encoding != "chunked":
            compress = COMPRESSORS.get(encoding, bytes)
            return agent.post(compress(body), {"Content-Encoding": encoding})
        with agent.connect() as connection:
            return connection.exchange(head({"Transfer-Encoding": "chunked"}) + chunked(body, 99))

    assert send(4096).json == RECEIPT
    refusal = send(4097)
    assert refusal.status == 413 and "--max-body" in refusal.json["error"]
    assert counts(agent.finish()) == {"d": 3}


def test_an_oversized_body_is_refused_before_it_is_sent(start_agent):
    with start_agent().connect() as connection:
        opening = head({"Content-Length": 2**40, "Expect": "100-continue"})
        assert connection.exchange(opening).status == 413


def test_a_client_that_sends_all_of_an_oversized_body_still_reads_the_413(start_agent):
    assert start_agent("--max-body", "64KiB").post(b" " * 8_000_000).status == 413


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_compression_bomb_is_refused_in_bounded_memory(start_agent, encoding):
    agent = start_agent("--max-memory", "64MiB")
    gibibyte = COMPRESSORS[encoding](b" " * 2**20) * 1024
    assert agent.post(gibibyte, {"Content-Encoding": encoding}).status == 413
    assert agent.upload(BODY) == RECEIPT
    assert SANITIZED or agent.peak_memory_mib() <= 64


MISTAKES = {
    "unknown path": (request(BODY, target="/v1/event"), 404),
    "GET": (request("", method="GET"), 405),
    "unknown encoding": (request(BODY, {"Content-Encoding": "br"}), 415),
    "huge header": (request(BODY, {"X-Padding": "x" * 17_000}), 431),
    "not HTTP": (BODY, 400),
    "negative length": (head({"Content-Length": -1}), 400),
    "two lengths": (head({"Content-Length": 1, "content-length": 2}) + b"{}", 400),
    "bad chunk size": (head({"Transfer-Encoding": "chunked"}) + b"zz\r\n", 400),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_wrong_request_gets_a_clear_answer(start_agent, mistake):
    agent = start_agent()
    data, status = MISTAKES[mistake]
    with agent.connect() as connection:
        reply = connection.exchange(data)
    assert reply.status == status and reply.json["error"]
    assert agent.upload(BODY) == RECEIPT
    assert counts(agent.finish()) == {"d": 3}


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl_can_stream_a_large_body(start_agent):
    url = f"http://127.0.0.1:{start_agent().ports['http']}/v1/events"
    done = subprocess.run(["curl", "-q", "-sS", "--noproxy", "*", "-X", "POST", "-T", "-", url],
                          input=BODY * 10_000, capture_output=True, timeout=TIMEOUT_SECONDS)
    assert json.loads(done.stdout) == {**RECEIPT, "accepted": 30_000}
