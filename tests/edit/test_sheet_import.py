"""copy_sheet from another workbook."""

import re

import openpyxl
import pytest
from composed import schema_errors
from edit_books import attempt, edit, grid, op, patch, plain, rich
from openpyxl.styles import Font


@pytest.fixture
def books(xlmason):
    rich(xlmason.folder / "other.xlsx")
    path = plain(xlmason.folder / "mine.xlsx", ["Mine", 1])
    book = openpyxl.load_workbook(path)
    book.active["A1"].font = Font(italic=True, color="FF00AA00")
    book.save(path)
    xlmason("calc", "other.xlsx", "-o", "reference.xlsx")
    return path, xlmason.folder / "reference.xlsx"


def take(sheet, **more):
    return op("copy_sheet", sheet=sheet, **{"from": "other.xlsx"}, **more)


def looks(sheet):
    return [
        (
            cell.value,
            bool(cell.font.b),
            bool(cell.font.i),
            cell.fill.fgColor.rgb[2:],
            cell.number_format,
        )
        for row in sheet
        for cell in row
    ]


def test_sheets_come_whole(xlmason, books):
    mine, reference = books
    out = edit(xlmason, mine, take("Sales"), take("Parts"), take("My summary", outside="relink"))
    got, wanted = openpyxl.load_workbook(out), openpyxl.load_workbook(reference)
    assert got.sheetnames[1:] == ["Sales", "Parts", "My summary"]
    for name in wanted.sheetnames:
        assert grid(out, name, values=True) == grid(reference, name, values=True)
        assert [look[1:] for look in looks(got[name])] == [look[1:] for look in looks(wanted[name])]
        assert len(got[name]._charts) == len(wanted[name]._charts)
        assert list(got[name].tables) == list(wanted[name].tables)
        assert got[name].merged_cells == wanted[name].merged_cells
        for own, theirs in zip(
            got[name].conditional_formatting, wanted[name].conditional_formatting, strict=True
        ):
            assert (own.sqref, own.rules[0].formula) == (theirs.sqref, theirs.rules[0].formula)
    assert got.defined_names["Units"].attr_text == "Sales!$B$3:$B$8"
    assert got.worksheets[0]["A1"].font.i
    assert schema_errors(out) == []


def test_a_second_copy_reads_itself(xlmason, books):
    out = edit(
        xlmason, books[0], take("Parts"), take("Parts"), take("Sales"), take("Sales", name="B")
    )
    got = openpyxl.load_workbook(out)
    assert list(got["Parts (2)"].tables) == ["Stock_2"]
    assert "Stock[" not in str(grid(out, "Parts (2)"))
    assert got["B"].defined_names["Units"].attr_text == "B!$B$3:$B$8"
    assert grid(out, "B", values=True) == grid(out, "Sales", values=True)


def test_formulas_that_read_other_sheets_need_a_decision(xlmason, books):
    mine, reference = books
    assert "outside" in attempt(xlmason, mine, take("My summary"))["error"]
    assert "copy it first" in attempt(xlmason, mine, take("My summary", outside="relink"))["error"]
    assert "link" in attempt(xlmason, mine, take("My summary", outside="values"))["error"]
    other = openpyxl.load_workbook(mine.with_name("other.xlsx"))
    other["My summary"]["C1"].hyperlink = None
    other.save(mine.with_name("other.xlsx"))
    out = edit(xlmason, mine, take("My summary", outside="values"))
    assert grid(out, "My summary") == grid(reference, "My summary", values=True)


def test_a_short_date_still_follows_the_readers_region(xlmason):
    book = openpyxl.Workbook()
    for code in ("mm-dd-yy", "m/d/yyyy"):  # openpyxl's name for the built-in one, and a fixed one.
        book.active.append([46000])
        book.active.cell(book.active.max_row, 1).number_format = code
    book.save(xlmason.folder / "other.xlsx")
    out = edit(xlmason, plain(xlmason.folder / "mine.xlsx", ["Mine", 1]), take("Sheet"))
    codes = [cell.number_format for cell in openpyxl.load_workbook(out)["Sheet"]["A"]]
    assert codes == ["mm-dd-yy", "m/d/yyyy"]


@pytest.mark.parametrize("more", [{}, {"name": "Cube", "outside": "relink"}])
def test_results_that_only_excel_can_calculate_come_along(xlmason, more):
    other = plain(xlmason.folder / "other.xlsx", ["North", '=CUBEVALUE("Model",A1)', "=B1*2"])

    def store(text):
        return re.sub(r"(A1\)</f>)<v ?(/>|></v>)", r"\1<v>21</v>", text)

    patch(other, {"xl/worksheets/sheet1.xml": store})
    out = edit(xlmason, plain(xlmason.folder / "mine.xlsx", ["Mine"]), take("Data", **more))
    assert list(openpyxl.load_workbook(out, data_only=True).worksheets[1].values) == [
        ("North", 21, 42)
    ]
