"""One value means one thing, whether C, Lua or `set` writes it, to a cell or to a range."""

import base64
import json
import subprocess
import sys

import pytest
from conftest import BINARY
from edit_books import TABLE, add_pivot, part, rich

OPEN = 'local book = xlmason.open("in.xlsx")\n'
LIBRARY = f"""import ctypes, json
library, error = ctypes.CDLL("{BINARY.with_name("libxlmason.so")}"), ctypes.c_void_p()
out = ctypes.byref(error)
library.xm_book_open.restype = library.xm_book_sheet.restype = ctypes.POINTER(ctypes.c_char)
library.xm_tool_call.restype = library.xm_error_message.restype = ctypes.c_char_p
"""


@pytest.fixture(autouse=True)
def book(tmp_path):
    return add_pivot(rich(tmp_path / "in.xlsx"))


def in_library(folder, calls):
    command = [sys.executable, "-c", LIBRARY + calls]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout


@pytest.mark.parametrize(
    ("sheet", "letter", "value", "results"),
    [
        ("Sales", "E", "=[Units]*2", "6 2"),
        ("Sales", "C", "2026-05-20", "46162 46162"),
        ("Parts", "D", "=[Count]*2", "8 2"),
        ("Parts", "D", "=MAX([Count],[Cost])", "4 30"),
        ("Parts", "D", "=SUM([Count])-[Count]", "11 14"),
        ("Parts", "D", '=COUNTIF([Count],">"&[Count])', "1 2"),
    ],
)
def test_a_cell_is_written_as_a_range_is(xlmason, sheet, letter, value, results):
    first, second = f"{letter}3", f"{letter}4"
    for places in ([first, second], [f"{first}:{second}"]):
        lines = [f'local s = book:sheet("{sheet}")']
        if value[0] != "=":
            lines.append(f's:style("{first}:{second}", {{format = "date"}})')
        lines += [f's:set("{place}", [==[{value}]==])' for place in places]
        lines.append(f'print(s:get("{first}") .. " " .. s:get("{second}"))')
        assert xlmason.lua(OPEN + "\n".join(lines)).stdout.strip() == results


def test_a_pivot_tables_cell_is_refused(xlmason):
    done = xlmason.lua(OPEN + 'book:sheet("My summary"):set("E4", 1)', status=(1, 2))
    assert "pivot table ByItem" in done.stderr


@pytest.mark.optimised_only
def test_the_library_renames_a_column_with_its_header(tmp_path):
    in_library(
        tmp_path,
        'book = library.xm_book_open(b"in.xlsx", None)\n'
        'sheet = library.xm_book_sheet(book, b"Parts", None)\n'
        'library.xm_sheet_set_text(sheet, 1, 4, b"Sum", None)\n'
        'library.xm_book_save(book, b"out.xlsx", None)',
    )
    assert 'name="Sum"' in part(tmp_path / "out.xlsx", TABLE)
    assert "SUM(Stock[Sum])" in part(tmp_path / "out.xlsx", "xl/worksheets/sheet2.xml")


@pytest.mark.optimised_only
def test_a_tool_call_gives_its_error_or_its_picture(tmp_path):
    call = 'library.xm_tool_call(b".", b"render_workbook", b\'{{"path": "{}"}}\', out)'
    said = in_library(tmp_path, f"print({call.format('no.xlsx')}, library.xm_error_message(error))")
    assert said.startswith("None") and "no.xlsx" in said
    answer = json.loads(in_library(tmp_path, f"print({call.format('in.xlsx')}.decode())"))
    assert base64.b64decode(answer["png_base64"]).startswith(b"\x89PNG")
