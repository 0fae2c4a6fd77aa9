"""Formulas that read the wrong cells, each beside its sound twin."""

import pytest
from openpyxl import Workbook
from test_check import check


def model(cells):
    book = Workbook()
    sheet = book.active
    for row in (["Tax", 0.2], ["Fee", 0.1], [], ["Line", 2024, 2025]):
        sheet.append(row)
    for number, line in enumerate("abab", 1):
        sheet.append([line, number * 10, number * 11])
    sheet["A9"] = "Total"
    for at, formula in cells.items():
        sheet[at] = formula
    return book


def filled(formula):
    return {f"D{row}": formula.format(row=row, above=row - 4) for row in range(5, 9)}


@pytest.mark.parametrize(
    ("sound", "faulty", "words"),
    [
        ({"B9": "=B5+B6+B7+B8"}, {"B9": "=B5+B6+B8"}, "leaves out B7"),
        (filled("=C{row}*$B$1"), filled("=C{row}*B{above}"), "slides off its input B1"),
        (filled("=C{row}*(1+$B$2)"), filled("=C{row}*(1+$B$3)"), "B3, which is empty"),
        ({"C9": "=SUM(C5:C8)"}, {"C9": "=SUM(C4:C8)"}, "the year in C4"),
        ({"F1": '=SUMIFS(C5:C8,A5:A8,"a")'}, {"F1": '=SUMIFS(C5:C8,A4:A7,"a")'}, "A4:A7"),
    ],
)
def test_a_slip_is_named(xlmason, sound, faulty, words):
    assert check(xlmason, model(sound)) == []
    (finding,) = check(xlmason, model(faulty))
    assert words in finding["message"]
