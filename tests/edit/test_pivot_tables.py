"""Pivot tables are made, and follow their source."""

import datetime
import json
import random
import re
import statistics
from collections import defaultdict

import openpyxl
import pytest
from chart_books import chart_xml, stored
from composed import findings, parts, recalculated, schema_errors
from conftest import PROJECT
from edit_books import attempt, edit, op, part, patch, plain

HEADER = ["Region", "Rep", "Date", "Amount"]
SALES = [
    ["North", "Ann", datetime.date(2025, 1, 5), 100],
    ["South", "Quillon", datetime.date(2025, 5, 9), 40],
    ["North", "Bo", datetime.date(2026, 1, 20), 10],
    ["West", "Ann", datetime.date(2026, 2, 1), 250],
]
TABLE = "xl/pivotTables/pivotTable1.xml"
SLICER = "xl/slicerCaches/slicerCache1.xml"


def pivot(**arguments):
    usual = {"sheet": "Report", "at": "A1", "source": "Data!A1:D5", "values": ["Amount"]}
    return op("pivot", **{**usual, "rows": ["Region"], **arguments})


def report(xlmason, path):
    return xlmason.rows(path.name, "--sheet", "Report")


@pytest.fixture
def book(xlmason):
    return plain(xlmason.folder / "a.xlsx", HEADER, *SALES, Report=[])


@pytest.fixture
def made(xlmason, book):
    def made(*operations):
        path = edit(xlmason, book, *operations).rename(xlmason.folder / "made.xlsx")
        assert schema_errors(path) == []
        return path

    return made


def holding(path, word):
    return [name for name, data in parts(path).items() if word.encode() in data]


# Making


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        (
            {"rows": ["Region", "Rep"], "layout": "tabular", "totals": "none"},
            [
                ["Region", "Rep", "Sum of Amount"],
                ["North", "Ann", 100],
                [None, "Bo", 10],
                ["North Total", None, 110],
                ["South", "Quillon", 40],
                ["South Total", None, 40],
                ["West", "Ann", 250],
                ["West Total", None, 250],
            ],
        ),
        (
            {"rows": [{"field": "Region", "top": 2}], "total_label": "Both"},
            [["Region", "Sum of Amount"], ["West", 250], ["North", 110], ["Both", 360]],
        ),
        (
            {"rows": [{"field": "Date", "by": "month"}], "totals": "none"},
            [["Year / Month", "Sum of Amount"], ["2025", 140], ["Jan", 100], ["May", 40]]
            + [["2026", 260], ["Jan", 10], ["Feb", 250]],
        ),
        (
            {"rows": [{"field": "Amount", "step": 100}], "values": ["Rep"], "totals": "none"},
            [["Amount", "Count of Rep"], ["0-99", 2], ["100-199", 1], ["200-299", 1]],
        ),
        (
            {"filters": [{"field": "Rep", "only": ["ann"]}], "totals": "none"},
            [["Rep", "Ann"], [None, None], ["Region", "Sum of Amount"]]
            + [["North", 100], ["West", 250]],
        ),
        (
            {"rows": [], "values": [{"field": "Amount", "name": "Amount"}]},
            [["Amount "], [400]],
        ),
    ],
)
def test_layouts(xlmason, made, arguments, rows):
    assert report(xlmason, made(pivot(**arguments))) == rows


@pytest.mark.parametrize(
    ("values", "figures"),
    [
        ({"show": "percent_of_total"}, [0.275, 0.1, 0.625, 1]),
        ({"show": "percent_of_parent"}, [0.275, 0.1, 0.625, 1]),
        ({"show": "running_total"}, [110, 150, 400, None]),
        ({"show": "difference"}, [None, -70, 210, None]),
        ({"show": "percent_difference"}, [None, -70 / 110, 5.25, None]),
        ({"show": "rank"}, [2, 3, 1, None]),
        ({"field": "Root", "formula": "=SQRT([amount])"}, [110**0.5, 40**0.5, 250**0.5, 20]),
        ({"summary": "stdevp"}, [45, 0, 0, statistics.pstdev([100, 40, 10, 250])]),
    ],
)
def test_figures(xlmason, made, values, figures):
    rows = report(xlmason, made(pivot(values=[{"field": "Amount", **values}])))
    assert [row[1] for row in rows[1:]] == pytest.approx(figures)


