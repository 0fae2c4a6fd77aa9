"""Statements, roll-ups, scenarios, checks, sensitivity tables, Gantt plans and ranked summaries."""

import datetime
import json
import re

import pytest
from composed import assert_libreoffice_agrees, findings, schema_errors
from conftest import PROJECT
from edit_books import edit, op
from openpyxl import load_workbook

YEAR = {"start": "2026-01", "count": 12}


def make(xlmason, name):
    path = xlmason.folder / f"{name}.xlsx"
    xlmason("make", "--spec", PROJECT / "examples" / f"{name}.json", "-o", path)
    return path


def build(xlmason, **spec):
    answer = xlmason.tool("build_workbook", **spec)
    assert answer.get("findings") == [], answer
    return xlmason.folder / "draft.xlsx"


def lines(path, sheet=0, formulas=False):
    """Each labelled row's filled cells. Of two rows with one label, the first."""
    book = load_workbook(path, data_only=not formulas)
    rows = (book[sheet] if isinstance(sheet, str) else book.worksheets[sheet]).values
    return {r[0]: [v for v in r[1:] if v is not None] for r in reversed(list(rows)) if r[0]}


def plan(new, churn, rise, share, days):
    """The three-statement example's months, with cash as what the balance sheet leaves over."""
    actual = {
        "new": [42, 47, 44],
        "lost": [19, 17, 20],
        "revenue": [244900, 252300, 258100],
        "cost": [77400, 78100, 80600],
        "running": [116500 + 26400 + 22300, 117200 + 29100 + 20400, 119800 + 27700 + 21600],
        "owed": [281400, 292100, 296800],
    }
    customers, assets, loan, earned = 1000, 380000, 480000, 0
    for month in range(36):

        def known(name, forecast, month=month):
            return actual[name][month] if month < 3 else forecast

        customers += known("new", new) - known("lost", customers * churn)
        revenue = known("revenue", customers * 240 * (1 + rise) ** (month // 12))
        cost = known("cost", revenue * share)
        ebitda = revenue - cost
        ebitda -= known("running", 118000 * 1.12 ** (month // 12) + new * 620 + 21000)
        earned += ebitda - assets * 0.02 - loan * 0.075 / 12
        assets = assets * 0.98 + {5: 60000, 14: 90000, 26: 120000}.get(month, 0)
        loan -= 10000
        equity = 550000 + earned - 0.25 * max(earned, 0)
        owed = known("owed", revenue * 12 * days / 365)
        yield revenue, ebitda, equity + loan + cost * 12 * 30 / 365 - assets - owed


SCENARIOS = {
    "Base": (45, 0.018, 0.04, 0.31, 35),
    "Upside": (60, 0.014, 0.05, 0.30, 30),
    "Downside": (32, 0.024, 0.02, 0.33, 45),
}


def test_the_three_statement_model_balances_in_each_scenario(xlmason):
    path = make(xlmason, "three-statement-model")
    side_by_side = lines(path, "Assumptions")
    for name, inputs in SCENARIOS.items():
        revenue, ebitda, cash = zip(*plan(*inputs), strict=True)
        results = [sum(revenue[24:]), sum(ebitda[24:]), min(cash), "OK"]
        assert side_by_side[name] == pytest.approx(results)
        path = edit(xlmason, path, op("set", sheet="Assumptions", range="Scenario", value=name))
        balances, years = lines(path, "Balance sheet"), lines(path, "Summary")
        assert balances["Cash"] == pytest.approx([450000, *cash])
        assert balances["Balance sheet balances"] == ["OK"] * 37
        assert years["Revenue"] == pytest.approx([sum(revenue[i : i + 12]) for i in (0, 12, 24)])
        assert years["Cash"] == pytest.approx(cash[11::12])
        assert years["EBITDA margin"][2] == pytest.approx(results[1] / results[0])
        assert years[f"USD  ·  Scenario: {name}"] == [2026, 2027, 2028]


def value_per_share(wacc, growth, tax=0.25):
    rises, margins = (9, 8, 7, 5.5, 4, 3), (19, 19.5, 20, 20.5, 21, 21)
    revenue, total, flow = 420.0, 0.0, 0.0
    for year, (rise, margin) in enumerate(zip(rises, margins, strict=True), 1):
        gain = revenue * rise / 100
        revenue += gain
        flow = revenue * (margin / 100 * (1 - tax) + 0.04 * tax - 0.05) - 0.12 * gain
        total += flow / (1 + wacc) ** year
    return (total + flow * (1 + growth) / (wacc - growth) / (1 + wacc) ** 6 - 140) / 48


def test_the_valuation_and_its_sensitivity_table_follow_an_edit(xlmason):
    path = make(xlmason, "dcf-valuation")
    for tax in (0.25, 0.3):
        rows = lines(path)
        assert rows["Value per share"] == pytest.approx([value_per_share(0.09, 0.02, tax)])
        for wacc in (0.08, 0.085, 0.09, 0.095, 0.1):
            assert rows[wacc] == pytest.approx(
                [value_per_share(wacc, step / 200, tax) for step in range(1, 8)]
            )
        path = edit(xlmason, path, op("set", range="Tax_rate", value=0.3))
    path = edit(xlmason, path, op("goal_seek", cell="Value_per_share", to=12, by="WACC"))
    assert value_per_share(lines(path)["WACC"][0], 0.02, 0.3) == pytest.approx(12)


def test_the_gantt_plan_has_its_dates_and_bars(xlmason):
    path = make(xlmason, "gantt-plan")
    sheet = load_workbook(path, data_only=True).active
    weeks = [cell.value for cell in sheet[9][7:]]
    assert weeks == [datetime.datetime(2026, 2, 2) + datetime.timedelta(7 * i) for i in range(26)]
    tasks = list(sheet.iter_rows(10, 20, max_col=7, values_only=True))
    for _, _, start, days, end, *_ in tasks:
        calendar = (start + datetime.timedelta(i) for i in range(99))
        assert end == [day for day in calendar if day.weekday() < 5][days - 1]
    assert sheet["A6"].value == pytest.approx(84.5 / 215)
    assert [task[0] for task in tasks if task[6] == "Behind"] == ["Clean the master data"]
    # The bars are conditional formats, so their formulas are tried in cells.
    rules = next(r.rules for r in sheet.conditional_formatting if str(r.sqref) == "H10:AG20")
    for rule, weeks_shown in zip(rules, ([6, 7, 8], [6, 7, 8, 9, 10, 11, 12], [10]), strict=True):
        path = edit(xlmason, path, op("set", range="H10:AG20", value=f"={rule.formula[0]}"))
        row = load_workbook(path, data_only=True).active[14][7:]
        assert [week for week, cell in enumerate(row) if cell.value] == weeks_shown


def test_the_examples_pass_the_audit_and_agree_with_libreoffice(xlmason):
    paths = [make(xlmason, n) for n in ("three-statement-model", "dcf-valuation", "gantt-plan")]
    for path in paths:
        assert json.loads(xlmason("check", path, "--audit", "--json").stdout)["findings"] == []
        assert schema_errors(path) == []
    assert_libreoffice_agrees(xlmason.folder, paths)


def test_the_manuals_example_builds(xlmason):
    page = (PROJECT / "docs/models-over-time.md").read_text()
    path = build(xlmason, **json.loads(page.split("```json")[1].split("```")[0]))
    sales = [9000, *(9400 * 1.03**i for i in range(23))]
    years = lines(path, "Years")
    assert years["Sales"] == pytest.approx([sum(sales[:12]), sum(sales[12:])])
    assert years["Cash"][1] == pytest.approx(20000 + 0.6 * sum(sales) - 24 * 2500 - 12000)
    sheet = load_workbook(path)["Plan"]
    assert [sheet[at].value for at in ("C4", "D4", "E4")] == ["Actual", "Actual", "Forecast"]
    assert sheet.freeze_panes == "B6" and sheet.print_title_cols == "$A:$A"
    assert [page_break.id for page_break in sheet.col_breaks.brk] == [14]
    widths = {c.width for c in sheet.column_dimensions.values() if c.min > 1}
    assert len(widths) == 1


def test_what_names_mean_in_a_line(xlmason):
    first = [
        ["Sales", [10, 20, 30, 40]],
        ["Fees", 1],
        "Income = SUM()",
        "Collected = LAG([Sales],2,5)",
        "Share = [Sales]/SUM([Sales])",
        "Growth = [Sales]/PREV([Sales])-1",
        ["Stock = PREV([Stock])-[#]", [100]],
    ]
    second = [
        "Sales = [Sales]",
        "Over = MAX(0,[Income]-25)",
        "So far = RUNNING([Fees])",
        "Before = PREV(One[Sales])",
        "Both = SUM(One[Sales]:One[Fees])",
    ]
    sheets = [{"name": "One", "lines": first}, {"name": "Two", "lines": second}]
    sheets += [{"name": "Three", "lines": ["Twice = 2*[Sales]"], "summary": ["Left = [Stock]"]}]
    path = build(xlmason, periods={"count": 4}, sheets=sheets)
    one, two, three = (lines(path, name) for name in ("One", "Two", "Three"))
    assert (one["Income"], one["Collected"]) == ([11, 21, 31, 41], [5, 5, 10, 20])
    assert one["Share"] == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert one["Growth"] == pytest.approx([1, 0.5, 1 / 3]) and one["Stock"] == [100, 98, 95, 91]
    assert (two["Over"], two["So far"]) == ([0, 0, 6, 16], [1, 2, 3, 4])
    assert (two["Before"], two["Both"]) == ([0, 10, 20, 30], one["Income"])
    assert (three["Twice"], three["Left"]) == ([20, 40, 60, 80], [91])


@pytest.mark.parametrize(
    ("line", "quarters"),
    [
        ("Flow = [Units]*[Price]", [14, 77]),
        ("Price again = [Price]", [2, 5]),
        ("Yield = [Sales]/[Units]", [14 / 6, 77 / 15]),
        ("Bought = [Sales]/[Price]", [6, 15]),
        ("Held = PREV([Held])+[Units]", [6, 21]),
        ("Floor = MAX(0,PREV([Floor])+[Units])", [6, 21]),
        ("Change in stock = [Units]-PREV([Units])", [3, 3]),
        ("Trade receivables = [Sales]/2", [4.5, 18]),
        ("Cash sales = [Sales]/2", [7, 38.5]),
        ("Lagerbestand = [Units]*2", [6, 12]),
        (["Rent = PREV([Rent])*2", {"opening": 1}], [14, 112]),
        (["Peak = [Units]", {"roll_up": "max"}], [3, 6]),
        (["Tax rate", ["10%", "20%", "30%", "0%", "0%", "30%"]], [0.2, 0.1]),
    ],
)
def test_how_a_line_rolls_up(xlmason, line, quarters):
    known = [
        ["Units", [1, 2, 3, 4, 5, 6]],
        ["Price", [1, 2, 3, 4, 5, 6]],
        "Sales = [Units]*[Price]",
    ]
    name = (line if isinstance(line, str) else line[0]).split(" =")[0]
    sheets = [
        {"name": "Months", "lines": [*known, line]},
        {"name": "All", "from": "Months", "group_by": "Quarter"},
        {"name": "Picked", "period": "quarter", "lines": [name]},
    ]
    path = build(xlmason, periods={"start": "2026-01", "count": 6}, sheets=sheets)
    assert lines(path, "All")[name] == lines(path, "Picked")[name] == pytest.approx(quarters)


def test_use_tells_a_flow_from_a_balance_and_names_that_disagree_are_refused(xlmason):
    given = [["Customers", 9], ["Other", 1], "Receipts = SUM()"]
    sheets = [{"name": "In", "assumptions": [["Other", 70]]}, {"name": "M", "lines": given}]
    sheets += [{"name": "Y", "from": "M", "period": "year"}]
    refusal = xlmason.tool("build_workbook", periods=YEAR, sheets=sheets)["error"]
    assert "give both a roll_up" in refusal
    given.append(["Bank = PREV([Bank])+[Receipts]", {"opening": "=[Other]"}])
    rows = lines(build(xlmason, periods=YEAR, sheets=sheets), "Y")
    assert (rows["Customers"], rows["Bank"]) == ([108], [190])


def test_a_balance_that_opens_with_its_last_closing(xlmason):
    given = ["Brought forward = PREV([Carried])", ["Paid", -10]]
    given += [["Carried = [Brought forward]+[Paid]", {"opening": 500}]]
    given += ["Repaid share = -[Paid]/PREV([Carried])"]
    sheets = [{"name": "Loan", "lines": given}, {"name": "Q", "from": "Loan", "period": "quarter"}]
    rows = lines(build(xlmason, periods=YEAR, sheets=sheets), "Q")
    assert (rows["Brought forward"], rows["Carried"]) == (
        [500, 470, 440, 410],
        [470, 440, 410, 380],
    )
    assert rows["Repaid share"] == pytest.approx([30 / 500, 30 / 470, 30 / 440, 30 / 410])


@pytest.mark.parametrize(
    ("periods", "longer", "labels", "counts"),
    [
        ({"start": "2026-11", "count": 4}, "year", [2026, 2027], [2, 2]),
        ({"start": "2026-02", "count": 4, "year_end": 3}, "year", [2026, 2027], [2, 2]),
        (
            {"start": "2026-03", "count": 3, "year_end": 3},
            "quarter",
            ["FY2026 Q4", "FY2027 Q1"],
            [1, 2],
        ),
        ({"start": "2026 Q4", "count": 3}, "year", [2026, 2027], [1, 2]),
        ({"start": "FY2027 Q4", "count": 2, "year_end": 6}, "year", [2027, 2028], [1, 1]),
        ({"count": 14}, "year", [1, 2], [12, 2]),
        (
            {"start": "2026-03-16", "count": 5, "every": "week"},
            "quarter",
            ["2026 Q1", "2026 Q2"],
            [3, 2],
        ),
    ],
)
def test_periods_fall_into_longer_ones(xlmason, periods, longer, labels, counts):
    sheets = [{"name": "A", "lines": [["Units", 1]]}, {"name": "B", "from": "A", "period": longer}]
    rows = lines(build(xlmason, periods=periods, sheets=sheets), "B")
    assert (rows[longer.title()], rows["Units"]) == (labels, counts)


def test_actuals_come_from_a_file(xlmason):
    (xlmason.folder / "l.csv").write_text(
        "Month,Amount\n2026-01-01,5\n2026-01-01,6\n2026-02-01,7\n"
    )
    actuals = "=SUMIFS(Ledger[Amount],Ledger[Month],[Period])"
    sheets = [
        {"name": "Plan", "lines": [["Sales = PREV([Sales])+1", {"actuals": actuals}]]},
        {"name": "Ledger", "source": "l.csv"},
    ]
    path = build(xlmason, periods={**YEAR, "count": 4, "actuals": 2}, sheets=sheets)
    assert lines(path)["Sales"] == [11, 7, 8, 9]


def test_a_failing_check_shuts_the_gate(xlmason):
    spec = {
        "locale": "de-DE",
        "periods": YEAR,
        "scenarios": ["Gut", "Schlecht"],
        "assumptions": [["Miete", [10, 11]]],
        "lines": ["Soll = [Miete]", ["Haben", 10], "Stimmt = CHECK([Soll]=[Haben])"],
    }
    answer = xlmason.tool("build_workbook", **spec)
    assert answer["findings"] == [] and "Schlecht, the check 'Stimmt' fails" in str(answer["notes"])
    path = xlmason.folder / "draft.xlsx"
    path = edit(xlmason, path, op("set", range="Szenario", value="Schlecht"))
    assert lines(path)["Stimmt"] == ["FEHLER"] * 12
    assert [finding["code"] for finding in findings(xlmason, path)] == ["check_failed"]
    spec["scenarios"].reverse()
    spec["assumptions"] = [["Miete", [11, 10]]]
    (xlmason.folder / "s.json").write_text(json.dumps(spec))
    assert "check_failed" in xlmason("make", "--spec", "s.json", "-o", "o.xlsx", status=1).stderr
    assert not (xlmason.folder / "o.xlsx").exists()


def test_a_sensitivity_table_varies_an_assumption_that_scenarios_choose(xlmason):
    path = build(
        xlmason,
        scenarios=["A", "B"],
        assumptions=[["Units", [2, 3]], ["Each", 6]],
        kpis=["Sales = [Units]*[Each]"],
        sensitivity={"of": "Sales", "down": {"Units": [10, 20]}, "across": {"Each": [1, 7]}},
    )
    rows = lines(path)
    assert (rows[10], rows[20], rows["Units"]) == ([10, 70], [20, 140], [2, 2, 3])


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"lines": ["Revenue", ["A", 1]]}, 'write "# Revenue"'),
        ({"lines": [["A", [1, 2]]]}, "2 value.s. for 12 periods"),
        ({"lines": [["A", {"2027-01": 2}]]}, "not one of the 12 months"),
        ({"lines": [["A", {"2026": 2}]]}, "not one of the 12 months"),
        (
            {"lines": [["A = 1", {"actuals": [1]}], ["B = 1", {"actuals": [1, 2]}]]},
            "as many values",
        ),
        ({"lines": [["A", 1], ["B = [A]", {"opening": "=[A]"}]]}, "'A' has no opening balance"),
        ({"lines": ["A = [A]+1"]}, "PREV"),
        ({"lines": [["A", 1], "B = B4*2"]}, "in place of addresses"),
        ({"lines": [["A", 1], ["B", 2], "C = [A]+[B]", "D = SUM()"]}, "already holds others"),
        ({"lines": [["A", 1], "# End"]}, "End"),
        ({"lines": [["A", 1, {"colour": "red"}]]}, "colour"),
        ({"lines": [["A", 1]], "rows": [["x"], [1]]}, "belongs to a table of rows"),
        ({"lines": [["A", 1]], "periods": {"start": "2026-13", "count": 2}}, "write it like"),
        (
            {"lines": [["A", 1]], "periods": {**YEAR, "start": "2026-02", "every": "year"}},
            "year_end",
        ),
        ({"lines": [["A", 1], "B = [A]/[A]"], "kpis": ["All = [B]"]}, "LAST"),
        ({"lines": [["A", 1]], "scenarios": ["X", "Y"]}, "no assumption differs"),
        ({"lines": [["A", 1]], "assumptions": [["R", [1, 2]]]}, "2 values for 0 scenarios"),
        ({"lines": [["A", 1]], "kpis": ["Fine = CHECK()"]}, "there are none"),
        ({"columns": ["Task", "Days"], "rows": [["a", 1]], "gantt": True}, "start must name"),
        ({"columns": ["Task", "Days"], "rows": [["a", 1]], "other": True}, "other needs group_by"),
        (
            {
                "sheets": [
                    {"name": "In", "assumptions": [["R", 1]]},
                    {"kpis": ["K = [R]"], "sensitivity": {"of": "K", "down": {"R": [1]}}},
                ]
            },
            "move this one to 'In'",
        ),
    ],
)
def test_what_cannot_be_meant_is_refused(xlmason, spec, words):
    assert re.search(words, xlmason.tool("build_workbook", **{"periods": YEAR, **spec})["error"])


