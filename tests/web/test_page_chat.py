"""Make, edit and ask, and the settings, in Chromium with a scripted model."""

import io
import threading

import pytest
from model_server import KEY, ModelServer, Turn, call, failure
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl import Workbook, load_workbook
from selenium.webdriver import ActionChains, Keys
from web_page import wait_for

HTML = "<img src=x onerror=alert(1)><b>bold"
SHEETS = [
    {"name": "Orders", "source": "orders.csv"},
    {"name": "Regions", "from": "Orders", "group_by": "Region", "columns": [{"name": "Amount"}]},
]
BUILD = call("build_workbook", sheets=SHEETS, path="d.xlsx")


def store(**closing):
    return call("store_workbook", path="d.xlsx", expect=["COUNT(Orders!B:B)>2"], **closing)


def edit(path, value):
    operations = [{"op": "set", "sheet": "Orders", "range": "E1", "value": value}]
    return call("edit_workbook", path=path, operations=operations, output_path="d.xlsx")


@pytest.fixture
def model(web):
    with ModelServer() as server:
        web.env = server.env
        yield server


@pytest.fixture
def orders(tmp_path):
    (tmp_path / "orders.csv").write_text("Region,Amount\nNorth,10\nSouth,25\nNorth,7\n")
    return tmp_path / "orders.csv"


def write_book(path):
    book = Workbook()
    book.active.title = "Orders"
    for row in [("Region", "Amount"), ("Northmoor", 10), ("South", 25), (HTML, 7)]:
        book.active.append(row)
    book.create_sheet("<i>notes")
    book.save(path)
    return path


@pytest.fixture
def held(model):
    """The model's first reply waits until this is set."""
    release = threading.Event()
    model.script.append(lambda: release.wait() and Turn(end=""))
    yield release
    release.set()


def test_make_from_a_dropped_file_then_change_it_and_ask(page, model, orders):
    model.script += [call("ask_user", question="Which currency?"), BUILD]
    model.script.append(store(assumed="Amounts are net.", not_done="No map."))
    page.open("chat")
    page.drop(page.find("form"), orders)
    page.find(".chip", "orders.csv")
    page.type("What should it show?", "Sales by region")
    page.click("Make it")
    page.type("Which currency?", "Euros" + Keys.ENTER)
    page.find(".notice", "Amounts are net.")
    page.find(".notice", "No map.")
    assert model.history(1)[-1]["content"] == "Euros"
    page.click("Regions")
    picture = page.find("img[alt$=Regions]")
    wait_for(lambda: picture.get_property("naturalWidth") > 100)
    made = page.download("Download")
    assert made.name == "sales-by-region.xlsx"
    rows = [row[:2] for row in load_workbook(made, data_only=True)["Regions"].values]
    assert {("North", 17), ("South", 25)} < set(rows)

    model.script += [edit(made.name, 1), store()]
    page.type("What should change?", "Put 1 in E1")
    page.click("Change it")
    page.find(".facts tr", "Orders E1")
    assert "Request, which is done: Sales by region" in model.history()[1]["content"]

    model.script.append(Turn(text="It holds {=Orders!E1|0.0}."))
    page.click("Ask about it")
    page.type("What do you want to know?", "What is in E1?" + Keys.CONTROL + Keys.ENTER)
    page.find(".answer", "It holds 1.0.")
    page.click("How the figures were calculated")
    page.find("code", "=Orders!E1")

    page.web.stop()
    page.open("chat")
    page.click("Sales by region")
    page.find(".answer", "It holds 1.0.")
    assert len(page.all("article")) == 3


@pytest.mark.optimised_only
def test_html_in_names_requests_cells_and_a_models_words_stays_text(page, model, tmp_path):
    name = f"{HTML}.xlsx"
    model.script += [call("ask_user", question=HTML), edit(name, HTML), store(not_done=HTML)]
    page.open("chat")
    page.click("Edit", "label")
    page.drop(page.find(".drop-zone"), write_book(tmp_path / name))
    page.find(".chip", name)
    assert len(page.all(".chip")) == 1
    page.type("What should change?", HTML)
    page.click("Change it")
    page.find("label", HTML)
    page.click("Skip", "main button")
    for place in ("h2", "h3", ".notice", ".facts td", ".chat-list a"):
        page.find(place, HTML)
    page.find("[role=tab]", "<i>notes")
    assert load_workbook(page.download("Download"))["Orders"]["E1"].value == HTML

    model.script += [Turn(text="<b>It is</b> {=Orders!A4}"), failure(400, HTML)]
    page.click("Ask about it")
    for place in (".answer", ".failure"):
        page.type("What do you want to know?", "What?")
        page.click("Ask", "button.primary")
        page.find(place, HTML)
    assert page.all("main b, main i, img[src=x]") == []


