"""--config: keys, layers, several queries and mistakes."""

import pytest

from support.program import replay, run
from support.records import HOUR, MINUTE, counts, now, parse, reading, reasons, windows
from support.spellings import each_way_of_saving, write


@pytest.fixture
def config(tmp_path):
    return lambda content: ("--config", write(tmp_path / "etc/tidemark.toml", content))


def sizes(output):
    return {pane["query"]: (pane["end"] - pane["start"]) / 1000 for pane in windows(output)}


@each_way_of_saving
def test_keys_do_what_their_flags_do(config, save):
    text = ('# Für alle\nwindow = "5m"\nmax_delay = 0\nIdle = false\nshards = 2\nsketches = false\n'
            'aggregate = ["count", "max"]\nper-record = true\nsource = "Büro"\n')
    flags = ["--window", "5m", "--max-delay", "0", "--idle", "off", "--shards", "2",
             "--aggregate", "count,max", "--per-record", "--source", "Büro"]
    assert replay([reading(0)], *config(save(text))) == replay([reading(0)], *flags)


def test_flags_beat_the_file_and_the_file_beats_a_preset(config):
    record = {"a": "from file", "b": "from flag", "userId": "from preset", "timestamp": 1e9}
    assert counts(replay(record, *config('preset = "segment"'))) == {"from preset": 1}
    flags = config('device-field = "a"')
    assert counts(replay(record, *flags, "--preset", "segment")) == {"from file": 1}
    assert counts(replay(record, "--device-field", "b", *flags)) == {"from flag": 1}


def test_a_flag_can_turn_off_a_switch_of_the_file(config):
    output = replay([reading(0)], *config("per-record = true"), "--per-record=false")
    assert [pane["name"] for pane in output] == ["temp"]


def test_a_table_beats_the_top_of_the_file_and_flags_beat_both(config):
    flags = config('window = "1h"\n[query.plain]\n[query.own]\nwindow = "5m"\n')
    assert sizes(replay([reading(0)], *flags)) == {"plain": HOUR, "own": 5 * MINUTE}
    assert sizes(replay([reading(0)], *flags, "--window", "2s")) == {"plain": 2, "own": 2}


def test_a_table_with_another_kind_of_window_leaves_the_slide_behind(config):
    output = replay([reading(0)], *config(
        'window = "2m"\nslide = "1m"\n[query.sliding]\n[query.visits]\nsession-gap = "7s"\n'))
    assert sorted(pane["query"] for pane in output) == ["sliding", "sliding", "visits"]
    assert sizes(output) == {"sliding": 2 * MINUTE, "visits": 7}


def test_relative_paths_start_from_the_file(config, tmp_path):
    assert reasons(replay([reading(0), "oops"], *config('side-output = "side.ndjson"'))) == []
    assert reasons(parse((tmp_path / "etc/side.ndjson").read_bytes())) == ["invalid"]
    assert reasons(replay([reading(0), "oops"], *config('side-output = "drop"'))) == []
    assert not (tmp_path / "etc/drop").exists()


def test_every_command_takes_the_agents_file(config, start_agent, collector, tmp_path):
    flags = config(f'state-dir = "state"\nupstream = "{collector.url}"\nmax-disk = "1GiB"\n'
                   f'side-output = "{collector.url}"\n[query.hourly]\nwindow = "1h"\n')
    agent = start_agent(*flags, state_dir=None)
    agent.upload(reading(now()))
    agent.stop()
    assert (tmp_path / "etc/state").is_dir()
    assert sizes(parse(run("state", "export", *flags).stdout)) == {"hourly": HOUR}
    output = replay([reading(0), "oops"], *flags)
    assert (sizes(output), reasons(output)) == ({"hourly": HOUR}, ["invalid"])
    assert "windows of 1h" in run("inspect", *flags, "-", stdin=b'{"device":"d","ts":1}').stdout


@pytest.mark.parametrize("text, message", [
    ('\nwindwo = "1m"', ":2: windwo: there is no such key; did you mean window?"),
    ('upstraem = "-"', ":1: upstraem: there is no such key; did you mean upstream?"),
    ("window = 1m", 'like window = "5m"'),
    ("My settings\n", ":1: "),
    ("window = 60", ":1: window: '60' is not a duration"),
    ('max-delay = "1s"\nmax_delay = "2s"', "another spelling"),
    ("aggregate = []", ":1: aggregate: the list is empty"),
    ('[agent]\nhttp = "off"', "the only tables are [query.NAME]"),
    ('[query]\nwindow = "1m"', ":2: window: a query is a table with a name"),
    ('[[query]]\nwindow = "1m"', "a query is a table with a name"),
    ('[query.a]\nslid = "1m"', ":2: slid: a query has no such key; did you mean slide?"),
    ('[query.a]\nupstream = "-"', "other keys go above the first table"),
    ('[query.a]\n\naggregate = "median"', "median"),
    ('[query.a]\nwindow = "1m"\nsession-gap = "1m"', "each choose a kind of window"),
    ("".join(f"[query.q{index}]\n" for index in range(65)), "at most 64 queries"),
    ("#" * 2**21, "more than 1MiB"),
], ids=lambda value: value[:24])
def test_a_mistake_names_its_place_and_cause(config, text, message):
    flags = config(text)
    error = run("replay", *flags, "-", status=2).stderr
    assert str(flags[1]) in error and message in error


@pytest.mark.parametrize("flags, message", [
    ("--config absent.toml", "absent.toml"),
    ("--max-dealy 1s", "did you mean --max-delay?"),
    ("--preset tasmoto", "tasmota, zigbee2mqtt"),
    ("--window 1m --count-window 5", "--window and --count-window"),
    ("--session-gap 1m --slide 1s", "--slide needs a --window"),
    ("--count-window 5 --window-offset 1s", "--window-offset needs a --window"),
    ("--window none --alert count>1", "--alert needs a --window"),
    ("--window 1d --slide 1s", "more than 10000 slides"),
    ("--count-window 0", "--count-window: '0'"),
    ("--group-by site,site", "named twice"),
    ("--group-by none,site", "--group-by: none"),
    ("--completeness 0%", "--completeness"),
    ("--completeness 0.9", "such as 10%"),
    ("--panes all", "accumulating, discarding, retracting"),
    ("--time now", "event, arrival"),
    ("--where value>>5", "--where: column 7"),
    ("--alert p99>5", "p99"),
])
def test_flags_that_make_no_sense_are_refused(flags, message):
    assert message in run("replay", *flags.split(), "-", status=2).stderr