def test_the_largest_groups_and_the_others_follow_new_data(xlmason):
    rows = [
        ["A", 5, "y"],
        ["B", 9, "y"],
        ["C", 1, "n"],
        ["B", 1, "n"],
        [None, 2, "y"],
        ["D", 3, "y"],
    ]
    formulas = {"Orders": "=COUNT()", "Mean": "=AVERAGE([Amount])", "Paid": '=COUNTIF([Ok],"y")'}
    formulas |= {"Share": "=[Amount]/SUM([Amount])", "Most": "=MAX([Amount])"}
    columns = ["Amount", *({"name": name, "formula": f} for name, f in formulas.items())]
    top = {"from": "Data", "group_by": "Shop", "count": 2, "other": True, "sort": "Amount"}
    data = {"name": "Data", "columns": ["Shop", "Amount", "Ok"], "rows": rows}
    path = build(xlmason, sheets=[{"name": "Top", **top, "columns": columns}, data])

    def shown():
        return [list(row) for row in load_workbook(path, data_only=True)["Top"].values][3:7]

    assert [row[:5] for row in shown()] == [
        ["B", 10, 2, 5, 1],
        ["A", 5, 1, 5, 1],
        ["Other", 6, 3, 2, 2],
        ["Total", 21, 6, 3.5, 4],
    ]
    assert shown()[2][5:] == [pytest.approx(6 / 21), None]
    path = edit(
        xlmason, path, op("add_rows", sheet="Data", rows=[["*", 50, "y"], ["Tiny", 1, "n"]])
    )
    assert [row[:2] for row in shown()] == [["*", 50], ["B", 10], ["Other", 12], ["Total", 72]]
    assert findings(xlmason, path) == []


