"""Where a template wants its data, and what a model is shown of it."""

import json
import shutil

import pytest
from conftest import PROJECT
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Border, Font, PatternFill, Protection, Side
from openpyxl.worksheet.datavalidation import DataValidation

LABELS = ["SKU", "Name", "Price", "Colour"]
CODES = ["item_sku", "item_name", "price", "color_name"]
MARKERS = ["Required", "Required", "Optional", "Optional"]
HELP = [f"The {word} as it is shown to a buyer" for word in ("code", "name", "cost", "shade")]
PRODUCT = ["A-1", "Cup", 4.5, "Red"]
PRODUCTS = [[f"A-{i}", f"Cup {i}", 4.5 + i, "Red"] for i in range(8)]


@pytest.fixture
def example(xlmason):
    return shutil.copy(PROJECT / "examples" / "template.xlsx", xlmason.folder)


def validated(first):
    def add(sheet):
        rule = DataValidation("list", formula1='"Red,Blue"')
        rule.add(f"D{first}:D500")
        sheet.add_data_validation(rule)

    return add


def frozen(cell):
    return lambda sheet: setattr(sheet, "freeze_panes", cell)


def hidden(row):
    return lambda sheet: setattr(sheet.row_dimensions[row], "hidden", True)


def merged(cells):
    return lambda sheet: sheet.merge_cells(cells)


def bold(row):
    def add(sheet):
        for cell in sheet[row]:
            cell.font = Font(bold=True)

    return add


def flagged(first):
    rule = FormulaRule([f'B{first}=""'], fill=PatternFill(bgColor="FF0000"))
    return lambda sheet: sheet.conditional_formatting.add(f"B{first}:B500", rule)


def inspect(xlmason, book, **arguments):
    book.save(xlmason.folder / "t.xlsx")
    return xlmason.tool("inspect_xlsx_template", path="t.xlsx", **arguments)


def workbook(rows, *changes):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for change in changes:
        change(book.active)
    return book


PROSE = [[f"A fine cup that holds {i} drinks", "It is made of clay and glazed"] for i in range(9)]


def protected(first):
    def add(sheet):
        sheet.protection.sheet = True
        for row in range(first, first + 9):
            sheet.cell(row, 1).protection = Protection(locked=False)

    return add


