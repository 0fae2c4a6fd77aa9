"""Runs `xlmason web`, and drives its page in Debian's Chromium. conftest.py has its fixtures."""

import http.client
import json
import os
import subprocess
import time
from urllib.parse import urlsplit

from conftest import BINARY
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By

PATIENCE = 60


def wait_for(condition, what="the condition"):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except StaleElementReferenceException:
            pass
        time.sleep(0.05)
    raise AssertionError(f"waited in vain for {what() if callable(what) else what}")


class Web:
    """The server, with `folder` as its home. It starts on first use, with `env`."""

    def __init__(self, folder):
        self.folder, self.env, self.process = folder, {}, None

    def start(self, *options):
        kept = {k: v for k, v in os.environ.items() if k == "PATH" or k.endswith("SAN_OPTIONS")}
        with open(self.folder / "web.log", "w") as log:
            self.process = subprocess.Popen(
                [BINARY, "web", *(options or ["--no-browser"])],
                cwd=self.folder,
                env={**kept, "HOME": str(self.folder), "LANG": "C.UTF-8", **self.env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address, (self.folder / "web.log").read_text()
        parts = urlsplit(self.address)
        self.port, self.origin = parts.port, f"http://{parts.netloc}"
        self.cookie = None
        self.cookie = self.send("GET", f"/?{parts.query}").getheader("Set-Cookie").split(";")[0]

    def stop(self):
        process, self.process = self.process, None
        if process:
            process.terminate()
            process.communicate(timeout=PATIENCE)
            assert process.returncode == 0, (self.folder / "web.log").read_text()

    def send(self, method, path, body=None, **headers):
        """As the page would, but for `headers`; None leaves one out. The body is in `.content`."""
        if not self.process:
            self.start()
        headers = {"Cookie": self.cookie, "Origin": self.origin, **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        sent = {name.replace("_", "-"): value for name, value in headers.items() if value}
        connection.request(method, path, json.dumps(body) if type(body) is dict else body, sent)
        response = connection.getresponse()
        response.content = response.read()
        connection.close()
        return response

    def json(self, method, path, body=None, status=200):
        response = self.send(method, path, body)
        assert response.status == status, response.content
        return json.loads(response.content)

    def events(self, task):
        """All of a task's events, once it has ended."""
        events, start = [], 0
        while not events or events[-1]["event"] != "end":
            answer = self.json("GET", f"/api/tasks/{task}?from={start}")
            events, start = events + answer["events"], answer["next"]
        return events


class Page:
    """Finds things as a user does, by what they say. Each step waits for the page."""

    def __init__(self, driver, web):
        self.driver, self.web = driver, web
        self.downloads = web.folder / "downloads"
        self.downloads.mkdir()
        behaviour = {"behavior": "allow", "downloadPath": str(self.downloads)}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)

    def open(self, view=""):
        if not self.web.process:
            self.web.start()
        self.driver.get(f"{self.web.address}#{view}")
        self.find("main")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """The first visible match that holds `text`, or has it in its label."""
        script = """
            const [selector, text] = arguments;
            const says = (e) => [e, ...(e.labels ?? [])].map((x) => x.innerText) + e.ariaLabel;
            return [...document.querySelectorAll(selector)]
                .find((e) => e.checkVisibility() && says(e).includes(text));"""

        def look():
            found = self.driver.execute_script(script, selector, text)
            assert found or self.script_errors() == []
            return found

        return wait_for(look, lambda: f"{selector} {text!r} in:\n{self.text}")

    @property
    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    def sees(self, text):
        self.find("body", text)

    def click(self, text, selector="button:enabled, a, summary, label"):
        wait_for(lambda: self.find(selector, text).click() or True)

    def type(self, label, text):
        control = self.find("input, textarea", label)
        control.clear()
        control.send_keys(text)

    def choose_files(self, label, *paths):
        self.find("input[type=file]", label).send_keys("\n".join(map(str, paths)))

    def drop(self, element, *paths):
        """Drags files from the desktop onto an element."""
        box = self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "return arguments[0].getBoundingClientRect()",
            element,
        )
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            event = {"type": step, "data": data, **place}
            self.driver.execute_cdp_cmd("Input.dispatchDragEvent", event)

    def download(self, text):
        """Clicks, and returns the file that the browser saved."""

        def saved():
            files = self.downloads.glob("[!.]*")
            return {path for path in files if path.suffix != ".crdownload" and path.stat().st_size}

        before = saved()
        self.click(text)
        return wait_for(lambda: saved() - before, "the download").pop()

    def use_scheme(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def script_errors(self):
        """Exceptions and breaches of the policy. A request that was refused is neither."""
        entries = self.driver.get_log("browser")
        return [
            e["message"] for e in entries if e["level"] == "SEVERE" and e["source"] != "network"
        ]


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for argument in (
        "--headless",
        "--no-sandbox",  # Its sandbox cannot start as root, or in most containers.
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # With the driver's path given, Selenium downloads nothing.
    return webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))
