"""Three weeks of a seller's life: a first fill, a rejection, and new products."""

import json
import re

from model_server import ModelServer, Turn
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.datavalidation import DataValidation

KINDS = {
    "mug": "Kitchen > Mugs",
    "lamp": "Living > Lamps",
    "rug": "Living > Rugs",
    "rake": "Garden > Tools",
}
SHADES = {"Crimson": "Red", "Ink": "Navy", "Moss": "Green", "Lagoon": "Blue"}
LABELS = ["SKU *", "Title *", "Category *", "Colour", "Price *", "Material"]


def product(n, shade=None):
    kind, usual = list(KINDS)[n % 4], list(SHADES)[n % 3]
    return [f"S-{n}", f"Handmade {kind} no. {n}", shade or usual, 10 + n % 50]


def sell(xlmason, name, products):
    lines = [",".join(map(str, row)) for row in [["SKU", "Title", "Colour", "Price"], *products]]
    (xlmason.folder / name).write_text("\n".join(lines) + "\n")


def rows(xlmason, name):
    sheet = load_workbook(xlmason.folder / name).active
    return {r[0]: list(r[1:]) for r in sheet.iter_rows(min_row=2, values_only=True) if r[0]}


class Scripted(ModelServer):
    """Knows the kinds and the shades, and notes what it is asked about."""

    def __init__(self):
        super().__init__(*[self.reply] * 99)
        self.titles, self.values = [], []

    def reply(self):
        wanted = self.requests[-1]["response_format"]["json_schema"]["schema"]["properties"]
        text = self.history()[-1]["content"]
        titles = re.findall(r"\nProduct \d+\n.*?: (.*)", text)
        values = [] if titles else re.findall(r"'(\w+)'(?: is not in|\. What should)", text)
        self.titles += titles
        self.values += values
        answers = [KINDS[title.split()[1]].split(" > ")[1] for title in titles]
        answers += [(SHADES | {"Navy": "Blue"})[value] for value in values]
        given = {f"answer_{n}": answer for n, answer in enumerate(answers, 1)}
        return Turn(text=json.dumps(dict.fromkeys(wanted, "") | given))


def with_model(xlmason, *command):
    with Scripted() as model:
        xlmason(*command, env=model.env)
    return model


def test_three_weeks(xlmason):
    book = Workbook()
    book.active.append(LABELS)
    for cells, entries in [("C2:C999", KINDS.values()), ("D2:D999", SHADES.values())]:
        rule = DataValidation("list", f'"{",".join(entries)}"', sqref=cells, showErrorMessage=True)
        book.active.add_data_validation(rule)
    book.save(xlmason.folder / "t.xlsx")
    catalogue = [product(n) for n in range(500)]

    sell(xlmason, "week-1.csv", catalogue)
    shades = [f"--translate=Colour:{shade}={SHADES[shade]}" for shade in list(SHADES)[:3]]
    first = ["--yes", "--ask", "Category", *shades, "--save-plan", "plan.json", "-o", "1.xlsx"]
    model = with_model(xlmason, "fill", "t.xlsx", "--from", "week-1.csv", *first)
    expected = {
        sku: [title, KINDS[title.split()[1]], SHADES[shade], price, None]
        for sku, title, shade, price in catalogue
    }
    assert len(model.titles) == 500 and rows(xlmason, "1.xlsx") == expected

    navy = [sku for sku, row in expected.items() if row[2] == "Navy"]
    report = [f"{sku};Error;Colour 'Navy' is no longer offered" for sku in navy]
    report += ["S-0;Error;Price is below the minimum", "S-2;Error;Material is required"]
    (xlmason.folder / "report.csv").write_text("\n".join(["SKU;Type;Message", *report]) + "\n")
    mends = ["--correct", "Price:S-0=12.50", "--correct", "Material:S-2=Wool", "-o", "2.xlsx"]
    model = with_model(
        xlmason, "fix", "1.xlsx", "--report", "report.csv", "--plan", "plan.json", *mends
    )
    expected["S-0"][3], expected["S-2"][4] = 12.5, "Wool"
    for sku in navy:
        expected[sku][2] = "Blue"
    assert (model.titles, model.values) == ([], ["Navy"])
    assert rows(xlmason, "2.xlsx") == {sku: expected[sku] for sku in [*navy, "S-0", "S-2"]}

    # The plan now mends the colour by itself, and leaves the decided categories as they are.
    again = [
        "fix",
        "1.xlsx",
        "--report",
        "report.csv",
        "--plan",
        "plan.json",
        "--from",
        "week-1.csv",
    ]
    assert with_model(xlmason, *again, *mends).requests == []
    assert rows(xlmason, "2.xlsx") == {sku: expected[sku] for sku in [*navy, "S-0", "S-2"]}

    new = [product(n, "Lagoon" if n % 5 == 0 else None) for n in range(500, 520)]
    sell(xlmason, "week-3.csv", catalogue + new)
    replay = ["fill", "t.xlsx", "--from", "week-3.csv", "--plan", "plan.json", "-o", "3.xlsx"]
    model = with_model(xlmason, *replay)
    for sku, title, shade, price in new:
        colour = "Blue" if shade == "Ink" else SHADES[shade]
        expected[sku] = [title, KINDS[title.split()[1]], colour, price, None]
    assert (sorted(model.titles), model.values) == (sorted(row[1] for row in new), ["Lagoon"])
    assert rows(xlmason, "3.xlsx") == expected

    assert with_model(xlmason, *replay).requests == []
    assert rows(xlmason, "3.xlsx") == expected
