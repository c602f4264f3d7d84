"""A consumer that merges several agents' sketches, knowing only docs/sketches.md."""

import math
import random
import string
from collections import Counter
from itertools import accumulate

import pytest

from support.program import replay
from support.records import reading

REGISTERS = 1 << 17
RANK_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def merged_quantile(sketches, share):
    counts = Counter()
    for buckets in sketches:
        counts.update(dict(buckets))
    values = sorted(counts)
    running = accumulate(counts[value] for value in values)
    return next(value for value, count in zip(values, running) if count >= share * counts.total())


def merged_distinct(sketches):
    digits = "".join(sketch.get("hashes", "") for sketch in sketches)
    hashes = {int(digits[start:start + 16], 16) for start in range(0, len(digits), 16)}
    given = [map(RANK_LETTERS.index, each["registers"]) for each in sketches if "registers" in each]
    if not given and len(hashes) <= 8192:
        return len(hashes)

    registers = [max(ranks) for ranks in zip([0] * REGISTERS, *given)]
    for value in hashes:
        index, rest = divmod(value, 1 << 47)
        registers[index] = max(registers[index], min(48 - rest.bit_length(), 47))
    unset = registers.count(0) / REGISTERS
    sigma = unset + sum(unset ** 2 ** k * 2 ** (k - 1) for k in range(1, 65))
    weight = REGISTERS * sigma + sum(2.0 ** -rank for rank in registers if rank)
    return max(round(REGISTERS ** 2 / (2 * math.log(2) * weight)), 8193)


@pytest.mark.parametrize("first, second", [(30, 20), (6000, 6000), (12_000, 40), (9000, 9000)])
def test_merged_sketches_give_what_one_agent_would(first, second):
    chance = random.Random(first)
    halves = [[reading(0, chance.uniform(-100, 900), user=f"u{number}") for number in numbers]
              for numbers in (range(first), range(first - 10, first - 10 + second))]
    flags = ("--aggregate", "p25,p75,distinct(user)", "--sketches")
    parts = [replay(half, *flags)[0]["sketches"] for half in halves]
    [whole] = replay(halves[0] + halves[1], *flags)

    assert sum(part["values"] for part in parts) == first + second
    users = merged_distinct([part["distinct_user"] for part in parts])
    assert users == whole["distinct_user"] == pytest.approx(first + second - 10, rel=0.01)
    values = sorted(record["value"] for half in halves for record in half)
    for column, share in (("p25", 0.25), ("p75", 0.75)):
        truth = values[math.ceil(share * len(values)) - 1]
        merged = merged_quantile([part["quantiles"] for part in parts], share)
        assert merged == whole[column] == pytest.approx(truth, rel=0.01)
