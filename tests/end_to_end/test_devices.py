"""/device, /activity and /search: why a device's numbers are what they are."""

import random
from pathlib import Path
from urllib.parse import quote

import pytest

from support.agent import folder_contents
from support.queries import by_window
from support.records import DAY, HOUR, epoch_ms, now, promise, reading, windows
from support.waiting import wait_for


def settle(agent, received):
    wait_for(lambda: agent.status()["readings"]["received"] == received, f"{received} readings")


def device(agent, name="d"):
    reply = agent.get("/device?id=" + quote(name, safe=""))
    assert reply.status == 200, reply
    return reply.json


def summary(window):
    return window["end"], window["state"], window["panes"], window["values"]["sum"]


def test_a_device_shows_its_watermark_clock_and_windows(start_agent):
    agent = start_agent()
    agent.upload([reading(0, 1), reading(60, 2), reading(120, 3), reading(190, 4)])
    agent.upload(reading(61, 10))
    settle(agent, 5)
    found = device(agent)
    assert found["known"] and found["set_aside"] is None
    assert found["newest"] == epoch_ms(190) == found["last_heard"] + found["clock_offset_ms"]
    assert found["last_heard"] == pytest.approx(epoch_ms(now()), abs=60_000)
    query, = found["queries"]
    assert (query["watermark"], query["series"], query["windows_total"]) == (epoch_ms(185), 1, 4)
    assert query["catching_up_until"] - found["last_heard"] == pytest.approx(600_000, abs=60_000)
    assert [summary(window) for window in query["windows"]] == [
        (epoch_ms(240), "open", 0, 4), (epoch_ms(180), "passed", 1, 3),
        (epoch_ms(120), "passed", 2, 12), (epoch_ms(60), "passed", 1, 1)]


@pytest.mark.parametrize("flags, expected", [
    (("--window", "1m", "--slide", "10s"), {"state": "slice", "start": epoch_ms(0),
                                            "end": epoch_ms(10)}),
    (("--session-gap", "30s"), {"start": epoch_ms(1), "end": epoch_ms(32)}),
    (("--count-window", "5"), {"index": 0}),
    (("--group-by", "device,site"), {"key": "site=north"}),
    (("--time", "arrival", "--window", "365d"), {"name": "temp"}),
    (("--aggregate", "count,p100,last"), {"values": {"count": 2, "p100": 7, "last": 3}}),
])
def test_every_kind_of_window_is_shown(start_agent, flags, expected):
    agent = start_agent(*flags)
    agent.upload([reading(1, 7, site="north"), reading(2, 3, site="north")])
    settle(agent, 2)
    window, = device(agent)["queries"][0]["windows"]
    assert window["values"]["count"] == 2 and window.items() >= expected.items()


def test_only_the_newest_windows_of_each_series_are_shown(start_agent):
    agent = start_agent()
    agent.upload([reading(minute * 60, name=name) for minute in range(500) for name in "ab"])
    settle(agent, 1000)
    query, = device(agent)["queries"]
    assert query["windows_total"] == 1000
    assert [(window["name"], window["start"]) for window in query["windows"]] == [
        (name, epoch_ms(minute * 60)) for name in "ab" for minute in range(499, 399, -1)]


@pytest.mark.parametrize("offset, reason", [(DAY, "future"), (-30 * DAY, "too_old")])
def test_a_device_with_nothing_counted_shows_its_wrong_clock(start_agent, offset, reason):
    agent = start_agent("--max-offline", "7d")
    agent.upload([reading(now() + offset, 5)] * 2)
    settle(agent, 2)
    found = device(agent)
    assert found["queries"] == [] and found["newest"] is None
    assert found["clock_offset_ms"] / 1000 == pytest.approx(offset, abs=60)
    note = found["set_aside"]
    assert (note["reason"], note["value"], note["counts"][reason]) == (reason, 5, 2)
    assert "clock" in note["message"]

    wait_for(lambda: agent.status()["now"] > note["at"], "the next millisecond")
    agent.upload(reading(now()))
    settle(agent, 3)
    assert device(agent)["clock_offset_ms"] / 1000 == pytest.approx(0, abs=60)


