"""Long runs of operations keep indexes and shortcuts. They must give what a fresh look gives."""

import random
import zipfile

import openpyxl
import pytest

ROWS = 60
FORMULAS = [
    "=B{r}*2",
    "=B{r}+B{above}",
    "=B{r}/SUM($B$2:$B${last})",
    "=SUM($B$2:B{r})",
    "=B{r}*$B$30+SUM(B:B)",
    "=B{r}*Other!$A$1",
]
# Naming something restructures the workbook, after which nothing is remembered of earlier moves.
FORGET = 'sheet:define_name("Rate", "Other!A1")'


def start(chance):
    lines = ['local book = xlmason.new()\nlocal sheet = book:add_sheet("Data")']
    lines += ['local other = book:add_sheet("Other")\nother:set("A1", 3)', FORGET]
    lines += ['sheet:append{"Item", "Units", "One", "Two", "Three"}']
    formulas = chance.sample(FORMULAS, 3)
    for r in range(2, ROWS + 1):
        typed = ", ".join(f'"{f.format(r=r, above=max(r - 1, 2), last=ROWS)}"' for f in formulas)
        lines.append(f'sheet:append{{"Item {r}", {r}, {typed}}}')
    lines.append(f'sheet:append{{"Total", "=SUM(B2:B{ROWS})"}}')
    lines.append('other:set("B1:B9", "=Data!B20+Data!$B$40")')
    lines.append(f'other:set("C1:C9", "=A1+SUM(Data!$B$2:$B${ROWS})")')
    return lines


def moving_step(chance):
    row = chance.randint(3, ROWS - 10)
    steps = {
        f"sheet:insert_rows({row}, {chance.randint(1, 2)})": 12,
        f"sheet:delete_rows({row})": 8,
        f'sheet:delete_rows("{row},{row + 6}")': 2,
        f'sheet:set("D{row}", "=B{row + chance.randint(-2, 9)}+1")': 3,
        f'sheet:copy("C{row}", "E{row + 8}")': 1,
        f'sheet:get("C{row}")': 2,
    }
    return chance.choices(list(steps), list(steps.values()))[0]


def adding_step(chance):
    steps = {
        f'sheet:add_rows({{{{"New", {chance.randint(1, 99)}}}}})': 30,
        'sheet:add_rows({{"Subtotal"}})': 1,
        'sheet:add_rows({{"* Estimated"}})': 1,
        f'sheet:set("B{chance.randint(2, ROWS)}", 5)': 2,
    }
    return f"print(pcall(function() {chance.choices(list(steps), list(steps.values()))[0]} end))"


def contents(path):
    books = [openpyxl.load_workbook(path, data_only=values) for values in (False, True)]
    return [list(sheet.values) for book in books for sheet in book]


@pytest.mark.parametrize("step", [moving_step, adding_step])
@pytest.mark.parametrize("seed", range(8))
def test_a_run_of_moves_gives_what_each_alone_gives(xlmason, tmp_path, step, seed):
    chance = random.Random(seed)
    lines = start(chance)
    steps = [step(chance) for _ in range(70)]
    xlmason.lua("\n".join([*lines, *steps, 'book:save("run.xlsx")']))
    alone = [f"{each}\n{FORGET}" for each in steps]
    xlmason.lua("\n".join([*lines, *alone, 'book:save("alone.xlsx")']))
    assert contents(tmp_path / "run.xlsx") == contents(tmp_path / "alone.xlsx")


def placing_step(chance):
    row = chance.randint(1, 150)
    cells = f'"A{row}:B{row + chance.randint(0, 1)}"'
    steps = {
        f"sheet:merge({cells})": 4,
        f"sheet:unmerge({cells})": 1,
        f"sheet:validation({cells}, {{min = {row}}})": 4,
        f'sheet:conditional_format({cells}, {{is = ">", value = {row}}})': 8,
        f'sheet:comment("A{row}", "Note {chance.random()}")': 3,
        f'sheet:link("C{row}", "https://example.com/{row}")': 3,
        f'sheet:clear("{row}:{row + 1}", {{what = "all"}})': 2,
        f"sheet:insert_rows({row})": 0.3,
        f'sheet:copy({cells}, "A{row + 9}")': 1,
    }
    return f"pcall(function() {chance.choices(list(steps), list(steps.values()))[0]} end)"


def test_what_is_tied_to_cells_is_found_after_any_change(xlmason, tmp_path):
    chance = random.Random(1)
    steps = [placing_step(chance) for _ in range(400)]
    opening = 'local book = xlmason.new()\nlocal sheet = book:add_sheet("Data")'
    xlmason.lua("\n".join([opening, *steps, 'book:save("run.xlsx")']))
    # A list of operations is applied to a copy, which has no indexes yet.
    alone = [f"{each}\nbook:apply{{{{op = 'view', gridlines = true}}}}" for each in steps]
    xlmason.lua("\n".join([opening, *alone, 'book:save("alone.xlsx")']))

    def placed(name):
        with zipfile.ZipFile(tmp_path / name) as archive:
            sheet = archive.read("xl/worksheets/sheet1.xml").decode()
            return sheet.partition("<mergeCells")[2], archive.read("xl/comments1.xml")

    assert placed("run.xlsx")[0].count("<conditionalFormatting") > 64
    assert placed("run.xlsx") == placed("alone.xlsx")
