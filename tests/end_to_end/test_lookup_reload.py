"""SIGHUP reads --lookup again."""

from support.records import reading
from support.waiting import wait_for


def sites(records):
    return {pane["tags"]["site"]: pane["sum"] for pane in records}


def test_a_new_table_applies_from_the_reload_on_and_a_bad_one_never(start_agent, tmp_path):
    table = tmp_path / "sites.csv"
    flags = ("--lookup", table, "--group-by", "device,site")
    table.write_text("device,site\nd,old\n")
    agent = start_agent(*flags)
    agent.upload(reading(0, 1))
    table.write_text("device,site\nd,new\n")
    agent.upload(reading(0, 2))
    assert "error" not in agent.reload()
    wait_for(lambda: "the lookup table now has" in agent.log(), "the new table")
    agent.upload(reading(0, 10))
    table.write_text('device,site\nd,"broken\n')
    logged = agent.reload()
    assert "keeping the old lookup table" in logged and "sites.csv" in logged
    agent.upload(reading(0, 20))
    agent.kill()

    table.write_text("device,site\nd,third\n")
    agent = start_agent(*flags)
    agent.upload(reading(0, 100))
    assert sites(agent.finish()) == {"old": 3, "new": 30, "third": 100}
