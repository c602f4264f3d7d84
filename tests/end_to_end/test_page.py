"""The admin port's page, and other pages that upload, in a real browser."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver.support.select import Select

from support.browser import Browser
from support.program import REPOSITORY
from support.records import DAY, HOUR, MINUTE, counts, now, promise, reading
from support.waiting import wait_for

HOSTILE = ["<img src=http://other.test/x onerror=alert(1)>", "\"'></a><script>alert(1)</script>",
           "a&device=b#c?d=%zz+ e", "__proto__", "\u202eright to left " + "long" * 50]


@pytest.fixture(scope="module")
def chromium():
    with Browser() as started:
        started.start_afresh()
        yield started


@pytest.fixture
def browser(start_agent, chromium):
    """Asking for `start_agent` has the page closed before its agent's port is given up."""
    yield chromium
    complaints = chromium.complaints()
    chromium.start_afresh()
    assert complaints == []


def origin(agent, listener="admin"):
    return f"http://127.0.0.1:{agent.ports[listener]}"


def find(browser, part):
    """Searches, and picks the one match."""
    browser.find_element("id", "search-text").send_keys(part)
    wait_for(lambda: len(browser.texts("#matches a")) == 1, "one match")
    browser.find_element("css selector", "#matches a").click()


def plot_labels(browser):
    return browser.find_element("id", "arrivals").get_attribute("aria-label")


def test_a_backlog_and_a_wrong_clock_are_named_and_a_revision_is_shown(start_agent, browser):
    agent = start_agent()
    agent.upload([reading(now(), device="punctual")])
    agent.upload([reading(now() - age, device="tractor") for age in range(2 * HOUR, 0, -MINUTE)])
    agent.upload(reading(now() + 3 * DAY, device="dreamer"))
    start = (now() - HOUR) // MINUTE * MINUTE
    agent.upload([reading(start, device="boiler"), promise(start + MINUTE, "boiler")])
    wait_for(lambda: agent.status()["readings"]["received"] == 123, "the shards")
    browser.get(origin(agent))
    browser.wait_for_text("#side li", "dreamer")
    assert browser.texts("#state") == ["ready"]
    assert browser.texts("#behind a") == ["boiler", "tractor", "punctual"]
    assert "tractor: backlog of 2h" in plot_labels(browser)
    assert "dreamer: 3d ahead" in plot_labels(browser)

    browser.wait_for_text("#arrivals-legend", "watermark of")
    browser.find_element("link text", "boiler").click()
    browser.wait_for_text("#device-name", "boiler")
    browser.wait_for_text("#window-list", "1 sent earlier")
    agent.upload(reading(start + 1, device="boiler"))
    browser.wait_for_text("#window-list", "#1 late: 2")
    wait_for(lambda: agent.upload(reading(now(), device="punctual"))
             and browser.texts("#tiles .figure")[0] not in ("0", "…"), "a rate")

    find(browser, "DREAM")
    browser.wait_for_text("#device", "Set aside as future")
    assert browser.texts("#window-list") == []


def test_names_stay_text_and_no_request_leaves_the_agent(start_agent, browser):
    agent = start_agent("--source", "<b>edge</b>")
    for name in HOSTILE:
        agent.upload([reading(now(), device=name, name=name), reading(now() + DAY, device=name)])
    browser.set_window_size(500, 900)
    browser.get(origin(agent))
    wait_for(lambda: sorted(browser.texts("#side a")) == sorted(HOSTILE), "the side output")
    assert sorted(browser.texts("#behind a")) == sorted(HOSTILE)
    for name in HOSTILE:
        find(browser, name[1:9])
        browser.wait_for_text("#device-name", name)
        browser.wait_for_text("#series", name)
    assert browser.texts("#source") == ["<b>edge</b>"]
    assert browser.find_elements("css selector", "main img, body script, b") == []
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert browser.origins_asked() == {origin(agent)}
    browser.set_window_size(1280, 1200)