WORDY = [["Cup", "Acme", "Red", "Clay"], ["Mug", "Zeta", "Blue", "Tin"]]
SLUGS = [["blue_cup", "table_ware", "blue", "small"], ["red_mug", "table_ware", "red", "large"]]
ANSWERS = [["Cup", *["Yes", "No"] * 5], ["Mug", *["No", "Yes"] * 5]]
TIERS = [["SKU", "Name", "Brand", "Size", None, "Price"], [None, None, None, "Length", "Width"]]
LAYOUTS = {
    "one product in prose": ([["Title", "Text"], PROSE[0]], [], (1, 2, 3)),
    "three products in prose": ([["Title", "Text"], *PROSE[:3]], [], (1, 2, 5)),
    "help, then prose": (
        [
            ["Title", "Text"],
            ["The title that a buyer sees", "What there is to say of it"],
            *PROSE[:2],
        ],
        [],
        (1, 3, 5),
    ),
    "products of yes and no": ([["Name", *"abcdefghij"], *ANSWERS], [], (1, 2, 4)),
    "products of slugs": ([LABELS, *SLUGS], [], (1, 2, 4)),
    "codes and wordy products": ([CODES, *WORDY], [], (1, 2, 4)),
    "labels that say required": ([[f"{x} (required)" for x in LABELS], WORDY[0]], [], (1, 2, 3)),
    "asterisks": ([LABELS, ["*", None, "*"]], [], (1, 3, 3)),
    "units": ([LABELS, [None, None, "(EUR)"]], [], (1, 3, 3)),
    "column numbers": ([LABELS, [1, 2, 3, 4]], [], (1, 3, 3)),
    "an example, then help": ([LABELS, PRODUCT, HELP], [], (1, 4, 4)),
    "help and markers above": ([HELP, MARKERS, LABELS], [bold(3)], (3, 4, 4)),
    "an invitation": (
        [LABELS, *PRODUCTS[:3], ["Put your products below this line"]],
        [],
        (1, 6, 6),
    ),
    "a locked example": ([LABELS, PRODUCT], [protected(3)], (1, 3, 3)),
    "two tiers": (TIERS, [*(merged(f"{c}1:{c}2") for c in "ABCF"), merged("D1:E1")], (2, 3, 3)),
    "tall labels": ([LABELS], [merged(f"{c}1:{c}2") for c in "ABCD"], (1, 3, 3)),
    "a form's own fields": ([["Seller", "Ann", "Date", "May"], [], LABELS], [bold(3)], (3, 4, 4)),
    "a list beside": (
        [[*LABELS, None, "Colours"], *[[*[None] * 5, c] for c in "RGB"]],
        [],
        (1, 2, 2),
    ),
    "rows numbered in text": ([["No.", *LABELS], *[[str(i + 1)] for i in range(9)]], [], (1, 2, 2)),
    "a product among defaults": (
        [LABELS, ["Cup", "Mug", "Select", "Select"], *[[None, None, "Select", "Select"]] * 5],
        [],
        (1, 2, 3),
    ),
    "labels alone": ([LABELS], [], (1, 2, 2)),
    "one column": ([["SKU"]], [], (1, 2, 2)),
    "products": ([LABELS, *PRODUCTS], [], (1, 2, 10)),
    "an example": ([LABELS, PRODUCT], [validated(2)], (1, 2, 3)),
    "an example above the rules": ([LABELS, PRODUCT], [validated(3)], (1, 3, 3)),
    "an example in the frozen rows": ([LABELS, PRODUCT], [frozen("A3")], (1, 3, 3)),
    "an example above the flags": ([LABELS, PRODUCT], [flagged(3)], (1, 3, 3)),
    "a title": ([["Spring range"], [], LABELS], [], (3, 4, 4)),
    "a block of settings": ([["Seller", "Ann"], ["Date", "May"], [], LABELS], [], (4, 5, 5)),
    "group headings": ([["Item", None, "Offer", "Look"], LABELS], [merged("A1:B1")], (2, 3, 3)),
    "hidden codes above": ([CODES, LABELS], [hidden(1)], (2, 3, 3)),
    "visible codes above": ([CODES, LABELS, MARKERS], [], (2, 4, 4)),
    "codes below": ([LABELS, CODES], [], (1, 3, 3)),
    "dotted codes": ([LABELS, [f"shop.item.{word.lower()}" for word in LABELS]], [], (1, 3, 3)),
    "codes as the only header": ([CODES, PRODUCT], [], (1, 2, 3)),
    "codes and a wordy product": ([CODES[1::2], ["Cup", "Red"], ["Mug", "Blue"]], [], (1, 2, 4)),
    "markers above": ([MARKERS, LABELS], [], (2, 3, 3)),
    "markers and help": ([LABELS, MARKERS, HELP], [], (1, 4, 4)),
    "help under sloppy rules": ([LABELS, HELP], [validated(2)], (1, 3, 3)),
    "help and a short pane": ([LABELS, HELP, PRODUCT], [frozen("A2")], (1, 3, 4)),
    "types": ([LABELS, ["Text", "Text", "Decimal", "Choose one"]], [], (1, 3, 3)),
    "labels in two languages": ([LABELS, ["Art", "Nom", "Prix", "Ton"]], [bold(2)], (1, 3, 3)),
    "an example, then a banner": (
        [LABELS, PRODUCT, ["Start below"]],
        [merged("A3:D3")],
        (1, 4, 4),
    ),
    "a spacer": ([LABELS], [validated(3)], (1, 3, 3)),
    "rules only below the products": ([LABELS, *PRODUCTS], [validated(10)], (1, 2, 10)),
    "a pane frozen among the products": ([LABELS, *PRODUCTS], [frozen("A8")], (1, 2, 10)),
    "products in prose": ([["Title", "Text"], *PROSE], [], (1, 2, 11)),
    "defaults": ([LABELS, *[[None, None, 1, "Select"]] * 9], [], (1, 2, 2)),
    "a product, then defaults": ([LABELS, PRODUCT, *[[None, None, 1]] * 9], [], (1, 2, 3)),
    "numbered rows": ([["No.", *LABELS], *[[i + 1] for i in range(9)]], [], (1, 2, 2)),
    "formulas": ([LABELS, *[[None, None, "=1+1"]] * 9], [], (1, 2, 2)),
    "a lone choice": ([LABELS, [None, None, None, "Red"]], [validated(2)], (1, 2, 2)),
    "a footnote": ([LABELS, *[[]] * 20, ["Prices include VAT"]], [], (1, 2, 2)),
    "a Japanese band": (
        [
            ["商品番号", "商品名", "価格"],
            ["必須", "必須", "任意"],
            ["半角英数字で三十二文字以内で入力してください"] * 2,
        ],
        [],
        (1, 4, 4),
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_header_start_and_first_free_row(xlmason, name):
    rows, changes, expected = LAYOUTS[name]
    seen = inspect(xlmason, workbook(rows, *changes))
    keys = "suggested_header_row", "suggested_data_start_row", "first_free_row"
    assert tuple(seen[key] for key in keys) == expected, seen["evidence"]


def test_the_form_is_suggested_over_its_manual_example_and_lists(xlmason):
    book = workbook([[f"Step {i}", "Do as it says"] for i in range(9)])
    for name, rows in {
        "One": [LABELS, *PRODUCTS],
        "Two": [LABELS],
        "Three": [[f"v{i}{j}" for j in range(6)] for i in range(200)],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    seen = inspect(xlmason, book)
    assert seen["sheet_name"] == "Two" and "suggestion" in seen["sheet_is_suggested"]


@pytest.mark.parametrize(
    ("other", "form"),
    [
        ("How to upload", "Two"),
        ("Template info", "Offers"),
        ("Options", "Two"),
        ("Brands", "Price change"),
        ("Brands", "Covers"),
    ],
)
def test_a_sheet_to_look_things_up_in_is_not_suggested(xlmason, other, form):
    book = workbook([list("abcdef"), list("ghijkl")])
    book.active.title = other
    book.create_sheet(form).append(LABELS)
    assert inspect(xlmason, book)["sheet_name"] == form


def test_a_text_template_with_two_bands(xlmason):
    (xlmason.folder / "t.csv").write_text("shop;version;;\n;3;;\nsku;name;price;stock\n")
    seen = xlmason.tool("inspect_xlsx_template", path="t.csv")
    assert (seen["suggested_header_row"], seen["first_free_row"]) == (3, 4)


def test_columns_show_what_the_template_says(xlmason, example):
    seen = xlmason.tool("inspect_xlsx_template", path="template.xlsx")
    columns = {column["column"]: column for column in seen["columns"]}
    assert (seen["sheet_name"], seen["first_free_row"]) == ("Products", 7)
    assert {"name": "Lists", "visible": False, "max_row": 9, "max_column": 5} in seen["sheets"]
    assert seen["preview"][0]["hidden"] and seen["preview"][0]["cells"][0] == "seller_sku"
    assert columns["D"]["rule"] == "list of 3: Footwear | Clothing | Bags"
    assert columns["E"]["rule"] == "list that depends on D"
    assert columns["J"]["code"] == "price_eur" and "In euros" in columns["J"]["help"]
    assert columns["A"]["seems_required"] and "seems_required" not in columns["F"]


def test_comments_styles_locks_and_definitions(xlmason):
    book = workbook([LABELS, *[[None, None, "=1+1", "Select"]] * 3])
    sheet = book.active
    sheet["A1"].comment = Comment("Yours, not ours", "Ann")
    sheet["B1"].border = Border(bottom=Side("thick", color="FF0000"))
    sheet.column_dimensions["C"].hidden = sheet.protection.sheet = True
    fields = book.create_sheet("Definitions")
    for label, text, marker in zip(LABELS, HELP, MARKERS, strict=True):
        fields.append([label, text, marker])
    a, b, c, d = sorted(inspect(xlmason, book)["columns"], key=lambda column: column["column"])
    assert a["comment"] == "Yours, not ours" and a["locked"] and HELP[0] in a["help"]
    assert "thick border #FF0000" in b["header"] and b["seems_required"]
    assert (c["formula"], c["hidden"], d["default"]) == ("1+1", True, "Select")


def test_a_wide_template_pages_and_is_searched(xlmason):
    labels = [f"Größe {i}" for i in range(599, 3599, 5)]
    seen = inspect(xlmason, workbook([labels, [HELP[0] * 9] * 600]))
    assert seen["later_columns"].startswith(seen["more"].split('"')[1] + " (Größe")
    found = []
    while True:
        assert len(json.dumps(seen, separators=(",", ":"), ensure_ascii=False)) <= 16_000
        found += [column["label"] for column in seen["columns"]]
        if "more" not in seen:
            break
        start = seen["more"].split('"')[1]
        seen = xlmason.tool("inspect_xlsx_template", path="t.xlsx", from_column=start)
    assert found == labels
    seen = xlmason.tool("inspect_xlsx_template", path="t.xlsx", search="GRÖßE 599, nothing")
    assert [column["label"] for column in seen["columns"]] == ["Größe 599"]


def test_any_cell_can_be_read_whole(xlmason):
    text = "".join(f'"{i}é' for i in range(5000))
    seen, whole = inspect(xlmason, workbook([[text, "b"]]), cells="A1"), ""
    while "rest_of_cell" in seen:
        whole += seen["cells"]["A1"]
        seen = xlmason.tool("inspect_xlsx_template", path="t.xlsx", cells="A1", offset=len(whole))
    assert whole + seen["cells"]["A1"] == text


def test_allowed_values_follow_the_row(xlmason, example):
    def ask(**more):
        return xlmason.tool("list_allowed_values", path="template.xlsx", **more)

    assert ask(column="E", given={"Category": "bags"})["values"] == [
        "Backpacks",
        "Duffels",
        "Totes",
    ]
    assert ask(column="E")["depends_on"] == "D" and "values" not in ask(column="E")
    assert '{"D":' in ask(column="E")["next"]
    assert ask(column="Colour", search="ST")["values"] == ["Chestnut", "Rust"]
    assert "'Navy'" in ask(column="G", search="nevy")["nearest"]
    assert ask(column="K")["rule"] == "whole number from 0 to 99999"
    assert "did you mean 'Colour'" in ask(column="Color")["error"]


def test_a_long_list_pages(xlmason):
    book = workbook([LABELS])
    brands = book.create_sheet("Brands")
    for i in range(3000):
        brands.append([f"Brand {i}"])
    book.active.add_data_validation(DataValidation("list", formula1="Brands!$A:$A", sqref="B2:B9"))
    book.save(xlmason.folder / "t.xlsx")
    first = xlmason.tool("list_allowed_values", path="t.xlsx", column="B")
    count = len(first["values"])
    assert first["total"] == 3000 and f"offset {count}" in first["more"]
    second = xlmason.tool("list_allowed_values", path="t.xlsx", column="B", offset=count)
    assert second["values"][0] == f"Brand {count}"