@pytest.mark.parametrize(
    ("before", "arguments", "words"),
    [
        ([], {"rows": ["Regoin"]}, "did you mean 'Region'"),
        ([], {"rows": [{"field": "Rep", "by": "month"}]}, "holds no dates"),
        ([], {"rows": [{"field": "Rep", "only": ["Zed"]}]}, "no item named 'Zed'"),
        ([], {"values": [{"field": "Tax", "formula": "=[Amount]*H1"}]}, "can read only fields"),
        ([], {"columns": ["Region"]}, "only once"),
        ([], {"values": [{"field": "Rep", "summary": "sum"}]}, "holds no numbers"),
        ([op("set", sheet="Report", range="B3", value="mine")], {}, "B3 is in the way"),
        ([op("set", range="D3", value="40")], {}, "stored as text"),
        ([op("clear", range="B1")], {}, "no header in Data!B1"),
        (
            [op("set", range="A6", rows=[["Total", None, None, "=SUM(D2:D5)"]])],
            {"source": "Data!A1:D6"},
            "counted twice",
        ),
    ],
)
def test_refusals(xlmason, book, before, arguments, words):
    assert words in attempt(xlmason, book, *before, pivot(**arguments))["error"]


def test_a_refused_pivot_table_leaves_no_part(xlmason, book):
    xlmason.lua("""local b = xlmason.open("a.xlsx"); local s = b:sheet("Report"); s:set("A2", 1)
        local wanted = {source = "Data", at = "A1", rows = {"Rep"}, values = {"Amount"}}
        local _, why = pcall(s.pivot, s, wanted); assert(why:find("in the way"))
        b:save("b.xlsx")""")
    assert [name for name in parts(xlmason.folder / "b.xlsx") if "pivot" in name] == []


def test_the_outline_names_the_source_and_fields(xlmason, made):
    shown = xlmason("inspect", made(pivot(columns=["Rep"])).name).stdout
    assert "of Data!A1:D5; rows Region; columns Rep; values Sum of Amount" in shown


# Following


@pytest.mark.parametrize(
    ("change", "total"),
    [
        (op("set", range="D2", value=1100), 1400),
        (op("add_rows", rows=[["East", "Di", None, 5]]), 405),
        (op("set", range="A6", rows=[["East", "Di", None, 5]]), 405),
        (op("set", range="A6", rows=[["Total", None, None, "=SUM(D2:D5)"]]), 400),
        (op("set", range="A6", value="From the ledger"), 400),
        (op("delete_rows", row=3), 360),
        (op("set", sheet="Report", range="H1", value=20), 410),
        (op("insert_columns", column="B"), 400),
        (op("move_columns", column="C", before="B"), 400),
    ],
)
def test_a_pivot_table_and_its_readers_follow_the_source(xlmason, made, change, total):
    path = made(
        op("set", sheet="Report", range="H1", rows=[[10, '=GETPIVOTDATA("Amount",A1)']]),
        op("set", range="D4", value="=Report!H1"),
        pivot(),
    )
    headed = [op("set", range="B1", value="New")] if change["op"] == "insert_columns" else []
    assert attempt(xlmason, path, change, *headed)["new_findings"] == []
    out = xlmason.folder / "out.xlsx"
    rows = report(xlmason, out)
    assert rows[-1][:2] == ["Grand Total", total] and rows[0][8] == total
    assert holding(out, "refreshOnLoad") == [] and schema_errors(out) == []


def test_a_block_that_moves_up_to_the_source_stays_out_of_it(xlmason, made):
    path = made(pivot(), op("set", range="A7", rows=[["Plan", "All", None, 900]]))
    assert report(xlmason, edit(xlmason, path, op("delete_rows", row=6)))[-1][1] == 400


@pytest.mark.parametrize(("row", "shows"), [(["East"], False), (["East", "Di", None, 5], True)])
def test_whole_columns_are_refreshed_for_a_record_but_not_a_remark(xlmason, made, row, shows):
    out = edit(xlmason, made(pivot(source="Data!A:D")), op("set", range="A9", rows=[row]))
    assert ("East" in [label for label, _ in report(xlmason, out)]) == shows


def test_a_script_that_changes_its_mind_is_followed(xlmason, made):
    made(pivot())
    xlmason.lua("""local b = xlmason.open("made.xlsx")
        b:sheet("Data"):set("D2", 0); b:save("b.xlsx")
        b:apply{{op = "set", sheet = "Data", range = "D2", value = 100}}; b:save("c.xlsx")""")
    totals = [report(xlmason, xlmason.folder / name)[-1][1] for name in ("b.xlsx", "c.xlsx")]
    assert totals == [300, 400]


