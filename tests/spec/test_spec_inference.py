"""What a spec leaves unsaid, or says in another country's way."""

import datetime

import pytest
from composed import findings, parts, recalculated
from openpyxl import load_workbook
from test_spec import COLUMNS, ORDERS, ROWS, build, summary, table, with_formula


def amounts(texts, kind="currency", **more):
    column = {"name": "Amount", **({"type": kind} if kind else {})}
    return {"columns": ["Item", column], "rows": [["x", text] for text in texts], **more}


@pytest.mark.parametrize(
    ("spec", "numbers"),
    [
        (amounts(["1.450", "912,40", "4.800,00 €"]), [1450, 912.4, 4800]),
        (amounts(["1,450", "912.40", "(5)", "1.459"]), [1450, 912.4, -5, 1.459]),
        (amounts(["1 200,50", "CHF 1'300"]), [1200.5, 1300]),
        (amounts(["12,5 %", "+3%"], None), [0.125, 0.03]),
        (amounts(["1,5", "2"], None, locale="fr"), [1.5, 2]),
        (amounts(["$1,200", "$850", "n/a"], None), [1200, 850, None]),
        (amounts(["4.125%", "5%"], None), [0.04125, 0.05]),
        (amounts(["1,200,000", "2,500,000"], None), [1200000, 2500000]),
        (amounts(["00123", "10123"], None), ["00123", "10123"]),
        (amounts(["555 123 456"], None), ["555 123 456"]),
        (amounts(["192.168.100.200"], None), ["192.168.100.200"]),
    ],
)
def test_numbers_in_any_spelling(xlmason, spec, numbers):
    lines = ["Item;Amount", *(";".join(row) for row in spec["rows"])]
    (xlmason.folder / "in.csv").write_text("\n".join(lines))
    for rows in ({}, {"rows": [], "source": "in.csv"}):
        _, values, _ = build(xlmason, **{**spec, **rows}, overwrite=True)
        assert [row[0].value for row in values["Data"]["B4:B9"]][: len(numbers)] == numbers


@pytest.mark.parametrize("texts", [["5k", "900"], ["$5", "€5"], ["5 kg", "500 g"]])
def test_a_sign_that_changes_the_amount_is_not_dropped(xlmason, texts):
    answer = xlmason.tool("build_workbook", **amounts(texts, "number"))
    assert any(f"'{text}'" in answer["error"] for text in texts)


def test_a_doubtful_amount_is_not_guessed(xlmason):
    answer = xlmason.tool("build_workbook", **amounts(["1.450", "850"], currency="Euro"))
    assert "'1.450' can be read in two ways" in answer["error"]
    spec = amounts(["1.450"], currency="Euro")
    spec["rows"][0][0] = "912,40"
    assert table(build(xlmason, **spec)[1]["Data"])[0][1] == 1450


def test_a_currency_by_name(xlmason):
    _, _, book = build(xlmason, columns=COLUMNS, rows=ROWS, currency="Euro")
    assert book["Data"]["C4"].number_format == '"€"#,##0.00'


def test_a_row_may_hold_some_calculated_columns(xlmason):
    columns = [*COLUMNS, "Target", {"name": "Gap", "formula": "=[Revenue]-[Target]"}]
    _, values, _ = build(xlmason, columns=columns, rows=[["Lamp", 2, 3, 999, 5]])
    assert table(values["Data"])[0] == ["Lamp", 2, 3, 6, 5, 1]


def test_only_the_divisor_is_guarded(xlmason):
    _, _, book = build(xlmason, **with_formula("=[Price]/([Units]-2)"))
    assert book["Data"]["D4"].value == '=IF((B4-2)=0,"",C4/(B4-2))'
    answer = xlmason.tool("build_workbook", **with_formula("=SQRT([Units]-4)/([Units]-5)"))
    assert [finding["code"] for finding in answer["findings"]] == ["formula_error"]


