"""Adding periods, data tables and goal seek, in workbooks that xlmason did not make."""

import datetime

import pytest
from edit_books import attempt, edit, grid, op, plain
from openpyxl import Workbook, load_workbook
from openpyxl.chart import LineChart, Reference
from openpyxl.utils import get_column_letter


def day(year, month, number=1):
    return datetime.datetime(year, month, number)


@pytest.mark.parametrize(
    ("known", "added"),
    [
        (["Oct", "Nov"], ["Dec", "Jan"]),
        (["OCTOBER 2026", "NOVEMBER 2026"], ["DECEMBER 2026", "JANUARY 2027"]),
        (["Oct-26", "Nov-26"], ["Dec-26", "Jan-27"]),
        (["2026-10", "2026-11"], ["2026-12", "2027-01"]),
        (["11月", "12月"], ["1月", "2月"]),
        (["2026年10月", "2026年11月"], ["2026年12月", "2027年1月"]),
        (["Q2 2026", "Q3 2026"], ["Q4 2026", "Q1 2027"]),
        (["FY26 Q3", "FY26 Q4"], ["FY27 Q1", "FY27 Q2"]),
        (["H1 2026", "H2 2026"], ["H1 2027", "H2 2027"]),
        (["2025A", "2026E"], ["2027E", "2028E"]),
        (["2024/25", "2025/26"], ["2026/27", "2027/28"]),
        (["Jahr 8", "Jahr 9"], ["Jahr 10", "Jahr 11"]),
        ([2025, 2026], [2027, 2028]),
        ([0, 1, 2], [3, 4]),
        ([day(2026, 1, 31), day(2026, 2, 28)], [day(2026, 3, 31), day(2026, 4, 30)]),
        ([day(2026, 7), day(2026, 10)], [day(2027, 1), day(2027, 4)]),
        (
            [day(2026, 1, 5), day(2026, 1, 12), day(2026, 1, 19)],
            [day(2026, 1, 26), day(2026, 2, 2)],
        ),
    ],
)
def test_headings_go_on(xlmason, known, added):
    path = xlmason.folder / "a.xlsx"
    book = Workbook()
    for row in (["Line", *known], ["Rent", *[700] * len(known)]):
        book.active.append(row)
    for cell in book.active[1]:
        cell.number_format = "mmm yy" if cell.is_date else "General"
    book.save(path)
    path = edit(xlmason, path, op("add_periods", count=2))
    assert grid(path) == [["Line", *known, *added], ["Rent", *[700] * (len(known) + 2)]]


def test_totals_charts_and_other_sheets_go_on(xlmason):
    path = xlmason.folder / "a.xlsx"
    book = Workbook()
    sheet, cash, quarters = book.active, book.create_sheet("Cash"), book.create_sheet("Q")
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]
    sheet.append(["", *months, "Total"])
    sheet.append(["Sales", 10, *(f"={c}2+1" for c in "BCDEF"), "=SUM(B2:G2)"])
    sheet.append(["Gifts", 1, 5, 2, 6, 3, 7, "=SUM(B3:G3)"])
    chart = LineChart()
    chart.add_data(Reference(sheet, 2, 2, 7, 2), from_rows=True)
    sheet.add_chart(chart, "A6")
    cash.append(["", *months])
    cash.append(["So far", *(f"=SUM(Sheet!$B2:{c}2)" for c in "BCDEFG")])
    cash.append([])
    cash.append(["At the end", "=G2"])
    quarters.append(["", "Q1", "Q2"])
    quarters.append(["Sales", "=SUM(Sheet!B2:D2)", "=SUM(Sheet!E2:G2)"])
    book.save(path)
    said = attempt(xlmason, path, op("add_periods", count=4))["done"][0]
    path = xlmason.folder / "out.xlsx"
    assert "to fill: Sheet!H3:K3" in said and "former last period: Cash!B4" in said
    assert grid(path, values=True)[1] == ["Sales", *range(10, 20), 145]
    assert grid(path, "Cash", values=True)[1][6:] == [75, 91, 108, 126, 145]
    assert [row[1:] for row in grid(path, "Q", values=True)] == [["Q1", "Q2", "Q3"], [33, 42, 51]]
    assert load_workbook(path).active._charts[0].series[0].val.numRef.f.endswith("$B$2:$K$2")


