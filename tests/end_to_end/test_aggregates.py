"""Each aggregate, against its exact value."""

import random
import statistics

import pytest

from support.program import replay
from support.records import reading


def result(records, aggregates, *flags):
    [pane] = replay([records], "--aggregate", aggregates, *flags)
    return pane


def test_the_standard_deviation_is_stable_for_large_values():
    values = [1e12 + step for step in (4, 7, 13, 16)] * 50
    pane = result([reading(0, value) for value in values], "stddev")
    assert pane["stddev"] == pytest.approx(statistics.pstdev(values), rel=1e-4)


def test_first_and_last_go_by_event_time_and_skip_readings_with_no_value():
    pane = result([reading(5, 1), reading(9, 2), reading(2, 3), reading(0, None), reading(20, None),
                   reading(7, 4)], "first,last,count")
    assert (pane["first"], pane["last"], pane["count"]) == (3, 2, 6)


def test_with_no_values_every_aggregate_of_values_is_null():
    names = ["sum", "min", "max", "mean", "stddev", "first", "last", "p50"]
    pane = result([reading(0, None)], ",".join(names))
    assert [pane[name] for name in names] == [None] * len(names)


@pytest.mark.parametrize("draw", [
    lambda dice: dice.lognormvariate(0, 4), lambda dice: -dice.expovariate(0.001),
    lambda dice: dice.choice([-1, 0, 0, 1]) * dice.uniform(1, 1e6),
], ids=["wide", "negative", "zeros"])
def test_quantiles_are_within_one_percent(draw):
    dice = random.Random(2)
    values = [draw(dice) for _ in range(10_001)]
    pane = result([reading(0, value) for value in values], "p1,p50,p90,p99.9")
    for percentile in (1, 50, 90, 99.9):
        exact = sorted(values)[round(percentile * 100)]
        assert pane[f"p{percentile}"] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("users, tolerance", [(1, 0), (300, 0), (50_000, 0.01)])
def test_distinct_is_exact_while_small_and_close_beyond(users, tolerance):
    records = [reading(0, user=f"u{index % users}") for index in range(2 * users)] + [reading(0)]
    pane = result(records, "distinct(user)")
    assert pane["distinct_user"] == pytest.approx(users, rel=tolerance, abs=0)


def test_a_distinct_field_is_no_reading_and_keeps_every_digit():
    records = [reading(0, user=user) for user in (8121069193333309404, 8121069193333309389,
                                                  "8121069193333309404")]
    assert result(records, "distinct(user)")["distinct_user"] == 2


def test_sketches_are_sent_only_on_request():
    records = [reading(0, 5, user="u")]
    assert "sketches" not in result(records, "p50,distinct(user)")
    assert {"quantiles", "distinct_user"} <= set(
        result(records, "p50,distinct(user)", "--sketches")["sketches"])