@pytest.mark.parametrize("by", ["month, Region", ["Region", "Month"], "region and date"])
def test_a_cross_table(xlmason, by):
    (xlmason.folder / "orders.csv").write_text(ORDERS)
    sheets = summary(group_by=by, columns=["Revenue"], charts=[{"y": "Revenue"}])
    _, values, book = build(xlmason, sheets=sheets)
    assert table(values["Summary"]) == [
        ["Month", "North", "south", "<5 km*", "(blank)", "Total"],
        [datetime.datetime(2026, 1, 1), 2401, 10, 0, 0, 2411],
        [datetime.datetime(2026, 2, 1), 0, 21, 0, 0, 21],
        [datetime.datetime(2026, 4, 1), 0, 0, 3, 7, 10],
        ["Total", 2401, 31, 3, 7, 2442],
    ]
    assert "B3:F3" in book["Summary"].merged_cells
    assert len(book["Summary"]._charts[0].series) == 4


def test_a_period_and_a_count_by_their_names(xlmason):
    (xlmason.folder / "orders.csv").write_text(ORDERS)
    _, values, _ = build(xlmason, sheets=summary(group_by="quarter", columns=["Orders", "units"]))
    assert table(values["Summary"], 3)[:2] == [["Quarter", "Orders", "Units"], ["2026 Q1", 3, 7]]


@pytest.mark.parametrize("when", ["=2027+INT(([#]-1)/2)", "=EDATE(DATE(2026,7,1),[#]*6)"])
def test_a_forecast_by_year(xlmason, when):
    formulas = {
        "Opening": "=PREV([Closing],[Cash])",
        "Takings": "=[Start]*(1+[Growth])^([#]-1)",
        "Closing": "=[Opening]+[Takings]",
    }
    columns = [{"name": n, "type": "currency", "formula": f} for n, f in formulas.items()]
    first = {"name": "Date" if "DATE" in when else "Year", "formula": when}
    sheets = [
        {"name": "Assumptions", "assumptions": {"Cash": 5000, "Start": 1000, "Growth": "5%"}},
        {"name": "Plan", "count": 4, "columns": [first, *columns]},
        {"name": "Years", "group_by": first["name"], "period": "year", "columns": [*formulas]},
    ]
    answer, values, book = build(xlmason, sheets=sheets)
    assert table(values["Years"]) == [
        [2027, 5000, 2050, 7050],
        [2028, 7050, 2260.125, 9310.125],
        ["Total", 5000, 4310.125, 9310.125],
    ]
    assert answer["sheets"][0]["names"]["Start"] == "$1,000"
    assert book["Assumptions"]["A3"].value == "Cash"
    formats = {cell.number_format for name in ("Plan", "Years") for cell in book[name][4][1:]}
    assert formats == {'"$"#,##0'}


def test_amounts_side_by_side_agree_on_cents(xlmason):
    rows = [["Rent", 900, 900], ["Food", 400, 412.4]]
    _, _, book = build(xlmason, columns=["Item", "Budget", "Spend"], rows=rows, currency="USD")
    assert book["Data"]["B4"].number_format == book["Data"]["C4"].number_format == '"$"#,##0.00'


def test_prices_and_discounts_are_not_summed(xlmason):
    value = {"name": "Value", "type": "currency", "formula": "=[Stock]*[Cost]"}
    rows = [["a", 2, 3, 0.05], ["b", 4, 5, 0.1]]
    columns = ["Item", "Stock", "Cost", "Discount", value]
    _, values, book = build(xlmason, columns=columns, rows=rows)
    assert table(values["Data"])[-1] == ["Total", 6, None, None, 26]
    assert book["Data"]["D4"].number_format == "0%"


def test_a_summary_line_stands_under_its_column(xlmason):
    lines = [["Mean price", "=AVERAGE([Price])"]]
    _, values, _ = build(xlmason, columns=COLUMNS, rows=ROWS, summary=lines)
    assert values["Data"]["C8"].value == 40.625


def test_colours_are_the_themes_own(xlmason):
    _, _, book = build(xlmason, columns=COLUMNS, rows=ROWS)
    colors = [cell.font.color and cell.font.color.rgb for cell in book["Data"][4]]
    assert colors == [None, "FF1546C8", "FF1546C8", None]
    assert {cell.font.color.rgb for cell in book["Data"][8]} == {"FF17375E"}
    fonts = [(cell.font.name, cell.font.family) for cell in book["Data"][4][1:]]
    assert fonts == [("Calibri", 2), ("Calibri", None), ("Calibri", 2)]


def test_one_stacked_series_has_its_labels_outside(xlmason):
    build(xlmason, columns=COLUMNS, rows=ROWS, charts=[{"stacked": True}])
    assert b"outEnd" in parts(xlmason.folder / "draft.xlsx")["xl/charts/chart1.xml"]


