"""A spec builds what it says, and a build shows and proves what it did."""

import json

import pytest
from composed import findings, parts, recalculated
from openpyxl import Workbook, load_workbook
from test_spec import COLUMNS, ROWS, build, table

SALES = [["Ash", 30], ["Birch", 50], ["Cedar", 10], ["Ash", 10], [None, 100]]
DATA = {"name": "Data", "columns": ["Customer", "Revenue"], "rows": SALES}


def test_the_largest_groups_have_their_share_of_all(xlmason):
    share = {"name": "Share", "formula": "=[Revenue]/SUM([Revenue])"}
    top = {"name": "Top", "group_by": "Customer", "count": 2, "columns": ["Revenue", share]}
    _, values, _ = build(xlmason, sheets=[top, DATA])
    assert [row[:3] for row in table(values["Top"])[:2]] == [["Birch", 50, 0.25], ["Ash", 40, 0.2]]
    assert table(values["Top"])[2][:2] == ["Total (1–2)", 90]
    _, values, _ = build(
        xlmason, sheets=[{**top, "sort": "Revenue ascending"}, DATA], overwrite=True
    )
    assert [row[0] for row in table(values["Top"])[:2]] == ["Cedar", "Ash"]


def test_keys_that_read_as_other_values_agree_with_libreoffice(xlmason):
    rows = [["TRUE", 1], ["TRUE too", 2], ["#N/A", 4], ["false", 8], [None, 16]]
    _, values, _ = build(
        xlmason, sheets=[{"name": "S", "group_by": "Customer"}, {**DATA, "rows": rows}]
    )
    assert [row[2] for row in table(values["S"])] == [8, 4, 2, 1, 16, 31]
    (again,) = recalculated(xlmason.folder, [xlmason.folder / "draft.xlsx"])
    assert table(load_workbook(again, data_only=True)["S"]) == table(values["S"])


def test_a_count_of_a_column_leaves_out_its_gaps(xlmason):
    data = {**DATA, "rows": [["a", 1], ["a", None], ["b", 2]]}
    paid = {"name": "Paid", "formula": "=COUNT([Revenue])"}
    _, values, _ = build(
        xlmason, sheets=[{"name": "S", "group_by": "Customer", "columns": [paid]}, data]
    )
    assert [row[1] for row in table(values["S"])] == [1, 1, 2]


def test_groups_that_miss_their_data_are_refused(xlmason):
    data = {**DATA, "rows": [["(blank)", 5], ["b", 2]]}
    data["rows"].append([None, 1])
    answer = xlmason.tool("build_workbook", sheets=[{"name": "S", "group_by": "Customer"}, data])
    assert "add up to 4, but 'Data' comes to 8" in answer["error"]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"count": 2}, "count differs"),
        ({"sort": "Revenue"}, "sort orders the groups"),
        ({"period": "month"}, "period needs group_by"),
        ({"rows": [], "from": "Other", "count": 10}, "from needs group_by"),
        ({"rules": [{"when": '=OR([Customer]={"Ash","Elm"})'}]}, "no array"),
        (
            {"totals": False, "columns": ["A", {"name": "B", "total": "sum"}]},
            "total of 'B' does not",
        ),
        ({"columns": [{"name": "A", "decimals": 2}, "B"]}, "decimals of 'A' does not"),
    ],
)
def test_no_key_is_passed_over(xlmason, keys, told):
    answer = xlmason.tool("build_workbook", sheets=[{**DATA, **keys}])
    assert told in answer.get("error", str(answer.get("notes")))


@pytest.mark.parametrize(
    ("label", "formula", "shown"),
    [
        ("Terminal value", "=7*(1+[Growth])/([Return]-[Growth])", "103"),
        ("Spread", "=[Return]-[Growth]", "7.0%"),
        ("Hourly rate", "=[Pay]/[Time]", "25"),
        ("Earnings per share", "=[Time]/[Pay]", "0.04"),
        ("Anteil", "=[Time]/[Pay]", "4.0%"),
    ],
)
def test_a_percentage_needs_evidence(xlmason, label, formula, shown):
    inputs = {"Growth": "3%", "Return": "10%", "Pay": 1000, "Time": 40}
    answer, _, _ = build(xlmason, assumptions=inputs, kpis=[[label, formula]])
    assert answer["sheets"][0]["names"][label.replace(" ", "_")] == shown