def test_a_draft_and_a_running_job_outlast_a_reload_and_a_job_is_cancelled(page, held, orders):
    page.open("chat")
    page.choose_files("Add data files", orders)
    page.find(".chip", "orders.csv")
    page.type("What should it show?", "Sales by region")
    page.find(".chat-list a", "Sales by region")
    page.driver.refresh()
    assert page.find("textarea").get_property("value") == "Sales by region"
    page.click("Make it")
    page.sees("Waiting for the model")
    page.driver.refresh()
    page.sees("Waiting for the model")
    chat = page.driver.current_url.split("/")[-1]
    second = page.web.json("POST", f"/api/chats/{chat}/turns", {"text": "From a second tab"}, 409)
    assert "still being worked on" in second["error"]
    page.click("Cancel")
    page.find(".failure", "Cancelled")
    page.click("try again")
    page.find("form .chip", "orders.csv")
    assert page.find("textarea").get_property("value") == "Sales by region"


@pytest.mark.optimised_only
def test_a_tab_takes_in_what_another_has_done(page, model):
    page.open("chat")
    page.type("What should it show?", "Sales")
    page.find(".chat-list a", "Sales")
    first, address = page.driver.current_window_handle, page.driver.current_url
    page.driver.switch_to.new_window("tab")
    page.driver.get(address)
    page.find("textarea").send_keys(Keys.END, " by month")
    page.find(".chat-list a", "Sales by month")
    page.driver.close()
    page.driver.switch_to.window(first)
    wait_for(lambda: page.find("textarea").get_property("value") == "Sales by month")


@pytest.mark.optimised_only
def test_a_request_outlasts_a_server_that_is_killed(page, model, held):
    page.open("chat")
    page.type("What should it show?", "Sales by region")
    page.click("Make it")
    wait_for(lambda: model.requests)
    page.web.process.kill()
    page.web.process.communicate()
    page.sees("not running any more")
    page.web.start()
    page.open("chat")
    page.click("Sales by region")
    page.find(".failure", "was stopped before this was done")
    page.click("Delete")
    page.click("Delete", "dialog button")
    wait_for(lambda: page.find("form") and "Sales by region" not in page.text)


def test_an_encrypted_workbook_is_asked_for_and_leaves_no_clear_text(page, model, tmp_path):
    clear = io.BytesIO()
    write_book(clear)
    with open(tmp_path / "secret.xlsx", "wb") as file:
        OOXMLFile(clear).encrypt("sesame", file)
    model.script.append(Turn(text="First comes {=Orders!A2}."))
    page.open("chat")
    page.click("Ask", "label")
    page.choose_files("Drop the workbook", tmp_path / "secret.xlsx")
    page.type("Password", "wrong" + Keys.ENTER)
    page.sees("That password does not open it")
    page.type("Password", "sesame" + Keys.ENTER)
    page.find(".chip", "secret.xlsx")
    page.type("What do you want to know?", "Which comes first?")
    page.click("Ask", "button.primary")
    page.find(".answer", "Northmoor")
    page.web.stop()
    kept = b"".join(path.read_bytes() for path in tmp_path.glob(".*/**/*") if path.is_file())
    assert b"Which comes first" in kept and b"Northmoor" not in kept and b"sesame" not in kept
    page.open("chat")
    page.click("Which comes first?")
    page.type("Password", "sesame" + Keys.ENTER)
    page.find(".answer", "Northmoor")


@pytest.mark.optimised_only
def test_a_model_is_set_up_and_tested_by_keyboard(page):
    page.open("chat")
    assert not page.find("button", "Make it").is_enabled()
    page.find("a", "Set one up").send_keys(Keys.ENTER)
    page.sees("No model is set up")
    with ModelServer(call("answer", sum=5)) as server:
        keys = [Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.TAB, server.url + "/v1", Keys.TAB, KEY]
        ActionChains(page.driver).send_keys(*keys, Keys.TAB, "scripted", Keys.ENTER).perform()
        page.sees("The model works.")
        assert server.headers["Authorization"] == f"Bearer {KEY}"
    page.sees("A key is saved")
    assert page.find("input", "Key").get_property("value") == ""
    page.type("Address", "http://127.0.0.1/other")
    page.sees("is not sent to this one")
    page.click("Make, edit, ask")
    assert page.find("button", "Make it").is_enabled()