def test_the_picture_of_a_tool_call_can_be_kept(xlmason):
    build(xlmason, columns=COLUMNS, rows=ROWS)
    xlmason("tool", "render_workbook", '{"path": "draft.xlsx"}', "-o", "seen.png")
    assert (xlmason.folder / "seen.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("operation", "lack"),
    [
        ({"op": "row_height", "rows": "1", "height": 15}, "28 for row 1"),
        ({"op": "row_height", "rows": "2", "height": 15}, "row 2 of height 6"),
        ({"op": "row_height", "rows": "4", "height": 15}, "22 for its header"),
        ({"op": "unmerge", "range": "B3:C3"}, "the group in B3"),
    ],
)
def test_heights_and_groups_belong_to_the_design(xlmason, operation, lack):
    columns = ["Product", *({"name": name, "group": "Sold"} for name in ("Jan", "Feb"))]
    answer = xlmason.tool("build_workbook", columns=columns, rows=ROWS, operations=[operation])
    assert [found["code"] for found in answer["findings"]] == ["off_design"]
    assert lack in answer["findings"][0]["message"]


@pytest.mark.parametrize(("text", "codes"), [("September", []), ("September 2026", ["clipped"])])
def test_part_of_a_letter_may_be_cut_off(xlmason, text, codes):
    xlmason.lua(f"""local book = xlmason.new()
        book:add_sheet("A"):append{{"{text}", 1}}
        book:save("a.xlsx")""")
    assert [found["code"] for found in findings(xlmason, "a.xlsx")] == codes


def test_many_notes_claim_their_blocks_of_ids(xlmason):
    xlmason.lua("""local book = xlmason.new()
        local sheet = book:add_sheet("A")
        for row = 1, 1030 do sheet:comment("A" .. row, "x") end
        book:add_sheet("B"):comment("A1", "x")
        book:save("a.xlsx")""")
    written = parts(xlmason.folder / "a.xlsx")
    assert b'data="1,2"' in written["xl/drawings/vmlDrawing1.vml"]
    assert b'data="3"' in written["xl/drawings/vmlDrawing2.vml"]


def test_summaries_agree_with_libreoffice(xlmason):
    (xlmason.folder / "orders.csv").write_text(ORDERS.replace("<5 km*", "East"))
    columns = [
        {"name": "Revenue", "formula": "=[Units]*[Unit price]"},
        {"name": "Balance", "formula": "=RUNNING([Revenue])"},
    ]
    sheets = [
        {"name": "Cross", "group_by": "Month, Region", "columns": ["Revenue", "Unit price"]},
        {"name": "Months", "group_by": "Month", "columns": ["Balance"]},
        {"name": "Orders", "source": "orders.csv", "columns": columns},
    ]
    _, values, _ = build(xlmason, sheets=sheets)
    assert [row[1] for row in table(values["Months"])] == [2411, 2432, 2442]
    (again,) = recalculated(xlmason.folder, [xlmason.folder / "draft.xlsx"])
    theirs = load_workbook(again, data_only=True)
    for name in ("Cross", "Months"):
        for own, other in zip(table(values[name]), table(theirs[name]), strict=True):
            assert own[1:] == pytest.approx(other[1:])


@pytest.mark.parametrize(("by", "shares"), [("R", [0.5]), ("R, Year", [0.125, 0.375, 0.5])])
def test_a_share_is_of_all_groups(xlmason, by, shares):
    rows = [[2025, "a", 1], [2026, "a", 3], [2026, "b", 4]]
    share = {"name": "Share", "formula": "=[V]/SUM([V])"}
    data = {"columns": ["Year", "R", "V"], "rows": rows}
    _, values, _ = build(xlmason, sheets=[data, {"name": "S", "group_by": by, "columns": [share]}])
    assert next(row[1:] for row in table(values["S"]) if row[0] == "a") == shares


def test_a_charts_title_has_no_english_in_another_language(xlmason):
    build(xlmason, columns=["Ort", "Umsatz"], rows=[["a", 1], ["b", 2]], chart="bar", locale="de")
    assert b"<a:t>Umsatz</a:t>" in parts(xlmason.folder / "draft.xlsx")["xl/charts/chart1.xml"]
