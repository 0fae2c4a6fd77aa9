"""Edits that span sheets, notes that are copied, and deletions in a loop."""

import openpyxl
import pytest
from edit_books import FIRST, attempt, column, edit, grid, op, part, patch, plain, rich

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")


@pytest.fixture
def book(tmp_path):
    return rich(tmp_path / "in.xlsx")


def test_a_copy_takes_notes(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("copy", range="A5:A6", to="A6"),
        op("copy", range="A6", to="Parts!G1:G2"),
    )
    after = openpyxl.load_workbook(out)
    cells = [after["Sales"]["A5"], after["Sales"]["A6"], *after["Parts"]["G"][:2]]
    assert {(cell.comment.text, cell.comment.author) for cell in cells} == {("Blue ink", "Ann")}


def test_everything_follows_cells_to_another_sheet(xlmason, book):
    out = edit(
        xlmason, book, op("add_sheet", name="New"), op("move_range", range="A2:D8", to="New!B3")
    )
    after = openpyxl.load_workbook(out)
    new = after["New"]
    assert grid(out)[1:] == [[None] * 4] * 7 + [
        ["Total", "=SUM(New!C4:C9)", None, "=SUM(New!E4:E9)"]
    ]
    assert (new["E5"].value, new["B6"].comment.text) == ("=C5*D5", "Blue ink")
    assert new["B7"].hyperlink.target.endswith("/rug") and new["B3"].font.bold
    rule = new.data_validations.dataValidation[0]
    assert (str(rule.sqref), rule.formula1) == ("C4:C9", "C4<Sales!$B$9")
    assert [group.rules[0].formula for group in new.conditional_formatting] == [["$E4>50"]]
    assert after.defined_names["Units"].attr_text == "New!$C$4:$C$9"
    assert "New!$E$4:$E$9" in part(out, "xl/charts/chart1.xml")
    assert column(out, 1, sheet="My summary", values=True)[0] == 436


def test_moved_formulas_still_read_what_stayed(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [2, "=A1*Other!A1"], Other=[[5, "=Data!B1", "=A2"], [9]])
    out = edit(xlmason, book, op("move_range", range="B1", to="Other!A2"))
    assert grid(out, "Other") == [[5, "=Other!A2", "=#REF!"], ["=Data!A1*Other!A1", None, None]]
    assert grid(out, "Other", values=True)[0][1] == 10


def test_what_cannot_leave_its_sheet_is_named(xlmason, book):
    def refusal(sheet, cells):
        move = op("move_range", sheet=sheet, range=cells, to="'My summary'!H1")
        return attempt(xlmason, book, move)["error"]

    assert "a table" in refusal("Parts", "A1:D4")
    assert "a sparkline" in refusal("Sales", "G4")
    assert "two sheets" in refusal("Sales", "D3:D4")
    assert "merged" in refusal("Sales", "A1")


@pytest.fixture
def months(tmp_path):
    sheets = {"Jan": [[8], [1]], "Feb": [[8], [2]], "Mar": [[8], [4]]}
    return plain(tmp_path / "in.xlsx", ["=SUM(Jan:Mar!A2)", "=SUM(Feb:Mar!A2)"], **sheets)


def test_sheets_change_together(xlmason, months):
    insert = op("insert_rows", sheet="Jan", through="Mar", row=1, count=2)
    out = edit(xlmason, months, insert, op("delete_rows", sheet="Mar", through="Jan", row=3))
    assert grid(out) == [["=SUM(Jan:Mar!A3)", "=SUM(Feb:Mar!A3)"]]
    assert grid(out, values=True) == [[7, 6]]
    assert "keep_spans" in attempt(xlmason, months, insert | {"through": "Feb"})["error"]


def test_a_span_can_be_left_as_excel_leaves_it(xlmason, months):
    out = edit(xlmason, months, op("insert_rows", sheet="Jan", row=1, keep_spans=True))
    assert (grid(out)[0][0], grid(out, values=True)) == ("=SUM(Jan:Mar!A2)", [[14, 6]])


@pytest.mark.parametrize(
    "loop",
    [
        "for r = 61, 2, -1 do if s:get(r, 1) % 3 > 0 then s:delete_rows(r) end end",
        "for r = 61, 2, -1 do if s:get(r, 2) % 3 > 0 then s:delete_rows(r) end end",
        "r = 2 while s:get(r, 1) do "
        "if s:get(r, 1) % 3 > 0 then s:delete_rows(r) else r = r + 1 end end",
    ],
)
def test_deleting_in_a_loop_is_deleting_at_once(xlmason, tmp_path, loop):
    rows = [[n, f"=A{n}*2"] for n in range(2, 62)]
    book = plain(tmp_path / "in.xlsx", ["n", "=SUM(B2:B61)"], *rows)
    script = f"b = xlmason.open('in.xlsx') s = b:sheet(1) {loop} b:save('loop.xlsx')"
    assert "error" not in xlmason.tool("run_lua", script=script)
    out = edit(xlmason, book, op("delete_rows", row=[n for n in range(2, 62) if n % 3]))
    for values in (False, True):
        assert grid(tmp_path / "loop.xlsx", values=values) == grid(out, values=values)


@pytest.mark.parametrize(("row", "before"), [(3, 6), (5, 3), (3, 5)])
def test_running_totals_survive_a_moved_row(xlmason, tmp_path, row, before):
    book = plain(tmp_path / "in.xlsx", *[[2**n, f"=SUM($A$1:A{n})"] for n in range(1, 7)])
    out = edit(xlmason, book, op("move_rows", row=row, before=before))
    assert column(out, 2) == [f"=SUM($A$1:A{n})" for n in range(1, 7)]


def test_whole_columns_go_to_another_sheet(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [2, "=SUM(A:A)"], [3], Other=[[5, 7], [5, 7], [5, 7]])
    out = edit(xlmason, book, op("move_range", range="A:A", to="Other!B1"))
    assert (grid(out)[0][1], grid(out, values=True)[0][1]) == ("=SUM(Other!B:B)", 5)
    assert grid(out, "Other") == [[5, 2], [5, 3], [5, None]]


def test_an_unknown_error_is_saved_as_it_was(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", ["#N/A"])
    patch(book, {FIRST: lambda text: text.replace("#N/A", "ERROR")})
    out = edit(xlmason, book, op("set", range="B1", value=1))
    assert '<c r="A1" t="e"><v>ERROR</v>' in part(out)