def test_a_group_named_other_can_be_charted_among_the_others(xlmason):
    top = {"from": "Data", "group_by": "Shop", "count": 2, "other": True}
    rows = [["Other", 4], ["A", 5], ["B", 9], ["C", 1]]
    data = {"name": "Data", "columns": ["Shop", "Amount"], "rows": rows}
    path = build(xlmason, sheets=[{"name": "Top", **top, "charts": [{"type": "bar"}]}, data])
    assert load_workbook(path).sheetnames == ["Top", "Data"]
    assert lines(path, "Top")["Other"][-1] == 5


def test_a_make_takes_its_actuals_from_a_source(xlmason):
    (xlmason.folder / "ledger.csv").write_text("Month,Amount\n2026-01,70\n2026-01,30\n2026-02,90\n")
    actuals = {"actuals": "=SUMIFS(Ledger[Amount],Ledger[Month],[Period])"}
    sheets = [
        {"name": "Plan", "lines": [["Sales = PREV([Sales])", actuals]]},
        {"name": "Years", "from": "Plan", "period": "year"},
        {"name": "Ledger", "source": "ledger.csv"},
    ]
    spec = {"periods": {**YEAR, "actuals": 2}, "sheets": sheets}
    (xlmason.folder / "spec.json").write_text(json.dumps(spec))
    xlmason("make", "--spec", "spec.json", "--from", "ledger.csv", "-o", "out.xlsx")
    assert lines(xlmason.folder / "out.xlsx", "Years")["Sales"] == [100 + 11 * 90]