def test_a_late_reading_names_the_watermark_that_it_missed(start_agent):
    agent = start_agent("--max-lateness", "0", "--side-output", "drop")
    agent.upload(promise(600))
    agent.upload(reading(0))
    settle(agent, 1)
    note = device(agent)["set_aside"]
    assert (note["reason"], note["query"], note["time"], note["watermark"]) == (
        "late", "default", epoch_ms(0), epoch_ms(600))


def test_an_invalid_record_is_put_down_to_its_device(start_agent):
    agent = start_agent("--shards", "4")
    agent.upload([reading(0, "21,5", "a"), reading(0, 1, "b"), {"ts": 1, "x": 1},
                  {"device_id": "c", "events": [{"ts": "soon", "x": 1}]}])
    agent.post("{broken hush", {"X-Device-Id": "e"})
    settle(agent, 5)
    assert '"21,5" is not a number' in device(agent, "a")["set_aside"]["message"]
    assert device(agent, "b")["set_aside"] is None
    assert "soon" in device(agent, "c")["set_aside"]["message"]
    assert device(agent, "e")["set_aside"]["counts"]["invalid"] == 1
    activity = agent.get("/activity")
    assert {note["device"] for note in activity.json["side"]} == {"a", "c", "e", None}
    assert b"hush" not in activity.body


def test_a_fleet_query_knows_each_device_s_watermark(start_agent):
    agent = start_agent("--group-by", "none", "--max-lateness", "1m")
    behind = now() - HOUR
    agent.upload([reading(now(), device="good"), reading(behind)])
    wait_for(lambda: agent.status()["readings"]["late"] == 1, "the late reading")
    found = device(agent)
    query, = found["queries"]
    assert (query["kind"], query["watermark"]) == ("fleet", epoch_ms(behind) - 5000)
    assert query["fleet_watermark"] > query["watermark"]
    assert found["set_aside"]["reason"] == "late"
    assert [entry["device"] for entry in agent.get("/activity").json["behind"]] == ["d", "good"]
    assert agent.get("/search?q=oo").json["devices"] == ["good"]


def test_unknown_devices_and_bad_questions_get_clear_answers(start_agent):
    agent = start_agent()
    reply = agent.get("/device?id=nobody")
    assert (reply.status, reply.json["known"]) == (404, False)
    assert "has not been heard" in reply.json["error"]
    for target in ("/device", "/device?id=%ff", "/device?id=%z", "/device?id=" + "x" * 513,
                   "/activity?device=%ff", "/activity?since=soon", "/search?q=%c3"):
        assert agent.get(target).status == 400, target


def test_a_name_stays_text(start_agent):
    agent, name = start_agent(), '<b>"é\\\n&x=1'
    agent.upload(reading(0, device=name))
    settle(agent, 1)
    assert device(agent, name)["device"] == name
    assert agent.get("/search?q=%3CB").json == {"devices": [name], "complete": True}


def test_asking_changes_neither_the_results_nor_the_state_folder(start_agent, tmp_path):
    def ask(agent):
        for target in ("/device?id=d", "/device?id=new", "/activity?device=d", "/search?q="):
            assert agent.get(target).status in (200, 404)

    def results(folder, between_uploads):
        agent = start_agent("--window", "1m", "--slide", "30s", "--idle", "off",
                            state_dir=tmp_path / folder)
        for count, seconds in enumerate([0, 70, 130, 200, 10, 400, 75, 20], 1):
            agent.upload(reading(seconds, seconds))
            settle(agent, count)
            between_uploads(agent)
        return by_window(agent.finish())

    assert results("asked", ask) == results("left alone", lambda agent: None) != {}

    agent = start_agent("--idle", "off")
    agent.upload(reading(0))
    settle(agent, 1)
    before = folder_contents(agent.state_dir)
    ask(agent)
    assert folder_contents(agent.state_dir) == before


