"""Record ids and Idempotency-Keys."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.program import replay
from support.records import DAY, HOUR, T0, counts, epoch_ms, reading, reasons

ORIGINAL = reading(0, 1, message_id="m1")
KEY = {"Idempotency-Key": "k1"}


@pytest.mark.parametrize("second, total", [
    (ORIGINAL, 1),
    (dict(reversed(ORIGINAL.items())), 1),
    ({**ORIGINAL, "sent_at": T0 + 5}, 1),
    ({**ORIGINAL, "message_id": "m2"}, 2),
    ({**ORIGINAL, "device_id": "other"}, 2),
    ({**ORIGINAL, "value": 2}, 2),
    ({**ORIGINAL, "name": "other"}, 2),
    ({**ORIGINAL, "ts": T0 + 1}, 2),
], ids=["same", "reordered", "sent_at", "id", "device", "value", "name", "time"])
def test_a_duplicate_has_the_same_device_id_readings_and_time(read, second, total):
    outcome = read([ORIGINAL, second])
    assert len(outcome.readings) == total
    assert outcome.receipt is None or outcome.receipt["accepted"] == 2


def test_a_wide_duplicate_is_known_in_any_key_order(read):
    record = {"device": "d", "ts": T0, "insert_id": 7, "a": 1, "b": {"c": 2}}
    assert read([record, dict(reversed(record.items()))]).values == {"a": 1, "b.c": 2}


@pytest.mark.parametrize("fields", [{}, {"event_id": "logon"}, {"message_id": None}])
def test_records_with_no_id_are_never_duplicates(fields):
    assert counts(replay([reading(0, **fields)] * 50)) == {"d": 50}


def test_the_id_field_can_be_chosen():
    assert counts(replay([reading(0, uuid="u")] * 2, "--id-field", "uuid")) == {"d": 1}


def test_a_batch_resent_next_day_with_a_new_sent_at_counts_once():
    def batch(sent):
        return {"device": "d", "sentAt": epoch_ms(sent), "received_at": epoch_ms(sent), "batch": [
            {"event": "buy", "timestamp": T0, "messageId": "a"},
            {"event": "open", "messageId": "has no time"}]}

    output = replay([batch(0), reading(HOUR, at=HOUR), batch(DAY)])
    assert (counts(output), reasons(output)) == ({"d": 3}, [])


def test_ids_are_forgotten_after_dedup():
    def total(resent):
        uploads = [reading(0, at=at, message_id="m") for at in (0, resent)]
        return counts(replay(uploads, "--dedup", "1h"))["d"]

    assert (total(HOUR - 1), total(DAY)) == (1, 2)


def test_a_record_that_was_set_aside_counts_when_it_is_resent():
    output = replay([reading(HOUR, at=at, message_id="m") for at in (0, HOUR)])
    assert (counts(output), reasons(output)) == ({"d": 1}, ["future"])


def test_a_known_key_gets_the_same_receipt_and_counts_once(start_agent):
    agent = start_agent()
    body = [reading(0), reading(1, device="other"), "oops"]
    assert agent.upload(body, KEY) == agent.upload(body, KEY)
    output = agent.finish()
    assert (counts(output), reasons(output)) == ({"d": 1, "other": 1}, ["invalid"])


def test_two_devices_may_use_the_same_key(start_agent):
    agent = start_agent()
    for device in "ab":
        agent.upload(reading(0, device=device), KEY)
    assert counts(agent.finish()) == {"a": 1, "b": 1}


def test_retries_that_race_their_original_count_once(start_agent):
    agent = start_agent()

    def send(number):
        agent.upload(reading(0, device="keyed"), {"Idempotency-Key": number // 8})
        agent.upload(reading(0, device="with ids", message_id=number // 8))

    with ThreadPoolExecutor(8) as senders:
        list(senders.map(send, range(200)))
    assert counts(agent.finish()) == {"keyed": 25, "with ids": 25}


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_ids_and_keys_are_remembered_across_a_restart(start_agent, ending):
    for shards in (1, 3, 2):
        agent = start_agent("--shards", shards)
        agent.upload([reading(0, device=f"d{index}", message_id="m") for index in range(10)])
        agent.upload(reading(0, device="keyed"), KEY)
        getattr(agent, ending)()
    assert list(counts(start_agent().finish()).values()) == [1] * 11
