"""Headless Chromium, which can reach only loopback."""

import json
import os
import shutil
from urllib.parse import urlsplit

from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service

from support.waiting import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--no-proxy-server", "--window-size=1280,1200",
         "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser(Chrome):
    """Names that end in `.test` lead to loopback."""

    def __init__(self):
        options = ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(options=options, service=Service(shutil.which("chromedriver")))

    def start_afresh(self):
        self.get("about:blank")
        self.complaints()
        self.origins_asked()

    def texts(self, selector):
        """Read in one step, as the page may replace an element at any time."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(found => found.checkVisibility()).map(found => found.textContent)", selector)

    def wait_for_text(self, selector, words):
        wait_for(lambda: any(words in text for text in self.texts(selector)),
                 f"{words!r} in {selector}")

    def complaints(self):
        """Exceptions and breaches of policy since the last call; not failed requests."""
        return [entry["message"] for entry in self.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]

    def origins_asked(self):
        """Since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        urls = [urlsplit(event["params"]["request"]["url"]) for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return {f"{url.scheme}://{url.netloc}" for url in urls if url.netloc}
