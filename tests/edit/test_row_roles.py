"""Headings, notes, subtotals and closing lines are no records, and what adds up stays right."""

import datetime
import re

import openpyxl
import pytest
from edit_books import attempt, column, edit, grid, op, part, plain
from openpyxl.styles import Font

CHART = "xl/charts/chart1.xml"
BUDGET = [
    ["Line", "Plan", "Actual"],
    ["Staff"],
    ["Pay", 100, 110],
    ["Levies", 40, 45],
    ["Subtotal", "=SUM(B3:B4)", "=SUM(C3:C4)"],
    ["Premises"],
    ["Rent", 30, 32],
    ["Power", 10, 0],
    ["Subtotal", "=SUM(B7:B8)", "=SUM(C7:C8)"],
    ["Total", "=B5+B9", "=C5+C9"],
]
INVOICE = [
    ["Item", "Qty", "Price", "Net"],
    ["Lamp", 1, 10, "=B2*C2"],
    ["Desk", 2, 20, "=B3*C3"],
    ["Pen", 3, 10, "=B4*C4"],
    [None, None, "Subtotal", "=SUM(D2:D4)"],
    [None, None, "VAT", "=D5*0.25"],
    [None, None, "Total", "=D5+D6"],
]
ITEMS = [["Item", "Qty", "Cost"], ["z", 1, 40], ["a", 2, 10], ["m", 3, 30]]


@pytest.fixture
def after(xlmason, tmp_path):
    return lambda rows, *steps: edit(xlmason, plain(tmp_path / "in.xlsx", *rows), *steps)


@pytest.fixture
def refusal(xlmason, tmp_path):
    return lambda rows, step: attempt(xlmason, plain(tmp_path / "in.xlsx", *rows), step)["error"]


def results(path, number):
    return [row[number - 1] for row in grid(path, values=True)[1:]]


def test_a_new_column_adds_up_as_its_neighbours_do(after):
    done = after(BUDGET, op("add_column", header="Gap", formula="=[Actual]-[Plan]"))
    assert results(done, 4) == [None, 10, 5, 15, None, 2, -10, -8, 7]
    done = after(BUDGET, op("add_column", header="Next", values=[1, 2, 4, 8]))
    assert results(done, 4) == [None, 1, 2, 3, None, 4, 8, 12, 15]


def test_a_new_column_counts_no_typed_subtotal_twice(after):
    rows = [["N", "Net"], ["a", 1], ["b", 2], ["Subtotal", 3], ["c", 4], ["d", 8]]
    rows += [["Subtotal", 12], ["Total", 15]]
    done = after(rows, op("add_column", header="Twice", formula="=[Net]*2"))
    assert results(done, 3) == [2, 4, 6, 8, 16, 24, 30]


def test_headings_outlive_a_deletion(after):
    done = after(BUDGET, op("delete_where", formula="=[Actual]=0"))
    assert column(done, 1) == [row[0] for row in BUDGET if row[0] != "Power"]


def test_a_record_that_has_only_its_name_is_still_one(after):
    done = after([*ITEMS[:2], ["bare"], *ITEMS[2:]], op("delete_where", formula='=[Qty]=""'))
    assert grid(done) == ITEMS


def test_a_sort_does_not_mix_headed_groups(xlmason, tmp_path):
    path = plain(tmp_path / "in.xlsx", *ITEMS[:3], ["Tools"], ITEMS[3])
    book = openpyxl.load_workbook(path)
    book.active["A4"].font = Font(bold=True)
    book.save(path)
    assert "A2:C3" in attempt(xlmason, path, op("sort", by="Cost"))["error"]


def test_a_chart_shows_only_records(after):
    markup = part(after(BUDGET, op("chart", data="Actual")), CHART)
    assert "(Data!$C$3:$C$4,Data!$C$7:$C$8)" in markup and "Actual by Line" in markup
    assert re.findall(r"<c:v>(\d+)</c:v>", markup) == ["110", "45", "32", "0"]
    assert "Data!$D$2:$D$4" in part(after(INVOICE, op("chart", data="Net")), CHART)


def test_an_invoice_keeps_its_closing_lines(after):
    done = after(
        INVOICE,
        op("add_rows", rows=[["Rug", 2, 25]]),
        op("delete_where", formula="=[Qty]<2"),
        op("sort", by="Net desc"),
    )
    assert results(done, 4) == [50, 40, 30, 120, 30, 150]


def test_statistics_units_and_notes_stay_where_they_are(after):
    rows = [ITEMS[0], [None, "pcs", "EUR"], *ITEMS[1:], ["Mean", None, "=AVERAGE(C3:C5)"]]
    done = after([*rows, ["Source: stock count"]], op("sort", by="Item"))
    assert column(done, 1)[1:] == [None, "a", "m", "z", "Mean", "Source: stock count"]
    done = after([*ITEMS, ["* without tax"]], op("add_rows", rows=[["b", 1, 1]]))
    assert column(done, 1)[-2:] == ["b", "* without tax"]


