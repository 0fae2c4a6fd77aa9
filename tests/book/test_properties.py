"""Seeded properties. Write-then-read is in test_workbook_files.py."""

import json
import random
import shutil

import pytest
from conftest import PROJECT
from openpyxl import load_workbook
from openpyxl.utils import get_column_letter, range_boundaries

TEXTS = ["00123", "=1+1", "a<b>&c", "é😀", "4006381333931", "1E5", "two\nlines", "_x0041_", "7", ""]
LEAVES = ["1", "2.5", "TRUE", "#N/A", '"a""b"', '"A1"', "B2", "$C3", "D$4", "'My data'!$A$1"]
AREAS = ["A1:B9", "$A:$C", "2:3", "'My data'!B2:C3", '{1,2;"x",4}', "(A1:B2,C3)", "A1:C3 B2:D4"]


def random_formula(chance, depth):
    def inner():
        return random_formula(chance, depth - 1)

    forms = [
        lambda: chance.choice(LEAVES),
        lambda: f"SUM({chance.choice(AREAS)})",
        lambda: (
            inner() + chance.choice(["+", "-", "*", "/", "^", "&", "<=", "<>", " + "]) + inner()
        ),
        lambda: f"-({inner()})%",
        lambda: f"IF({inner()},,{inner()})",
        lambda: f"CONCAT({inner()}, {inner()})",
        lambda: f"LET(x,{inner()},x&{inner()})",
        lambda: f"LAMBDA(y,y)({inner()})",
    ]
    return chance.choice(forms if depth else forms[:2])()


@pytest.mark.parametrize("seed", range(3))
def test_what_is_parsed_prints_back(xlmason, seed):
    """Through the file's form, and through an insert that a delete takes back."""
    chance = random.Random(seed)
    formulas = ["=" + random_formula(chance, 4) for _ in range(300)]
    (xlmason.folder / "formulas.txt").write_text("\n".join(formulas))
    script = """
        local book, row = xlmason.new(), 20
        local sheet, other = book:add_sheet("Data"), book:add_sheet("My data")
        for formula in io.lines("formulas.txt") do row = row + 1; sheet:set(row, 10, formula) end
        book:save("a.xlsx")
        book = xlmason.open("a.xlsx")
        for _, name in ipairs(book:sheets()) do
            book:sheet(name):insert_rows(3, 2):insert_columns(2, 3)
            book:sheet(name):delete_rows(3, 2):delete_columns(2, 3)
        end
        for at = 21, row do print(book:sheet("Data"):formula(at, 10)) end
    """
    assert xlmason.lua(script).stdout.splitlines() == formulas


def values(path):
    return {
        (sheet.title, cell.row, cell.column): cell.value
        for sheet in load_workbook(path)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_fill_differs_only_in_what_it_wrote(xlmason, seed):
    chance = random.Random(seed)
    shutil.copy(PROJECT / "examples/template.xlsx", xlmason.folder / "t.xlsx")
    survey = xlmason.tool("inspect_xlsx_template", path="t.xlsx")
    sheet, top = survey["sheet_name"], survey["first_free_row"] + chance.randrange(3)
    columns = chance.sample(range(1, 13), 5)
    rows = [[chance.choice(TEXTS) for _ in columns] for _ in range(chance.randrange(1, 30))]
    answer = xlmason.tool(
        "fill_xlsx_template",
        template_path="t.xlsx",
        output_path="d.xlsx",
        data_start_row=top,
        columns=[get_column_letter(column) for column in columns],
        rows=rows,
    )
    assert answer["rows_written"] == len(rows)

    def written(name, row, column):
        return name == sheet and top <= row < top + len(rows) and column in columns

    before, after = values(xlmason.folder / "t.xlsx"), values(xlmason.folder / "d.xlsx")
    changed = {at for at in before | after if before.get(at) != after.get(at)}
    assert changed and all(written(*at) for at in changed)

    diff = json.loads(xlmason("diff", "t.xlsx", "d.xlsx", "--json").stdout)
    edits = [change for change in diff["changes"] if change["kind"] not in ("result", "format")]
    assert sum(change["cells"] for change in edits) == len(changed)
    for change in edits:
        left, first, right, last = range_boundaries(change["range"])
        assert written(change["sheet"], first, left) and written(change["sheet"], last, right)