def test_a_fill_refreshes_the_templates_pivot_table(xlmason, made):
    made(pivot())
    (xlmason.folder / "new.csv").write_text("Region,Rep,Date,Amount\nEast,Di,2026-03-01,5\n")
    options = "--no-model --yes --existing keep --sheet Data -o b.xlsx"
    xlmason("fill", "made.xlsx", "--from", "new.csv", *options.split())
    assert report(xlmason, xlmason.folder / "b.xlsx")[-1] == ["Grand Total", 405]


def test_growth_pushes_the_users_cells_aside(xlmason, made):
    path = made(
        pivot(columns=["Rep"]),
        op("set", sheet="Report", range="A7", value="below"),
        op("set", sheet="Report", range="F3", value="beside"),
        pivot(at="A9"),
        op("style", sheet="Report", range="A5:E5", italic=True),
    )
    out = edit(xlmason, path, op("add_rows", rows=[["East", "Di", "2026-03-01", 5]]))
    rows = report(xlmason, out)
    assert rows[6][0] == "Grand Total" and rows[6][5] == 405 and rows[7][0] == "below"
    assert "beside" in [row[6] for row in rows] and rows[-1][:2] == ["Grand Total", 405]
    sheet = openpyxl.load_workbook(out)["Report"]
    assert [c.value for c in sheet["A"] if c.font.i] == ["West"]


def test_a_pivot_table_without_room_is_left_to_excel(xlmason, made):
    path = made(pivot(), op("set", sheet="Report", range="A6", value="mine"))
    wall = op("set", sheet="Report", range="A1048576", value="the end")
    answer = attempt(xlmason, path, wall, op("add_rows", rows=[["East", "Di", None, 5]]))
    assert [f["code"] for f in answer["new_findings"] if "no room" in f["message"]] == [
        "stale_pivot"
    ]
    assert xlmason.rows("out.xlsx", "--sheet", "Report", "--range", "A6") == [["mine"]]
    assert holding(xlmason.folder / "out.xlsx", 'refreshOnLoad="1"')


@pytest.mark.parametrize(
    "deletion",
    [
        [op("delete_rows", row=3)],
        [op("replace", find="Quillon", with_="Ed", sheet="Data")],
        [op("delete_columns", column="B"), op("set", range="A2", value="East")],
        [op("remove", sheet="Report", what="pivot"), op("clear", range="B3")],
        [op("delete_sheet", sheet="Report"), op("clear", range="B3")],
    ],
)
def test_deleted_data_is_in_no_part(xlmason, made, deletion):
    path = made(pivot(rows=["Rep"], columns=["Region"], slicers=["Rep"], chart="bar"))
    assert len(holding(path, "Quillon")) >= 3
    steps = [{key.rstrip("_"): value for key, value in step.items()} for step in deletion]
    out = edit(xlmason, path, *steps)
    assert holding(out, "Quillon") == [] and schema_errors(out) == []
    assert bool(holding(out, "Slicer_Rep")) == (len(steps) == 1)


def test_a_renamed_column_stays_in_its_pivot_table_and_slicer(xlmason, made):
    path = made(pivot(slicers=["Rep"]))
    out = edit(xlmason, path, op("set", range="A1", rows=[["Area", "Seller", "Date", "Net"]]))
    assert report(xlmason, out)[0] == ["Area", "Sum of Net"]
    assert 'sourceName="Seller"' in part(out, SLICER)


def test_excels_words_stay_in_their_language(xlmason, made):
    path = made(pivot(rows=["Region", "Rep"], layout="tabular"))
    german = {"Grand Total": "Gesamtergebnis", " Total": " Ergebnis"}
    (name,) = holding(path, "Grand Total")
    patch(path, {name: lambda text: re.sub("|".join(german), lambda m: german[m[0]], text)})
    out = edit(xlmason, path, op("set", range="A3", value="Ost"))
    labels = [row[0] for row in report(xlmason, out)]
    assert "Ost Ergebnis" in labels and labels[-1] == "Gesamtergebnis"


def test_one_slicer_filters_several_pivot_tables(xlmason, made):
    by_year = pivot(at="D1", rows=[{"field": "Date", "by": "year"}])
    path = made(pivot(), by_year, op("slicer", sheet="Report", field="Rep", only=["Ann"]))
    assert report(xlmason, path)[-1] == ["Grand Total", 350, None, "Grand Total", 350]
    assert part(path, SLICER).count(' s="1"') == 1
    out = edit(xlmason, path, op("remove", sheet="Report", what="slicer"))
    assert report(xlmason, out)[-1][:2] == ["Grand Total", 400]


