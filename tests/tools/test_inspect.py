"""The outline, ranges, search, tracing and the diff."""

import json
from datetime import date

import openpyxl
import pytest
from edit_books import FIRST, edit, op, patch, plain, rich
from openpyxl.styles import Font


@pytest.fixture
def book(tmp_path):
    return rich(tmp_path / "in.xlsx")


def inspect(xlmason, **arguments):
    return xlmason.tool("inspect_workbook", path="in.xlsx", **arguments)


def diff(xlmason, after="out.xlsx"):
    return xlmason("diff", "in.xlsx", after).stdout.splitlines()


def test_the_outline(xlmason, book):
    outline = inspect(xlmason)
    sales, _, parts = outline["sheets"]
    [block] = sales["blocks"]
    assert (block["header_row"], block["data"], block["totals_row"]) == (2, "A3:D8", 9)
    assert block["columns"][2:] == [
        "C 'Price': numbers 4.5 to 120 (shown as $120.00)",
        "D 'Net': D3:D8 =B3*C3; D9 =SUM(D3:D8)",
    ]
    assert "$D$3:$D$8" in sales["charts"][0] and len(sales["validations"]) == 2
    assert parts["tables"] == ["Stock A1:D4"] and "Units =Sales!$B$3:$B$8" in outline["names"]
    assert "block A1:D9, header in row 2, totals in row 9" in xlmason("inspect", book).stdout
    assert (
        len(json.loads(xlmason("inspect", book, "--sheet", "parts", "--json").stdout)["sheets"])
        == 1
    )
    assert "did you mean 'Parts'" in xlmason("inspect", book, "--sheet", "Prats", status=2).stderr


def test_sizes_are_true_and_faults_are_told(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [], [None, date(2026, 3, 1)])
    patch(
        book,
        {
            FIRST: lambda text: text.replace('ref="B2:B2"', 'ref="A1:Z999"'),
            "xl/styles.xml": "<broken",
        },
    )
    text = xlmason("inspect", book).stdout
    assert text.startswith("Data: B2\n") and "tolerated" in text


def test_answers_do_not_grow_with_the_workbook(xlmason):
    xlmason.lua("""local book = xlmason.new()
        local sheet = book:add_sheet("Blocks")
        for r = 1, 6000, 3 do sheet:set("A" .. r, {{"id", "note"}, {r, ("long "):rep(50)}}) end
        for n = 1, 150 do book:add_sheet("A sheet of many words " .. n):set("A1:BZ2", "word") end
        book:save("in.xlsx")""")
    answers = [
        inspect(xlmason, **more)
        for more in ({}, {"sheet": "Blocks"}, {"range": "A:B"}, {"search": "o"})
    ]
    assert all(
        len(json.dumps(answer, ensure_ascii=False, separators=",:")) < 16000 for answer in answers
    )
    assert "offset" in answers[0]["more"] and answers[1]["sheets"][0]["more_blocks"] > 1900
    following = (
        inspect(xlmason, range=answers[2]["next_rows"])["cells"].split("\n")[1].split("\t")[0]
    )
    assert 0 < int(following) - int(answers[2]["cells"].split("\n")[-1].split("\t")[0]) <= 2


def test_ranges_are_addressed_text(xlmason, tmp_path):
    plain(tmp_path / "in.xlsx", ["a\tb", None, "007"], [], [date(2026, 3, 1), None, None, "=1+1"])
    assert inspect(xlmason, range="A1:E9")["cells"] == "\tA\tC\tD\n1\ta b\t'007\n3\t2026-03-01\t\t2"
    assert inspect(xlmason, range="Data!D3", formulas=True)["cells"] == "\tD\n3\t=1+1"


def test_search_and_trace(xlmason, book):
    assert inspect(xlmason, search="LAMP")["matches"] == ["Sales!A3 'Lamp'"]
    assert inspect(xlmason, search="b5*")["matches"] == ["Sales!D5 =B5*C5 → 40.5"]
    assert inspect(xlmason, search="120", sheet="Sales")["found"] == 3
    traced = inspect(xlmason, trace="D9")
    assert traced["precedents"] == ["Sales!D3:D8"] and traced["dependents"] == [
        "'My summary'!A1 =Sales!D9 → 436"
    ]


def test_what_only_followed_is_no_change(xlmason, book):
    xlmason("calc", book, "-o", book)
    edit(
        xlmason,
        book,
        op("insert_rows", row=5, count=2),
        op("insert_columns", column=4),
        op("rename_sheet", sheet="Sales", name="May"),
    )
    assert diff(xlmason) == [
        "May: renamed from 'Sales'",
        "May: inserted rows 5:6",
        "May: inserted column D",
    ]
    assert diff(xlmason, book) == ["no differences"]
    xlmason("diff", book, "out.xlsx", "--exit-code", status=1)


def test_edits_are_told_from_results(xlmason, book):
    xlmason("calc", book, "-o", book)
    edit(
        xlmason,
        book,
        op("set", range="C3", value=20),
        op("set", range="D8", value="=0"),
        op("style", range="A3:B4", bold=True),
    )
    changes = json.loads(xlmason("diff", book, "out.xlsx", "--json").stdout)["changes"]
    assert [(c["kind"], c["range"], c["message"]) for c in changes if c["sheet"] == "Sales"] == [
        ("value", "C3", "changed 19.5 → 20"),
        ("formula", "D8", "changed =B8*C8 → =0, giving 0"),
        ("format", "A3:B4", "formatted 4 cells: bold"),
        ("result", "D3", "recalculated 58.5 → 60"),
        ("result", "D9", "recalculated 436 → 382.5"),
    ]


def test_another_programs_changes_are_matched_by_content(xlmason, tmp_path):
    rows = [["id", "name", "size"]] + [[n, f"item {n}", n % 7] for n in range(1, 400)]
    plain(tmp_path / "in.xlsx", *rows)
    book = openpyxl.load_workbook(tmp_path / "in.xlsx")
    book.active.delete_rows(300, 2)
    book.active.insert_rows(10)
    book.active.insert_cols(2)
    book.active["D11"], book.active["A1"].font = 99, Font(name="Calibri", size=11, bold=True)
    book.active.merge_cells("A10:B10")
    book.save(tmp_path / "out.xlsx")
    assert diff(xlmason) == [
        "Data: deleted rows 300:301 (299, 'item 299'…)",
        "Data: inserted row 10",
        "Data: inserted column B",
        "Data: added merge A10:B10",
        "Data!D11: changed 2 → 99",
        "Data!A1: formatted: bold",
    ]
    plain(tmp_path / "out.xlsx", rows[0], *reversed(rows[1:]))
    assert diff(xlmason) == ["Data: reordered rows 2:400"]
    assert xlmason.tool("diff_workbooks", before="in.xlsx", after="out.xlsx") == {
        "changes": diff(xlmason)
    }