def test_added_periods_give_the_model_that_a_longer_spec_would(xlmason):
    path = make(xlmason, "three-statement-model")
    path = edit(xlmason, path, op("add_periods", sheet="Cash flow", count=14))
    spec = json.loads((PROJECT / "examples/three-statement-model.json").read_text())
    longer = build(xlmason, **{**spec, "periods": {**spec["periods"], "count": 50}})
    for name in load_workbook(path).sheetnames:
        expected = lines(longer, name)
        for label, cells in lines(path, name).items():
            numbers = [pytest.approx(v) if isinstance(v, float) else v for v in expected[label]]
            assert cells == numbers, (name, label)
    charts = load_workbook(path)["Summary"]._charts
    assert [chart.series[0].val.numRef.f[-10:] for chart in charts] == ["!$B$9:$F$9", "$C$7:$AZ$7"]
    assert findings(xlmason, path) == [] and schema_errors(path) == []


def test_a_roll_up_of_one_year_gains_its_second(xlmason):
    sheets = [{"name": "M", "lines": [["Rent", 5]]}, {"name": "Y", "from": "M", "period": "year"}]
    path = edit(xlmason, build(xlmason, periods=YEAR, sheets=sheets), op("add_periods", count=3))
    assert (lines(path, "Y")["Year"], lines(path, "Y")["Rent"]) == ([2026, 2027], [60, 15])