@pytest.mark.parametrize(
    ("name", "numbers", "total"),
    [
        *(
            (name, [41, 4200], None)
            for name in ("Kundennummer", "Código postal", "订单编号", "Цена")
        ),
        *((name, [2411, 5066], 7477) for name in ("Sales", "Umsatz", "Mar", "Index cards sold")),
        ("Tili", [6301, 6310], None),
        ("Tili", [63, 6310], 6373),
        ("Score (of 10)", [4, 7], None),
    ],
)
def test_a_total_needs_a_sign_of_amounts(xlmason, name, numbers, total):
    rows = [[f"Item {number}", number, 5] for number in numbers]
    _, values, _ = build(xlmason, columns=["Item", name, "Units"], rows=rows)
    assert values["Data"]["B6"].value == total


@pytest.mark.parametrize("text", ["n/a", "ask"])
def test_a_value_that_is_no_number_is_named(xlmason, text):
    answer = xlmason.tool("build_workbook", **{**DATA, "rows": [*SALES, ["Elm", text]]})
    assert answer["notes"] == [f"'Revenue' has no number in 1 row(s), such as '{text}' in row 6"]


def test_the_answer_shows_each_distinct_formula(xlmason):
    answer, _, _ = build(xlmason, columns=COLUMNS, rows=ROWS)
    assert answer["sheets"][0]["formulas"] == {
        "D4": "=B4*C4 gives $25.00",
        "B8": "=SUBTOTAL(109,B4:B7) gives 20",
    }


@pytest.mark.parametrize("change", ['"D5", "=B5+C5"', '"C6", 101', '"A6", ""'])
def test_a_wrong_build_fails_the_suggested_proof(xlmason, change):
    answer, _, _ = build(xlmason, columns=COLUMNS, rows=ROWS)
    change = change.replace('""', "nil")
    xlmason.lua(
        f'local b = xlmason.open("draft.xlsx"); b:sheet():set({change}); b:save("draft.xlsx")'
    )
    blockers = xlmason.tool("store_workbook", **answer["store"])["blockers"]
    assert "expect_failed" in [blocker["code"] for blocker in blockers]


@pytest.mark.parametrize("as_table", [False, True])
@pytest.mark.parametrize("totals", [False, True])
def test_a_summary_that_lacks_a_new_group_is_found(xlmason, totals, as_table):
    book = Workbook()
    book.active.title = "Log"
    for row in [["Team", "Cost"], ["a", 1], ["b", 2], ["a", 4]]:
        book.active.append(row)
    book.save(xlmason.folder / "in.xlsx")
    summary = {"name": "Teams", "from": "Log", "group_by": "Team", "totals": totals}
    steps = [{"op": "table", "range": "A1:B4"}] * as_table + [{"op": "build", "sheets": [summary]}]
    xlmason.tool("edit_workbook", path="in.xlsx", output_path="built.xlsx", operations=steps)
    for team, codes in (("a", set()), ("c", {"short_summary"})):
        add = {"op": "add_rows", "sheet": "Log", "rows": [[team, 8]]}
        answer = xlmason.tool(
            "edit_workbook", path="built.xlsx", output_path=f"{team}.xlsx", operations=[add]
        )
        assert {found["code"] for found in answer["new_findings"]} == codes
    found = [found["message"] for found in findings(xlmason, "c.xlsx")]
    assert any("add up to 7, but" in message for message in found) == totals


def test_operations_follow_the_rows_of_a_rebuild(xlmason):
    operations = [
        {"op": "insert_rows", "row": 3},
        {"op": "set", "range": "B9", "value": "=MAX(B5:B6)/B$7"},
        {"op": "comment", "cell": "B7", "text": "See B7"},
        {"op": "row_height", "rows": 7, "height": 40},
        {"op": "define_name", "name": "Amounts", "refers_to": "Data!$B$5:$B$6"},
    ]
    spec = {"sheets": [{"name": "Data", "source": "may.csv", "operations": operations}]}
    spec["accept"] = [{"code": "off_design", "reason": "a spare row"}]
    (xlmason.folder / "spec.json").write_text(json.dumps(spec))
    (xlmason.folder / "may.csv").write_text("Item,Units\na,1\nb,3\n")
    (xlmason.folder / "june.csv").write_text("Item,Units\na,1\nb,2\nc,3\nd,4\ne,10\n")
    xlmason(
        "make",
        "--spec",
        "spec.json",
        "--from",
        "may.csv",
        "--save-spec",
        "saved.json",
        "-o",
        "may.xlsx",
    )
    xlmason("make", "--spec", "saved.json", "--from", "june.csv", "-o", "june.xlsx")
    book = load_workbook(xlmason.folder / "june.xlsx")
    sheet = book["Data"]
    assert sheet["B12"].value == "=MAX(B5:B9)/B$10" and sheet["B9"].value == 10
    assert sheet["B10"].comment.text == "See B7" and sheet.row_dimensions[10].height == 40
    assert book.defined_names["Amounts"].attr_text == "Data!$B$5:$B$9"


