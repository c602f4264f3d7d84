"""Records that the collector refuses for their content."""

import pytest

from support.records import closed_windows, counts, panes, parse, promise, reading
from support.waiting import wait_for


def refuse_bad(post):
    return 400 if b'"bad' in post.body else 200


def parked(agent):
    return [entry["record"] for entry in parse(agent.state("parked"))]


def wait_for_parked(agent, count):
    wait_for(lambda: agent.status()["results"]["parked"] == count, f"{count} parked records")
    return parked(agent)


@pytest.fixture
def flags(collector):
    collector.answer = refuse_bad
    return "--upstream", collector.url, "--shards", "1"


@pytest.fixture
def agent(start_agent, collector, flags):
    """An agent that has parked pane 0 of the device `bad`."""
    agent = start_agent(*flags)
    agent.upload(closed_windows(["bad", "good"]))
    wait_for_parked(agent, 1)
    return agent


@pytest.mark.parametrize("places", [[0], [20], [39], [0, 7, 8, 9, 25, 39], range(30)],
                         ids=["first", "middle", "last", "several", "most"])
def test_refused_records_are_parked_and_the_rest_flow(start_agent, collector, flags, places):
    devices = [f"{'bad' if index in places else 'good'}{index}" for index in range(40)]
    good = [device for device in devices if device.startswith("good")]
    agent = start_agent(*flags)
    agent.upload(closed_windows(devices))
    collector.wait_for_records(len(good))
    # Only a record accepted afterwards shows that the collector is not refusing everything.
    agent.upload(closed_windows(["later"]))
    assert counts(wait_for_parked(agent, len(places))) == {f"bad{index}": 1 for index in places}
    delivered = collector.wait_for_records(len(good) + 1)
    assert sorted(pane["device"] for pane in delivered) == sorted([*good, "later"])
    collector.check_resent_posts_are_identical()


@pytest.mark.parametrize("status", [400, 422])
def test_a_collector_that_refuses_everything_is_an_outage(start_agent, collector, flags, status):
    collector.answer = status
    devices = [f"d{index}" for index in range(20)]
    agent = start_agent(*flags)
    agent.upload(closed_windows(devices))
    wait_for(lambda: agent.status()["results"]["trouble"], "the outage to be noticed")
    collector.wait_for_posts(len(collector.posts) + 10)
    assert parked(agent) == []
    collector.answer = 200
    assert sorted(pane["device"] for pane in collector.wait_for_records(20)) == sorted(devices)
    assert parked(agent) == []


def test_the_panes_of_a_window_stay_in_order_around_a_refused_record(start_agent, collector, flags):
    agent = start_agent(*flags)
    agent.upload(closed_windows(["bad"]))
    for _ in range(10):
        agent.upload([reading(0), promise(60)])
    assert [pane for _, pane, _, _ in panes(collector.wait_for_records(10))] == list(range(10))


def test_a_parked_record_is_listed_with_its_refusal_and_exported(agent):
    [entry] = parse(agent.state("parked"))
    assert "400" in entry["refusal"]
    assert "1 parked" in agent.state("list")
    assert entry["record"] in agent.finish()


def test_resend_reaches_a_running_agent(agent, collector):
    [record] = parked(agent)
    collector.answer = 200
    agent.state("resend")
    assert collector.wait_for_records(2)[1] == record
    assert wait_for_parked(agent, 0) == []


def test_resend_waits_for_the_next_start(agent, start_agent, collector, flags):
    agent.kill()
    collector.answer = 200
    agent.state("resend")
    start_agent(*flags)
    assert counts(collector.wait_for_records(2)) == {"good": 1, "bad": 1}


def test_a_record_refused_again_stays_parked(agent, collector):
    before = len(collector.posts)
    agent.state("resend")
    collector.wait_for_posts(before + 1)
    agent.upload(closed_windows(["later"]))
    collector.wait_for_records(2)
    assert counts(parked(agent)) == {"bad": 1}


@pytest.mark.parametrize("restart", [False, True])
def test_a_parked_pane_that_was_replaced_is_never_resent(agent, start_agent, collector, flags,
                                                         restart):
    agent.upload(closed_windows(["bad too", "good too"]))
    wait_for_parked(agent, 2)
    if restart:
        agent.kill()
        agent = start_agent(*flags)
    collector.answer = 200
    agent.upload(reading(1, device="bad"))
    collector.wait_for_records(3)
    agent.state("resend")
    assert wait_for_parked(agent, 0) == []
    assert panes(collector.records(), "bad") == [(0, 1, "late", 2)]
    assert counts(collector.records())["bad too"] == 1


def test_resending_never_puts_an_older_pane_after_a_newer(agent, collector):
    agent.upload([reading(1, device="bad"), *closed_windows(["later"])])
    wait_for(lambda: any(record["pane"] == 1 for record in parked(agent)), "the second pane")
    collector.answer = 200
    agent.state("resend")
    wait_for_parked(agent, 0)
    assert panes(collector.records(), "bad")[-1] == (0, 1, "late", 2)