def test_a_years_total_is_not_widened_unasked(xlmason):
    path = xlmason.folder / "a.xlsx"
    head = ["", "Q1", "Q2", "Q3", "Q4"]
    plain(path, [*head, None, "FY26"], ["Rent", 1, 1, 1, 1, None, "=SUM(B2:E2)"])
    assert "under the name of one year" in attempt(xlmason, path, op("add_periods"))["error"]
    plain(path, [*head, "FY26"], ["Rent", 1, 1, 1, 1, "=SUM(B2:E2)"])
    longer = grid(edit(xlmason, path, op("add_periods", count=4)))
    assert longer[0][5:] == ["FY26", *head[1:], "FY27"]
    assert longer[1][5:] == ["=SUM(B2:E2)", 1, 1, 1, 1, "=SUM(G2:J2)"]
    path = edit(xlmason, path, op("add_periods", totals="keep"))
    assert grid(path)[1] == ["Rent", 1, 1, 1, 1, 1, "=SUM(B2:E2)"]


def budget(path, months, years=True, locked=""):
    """Months with their quarters and years among them, which read a sheet of months alone."""
    book = Workbook()
    plan, units = book.active, book.create_sheet("Units")
    columns, sold = [["", "Sales", "Rent", "Cash", "Margin", "To date"]], [["", "Units"]]
    own, quarters = [], []

    def add(heading, *cells):
        at = get_column_letter(len(columns) + 1)
        margin = f"=1-{at}3/{at}2"
        columns.append([heading, *(c.format(c=at) if isinstance(c, str) else c for c in cells)])
        columns[-1].insert(4, margin)
        return at

    for month in range(months):
        name = datetime.date(2026 + month // 12, month % 12 + 1, 1).strftime("%b %y")
        source = get_column_letter(month + 2)
        sold.append([name, f"={get_column_letter(month + 1)}2+1" if month else 10])
        cash = f"={own[-1]}4+{{c}}2-{{c}}3" if own else "={c}2-{c}3"
        own.append(add(name, f"=Units!{source}2*5", 20, cash, f"=SUM(Units!$B2:{source}2)"))
        if month % 3 == 2:
            sums = [f"=SUM({locked}{own[-3]}{row}:{locked}{own[-1]}{row})" for row in (2, 3)]
            quarters.append(add(f"Q{month % 12 // 3 + 1}", *sums, f"={own[-1]}4", None))
        if month % 12 == 11 and years:
            sums = ["=" + "+".join(f"{q}{row}" for q in quarters[-4:]) for row in (2, 3)]
            first = get_column_letter(month - 9)
            count = f"=SUM(Units!{first}2:{source}2)"
            add(f"FY{26 + month // 12}", *sums, f"={quarters[-1]}4", count)
    for sheet, content in ((plan, columns), (units, sold)):
        for row in zip(*content, strict=True):
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("months", "count", "layout"),
    [
        (12, 12, {}),
        (12, 28, {"locked": "$"}),
        (12, 2, {}),
        (17, 8, {}),
        (6, 9, {"years": False}),
        (3, 4, {"years": False}),
    ],
)
def test_totals_among_the_periods_recur(xlmason, months, count, layout):
    path = budget(xlmason.folder / "a.xlsx", months, **layout)
    path = edit(xlmason, path, op("add_periods", count=count))
    wanted = budget(xlmason.folder / "b.xlsx", months + count, **layout)
    for name in ("Sheet", "Units"):
        assert grid(path, name) == grid(wanted, name)


