"""--clock-skew correct and --bad-clock arrival."""

import pytest

from support.program import replay
from support.records import DAY, HOUR, T0, counts, epoch_ms, now, panes, promise, reading, reasons
from support.routes import Outcome

CORRECT = ("--clock-skew", "correct")
STAMP = ("--bad-clock", "arrival")


def upload(records, sent, arrives):
    return {"events": records, "sentAt": epoch_ms(sent), "received_at": epoch_ms(arrives)}


def seconds(records):
    return [(time - T0) / 1000 for _, _, time, _ in Outcome(records, None).readings]


@pytest.mark.parametrize("gap, shift", [(30, 0), (60, 0), (-60, 0), (61, 61), (-DAY, -DAY)])
def test_only_a_gap_of_over_a_minute_shifts_an_upload(gap, shift):
    late = upload([reading(0), reading(5)], sent=10, arrives=10 + gap)
    assert seconds(replay(late, "--window", "1ms", *CORRECT)) == [shift, 5 + shift]


def test_nothing_shifts_by_default_or_without_both_times():
    assert seconds(replay(upload([reading(0)], 0, HOUR), "--window", "1ms")) == [0]
    records = [reading(0, sent_at=epoch_ms(HOUR)), reading(1, at=HOUR),
               reading(2, at=HOUR, sent_at="soon")]
    assert seconds(replay(records, "--window", "1ms", *CORRECT)) == [0, 1, 2]


def test_a_promise_shifts_with_its_upload():
    ahead = upload([reading(DAY), promise(DAY + 60)], sent=DAY + 60, arrives=60)
    output = replay([ahead, reading(1, at=61)], *CORRECT)
    assert panes(output) == [(0, 0, "on_time", 1), (0, 1, "late", 2)]


def test_a_retry_is_a_duplicate_although_it_shifts_by_another_amount():
    retries = [upload([reading(0, message_id="m")], 0, arrives) for arrives in (HOUR, DAY)]
    assert counts(replay(retries, *CORRECT)) == {"d": 1}


def test_a_phone_that_is_years_ahead_counts_at_the_right_time(start_agent):
    agent = start_agent("--window", "1ms", *CORRECT)
    before = now()
    item = {"anonymousId": "d", "event": "a", "timestamp": "2099-01-01T00:00:00Z"}
    agent.upload({"batch": [item], "sentAt": "2099-01-01T00:01:40Z"}, target="/v1/batch")
    after = now()
    [counted] = seconds(agent.finish())
    assert before - 101 <= counted <= after - 99


def test_a_bad_time_can_take_that_of_its_arrival():
    records = [reading(-30 * DAY, at=10, other=2), reading(DAY, at=20), reading(25, at=30),
               promise(DAY, at=40), reading(26, at=50), {"device": "d", "ts": "soon"}]
    output = replay(records, "--window", "1ms", "--max-lateness", "0", *STAMP)
    assert seconds(output) == [10, 20, 25, 26, 10]
    assert reasons(output) == ["invalid"]  # Not `late`, so the promise moved no watermark.


def test_the_reply_counts_it_as_stamped_and_a_retry_is_a_duplicate(start_agent):
    agent = start_agent("--max-offline", "7d", *STAMP)
    for _ in range(2):
        receipt = agent.upload({"device": "d", "ts": 0, "temp": 1, "message_id": "m"})
        assert (receipt["accepted"], receipt["stamped"], receipt["set_aside"]) == (1, 1, 0)
    assert counts(agent.finish()) == {"d": 1}