def test_every_kind_of_window_is_drawn(start_agent, browser):
    agent = start_agent("--config", REPOSITORY / "tests/end_to_end/fixtures/every-query.toml")
    agent.upload([reading(now() - age, device="a") for age in (600, 599, 598, 300, 0)])
    browser.get(origin(agent) + "/#device=a")
    browser.wait_for_text("#window-list", "sent earlier")
    for query, words in {"triples": "number 1", "sessions": "not sent", "sliding": "sent"}.items():
        Select(browser.find_element("id", "series")).select_by_value(f"temp · {query}")
        browser.wait_for_text("#window-list", words)


def test_it_says_when_the_agent_is_not_ready(start_agent, absent_collector, browser):
    def is_full():
        agent.post(reading(0, noise=os.urandom(50_000).hex()))
        shown = " ".join(browser.texts("#state, #notices"))
        return shown.startswith("not ready The agent is not taking uploads") and "is full" in shown

    agent = start_agent("--upstream", absent_collector.url, "--window=none", "--max-disk=1MiB")
    browser.get(origin(agent))
    wait_for(is_full, "the notice of a full disk")


def test_it_says_when_there_is_nothing_to_show_and_when_the_agent_is_in_trouble(
        start_agent, absent_collector, browser):
    agent = start_agent("--upstream", absent_collector.url)
    browser.get(origin(agent))
    browser.wait_for_text("#side", "Nothing has been set aside")
    assert len(browser.texts(".empty")) == 4 and browser.texts(".notice") == []
    agent.upload([reading(0), promise(MINUTE)])
    browser.wait_for_text("#notices", "Results are waiting on disk")
    absent_collector.come_up()
    wait_for(lambda: browser.texts("#notices .notice") == [], "the notice to go")
    agent.stop()
    browser.wait_for_text("#state", "unreachable")


def test_a_browser_gives_the_token_and_a_foreign_name_gets_no_page(start_agent, token_file, browser,
                                                                   tmp_path):
    agent = start_agent("--admin", "0.0.0.0:0", *token_file("secret"))
    browser.get(f"http://anyone:secret@edge.test:{agent.ports['admin']}/")
    browser.wait_for_text("#side", "Nothing has been set aside")
    browser.get(f"http://edge.test:{start_agent(state_dir=tmp_path / 'open').ports['admin']}/")
    browser.wait_for_text("body", "the Host header is not this agent's")


@contextmanager
def web_site(folder):
    (folder / "index.html").write_text("<!doctype html><title>App</title>")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


UPLOAD_THREE_WAYS = """
    const [url, who] = arguments;
    const body = how => JSON.stringify({device: `${who} ${how}`, temp: 1});
    const headers = {Authorization: "Bearer secret", "Content-Type": "application/json"};
    navigator.sendBeacon(`${url}?token=secret`, body("beacon"));
    return fetch(`${url}?token=secret`, {method: "POST", mode: "no-cors", body: body("blind")})
        .catch(() => null)
        .then(() => fetch(url, {method: "POST", headers, body: body("fetch")}))
        .then(reply => reply.json()).then(receipt => receipt.accepted, () => "refused");
"""


def test_only_a_page_of_an_allowed_origin_can_upload(start_agent, token_file, browser, tmp_path):
    with web_site(tmp_path) as allowed, web_site(tmp_path) as other:
        agent = start_agent("--allow-origin", allowed, *token_file("secret"))
        url = origin(agent, "http") + "/v1/events"
        browser.get(other)
        assert browser.execute_script(UPLOAD_THREE_WAYS, url, "other") == "refused"
        wait_for(lambda: agent.status()["requests"]["http"]["unauthorized"] == 3, "three refusals")
        assert any("CORS" in complaint for complaint in browser.complaints())
        browser.get(allowed)
        assert browser.execute_script(UPLOAD_THREE_WAYS, url, "app") == 1
        wait_for(lambda: agent.status()["readings"]["received"] == 3, "the beacon")
    assert counts(agent.finish()) == {"app beacon": 1, "app blind": 1, "app fetch": 1}