def test_one_odd_device_shows_among_thousands(start_agent):
    agent = start_agent("--max-offline", "7d")
    healthy = [reading(now(), device=f"ok-{number}") for number in range(5000)]
    backlog = [reading(now() - 3 * HOUR + second, device="backlog") for second in range(100)]
    odd = [reading(now() + DAY, device="fast"), reading(now() - 30 * DAY, device="unset")]
    agent.upload(healthy + backlog + odd + healthy)
    settle(agent, 10_102)
    activity = agent.get("/activity").json
    samples = {sample["device"]: sample for sample in activity["samples"]}
    assert len(activity["samples"]) < 20 + 3 * agent.status()["shards"]
    assert (samples["fast"]["outcome"], samples["unset"]["outcome"]) == ("future", "too_old")
    assert samples["backlog"].items() >= {
        "outcome": "accepted", "readings": 100, "oldest": backlog[0]["ts"],
        "newest": backlog[-1]["ts"], "watermark": backlog[-1]["ts"] - 5000}.items()
    assert any(name.startswith("ok-") for name in samples)
    assert len(activity["behind"]) == 20 and activity["behind"][0]["device"] == "backlog"
    assert agent.get(f"/activity?since={activity['now'] + 1}").json["samples"] == []


def test_the_devices_furthest_behind_are_found_in_a_large_fleet(start_agent):
    agent, fleet = start_agent("--idle", "off"), 80_000
    agent.upload(b"".join(b'{"device":"d%d","ts":%d,"x":1}\n' % (number, epoch_ms(number))
                          for number in range(fleet)))
    settle(agent, fleet)

    def behind():
        return [entry["device"] for entry in agent.get("/activity").json["behind"]]

    wait_for(lambda: behind() == [f"d{number}" for number in range(20)], "a round of the fleet")
    agent.upload(reading(fleet, device="d0"))
    settle(agent, fleet + 1)
    assert behind()[0] == "d1"
    assert agent.get("/search?q=D7999").json == {
        "devices": ["d7999", *(f"d7999{digit}" for digit in range(10))], "complete": True}
    many = agent.get("/search?q=d1").json
    assert (len(many["devices"]), many["devices"][0], many["complete"]) == (20, "d1", False)


def test_a_watched_device_shows_each_upload_and_revision(start_agent):
    agent = start_agent()
    assert agent.get("/activity").json["watched"] is None
    assert agent.get("/activity?device=d").json["watched"]["panes"] == []
    again = reading(1, 2, message_id="m")
    for upload in ([reading(0, 1), reading(0, 1, "other")], [reading(70), promise(70, "other")],
                   again, again):
        agent.upload(upload)
    settle(agent, 5)
    watched = agent.get("/activity?device=d").json["watched"]
    assert [(sample["newest"], sample["outcome"]) for sample in watched["samples"]] == [
        (epoch_ms(0), "accepted"), (epoch_ms(70), "accepted"), (epoch_ms(1), "accepted"),
        (epoch_ms(1), "duplicate")]
    assert [(pane["start"], pane["pane"], pane["timing"], pane["values"]["sum"])
            for pane in watched["panes"]] == [(epoch_ms(0), 0, "on_time", 1),
                                              (epoch_ms(0), 1, "late", 3)]


def test_notes_are_kept_for_the_latest_devices_only(start_agent):
    agent = start_agent("--side-output", "drop")
    agent.upload([reading(now() + DAY, device=f"d{number}") for number in range(20_000)])
    settle(agent, 20_000)
    assert len(agent.get("/activity").json["side"]) == 50
    assert [agent.get(f"/device?id=d{number}").status for number in (0, 19_999)] == [404, 200]


def test_every_kind_of_query_can_be_looked_into_at_once(start_agent):
    agent = start_agent("--config", Path(__file__).parent / "fixtures/every-query.toml")
    rng, fields = random.Random(1), {"site": "north", "user": "u"}
    agent.get("/activity?device=d")
    for upload in range(1, 41):
        agent.upload([reading(upload * 30 - rng.randrange(400), rng.randrange(99), **fields)
                      for _ in range(5)])
        settle(agent, upload * 5)
        shown = {query["name"] for query in device(agent)["queries"] if query["windows"]}
        panes = agent.get("/activity?device=d").json["watched"]["panes"]
    sent = [record for record in windows(agent.finish()) if "device" in record]
    assert shown == {record["query"] for record in sent}
    assert len(panes) > 100
    for pane in panes:
        wanted = {**pane["values"], **{key: pane.get(key) for key in ("query", "end", "pane")}}
        assert any(all(record.get(key) == wanted[key] for key in wanted) for record in sent), pane
