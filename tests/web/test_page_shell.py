"""What every view of the page shares."""

import itertools
import re

import pytest
from conftest import PROJECT

pytestmark = pytest.mark.optimised_only


def test_the_address_opens_the_page_and_loses_its_token(page):
    page.open()
    page.find("nav a[aria-current=page]", "Fill a template")
    assert "token" not in page.driver.current_url
    assert page.driver.execute_script("return document.cookie") == ""


@pytest.mark.parametrize("view", ["fill", "chat", "settings"])
def test_a_view_fits_1024_pixels_and_each_control_has_a_name(page, view):
    page.open(view)
    page.find("main h1")
    size = {"width": 1024, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    width = page.driver.execute_script("return document.documentElement.scrollWidth")
    page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 1024
    controls = [c for c in page.all("a[href], button, input, select, textarea") if c.is_displayed()]
    assert [c.get_attribute("outerHTML") for c in controls if not c.accessible_name] == []


def luminance(color):
    digits = color[1:] if len(color) == 7 else "".join(digit * 2 for digit in color[1:])
    parts = [int(digits[i : i + 2], 16) / 255 for i in (0, 2, 4)]
    linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(scheme):
    blocks = re.findall(r":root \{(.*?)\}", (PROJECT / "page/base.css").read_text(), re.S)
    colors = dict(re.findall(r"--([\w-]+): (#\w+);", blocks[scheme == "dark"]))
    tones = ["good", "warn", "bad", "model", "accent"]
    grounds = ["page", "surface", "sunken", *(f"{tone}-wash" for tone in tones)]
    pairs = [*itertools.product(["ink", "ink-soft", *tones], grounds), ("on-accent", "accent")]
    for pair in pairs:
        dark, light = sorted(luminance(colors[name]) for name in pair)
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_the_browser_refuses_markup_from_a_script(page):
    page.open()
    attempt = "try { document.body.innerHTML = '<b>' } catch (error) { return error.name }"
    assert page.driver.execute_script(attempt) == "TypeError"
    assert page.script_errors()


def test_quit_ends_the_server(page):
    page.open("settings")
    page.click("Quit")
    page.click("Quit", "dialog button")
    page.sees("xlmason is closed")
    assert page.web.process.wait(60) == 0
