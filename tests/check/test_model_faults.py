"""Slips planted in a model that runs across the columns, and changes that a diff must see."""

import json

import openpyxl
import pytest
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font

MONTHS = "BCDEFGHIJKLM"


def model():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Line", *(f"P{n}" for n in range(1, 13)), "Year"])
    sheet.append(["Units", *range(40, 52), "=SUM(B2:M2)"])
    sheet.append(["Revenue", *(f"={c}2*$B$8" for c in MONTHS), "=SUM(B3:M3)"])
    sheet.append(["Cost", *(f"={c}3*$B$9" for c in MONTHS), "=SUM(B4:M4)"])
    sheet.append(["Profit", *(f"={c}3-{c}4" for c in MONTHS), "=SUM(B5:M5)"])
    sheet.append(["Cash", 10, *(f"={chr(ord(c) - 1)}6+{c}5" for c in MONTHS[1:])])
    sheet.append([])
    sheet.append(["Price", 9])
    sheet.append(["Cost share", 0.4])
    sheet.append([])
    sheet.append(["Mean profit", "=AVERAGE(B5:M5)"])
    return book


def flagged(xlmason, book):
    book.save(xlmason.folder / "model.xlsx")
    found = json.loads(xlmason("check", "model.xlsx", "--json", status=(0, 1)).stdout)["findings"]
    return {f["cell"] for f in found if f["code"] in ("inconsistent_formula", "short_range")}


def test_a_sound_model_is_let_be(xlmason):
    assert flagged(xlmason, model()) == set()


@pytest.mark.parametrize(
    "slips",
    [
        {"F3": 400},
        {"F4": 150, "G4": 150, "H4": 150},
        {"M6": 999},
        {"L5": 200, "M5": 200},
        {"M4": "=L3*$B$9"},
        {"H5": "=H3+H4"},
        {"B5": "=B3+B4"},
        {"M6": "=L6+M5+25"},
        {"B11": "=NPV(B9,B5:L5)"},
        {"N3": "=SUM(B3:L3)"},
        {"B11": "=AVERAGE(B5:K5)"},
    ],
)
def test_a_slip_is_found(xlmason, slips):
    book = model()
    for at, value in slips.items():
        book.active[at] = value
    assert flagged(xlmason, book) == set(slips)


def test_diff_sees_the_colour_of_a_rule_and_the_calculation_mode(xlmason):
    for name, colour, mode in (("a", "FFAA0000", "auto"), ("b", "FF0000AA", "manual")):
        book = model()
        book.active.conditional_formatting.add(
            "B2:M2", FormulaRule(["B2>45"], font=Font(color=colour))
        )
        book.calculation.calcMode = mode
        book.save(xlmason.folder / f"{name}.xlsx")
    said = xlmason("diff", "a.xlsx", "b.xlsx").stdout
    assert "conditional format" in said and "manual" in said


@pytest.mark.parametrize(
    "keys, amounts, added, code",
    [
        ("Data!A:A", "Data!B:B", ["Total", "=SUM(B2:B4)"], None),
        ("Data!A:A", "Data!B:B", ["West", 8], "short_summary"),
        ("Data!$A$2:$A$4", "Data!$B$2:$B$4", ["Total", 7], None),
        ("Data!$A$2:$A$4", "Data!$B$2:$B$4", ["North", 8], "short_range"),
    ],
)
def test_a_summary_covers_all_of_its_data(xlmason, keys, amounts, added, code):
    book = openpyxl.Workbook()
    summary, data = book.active, book.create_sheet("Data")
    for row in [["Area", "Net"], ["North", 1], ["South", 2], ["North", 4], added]:
        data.append(row)
    summary.append(["Area", "Net"])
    for row, key in enumerate(["North", "South"], 2):
        summary.append([key, f"=SUMIF({keys},A{row},{amounts})"])
    summary.append(["Total", "=SUM(B2:B3)"])
    book.save(xlmason.folder / "model.xlsx")
    found = json.loads(xlmason("check", "model.xlsx", "--json", status=(0, 1)).stdout)["findings"]
    assert [finding["code"] for finding in found] == ([code] if code else [])
