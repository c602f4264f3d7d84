"""Results reach the collector, whatever it goes through."""

import pytest

from support.collector import LOST_REPLY
from support.records import closed_windows, counts, panes, promise, reading
from support.waiting import wait_for

DEVICES = [f"d{index}" for index in range(100)]
EACH_ONCE = dict.fromkeys(DEVICES, 1)


def wait_for_trouble(agent):
    return wait_for(lambda: agent.status()["results"]["trouble"], "the outage to be noticed")


def test_results_are_posted_as_json_lines_on_one_connection(start_agent, collector):
    agent = start_agent("--upstream", collector.url + "?db=fleet")
    for number, device in enumerate("abc", 1):
        agent.upload(closed_windows([device]))
        collector.wait_for_records(number)
    assert {(post.path, post.headers["Content-Type"]) for post in collector.posts} == {
        ("/ingest?db=fleet", "application/x-ndjson")}
    assert len({post.client_port for post in collector.posts}) == 1
    assert len({post.key for post in collector.posts}) == 3
    assert agent.finish() == []


@pytest.mark.parametrize("status, headers", [(202, {}), (204, {}), (200, {"Connection": "close"})])
def test_any_success_is_a_delivery(start_agent, collector, status, headers):
    collector.answer, collector.reply_headers = status, headers
    agent = start_agent("--upstream", collector.url, "--upstream-batch", "4KiB")
    agent.upload(closed_windows(DEVICES))
    assert counts(collector.wait_for_records(100)) == EACH_ONCE
    assert len({post.key for post in collector.posts}) == len(collector.posts)


def test_a_full_post_leaves_without_lingering_and_is_no_larger_than_asked(start_agent, collector):
    agent = start_agent("--upstream", collector.url, "--upstream-batch", "2KiB",
                        "--upstream-linger", "1h")
    agent.upload(closed_windows(DEVICES[:1]))
    agent.upload(closed_windows(DEVICES[1:]))
    collector.wait_for_records(80)
    assert all(1536 < len(post.body) <= 2048 for post in collector.posts)


@pytest.mark.parametrize("answer", [301, 401, 403, 404, 408, 429, 500, 503, LOST_REPLY])
def test_an_outage_is_waited_out_with_the_same_post(start_agent, collector, answer):
    collector.answer = answer
    agent = start_agent("--upstream", collector.url, "--shards", "1")
    agent.upload(closed_windows(DEVICES))
    collector.wait_for_posts(3)
    trouble = wait_for_trouble(agent)
    assert answer == LOST_REPLY or str(answer) in trouble
    assert len({(post.key, post.body) for post in collector.posts}) == 1
    assert agent.get("/readyz").status == 200
    agent.upload(closed_windows(["later"]))
    collector.answer = 200
    assert counts(collector.wait_for_records(101)) == {**EACH_ONCE, "later": 1}
    assert agent.state("parked") == ""


def test_a_backlog_survives_restarts_and_drains_in_order(start_agent, absent_collector):
    for ending in ("kill", "stop", None):
        agent = start_agent("--upstream", absent_collector.url, "--upstream-batch", "1KiB")
        for _ in range(10):
            agent.upload([reading(0), promise(60)])
        wait_for_trouble(agent)
        if ending:
            getattr(agent, ending)()
    absent_collector.come_up()
    assert panes(absent_collector.wait_for_records(30)) == [
        (0, pane, "late" if pane else "on_time", pane + 1) for pane in range(30)]


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_post_keeps_its_key_and_bytes_across_a_restart(start_agent, collector, ending):
    collector.answer = LOST_REPLY
    agent = start_agent("--upstream", collector.url, "--shards", "1")
    agent.upload(closed_windows(DEVICES))
    collector.wait_for_posts(1)
    getattr(agent, ending)()
    collector.answer = 200
    start_agent("--upstream", collector.url, "--shards", "3", "--upstream-batch", "1MiB")
    accepted = wait_for(lambda: [post for post in collector.posts if post.answer == 200], "a retry")
    assert (accepted[0].key, accepted[0].body) == (collector.posts[0].key, collector.posts[0].body)


def test_retry_after_is_honoured(start_agent, collector):
    collector.answer, collector.reply_headers = 503, {"Retry-After": "1"}
    agent = start_agent("--upstream", collector.url)
    agent.upload(closed_windows(["a"]))
    collector.wait_for_posts(1)
    agent.upload(closed_windows(["b"]))
    collector.wait_for_posts(2)
    assert collector.posts[1].arrival - collector.posts[0].arrival >= 1


def test_a_collector_that_never_answers_holds_up_neither_uploads_nor_a_stop(start_agent, collector):
    agent = start_agent("--upstream", collector.url)
    with collector.lock:
        for device in DEVICES:
            agent.upload(closed_windows([device]))
        wait_for(lambda: agent.status()["results"]["waiting"] == 100, "results to queue")
        assert counts(agent.finish()) == EACH_ONCE


def test_a_413_splits_the_post(start_agent, collector):
    collector.answer = lambda post: 413 if len(post.body) > 1500 else 200
    agent = start_agent("--upstream", collector.url)
    agent.upload(closed_windows(DEVICES))
    assert counts(collector.wait_for_records(100)) == EACH_ONCE
    assert agent.finish() == [] and len(collector.records()) == 100
    collector.check_resent_posts_are_identical()


def test_one_record_too_large_for_the_collector_does_not_block_the_rest(start_agent, collector):
    collector.answer = lambda post: 413 if len(post.body) > 600 else 200
    agent = start_agent("--upstream", collector.url, "--shards", "1")
    agent.upload(closed_windows(["x" * 500, *DEVICES]))
    assert counts(collector.wait_for_records(100)) == EACH_ONCE