def test_a_pivot_chart_gets_new_series_and_points(xlmason, made):
    path = made(pivot(columns=["Rep"], chart="column"))
    out = edit(xlmason, path, op("add_rows", rows=[["East", "Di", None, 5]]))
    chart = part(out, "xl/charts/chart1.xml")
    assert "Report!PivotTable1" in chart and chart.count("<c:ser>") == 4
    assert "Report!$E$3:$E$6" in chart and ">East<" in chart


def test_render_gives_it_its_style(xlmason, made):
    from PIL import Image

    xlmason("render", made(pivot()).name, "--sheet", "Report", "-o", "p.png")
    colors = Image.open(xlmason.folder / "p.png").convert("RGB").getcolors(100_000)
    assert sum(count for count, (red, _, blue) in colors if blue > red + 60) > 3000


# Independent figures


def test_libreoffice_refreshes_them_to_the_same_numbers(xlmason):
    chance = random.Random(3)
    day = datetime.date(2025, 1, 1)
    rows = [
        [chance.choice("NSW"), chance.choice(["Al", "Bo", "Cy", "Di"])]
        + [day + datetime.timedelta(chance.randrange(700)), chance.randint(-50, 900) / 4]
        for _ in range(120)
    ]
    amount = {"field": "Amount"}
    cases = [
        {"rows": ["Region", "Rep"], "columns": [{"field": "Date", "by": "year"}]},
        {"rows": [{"field": "Date", "by": "quarter"}], "values": [amount | {"summary": "average"}]},
        {"rows": [{"field": "Rep", "top": 2}], "filters": [{"field": "Region", "only": ["N"]}]},
        {"columns": ["Rep"], "values": [amount | {"show": "percent_of_row"}]},
        {"values": [amount | {"summary": "min"}, "Rep", amount | {"summary": "stdev"}]},
        {"rows": ["Rep"], "values": [amount | {"show": "running_total"}]},
    ]
    sheets = {f"P{i}": case for i, case in enumerate(cases)}
    book = plain(xlmason.folder / "a.xlsx", HEADER, *rows, **dict.fromkeys(sheets, []))
    made = [pivot(sheet=n, source="Data", layout="tabular", **case) for n, case in sheets.items()]
    out = edit(xlmason, book, *made)

    def numbers(path):
        found = openpyxl.load_workbook(path)
        cells = {name: [v for row in found[name].values for v in row] for name in sheets}
        return {
            name: [round(v, 9) for v in values if type(v) in (int, float) and v not in (2025, 2026)]
            for name, values in cells.items()
        }

    ours = numbers(out)
    # Without its cells, LibreOffice has nothing to copy.
    reports = [f"xl/worksheets/sheet{number}.xml" for number in range(2, len(sheets) + 2)]
    patch(out, dict.fromkeys(reports, lambda text: re.sub("<row.*</row>", "", text, flags=re.S)))
    assert all(ours.values()) and numbers(recalculated(xlmason.folder, [out])[0]) == ours


def test_the_example_dashboard_matches_its_orders(xlmason):
    spec = PROJECT / "examples/pivot-dashboard.json"
    xlmason("make", "--spec", spec, "-o", "d.xlsx")
    xlmason("check", "--audit", "d.xlsx")
    assert findings(xlmason, "d.xlsx") == [] and schema_errors(xlmason.folder / "d.xlsx") == []
    orders = json.loads(spec.read_text())["sheets"][1]["rows"]
    revenue, cost = defaultdict(int), defaultdict(int)
    for date, region, _, product, sold, paid in orders:
        for group in (f"Qtr{(int(date[5:7]) + 2) // 3}", region, "Total"):
            revenue[group, product] += sold
            revenue[group] += sold
        cost[product] += paid
    rows = xlmason.rows("d.xlsx")
    products = sorted(cost)
    crossed = [row for row in rows if row[0] in revenue][:9]
    assert [row[1:] for row in crossed] == [
        [*(revenue[row[0], product] for product in products), revenue[row[0]]] for row in crossed
    ]
    assert [row[0] for row in rows[-5:-1]] == sorted(products, key=lambda p: -revenue["Total", p])
    for name, *figures in rows[-5:-1]:
        sold = revenue["Total", name]
        share = sold / revenue["Total"]
        assert figures == pytest.approx([sold, share, cost[name], sold - cost[name], 12])
    profit = revenue["Total"] - sum(cost.values())
    assert rows[3][::2] == pytest.approx([revenue["Total"], profit, profit / revenue["Total"]])