def test_a_chart_goes_on_past_the_totals(xlmason):
    path = budget(xlmason.folder / "a.xlsx", 12)
    book, chart = load_workbook(path), LineChart()
    chart.add_data(Reference(book.active, 2, 4, 16, 4), from_rows=True)
    book.active.add_chart(chart, "A9")
    book.save(path)
    path = edit(xlmason, path, op("add_periods", count=3))
    assert load_workbook(path).active._charts[0].series[0].val.numRef.f.endswith("$B$4:$U$4")


def test_a_window_does_not_go_on_over_a_total(xlmason):
    path = budget(xlmason.folder / "a.xlsx", 6)
    book = load_workbook(path)
    book.active["G7"], book.active["H7"] = "=SUM(F2:G2)", "=SUM(G2:H2)"
    book.save(path)
    assert "Sheet!H7 cannot go on" in attempt(xlmason, path, op("add_periods"))["error"]


def test_a_terminal_value_is_not_repeated(xlmason):
    path = xlmason.folder / "a.xlsx"
    plain(path, ["", 2026, 2027, 2028], ["Flow", 5, 5, 5], ["All", "=B2", "=C2", "=D2*11"])
    assert "former last period: Data!D3" in attempt(xlmason, path, op("add_periods"))["done"][0]
    assert grid(xlmason.folder / "out.xlsx")[2][3:] == ["=D2*11", "=E2"]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (["Name", "Price", "Stock"], "add_rows"),
        (["", "Shop 1", "Shop 2"], "add_rows"),
        (["", "Feb", "Mar", "Q1", "Apr", "May", "Jun", "Q2", "Jul"], "do not recur"),
        (["", "März", "April", "Mai"], "give them in labels"),
    ],
)
def test_periods_that_cannot_go_on(xlmason, header, words):
    path = xlmason.folder / "a.xlsx"
    plain(path, header, ["a", 7, 4])
    assert words in attempt(xlmason, path, op("add_periods"))["error"]


def test_data_tables_of_one_input_and_of_two(xlmason):
    path = xlmason.folder / "a.xlsx"
    rows = [[2, 3, 1, "=A1*B1+C1"], ["=D1", 10, 20], [4], [5], [None, 7, 8], ["=D1"], ["=-D1"]]
    plain(path, *rows)
    both = op("data_table", range="A2:C4", row_input="A1", column_input="B1")
    path = edit(xlmason, path, both, op("data_table", range="A5:C7", row_input="A1"))
    path = edit(xlmason, path, op("set", range="C1", value=100), op("insert_rows", row=1))
    path = edit(xlmason, path, op("set", range="B2", value=1))
    values = [row[1:3] for row in grid(path, values=True)[-5:]]
    assert values == [[140, 180], [150, 200], [7, 8], [107, 108], [-107, -108]]
    refused = attempt(xlmason, path, op("data_table", range="F1:G2", row_input="A2"))
    assert "F2 must hold a formula" in refused["error"]


@pytest.mark.parametrize(
    ("formula", "start", "goal", "found"),
    [
        ("=A1*4-1", 0, 0, 0.25),
        ("=A1*0.3-1500000", 10, 0, 5000000),
        ("=A1^2", -1, 2, -(2**0.5)),
        ("=MAX(0,A1-1000)", 1, 50, 1050),
        ("=PMT(A1/12,360,-200000)", 0.01, 1199.1010503055138, 0.06),
        ("=LN(A1)", 50, -1, 0.36787944117144233),
        ("=A1^2", 3, -1, None),
        ("=IF(A1>5,10,0)", 1, 4, None),
        ("=1/A1", 1, 0, None),
        ("=7", 1, 8, None),
    ],
)
def test_goal_seek(xlmason, formula, start, goal, found):
    path = xlmason.folder / "a.xlsx"
    plain(path, [start, formula])
    answer = attempt(xlmason, path, op("goal_seek", cell="B1", to=goal, by="A1"))
    assert ("no value of A1" in answer.get("error", "")) == (found is None), answer
    if found is not None:
        assert grid(xlmason.folder / "out.xlsx")[0][0] == pytest.approx(found, rel=1e-12)
