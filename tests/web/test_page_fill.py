"""A seller's fill in Chromium, from dropping the files to reading the download back."""

import csv

import pytest
from agent.test_decisions import Mind
from conftest import PROJECT
from openpyxl import load_workbook
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select
from web_page import wait_for

TEMPLATE = PROJECT / "examples/template.xlsx"
FIELDS = ["SKU", "Title", "Vendor", "Category", "Product type", "Colour", "Condition", "Price"]
FIELDS += ["Stock", "Weight (kg)", "Image"]
SKU, NAME, BRAND, CATEGORY, TYPE, COLOUR, CONDITION, PRICE, WEIGHT = 0, 1, 2, 3, 4, 6, 8, 9, 11


def product(number, **own):
    usual = [f"TOTE-{number}", f"Canvas tote no. {number}", "Kiln", "Bags", "Totes", "Navy", "New"]
    usual += ["19.50", "4", "0.25", f"https://shop.test/{number}.jpg"]
    return {**dict(zip(FIELDS, usual, strict=True)), **own}


def catalogue(page, products, name="shop.csv", without=()):
    path = page.web.folder / name
    with path.open("w", newline="") as file:
        kept = [field for field in FIELDS if field not in without]
        writer = csv.DictWriter(file, kept, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(products)
    return path


def drop_files(page, source, template=TEMPLATE):
    page.open()
    page.drop(page.find(".drop-zone", "Drop the template"), template)
    page.sees("Where your products will go")
    page.drop(page.find(".drop-zone", "Drop your catalogue"), source)
    page.click("Next: match the columns")
    page.sees("What goes into each column?")


def review(page, products):
    drop_files(page, catalogue(page, products))
    page.click("Confirm and review")
    page.find("[role=gridcell]")


def press(page, *keys):
    ActionChains(page.driver).send_keys(*keys).perform()


def choose(page, entry):
    page.click(entry, "dialog [role=option]")
    wait_for(lambda: not page.all("dialog"), "the list to close")


def restart(page):
    place = page.driver.current_url.split("#")[1]
    page.web.stop()
    page.open(place)


def rows_of(path):
    rows = load_workbook(path)["Products"].iter_rows(min_row=7, values_only=True)
    return [row for row in rows if row[SKU] or row[NAME]]


def download(page):
    page.click("Next: download")
    rows = rows_of(upload := page.download("Download the upload"))
    upload.unlink()
    page.sees("Did the marketplace refuse some?")
    return rows


def test_a_first_fill(page):
    products = [product(1), product(2, Colour="Slate"), product(3, Colour="Slate")]
    drop_files(page, catalogue(page, products, without=["Condition"]))
    assert "250" in page.find(".match", "Weight (g)").text
    page.sees("2 need an answer")
    page.click("Refurbished", ".question button")
    page.click("Slate: Choose from the list")
    page.type("Search the list", "gre")
    press(page, Keys.ENTER)
    page.find("button", "Slate: Grey")
    page.click("Product name: Title")
    page.click("A pattern")
    page.type("A pattern", "{Vendor} {Titel}\n")
    page.find("dialog [role=alert]", "Titel")
    page.type("A pattern", "{Vendor} {Title}\n")
    page.find(".samples", "Kiln Canvas tote no. 2")
    page.click("Confirm and review")
    page.find(".tally", "3 ready")
    rows = download(page)
    assert [row[COLOUR] for row in rows] == ["Navy", "Grey", "Grey"]
    second = rows[1]
    assert (second[NAME], second[CONDITION]) == ("Kiln Canvas tote no. 2", "Refurbished")
    assert (second[PRICE], second[WEIGHT]) == (19.5, 250)


def test_files_in_the_wrong_places_are_put_right(page):
    page.open()
    shop = catalogue(page, [product(number) for number in range(30)])
    page.drop(page.find(".drop-zone", "Drop the template"), shop)
    page.sees("Where your products will go")
    page.drop(page.find(".drop-zone", "Drop your catalogue"), TEMPLATE)
    page.click("Swap the files")
    page.find(".file-card", "30 products")
    assert "Swap the files" not in page.text
    page.click("Next: match the columns")
    page.click("Confirm and review")
    page.find(".tally", "30 ready")
    page.click("Files", "nav a")
    page.drop(page.find(".file-card", "template.xlsx"), shop)
    page.click("Go back to how it was")
    page.find(".file-card", "template.xlsx")


def test_a_fault_is_fixed_in_place_and_outlasts_undo_and_a_restart(page):
    free = [product(number, Price="0.10") for number in (2, 4)]
    review(page, [product(1), *free, product(5, Colour="Slate"), product(6, Vendor="")])
    page.find(".tally", "4 not ready")
    page.click("With faults")
    page.find("[role=grid][aria-rowcount='5']")
    page.find(".inspector", "In euros, with VAT")
    page.click("0.10", "[role=gridcell][aria-invalid]")
    press(page, Keys.ENTER)
    page.click("Change all 2 cells")
    page.type("Price, row 8", "12.40\n")
    page.find(".tally", "2 not ready")
    page.click("Undo")
    page.find(".tally", "4 not ready")
    page.click("Redo")
    page.find("[role=grid][aria-rowcount='3']")
    page.click("Slate", "[role=gridcell]")
    press(page, Keys.ENTER)
    choose(page, "Moss")
    page.find(".tally", "1 not ready")

    restart(page)
    page.find(".tally", "4 ready")
    rows = download(page)
    assert [(row[PRICE], row[COLOUR]) for row in rows[1:]] == [
        (12.4, "Navy"),
        (12.4, "Navy"),
        (19.5, "Moss"),
    ]
    [held] = rows_of(todo := page.download("Download the to-do workbook"))
    assert (held[SKU], held[BRAND]) == ("TOTE-6", None)

    book = load_workbook(todo)
    book["Products"]["C7"] = "Own make"
    book.save(todo)
    page.click("Files", "nav a")
    page.drop(page.find(".file-card", "shop.csv"), todo)
    page.find(".file-card", "1 product,")
    page.click("Review", "nav a")
    assert [(row[SKU], row[BRAND]) for row in download(page)] == [("TOTE-6", "Own make")]


def test_next_weeks_catalogue_goes_straight_to_what_is_new(page):
    review(page, [product(1, Colour="Slate"), product(2), product(3)])
    page.click("Choose from the list")
    choose(page, "Grey")
    page.find(".tally", "3 ready")
    download(page)

    week = [product(1, Colour="Slate"), product(2, Price="21.00"), product(4, Colour="Sand")]
    page.click("Back to the start")
    page.drop(page.find(".kept-plan", "template.xlsx"), catalogue(page, week, "week-2.csv"))
    page.sees("1 new, 1 changed, 1 no longer in your catalogue")
    page.find("[role=grid][aria-rowcount='3']")
    page.click("21.00", ".is-changed")
    page.find(".inspector", "Last time: 19.5")
    assert "Slate" not in page.text
    page.click("Choose from the list")
    choose(page, "Oat")
    page.find(".tally", "3 ready")
    assert [(row[SKU], row[COLOUR]) for row in download(page)] == [
        ("TOTE-1", "Grey"),
        ("TOTE-2", "Navy"),
        ("TOTE-4", "Oat"),
    ]


def test_a_rejection_is_shown_on_its_cell(page):
    review(page, [product(1, Vendor=""), product(2), product(3)])
    assert [row[SKU] for row in download(page)] == ["TOTE-2", "TOTE-3"]
    report = page.web.folder / "errors.csv"
    report.write_text("SKU,Field,Error\nTOTE-3,Brand,This brand is not registered\n")
    page.drop(page.find(".drop-zone", "Drop its report"), report)
    page.find(".inspector", "The marketplace says: This brand is not registered")
    page.find(".inspector", "Brand, row 9")
    page.find(".to-fix", "This brand is not registered")
    page.click("Kiln", ".is-rejected")
    press(page, "Kiln & Co", Keys.ENTER)
    page.sees("You have changed every cell")
    assert [row[BRAND] for row in download(page)] == ["Kiln", "Kiln & Co"]


def test_what_a_model_settles_is_marked_and_kept(page):
    def think(title, own):
        return {"quote": title.split()[0], "answer": title.split()[0]}

    products = [product(1, Title="Totes in canvas"), product(2, Title="Backpacks for a day")]
    with Mind(think) as model:
        page.web.env = model.env
        drop_files(page, catalogue(page, products, without=["Product type"]))
        page.click("Decide it for each product")
        page.find(".match", "Decided for each product")
        page.click("Confirm and review")
        page.find(".tally", "2 not ready")
        page.click("Ask the model")
        page.sees("The model gave 2 answers")
        page.click("Backpacks", ".is-model")
        page.find(".inspector", "The model wrote this")
    page.click("Undo")
    page.find(".tally", "2 not ready")
    page.click("Redo")
    page.find(".tally", "2 ready")
    restart(page)
    page.find(".is-model", "Backpacks")
    assert [row[TYPE] for row in download(page)] == ["Totes", "Backpacks"]


def test_a_small_models_choices_wait_for_a_person(page):
    def think(title, own):
        options = {key: each or ["bag"] for key, each in own.items()}
        return {key: "Bags" if "Bags" in each else each[0] for key, each in options.items()}

    products = [product(1), product(2)]
    with Mind(think, protocol="ollama") as model:
        page.web.env = model.env
        drop_files(page, catalogue(page, products, without=["Category"]))
        page.click("Decide it for each product")
        page.find(".match", "Decided for each product")
        page.click("Confirm and review")
        page.click("Ask the model")
        page.sees("The model gave 2 answers")
    restart(page)
    page.click("Take all of the model's choices unseen")
    page.sees("Nothing to fix")
    assert [row[CATEGORY] for row in download(page)] == ["Bags", "Bags"]


def test_a_unit_can_be_changed(page):
    drop_files(page, catalogue(page, [product(1)]))
    page.click("Weight (g): ")
    page.click("Unit and more")
    Select(page.find("select", "Your unit")).select_by_value("lb")
    page.click("Apply")
    assert "kg to g" not in page.find(".match", "lb to g").text
    page.click("Confirm and review")
    assert download(page)[0][WEIGHT] == 113


def test_markup_in_files_stays_text(page):
    title = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
    products = [product(1, Title=title), product(2, Colour="<b>Red</b>")]
    drop_files(page, catalogue(page, products, "<i>shop.csv"))
    page.find(".value-row", "<b>Red</b>")
    page.click("Product name: Title")
    page.click("A pattern")
    page.type("A pattern", "{Title}\n")
    page.find(".samples", title)
    page.click("Confirm and review")
    page.click(title, "[role=gridcell]")
    page.find(".inspector", title)
    assert page.all("main img, main script, main b, main i") == []
    assert page.driver.title != "1"
    assert download(page)[0][NAME] == title


def test_the_rows_can_be_moved_on_the_picture(page):
    page.open()
    page.drop(page.find(".drop-zone", "template"), TEMPLATE, catalogue(page, [product(1)]))
    picture = page.find(".header-picture img")
    wait_for(lambda: picture.get_property("naturalWidth"), "the picture")
    assert page.find("input", "Row of column names").get_property("value") == "3"
    tag, row = page.find(".marker-tag", "Products start"), page.find(".row-numbers span", "9")
    ActionChains(page.driver).drag_and_drop(tag, row).perform()
    page.find("input[value='9']", "First row for products")
    page.click("Next: match the columns")
    page.click("Confirm and review")
    page.find("[role=rowheader]", "9")


@pytest.mark.optimised_only
def test_the_grid_holds_only_the_rows_in_sight(page):
    review(page, [product(number) for number in range(1, 1901)])
    page.click("TOTE-1", "[role=gridcell]")
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys(Keys.DOWN).key_up(
        Keys.CONTROL
    ).perform()
    cell = page.find("[role=row][aria-rowindex='1901'] [aria-selected]", "TOTE-1900")
    grid = page.find("[role=grid]")
    assert grid.get_attribute("aria-activedescendant") == cell.get_attribute("id")
    assert len(page.all("[role=row]")) < 60
    page.type("Find a product", "no. 1234")
    page.find("[role=grid][aria-rowcount='2']", "TOTE-1234")
