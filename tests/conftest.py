"""Whole-program tests run the built program in a scratch folder. XLMASON names another binary."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("XLMASON", PROJECT / "build" / "xlmason")).resolve()
SHARED = PROJECT.parent / "shared"

# A run in the background ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Program:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, env=None, **options):
        """Runs a command without the developer's own model settings; `status` may be a tuple."""
        kept = {k: v for k, v in os.environ.items() if k == "PATH" or k.endswith("SAN_OPTIONS")}
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            cwd=self.folder,
            env={**kept, "HOME": str(self.folder), "LANG": "C.UTF-8", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            **{"input": "", "timeout": 120, **options},
        )
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, done.stderr + done.stdout
        return done

    def tool(self, tool_name, /, **arguments):
        done = self("tool", tool_name, "-", status=(0, 1), input=json.dumps(arguments))
        return json.loads(done.stdout)

    def lua(self, script, *arguments, status=0):
        (self.folder / "script.lua").write_text(script)
        return self("run", "script.lua", *arguments, status=status)

    def rows(self, book, *options):
        return json.loads(self("read", book, "--format", "json", *options).stdout)["rows"]


@pytest.fixture
def xlmason(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def corpus():
    if not (SHARED / "corpus").is_dir():
        pytest.skip("the shared corpus is absent")
    return SHARED / "corpus"


# web_page is imported on use, because it imports this file, and Selenium is slow to load.
@pytest.fixture(scope="session")
def chromium():
    from web_page import start_chromium

    with start_chromium() as driver:
        yield driver


@pytest.fixture
def web(tmp_path):
    from web_page import Web

    server = Web(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def page(chromium, web):
    """Call `page.open()` first. The test fails if the page's script does."""
    from web_page import Page

    page = Page(chromium, web)
    yield page
    errors = page.script_errors()
    chromium.get("about:blank")
    assert errors == []
