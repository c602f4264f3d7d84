"""JSON lines on TCP."""

from concurrent.futures import ThreadPoolExecutor

from support.program import SANITIZED
from support.records import HOUR, counts, encode, panes, promise, reading, reasons
from support.waiting import wait_for
from support.wire import bearer, request


def test_lines_count_while_the_connection_stays_open(start_agent):
    agent = start_agent()
    with agent.connect("tcp") as connection:
        connection.send([reading(0, 5), promise(60)])
        assert panes(agent.wait_for_output(1)) == [(0, 0, "on_time", 5)]


def test_each_line_is_an_upload_of_its_own(start_agent):
    agent = start_agent("--max-lateness", "0")
    agent.send_tcp([reading(HOUR), reading(0)])
    agent.send_tcp([[reading(HOUR, device="array"), reading(0, device="array")]])
    output = agent.finish()
    assert (counts(output), reasons(output)) == ({"d": 1, "array": 2}, ["late"])


def test_lines_stay_apart_when_another_shards_device_ends_one_and_begins_the_next(start_agent):
    agent = start_agent("--max-lateness", "0", "--shards", "4")
    for pair in range(20):
        outer, inner = f"outer{pair}", f"inner{pair}"
        agent.send_tcp([[reading(HOUR, device=outer), reading(0, device=inner)],
                        [reading(0, device=inner), reading(0, device=outer)]])
    assert reasons(agent.finish()) == ["late"] * 20


def test_the_receipt_covers_the_whole_connection_and_means_on_disk(start_agent):
    agent = start_agent()
    with agent.connect("tcp") as connection:
        connection.send([reading(0)] * 2)
        wait_for(lambda: agent.status()["readings"]["counted"] == 2, "the first lines")
        connection.send(["oops", reading(1)])
        receipt = connection.receipt()
    agent.kill()
    assert (receipt["accepted"], [error["index"] for error in receipt["errors"]]) == (3, [2])
    assert counts(start_agent().finish()) == {"d": 3}


def test_an_empty_connection_gets_an_empty_receipt(start_agent):
    assert start_agent().send_tcp("") == {"accepted": 0, "set_aside": 0, "stamped": 0, "errors": []}


def test_lines_may_arrive_a_byte_at_a_time(start_agent):
    agent = start_agent()
    with agent.connect("tcp") as connection:
        for byte in encode(['{"device":"é\\"}","x":12}', '{"cut":', reading(0)]):
            connection.send(bytes([byte]))
            agent.get("/healthz")  # A round trip lets the agent read this byte alone.
        assert connection.receipt()["set_aside"] == 1
    assert counts(agent.finish()) == {'é"}': 1, "d": 1}


def test_a_cut_line_does_not_hold_back_those_after_it(start_agent):
    agent = start_agent("--read-timeout", "1h")
    with agent.connect("tcp") as connection:
        connection.send(['{"device":"d","x":[', reading(0, 5), promise(60)])
        assert panes(agent.wait_for_output(2)) == [(0, 0, "on_time", 5)]


def test_max_body_limits_a_line_not_the_connection(start_agent):
    agent = start_agent("--max-body", "1KiB")
    receipt = agent.send_tcp([*[reading(0)] * 100, reading(0, note="x" * 1024), reading(0)])
    [error] = receipt["errors"]
    assert (receipt["accepted"], error["index"]) == (101, 100)
    assert "--max-body" in error["message"]


def test_an_endless_line_is_skipped_in_bounded_memory(start_agent):
    agent = start_agent("--max-memory", "64MiB")
    with agent.connect("tcp") as connection:
        connection.send('{"note":"')
        for _ in range(100):
            connection.send(b"x" * 2**20)
        connection.send(['"}', reading(0)])
        receipt = connection.receipt()
    assert (receipt["accepted"], receipt["set_aside"]) == (1, 1)
    assert SANITIZED or agent.peak_memory_mib() <= 64


def test_an_http_request_is_refused_whole(start_agent):
    agent = start_agent()
    with agent.connect("tcp") as connection:
        connection.send(request(reading(0), bearer("hush")))
        assert "--http" in connection.receipt()["error"]
    assert agent.finish() == []


def test_busy_senders_take_turns_and_lose_nothing(start_agent):
    agent = start_agent()
    devices = [f"d{index}" for index in range(8)]

    def send(device):
        lines = [reading(0, device=device, note="x" * (size % 300)) for size in range(5000)]
        lines[2500]["note"] = "x" * 100_000
        return agent.send_tcp(lines)["accepted"]

    with ThreadPoolExecutor(len(devices)) as pool:
        assert list(pool.map(send, devices)) == [5000] * len(devices)
    assert counts(agent.finish()) == dict.fromkeys(devices, 5000)