def test_a_specs_tiles_follow_its_slicers(xlmason):
    tiles = {"All": "=SUM([Amount])", "Largest": "=MAX([Amount])"}
    board = {"name": "Board", "kpis": tiles, "slicers": [{"field": "Rep", "only": ["Ann"]}]}
    board["pivots"] = [{"rows": ["Region"], "values": ["Amount"]}]
    data = {"name": "Data", "columns": HEADER, "rows": json.loads(json.dumps(SALES, default=str))}
    answer = xlmason.tool("build_workbook", sheets=[board, data])
    assert [value for value in xlmason.rows("draft.xlsx")[3] if value] == [350, 250]
    assert "'Largest' is of all the data" in str(answer["notes"])
    assert [v for v in xlmason.rows("draft.xlsx")[2] if v] == ["All", "Largest (unfiltered)"]


# What would give wrong figures


def try_pivot(xlmason, groups, **pivot):
    rows = [[f"g{group}", item, 5] for group in range(groups) for item in "ab"]
    path = plain(xlmason.folder / "groups.xlsx", ["Group", "Item", "Amount"], *rows)
    return attempt(xlmason, path, op("pivot", source="Data", at="F1", **pivot))


def test_a_chart_is_refused_rather_than_cut(xlmason):
    answer = try_pivot(xlmason, 600, rows=["Group", "Item"], values=["Amount"], chart={})
    assert "more groups than its chart can refer to" in answer["error"]


def test_percentages_that_would_not_be_seen_are_refused(xlmason):
    values = ["Amount", {"field": "Amount", "show": "percent_of_total"}]
    answer = try_pivot(xlmason, 2, rows=["Group"], values=values, chart={"type": "bar"})
    assert "too small to see" in answer["error"]


def test_the_report_of_a_slicer_shows_no_internals(xlmason):
    answer = try_pivot(xlmason, 2, rows=["Group"], values=["Amount"], slicers=["Item"])
    assert "a slicer's buttons" in str(answer)
    assert "Slicer_" not in str(answer) and ".xml" not in str(answer)


def codes(answer):
    return [finding["code"] for finding in answer["new_findings"]]


def test_figures_that_cannot_be_refreshed_are_void_until_they_can(xlmason, made):
    years = pivot(rows=[{"field": "Date", "by": "year"}], chart="column")
    path = made(years, op("set", sheet="Report", range="A30", value="=B2*2"))
    answer = attempt(xlmason, path, op("set", range="C3", rows=[["soon", 1]]))
    assert "stale_pivot" in codes(answer)
    out = xlmason.folder / "out.xlsx"
    sheet = openpyxl.load_workbook(out, data_only=True)["Report"]
    assert [sheet[at].value for at in ("B2", "B3", "B4", "A30")] == ["#N/A"] * 4
    assert holding(out, ">140<") == [] and schema_errors(out) == []
    mended = edit(xlmason, out.rename(path), op("set", range="C3", value="2025-05-09"))
    assert report(xlmason, mended)[3][:2] == ["Grand Total", 361]


def test_a_new_column_without_a_header_stops_no_refresh(xlmason, made):
    gap = op("insert_columns", column="B")
    path = edit(xlmason, made(pivot()), gap, op("set", range="E2", value=1))
    assert report(xlmason, path)[-1] == ["Grand Total", 301]
    named = op("set", range="B1", value="Note"), op("set", range="E2", value=2)
    path = edit(xlmason, path.rename(xlmason.folder / "gap.xlsx"), *named)
    assert report(xlmason, path)[-1] == ["Grand Total", 302] and not holding(path, "no header")


def test_a_source_may_be_cleared_and_written_again_later(xlmason, made):
    path = made(pivot(slicers=["Rep"]))
    empty = edit(xlmason, path, op("clear", range="A1:D5")).rename(xlmason.folder / "empty.xlsx")
    assert holding(empty, "Quillon") == holding(empty, "Amount") == []
    rows = [HEADER, *[["East", "Di", None, 5]] * 4]
    out = edit(xlmason, empty, op("set", range="A1", rows=rows))
    assert report(xlmason, out) == [["Region", "Sum of Amount"], ["East", 20], ["Grand Total", 20]]
    assert 'sourceName="Rep"' in part(out, SLICER)


