"""Text that was deleted is not left in the file, and all other text is."""

import pytest
from openpyxl import load_workbook
from raw import STRINGS, part

BOOK = """
    local book = xlmason.new()
    book:add_sheet("A"):set("A1", {{"Name", "Note"}, {"both", "secret"}, {"last", "kept"}})
    book:add_sheet("B"):set("A1", "both")
    book:save("a.xlsx")
"""


@pytest.mark.parametrize(
    "change",
    [
        'book:sheet("A"):delete_rows(2)',
        'book:sheet("A"):delete_columns("B")',
        'book:sheet("A"):clear("A2:B2")',
        'book:sheet("A"):replace("secret", "hidden")',
        'book:apply{{op = "delete_sheet", sheet = "A"}}',
    ],
)
def test_deleted_text_is_gone(xlmason, change):
    xlmason.lua(BOOK)
    assert b"secret" in part(xlmason.folder / "a.xlsx", STRINGS)
    xlmason.lua(f'local book = xlmason.open("a.xlsx"); {change}; book:save("b.xlsx")')
    assert b"secret" not in part(xlmason.folder / "b.xlsx", STRINGS)
    assert load_workbook(xlmason.folder / "b.xlsx")["B"]["A1"].value == "both"


def test_deleted_text_can_come_back(xlmason):
    again = """
        book:sheet("A"):clear("B2")
        book:save("b.xlsx")
        book:sheet("B"):set("A2", "secret")
        book:sheet("A"):clear("B3")
        book:save("b.xlsx")
    """
    xlmason.lua(BOOK + again)
    assert xlmason.rows("b.xlsx", "--sheet", "B") == [["both"], ["secret"]]
    assert xlmason.rows("b.xlsx") == [["Name", "Note"], ["both", None], ["last", None]]


def test_text_stays_in_a_sheet_that_a_copy_of_the_book_only_read(xlmason):
    xlmason.lua(BOOK)
    script = """local book = xlmason.open("a.xlsx")
        book:sheet("A"):get("A1")
        book:apply{{op = "clear", sheet = "B", range = "A1"}}
        book:save("b.xlsx")"""
    assert xlmason.tool("run_lua", script=script)["saved"]
    assert xlmason.rows("b.xlsx") == xlmason.rows("a.xlsx")
