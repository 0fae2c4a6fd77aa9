"""Ranges that grow down a column are remembered, which must not change their results."""

import random
import statistics

import pytest
from openpyxl import Workbook

FUNCTIONS = {
    "STDEVP({})": statistics.pstdev,
    "VARP({})": statistics.pvariance,
    "MEDIAN({})": statistics.median,
    "LARGE({},1)": max,
    "SMALL({},1)": min,
}


@pytest.mark.parametrize("base", [0, 1e9])
@pytest.mark.parametrize("last_row", [lambda row: row, lambda row: 201 - row])
def test_growing_and_shrinking_ranges(xlmason, base, last_row):
    chance = random.Random(1)
    numbers = [base + chance.randrange(200) / 4 if i % 7 != 3 else "text" for i in range(200)]
    book = Workbook()
    for row, number in enumerate(numbers, 1):
        cells = f"$A$1:A{last_row(row)}"
        book.active.append([number, *("=" + name.format(cells) for name in FUNCTIONS)])
    book.save(xlmason.folder / "in.xlsx")
    for row, found in enumerate(xlmason.rows("in.xlsx"), 1):
        taken = [number for number in numbers[: last_row(row)] if number != "text"]
        assert found[1:] == pytest.approx([f(taken) for f in FUNCTIONS.values()], rel=1e-12)


@pytest.mark.parametrize("shuffled", [False, True])
def test_totals_up_to_a_day_and_blanks_so_far(xlmason, shuffled):
    days = [row // 3 if row != 150 else "holiday" for row in range(600)]
    if shuffled:
        random.Random(2).shuffle(days)
    book = Workbook()
    for row, day in enumerate(days, 1):
        formulas = [f'=SUMIF(A:A,"<="&{row // 3},B:B)', f'=SUMIFS(B:B,A:A,">"&{row // 3})']
        book.active.append([day, row, [None, '=""', 0][row % 3], *formulas])
        book.active.cell(row, 6, f"=COUNTBLANK($C$1:C{row})")
    book.save(xlmason.folder / "in.xlsx")
    dated = [(day, row) for row, day in enumerate(days, 1) if day != "holiday"]
    for row, found in enumerate(xlmason.rows("in.xlsx"), 1):
        assert found[3:] == [
            sum(amount for day, amount in dated if day <= row // 3),
            sum(amount for day, amount in dated if day > row // 3),
            sum(above % 3 != 2 for above in range(1, row + 1)),
        ]
