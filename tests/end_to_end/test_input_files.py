"""Files of records as people have them."""

import gzip
import json

import pytest

from support.program import run
from support.records import counts, encode, parse, reading, reasons
from support.spellings import each_way_of_saving, write

# Large enough that characters and gzip blocks straddle the reads.
RECORDS = [reading(second, device="Küche 🌡") for second in range(5000)]
TEXT = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@each_way_of_saving
@pytest.mark.parametrize("command", ["replay", "inspect"])
def test_however_it_was_saved_it_gives_the_clean_result(tmp_path, command, save):
    clean = run(command, "--shards", 1, "-", stdin=TEXT.encode()).stdout
    assert run(command, "--shards", 1, write(tmp_path / "input", save(TEXT))).stdout == clean


def test_standard_input_may_be_gzipped():
    assert counts(parse(run("replay", "-", stdin=gzip.compress(TEXT.encode())).stdout)) == {
        "Küche 🌡": 5000}


def test_a_title_line_costs_only_itself():
    done = run("replay", "-", stdin=("Export of Monday\n" + TEXT).encode())
    assert (counts(parse(done.stdout)), reasons(parse(done.stdout))) == (
        {"Küche 🌡": 5000}, ["invalid"])
    assert "record 1 is invalid: this is not a JSON object" in done.stderr


@pytest.mark.parametrize("content, cause", [
    (gzip.compress(TEXT.encode())[:-4000], "gzip data is cut short"),
    (gzip.compress(TEXT.encode()) + b"and more", "gzip data is damaged"),
    (TEXT.encode("utf-16")[:-1], "UTF-16 text is damaged"),
], ids=["cut", "trailing", "utf-16"])
def test_a_file_that_breaks_off_fails_the_run_but_costs_nothing_else(tmp_path, content, cause):
    path = write(tmp_path / "broken", content)
    done = run("replay", path, "-", stdin=encode(reading(0)), status=1)
    assert f"{path}: the {cause}" in done.stderr
    found = counts(parse(done.stdout))
    assert found["d"] == 1 and found["Küche 🌡"] > 1000