def test_an_opening_balance_stays_first(after):
    rows = [["Text", "Amount", "Balance"], ["Brought forward", None, 100]]
    rows += [["Rent", -50, "=C2+B3"], ["A sale", 200, "=C3+B4"]]
    assert results(after(rows, op("sort", by="Text")), 3) == [100, 300, 250]


@pytest.mark.parametrize("gone, balances", [(1, [2, 6, 14]), (2, [1, 5, 13]), (4, [1, 3, 11])])
def test_a_running_balance_goes_on_past_deleted_rows(after, gone, balances):
    rows = [["No", "Amount", "Balance"], [1, 1, "=B2"]]
    rows += [[f"=A{r - 1}+1", 2 ** (r - 2), f"=C{r - 1}+B{r}"] for r in (3, 4, 5)]
    done = after(rows, op("delete_where", formula=f"=[Amount]={gone}"))
    assert (results(done, 1), results(done, 3)) == ([1, 2, 3], balances)


def test_typed_totals_follow_their_records(after):
    rows = [*ITEMS, ["Total", 6, 80]]
    assert grid(after(rows, op("add_rows", rows=[["b", 4, 5]])))[-1] == ["Total", 10, 85]
    assert grid(after(rows, op("delete_where", formula="=[Qty]=1")))[-1] == ["Total", 5, 40]


def test_a_merged_label_is_not_lost_with_its_first_row(xlmason, tmp_path):
    path = plain(tmp_path / "in.xlsx", ["Area", "Net"], ["N", 1], [None, 2], ["S", 3])
    steps = op("merge", range="A2:A3"), op("delete_where", formula="=[Net]=1")
    assert "A2:A3 is merged" in attempt(xlmason, path, *steps)["error"]


@pytest.mark.parametrize(
    "formula, expected",
    [
        ("=[Cost]/SUM([Cost])", [0.5, 0.125, 0.375]),
        ("=RANK([Cost],[Cost])", [1, 3, 2]),
        ('=COUNTIF([Qty],"<="&[Qty])', [1, 2, 3]),
        ("=MAX([Qty],2)+SUM([Qty]:[Cost])", [43, 14, 36]),
    ],
)
@pytest.mark.parametrize("is_table", [False, True])
def test_a_header_is_its_column_where_a_range_is_wanted(after, formula, expected, is_table):
    table = [op("table", range="A1:C4")] if is_table else []
    done = after(ITEMS, *table, op("add_column", header="New", formula=formula))
    assert results(done, 4) == expected


def test_a_total_can_be_set_by_its_header(after):
    steps = op("set", range="A5", value="Total"), op("set", range="C5", value="=SUM([Cost])")
    assert results(after(ITEMS, *steps), 3)[-1] == 80


def test_figures_in_quotes_are_refused(refusal):
    rows = [["Day", "Qty"], [datetime.date(2026, 1, 5), 1], [datetime.date(2026, 3, 5), 2]]
    assert "DATE(" in refusal(rows, op("delete_where", formula='=[Day]<"2026-02-01"'))
    assert "2026-03-31" in refusal(rows, op("add_rows", rows=[["05.04.2026", 1]]))
    assert "without quotes" in refusal(rows, op("add_rows", rows=[["2026-04-05", "1,5"]]))


def test_a_header_of_two_rows_names_its_columns(after):
    rows = [["Team", "Q1", None, "Q2"], [None, "Plan", "Real", "Plan", "Real"]]
    rows += [["b", 1, 2, 3, 9], ["a", 5, 6, 7, 4], ["c", 5, 6, 7, 8]]
    merges = [op("merge", range=cells) for cells in ("A1:A2", "B1:C1", "D1:E1")]
    merges.append(op("style", range="A1:E2", bold=True))
    assert column(after(rows, *merges, op("sort", by="Q2 Real")), 1)[2:] == ["a", "c", "b"]
    assert column(after(rows, *merges, op("sort", by="Team")), 1)[2:] == ["a", "b", "c"]


def test_a_header_as_a_range_spares_the_totals(after, refusal):
    done = after(INVOICE, op("set", range="Net", value="=[Qty]*[Price]*2"))
    assert results(done, 4) == [20, 80, 60, 160, 40, 200]
    assert "row 5" in refusal(BUDGET, op("set", range="Actual", value=0))
    assert "row 5" in refusal(BUDGET, op("clear", range="Actual"))


def test_a_summary_of_a_sheet_counts_only_its_records(after, refusal):
    def summary(key, amount):
        sheet = {"name": "Sums", "from": "Data", "group_by": key, "columns": [amount]}
        return op("build", sheets=[sheet])

    rows = grid(after(INVOICE, summary("Item", "Net")), "Sums", values=True)
    assert ["Total", 80] in [row[:2] for row in rows]
    assert "counted twice" in refusal(BUDGET, summary("Line", "Actual"))


def test_a_formula_that_counts_its_own_rows_makes_no_total(after):
    rows = [[*ITEMS[0], "Rank"]]
    rows += [[*row, f"=ROWS(D$2:D{n})/SUM($B$2:$B$4)"] for n, row in enumerate(ITEMS[1:], 2)]
    assert column(after(rows, op("sort", by="Item")), 1)[1:] == ["a", "m", "z"]
