"""--lookup: the file as spreadsheets save it, its fields, and reloading it."""

import signal

import pytest

from support.program import replay, run
from support.records import MINUTE, encode, promise, reading, windows
from support.spellings import each_way_of_saving, write
from support.waiting import wait_for

CLEAN = 'device_id,site,floor\nd1,"Köln, ""Süd""",1\n007,north,\n'
EXPECTED = {"d1": {"site": 'Köln, "Süd"', "floor": "1"}, "007": {"site": "north", "floor": None},
            "stranger": {"site": None, "floor": None}}
LAYOUTS = {
    "semicolons": 'device_id;site;floor\nd1;"Köln, ""Süd""";1\n007;north;\n',
    "tabs": CLEAN.replace(",", "\t").replace("n\t ", "n, "),
    "sep-line": 'sep=;\ndevice_id;site;floor\nd1;"Köln, ""Süd""";1\n007;north\n',
    "title": "Our devices, as of May\n\n" + CLEAN,
    "padded-title": "Device,,\n,,\n" + CLEAN + ",,\n",
    "letter-case": CLEAN.replace("device_id,site,floor", "Device ID,SITE,Floor"),
    "spaces": ' device_id , site,floor\n\u00a0 \u00a0d1\u00a0, "Köln, ""Süd""" , 1\n'
              "007 ,north ,\n",
    "device-last": ',site,floor,device\n0,"Köln, ""Süd""",1,d1\n1,north,,007\n',
    "other-device-title": "Sites\n" + CLEAN.replace("device_id", "serial"),
    "a-cell-says-device": CLEAN.replace("device_id", "serial") + "d9,device,\n",
    "old-mac": CLEAN.replace("\n", "\r"),
    "row-twice": CLEAN + "007,north\n",
    "notes": 'device_id,note,site,floor\nd1,"two\n\nlines","Köln, ""Süd""",1\n007,,north\n',
}


def tags_with(path, *flags):
    output = replay([reading(0, device=device) for device in EXPECTED], "--lookup", path,
                    "--group-by", "device,site,floor", *flags)
    return {pane["device"]: pane["tags"] for pane in output}


@each_way_of_saving
def test_any_encoding_gives_the_same_fields(tmp_path, save):
    assert tags_with(write(tmp_path / "sites.csv", save(CLEAN))) == EXPECTED


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_gives_the_same_fields(tmp_path, text):
    assert tags_with(write(tmp_path / "sites.csv", text)) == EXPECTED


@pytest.mark.parametrize("content, message", [
    ("device,site\nd1,a\n\nd1,b\n", ":4: the device d1 is repeated"),
    ("device,site\n8.12107E+18,a\n", ":2: a spreadsheet has rounded"),
    ("device;site\n8,12E+18;a\n", ":2: a spreadsheet has rounded"),
    ("device,site\nd0,Bonn\nd1,Köln\n".encode("cp1252"), ":3: this is not UTF-8"),
    ('device,site\nd1,"north\nd2,south\n', ":2: a quote is out of place or never closed"),
    ("device,site\nd1,Portland, OR\n", ":2: the row has 3 cells"),
    ("device,site\n,north\n", ":2: the row names no device"),
    ("device,site,site\n", ":1: two columns are named site"),
    ("\n", ":1: there is no header"),
    (b"PK\3\4\x14\0\6\0", " is not plain text"),
])
def test_a_file_that_would_be_misread_names_its_line_and_cause(tmp_path, content, message):
    path = write(tmp_path / "sites.csv", content)
    assert f"{path}{message}" in run("replay", "--lookup", path, "-", status=2).stderr


def test_a_table_that_no_query_uses_gets_a_warning(tmp_path):
    done = run("replay", "--lookup", write(tmp_path / "sites.csv", CLEAN), "--group-by", "city",
               "-", stdin=encode(reading(0)))
    assert "no query uses any of its fields, which are site, floor, known" in done.stderr


def test_a_joined_device_may_have_a_column_for_each_part(tmp_path):
    path = write(tmp_path / "sites.csv", "site,id,model\nattic,7,Acurite\n")
    output = replay({"model": "Acurite", "id": 7, "ts": 1, "t": 1}, "--device-field", "model+id",
                    "--lookup", path, "--group-by", "site")
    assert [pane["tags"] for pane in output] == [{"site": "attic"}]


@pytest.mark.parametrize("where, devices", [("known", ["old"]), ("known is missing", ["new"])])
def test_a_list_of_devices_tells_the_known_from_the_new(tmp_path, where, devices):
    output = replay([reading(0, device="old"), reading(0, device="new")], "--where", where,
                    "--lookup", write(tmp_path / "known.csv", "device\nold\n"))
    assert [pane["device"] for pane in output] == devices


def test_a_records_own_field_beats_the_table(tmp_path):
    output = replay(reading(0, device="d1", site="van"), "--group-by", "site,floor",
                    "--lookup", write(tmp_path / "sites.csv", CLEAN))
    assert [pane["tags"] for pane in output] == [{"site": "van", "floor": "1"}]


def sums_by_site(output):
    return {pane["tags"]["site"]: pane["sum"] for pane in windows(output)}


def reload(agent, path, text, outcome):
    write(path, text)
    agent.process.send_signal(signal.SIGHUP)
    wait_for(lambda: outcome in agent.log(), "the reload")


def test_each_reading_keeps_the_table_of_its_time_through_a_crash(start_agent, tmp_path):
    path = write(tmp_path / "sites.csv", "device,site\nd,first\n")
    flags = ["--lookup", path, "--group-by", "device,site", "--idle", "off"]
    agent = start_agent(*flags)
    agent.upload(reading(0, 1))
    reload(agent, path, "device,site\nd,second\n", "the lookup table now has")
    agent.upload(reading(1, 2))
    agent.kill()

    write(path, "device,site\nd,third\n")
    agent = start_agent(*flags)
    agent.upload([reading(2, 4), promise(MINUTE)])
    output = agent.finish()
    assert sums_by_site(output) == {"first": 1, "second": 2, "third": 4}
    assert {pane["timing"] for pane in output} == {"on_time"}


def test_a_broken_file_at_a_reload_leaves_the_old_table(start_agent, tmp_path):
    path = write(tmp_path / "sites.csv", "device,site\nd,first\n")
    agent = start_agent("--lookup", path, "--group-by", "device,site")
    reload(agent, path, "device,site\nd,a\nd,b\n", "is repeated")
    agent.upload(reading(0, 1))
    assert sums_by_site(agent.finish()) == {"first": 1}