def test_a_series_without_colour_is_invisible(xlmason):
    series = [{"values": "B4:B7", "color": "none"}, {"values": "C4:C7"}]
    chart = {"op": "chart", "type": "column", "stacked": True, "series": series}
    build(xlmason, columns=COLUMNS, rows=ROWS, operations=[chart])
    first, second = parts(xlmason.folder / "draft.xlsx")["xl/charts/chart1.xml"].split(b"<c:ser>")[
        1:
    ]
    assert b"solidFill" not in first and b"solidFill" in second.split(b"</c:ser>")[0]


@pytest.mark.parametrize("keys", [{}, {"filter": True}])
def test_no_filter_button_covers_a_narrow_header(xlmason, keys):
    day = {"name": "11 Jan", "width": 6, "align": "center"}
    _, _, book = build(xlmason, columns=["Task", day], rows=[["a", "x"], ["b", "x"]], **keys)
    assert bool(book["Data"].auto_filter.ref) == bool(keys)


ORDERS = {
    "name": "Data",
    "columns": ["Area", "Paid", "Due", "Net"],
    "rows": [
        ["North", "TRUE", "2026-01-05", 40],
        ["North", "FALSE", "2026-02-05", 20],
        ["South", "TRUE", "2026-03-05", 4],
        ["South", "TRUE", "2026-03-06", 2],
    ],
}


def by_area(formula):
    columns = ["Net", {"name": "Result", "formula": formula}]
    return [{"name": "S", "group_by": "Area", "columns": columns}, ORDERS]


def with_column(formula):
    return [{**ORDERS, "columns": [*ORDERS["columns"], {"name": "Result", "formula": formula}]}]


@pytest.mark.parametrize(
    "formula, expected",
    [
        ("=COUNTIF([Paid],TRUE)", [1, 2, 3]),
        ('=SUMIF([Paid],"TRUE",[Net])', [40, 6, 46]),
        ('=SUMIFS([Net],[Paid],TRUE,[Net],">2")', [40, 4, 44]),
        ("=COUNTIF([Paid],TRUE)/COUNT()", [0.5, 1, 0.75]),
        ("=SUMIF(Data[Area],[Area],Data[Net])", [60, 6, 66]),
    ],
)
def test_a_condition_in_a_summary_covers_its_group(xlmason, formula, expected):
    _, values, _ = build(xlmason, sheets=by_area(formula))
    assert [row[2] for row in table(values["S"])] == expected


def test_what_cannot_cover_a_group_is_refused(xlmason):
    answer = xlmason.tool("build_workbook", sheets=by_area("=MEDIAN([Net])"))
    assert "Data[Net]" in answer["error"]


@pytest.mark.parametrize("flag", ["TRUE", '"TRUE"'])
def test_a_flag_is_found_however_it_is_written(xlmason, flag):
    _, values, _ = build(xlmason, sheets=with_column(f"=IF([Paid]={flag},[Net],0)"))
    assert [row[4] for row in table(values["Data"])][:4] == [40, 0, 4, 2]


def test_dates_subtract_to_days_and_compare_with_no_text(xlmason):
    answer = xlmason.tool("build_workbook", sheets=with_column('=[Due]<"2026-02-01"'))
    assert "DATE(" in answer["error"]
    _, values, _ = build(xlmason, sheets=with_column("=DATE(2026,3,7)-[Due]"))
    assert [row[4] for row in table(values["Data"])][:4] == [61, 30, 2, 1]


