"""Totals take in a new column, and subtotals and hidden rows are told from records."""

import openpyxl
import pytest
from edit_books import attempt, edit, grid, op, plain
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation

YEARS = [
    ["Line", 2024, 2025, "Total"],
    ["Pay", 1, 2, "=SUM(B2:C2)"],
    ["Rent", 3, 4, "=SUM(B3:C3)"],
    ["Power", 5, 6, "=SUM(B4:C4)"],
]


def groups(path, count):
    rows = [["Item", "Net"]]
    for top in range(2, 3 * count, 3):
        rows += [["a", 1], ["b", 2], ["Subtotal", f"=SUBTOTAL(9,B{top}:B{top + 1})"]]
    return plain(path, *rows, ["Total", f"=SUBTOTAL(9,B2:B{len(rows)})"])


def test_a_total_below_an_empty_row(xlmason):
    rows = [["Item", "Net"], ["a", 1], ["b", 2], [], ["Total", "=SUM(B2:B3)"]]
    step = op("add_column", header="Twice", formula="=[Net]*2")
    done = edit(xlmason, plain(xlmason.folder / "in.xlsx", *rows), step)
    assert [row[2] for row in grid(done, values=True)] == ["Twice", 2, 4, None, 6]


def test_a_total_of_several_blocks_is_not_one_blocks(xlmason):
    block = [["Item", "Net"], ["a", 1], ["b", 2], []]
    path = plain(xlmason.folder / "in.xlsx", *block, *block, ["Total", "=SUM(B2:B7)"])
    step = op("add_column", header="Twice", formula="=[Net]*2", range="A5:B7")
    assert grid(edit(xlmason, path, step))[-1][2] is None


@pytest.mark.parametrize(
    ("arguments", "row"),
    [
        ({"header": "2026", "after": "C"}, ["Pay", 1, 2, 10, 13]),
        ({"header": "2026"}, ["Pay", 1, 2, 10, 13]),
        ({"header": "Target", "after": "C"}, ["Pay", 1, 2, 10, 3]),
        ({"header": "Target"}, ["Pay", 1, 2, 3, 10]),
    ],
)
def test_row_totals_take_in_one_more_period(xlmason, arguments, row):
    step = op("add_column", values=[10, 20, 30], **arguments)
    done = edit(xlmason, plain(xlmason.folder / "in.xlsx", *YEARS), step)
    assert grid(done, values=True)[1] == row


def test_a_chart_never_plots_subtotals(xlmason):
    answer = attempt(xlmason, groups(xlmason.folder / "in.xlsx", 101), op("chart", type="column"))
    assert "101 groups" in answer["error"]


def test_an_outline_lists_subtotals(xlmason):
    groups(xlmason.folder / "in.xlsx", 10)
    assert "4, 7, 10, 13, 16, 19, 22, 25 and 2 more" in xlmason("inspect", "in.xlsx").stdout


def test_a_filtered_copy_has_each_rule_once(xlmason):
    book = openpyxl.Workbook()
    sheet, count = book.active, 10_200
    book.create_sheet("To")
    sheet.append(["Kind", "Net"])
    for row in range(2, count + 2):
        sheet.append(["ab"[row % 2], row])
        sheet.row_dimensions[row].hidden = row % 2 == 0
    sheet.auto_filter.ref = f"A1:B{count + 1}"
    sheet.auto_filter.add_filter_column(0, ["b"])
    sheet.add_data_validation(DataValidation("list", '"a,b"', sqref=f"A2:A{count + 1}"))
    sheet["B5"].comment = Comment("shown", "me")
    sheet["B7"].hyperlink = "https://example.com/"
    book.save(xlmason.folder / "in.xlsx")
    step = op("copy", range=f"A1:B{count + 1}", to="To!A1")
    copy = openpyxl.load_workbook(edit(xlmason, xlmason.folder / "in.xlsx", step))["To"]
    assert [cell.value for cell in copy["B"]] == ["Net", *range(3, count + 2, 2)]
    assert [str(rule.sqref) for rule in copy.data_validations.dataValidation] == ["A2:A5101"]
    assert copy["B3"].comment.text == "shown"
    assert copy["B4"].hyperlink.target == "https://example.com/"