def test_a_longer_valuation_moves_its_terminal_value(xlmason):
    path = edit(xlmason, make(xlmason, "dcf-valuation"), op("add_periods", count=2))
    rows = lines(path)
    assert rows["EUR million"][-3:] == [2031, 2032, 2033] and findings(xlmason, path) == []
    assert rows["PV of terminal value"] == pytest.approx([rows["Present value"][7] * 1.02 / 0.07])
    assert len(rows[0.09]) == 7 and rows[0.09][3] == pytest.approx(rows["Value per share"][0])


def test_a_partial_year_says_so_until_it_is_whole(xlmason):
    months = {"name": "Months", "periods": {**YEAR, "count": 15}, "lines": ["Sales = 10"]}
    path = build(xlmason, sheets=[months, {"name": "Years", "from": "Months", "period": "year"}])

    def marks(path):
        rows = load_workbook(path, data_only=True)["Years"].values
        return [(i, v) for row in rows for i, v in enumerate(row) if "partial" in str(v)]

    [(column, mark)] = marks(path)
    assert mark == "partial 3/12"
    longer = edit(xlmason, path, op("add_periods", sheet="Months", count=10))
    assert marks(longer) == [(column + 1, "partial 1/12")]


def test_a_partial_month_counts_its_own_days(xlmason):
    periods = {"start": "2026-01-30", "every": "day", "count": 33, "actuals": 2}
    days = {"name": "Days", "periods": periods, "lines": ["Sales = 10"]}
    path = build(xlmason, sheets=[days, {"name": "Months", "from": "Days", "period": "month"}])
    rows = load_workbook(path, data_only=True)["Months"].values
    wanted = ["Actual, partial 2/31", "Forecast", "Forecast, partial 3/31"]
    assert wanted in [[value for value in row if value] for row in rows]