def test_what_builds_on_an_empty_ratio_is_empty(xlmason):
    formulas = {"Each": "=[Net]/[Units]", "Up": "=[Each]*2", "Band": '=IF([Up]>50,"hi","lo")'}
    columns = ["Item", "Net", "Units", *({"name": n, "formula": f} for n, f in formulas.items())]
    _, values, _ = build(xlmason, columns=columns, rows=[["a", 50, 5], ["b", 0, 0]])
    first, second = table(values["Data"])[:2]
    assert first[3:6] == [10, 20, "lo"] and not any(second[3:6])


def test_a_statement_of_typed_lines_gets_no_total(xlmason):
    rows = [["Revenue", 900], ["Materials", 300], ["Wages", 200], ["Net profit", 400]]
    _, values, _ = build(xlmason, columns=["Line", "Amount"], rows=rows)
    assert [row[:2] for row in table(values["Data"])] == rows


def test_a_rate_of_return_and_an_attainment_are_percentages(xlmason):
    columns = ["Team", "Budget", "Actual", {"name": "Attainment", "formula": "=[Actual]/[Budget]"}]
    sheet = {"name": "S", "columns": columns, "rows": [["a", 10, -100], ["b", 20, 120]]}
    sheet["summary"] = [{"label": "Return", "value": "=IRR([Actual])"}]
    _, values, _ = build(xlmason, sheets=[sheet], currency="USD")
    shares = [cell.value for row in values["S"] for cell in row if "%" in cell.number_format]
    assert shares == pytest.approx([-10, 6, 0.2])


def test_only_a_stored_spec_keeps_its_quoted_thousands(xlmason):
    spec = {"columns": ["Item", "Cost"], "rows": [["a", "50,000"], ["b", "1,200"]]}
    assert "two ways" in xlmason.tool("build_workbook", **spec)["error"]
    (xlmason.folder / "old.json").write_text(json.dumps({"version": 1, "sheets": [spec]}))
    xlmason("make", "--spec", "old.json", "-o", "old.xlsx")
    assert table(load_workbook(xlmason.folder / "old.xlsx", data_only=True).active)[-1][1] == 51200


def test_a_rebuild_does_not_keep_a_range_that_was_written_for_fewer_rows(xlmason):
    (xlmason.folder / "june.csv").write_text("Item,Net\n" + "a,1\n" * 9)
    step = {"op": "set", "range": "D4", "value": "=MAX(B4:B6)"}
    sheet = {"name": "Data", "source": "may.csv", "operations": [step]}
    command = "make", "--spec", "spec.json", "--from", "june.csv", "-o", "june.xlsx"
    (xlmason.folder / "spec.json").write_text(json.dumps({"sheets": [sheet]}))
    assert "written_for" in xlmason(*command, status=(1, 2)).stderr
    sheet["written_for"] = "A4:B6"
    (xlmason.folder / "spec.json").write_text(json.dumps({"sheets": [sheet]}))
    xlmason(*command)
    assert load_workbook(xlmason.folder / "june.xlsx")["Data"]["D4"].value == "=MAX(B4:B12)"


@pytest.mark.parametrize(("sort", "amount"), [("Revenue desc", 45), ("Revenue asc", 20)])
@pytest.mark.parametrize("totals", [False, True])
def test_a_top_n_that_is_overtaken_is_found(xlmason, sort, amount, totals):
    top = {"name": "Top", "group_by": "Customer", "count": 2, "sort": sort, "totals": totals}
    data = {**DATA, "rows": SALES[:4]}
    assert xlmason.tool("build_workbook", path="top.xlsx", sheets=[top, data])["findings"] == []

    def found(name, operation):
        answer = xlmason.tool(
            "edit_workbook", path="top.xlsx", output_path=name, operations=[operation]
        )
        return [finding["message"] for finding in answer["new_findings"]]

    add = {"op": "add_rows", "sheet": "Data"}
    assert found("tie.xlsx", {**add, "rows": [["Elm", 40]]}) == []
    [message] = found("new.xlsx", {**add, "rows": [["Elm", amount]]})
    assert "'Elm' has overtaken" in message
    assert message in [finding["message"] for finding in findings(xlmason, "new.xlsx")]
    assert found("gone.xlsx", {"op": "delete_columns", "sheet": "Top", "column": "B"}) == []