TOTAL = op("add_rows", rows=[["Total", None, None, "=SUM(D2:D5)"]])


def test_a_total_that_is_added_to_a_range_stays_out(xlmason, made):
    assert report(xlmason, edit(xlmason, made(pivot()), TOTAL))[-1] == ["Grand Total", 400]


@pytest.mark.parametrize(
    ("operation", "is_wrong"),
    [
        (TOTAL, True),
        (op("set", range="A6", rows=[["East", "Di", None, 5]]), True),
        (op("add_rows", rows=[["East", "Di", None, 5]]), False),
        (op("set", range="A6", rows=[["Total", None, None, "=SUM(D2:D5)"]]), False),
    ],
)
def test_a_table_with_a_total_or_without_a_record_is_reported(xlmason, made, operation, is_wrong):
    path = made(op("table", range="A1:D5", name="Sales"), pivot(source="Sales"))
    assert ("short_range" in codes(attempt(xlmason, path, operation))) == is_wrong


@pytest.mark.parametrize(
    ("formula", "is_refused"),
    [
        ("=[Units]*[Price]", True),
        ("=[Price]*(1-[Units])-[Price]", True),
        ("=[Price]*1.2-[Units]", False),
        ("=([Price]-[Units])/[Price]*[Units]", False),
    ],
)
def test_a_formula_may_not_multiply_sums(xlmason, formula, is_refused):
    path = plain(xlmason.folder / "a.xlsx", ["Region", "Units", "Price"], ["N", 2, 5], Report=[])
    values = [{"field": "New", "formula": formula}]
    answer = attempt(xlmason, path, pivot(source="Data", values=values))
    assert ("multiply one total" in answer.get("error", "")) == is_refused
    assert is_refused or "error" not in answer


def test_a_slicers_choice_changes_in_all_its_pivot_tables(xlmason, made):
    slicer = op("slicer", sheet="Report", field="Rep", only=["Ann"])
    path = made(pivot(), pivot(at="A20"), slicer)
    out = edit(xlmason, path, {**slicer, "only": ["Bo", "Quillon"], "pivots": ["PivotTable1"]})
    assert [row[1] for row in report(xlmason, out) if row[0] == "Grand Total"] == [50, 50]
    assert len([name for name in parts(out) if name.startswith("xl/slicerCaches/s")]) == 1


def test_the_outline_says_what_is_filtered_out(xlmason, made):
    rows = [{"field": "Region", "top": 1}]
    path = made(pivot(rows=rows, filters=[{"field": "Rep", "only": ["Ann", "Bo"]}]))
    assert "; Region only the top 1; Rep only Ann, Bo" in xlmason("inspect", path).stdout


def test_a_charts_percentages_get_their_own_axis(xlmason, made):
    values = ["Amount", {"field": "Amount", "show": "percent_of_total"}]
    root = chart_xml(made(pivot(values=values, chart="column")))
    assert stored(root.find(".//barChart/ser")) == [110, 40, 250]
    assert stored(root.find(".//lineChart/ser")) == [0.275, 0.1, 0.625]
    assert len(root.findall(".//valAx")) == 2


def test_a_specs_sheet_of_pivot_tables_alone_prints_each_whole(xlmason):
    rows = [[f"R{number}", number] for number in range(17)]
    data = {"name": "Data", "columns": ["Region", "Amount"], "rows": rows}
    board = {"name": "Board", "pivots": [{"rows": ["Region"], "values": ["Amount"]}] * 4}
    xlmason.tool("build_workbook", sheets=[board, data])
    sheet = openpyxl.load_workbook(xlmason.folder / "draft.xlsx")["Board"]
    after_breaks = [sheet.cell(row.id + 2, 1).value for row in sheet.row_breaks.brk]
    assert after_breaks and set(after_breaks) == {"Region"}


def test_a_pivot_chart_on_a_new_sheet_prints_whole(xlmason, book):
    assert codes(attempt(xlmason, book, pivot(chart="column"))) == []


def test_the_prompts_example_works(xlmason, book):
    [line] = [x for x in (PROJECT / "prompts/edit.md").read_text().split("\n") if '"pivot"' in x]
    operations = json.loads(f"[{line[line.index('{') : line.rindex('}') + 1]}]")
    out = edit(xlmason, book, *operations)
    assert xlmason.rows(out.name, "--sheet", "Pivot")[-1] == ["Grand Total", 400]
