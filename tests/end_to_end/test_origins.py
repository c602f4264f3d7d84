"""Requests that web pages make."""

import pytest

from support.agent import agent_flags
from support.program import run
from support.records import counts, reading
from support.wire import request

APP = "https://app.example.com"


def preflight(agent, origin):
    headers = {"Origin": origin, "Access-Control-Request-Method": "POST",
               "Access-Control-Request-Headers": "authorization,content-type"}
    with agent.connect() as connection:
        return connection.exchange(request(b"", headers, method="OPTIONS"))


@pytest.mark.parametrize("flags", [(), ("--allow-origin", APP)])
def test_a_foreign_page_gets_403(start_agent, flags):
    agent = start_agent(*flags)
    for origin in ["https://other.example", "null", APP + ".other.example", APP + ":8443",
                   "http://app.example.com", "http://localhost:3000"]:
        for reply in [agent.post(reading(0), {"Origin": origin}), preflight(agent, origin),
                      agent.get("/status", {"Origin": origin})]:
            assert reply.status == 403 and "access-control-allow-origin" not in reply.headers
    assert agent.finish() == []


def test_a_name_that_resolves_to_the_agent_is_still_foreign(start_agent):
    agent = start_agent()
    statuses = [agent.get("/status", {"Host": host, "Origin": f"http://{host}"}).status
                for host in ("other.example:8472", "127.0.0.1:8472", "localhost:8472")]
    assert statuses == [403, 200, 200]


@pytest.mark.parametrize("allowed",
                         [f"https://a.example,{APP}", "HTTPS://App.example.com:443/", "*"])
def test_an_allowed_page_passes_its_preflight_without_a_token(start_agent, token_file, allowed):
    agent = start_agent("--allow-origin", allowed, *token_file("secret"))
    reply = preflight(agent, APP)
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (204, APP)
    assert reply.headers["access-control-allow-headers"] == "authorization,content-type"
    assert "POST" in reply.headers["access-control-allow-methods"]
    refusal = agent.post(reading(0), {"Origin": APP})
    assert (refusal.status, refusal.headers["access-control-allow-origin"]) == (401, APP)
    assert agent.get("/status", {"Origin": APP}).status == 403


def test_a_beacon_has_its_token_in_the_url(start_agent, token_file):
    agent = start_agent("--allow-origin", APP, *token_file("secret"))
    headers = {"Origin": APP, "Content-Type": "text/plain;charset=UTF-8"}
    reply = agent.post(reading(0), headers, "/v1/events?token=secret")
    assert (reply.status, reply.headers["access-control-allow-credentials"]) == (200, "true")
    assert counts(agent.finish()) == {"d": 1}


@pytest.mark.parametrize("origin", ["app.example.com", APP + "/page", "https://*.example.com"])
def test_what_could_never_match_is_refused(tmp_path, origin):
    assert "SCHEME://HOST" in run(*agent_flags(tmp_path, "--allow-origin", origin), status=2).stderr
