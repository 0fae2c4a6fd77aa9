"""A guess needs evidence, and what a saved spec meant it goes on meaning."""

import json

import pytest
from composed import recalculated
from openpyxl import load_workbook
from test_spec import build, table

PRICES = {"columns": ["Item", "Units", "Price"], "rows": [["a", 1, 2.5], ["b", 3, 40]]}


def saved(xlmason, *sheets):
    (xlmason.folder / "s.json").write_text(json.dumps({"version": 1, "sheets": sheets}))
    xlmason("make", "--spec", "s.json", "-o", "s.xlsx")
    return table(load_workbook(xlmason.folder / "s.xlsx", data_only=True).worksheets[0])


@pytest.mark.parametrize(
    ("name", "is_share"),
    [
        ("Rate", False),
        ("Rate to EUR", False),
        ("Mileage rate", False),
        ("Taux", False),
        ("Tax rate", True),
        ("Taux de TVA", True),
    ],
)
def test_a_rate_is_a_percentage_only_of_something(xlmason, name, is_share):
    _, values, _ = build(xlmason, columns=["Key", name], rows=[["a", 0.92], ["b", 0.79]])
    assert ("%" in values.active["B4"].number_format) == is_share


@pytest.mark.parametrize(("divisor", "is_share"), [("Boxes", False), ("Target", True)])
def test_a_quotient_is_a_percentage_only_of_a_whole(xlmason, divisor, is_share):
    columns = ["Key", "Staff", divisor, {"name": "Each", "formula": f"=[Staff]/[{divisor}]"}]
    _, values, _ = build(xlmason, columns=columns, rows=[["a", 3, 5], ["b", 4, 7]])
    assert ("%" in values.active["D4"].number_format) == is_share


def test_a_file_of_the_same_name_may_be_longer(xlmason):
    (xlmason.folder / "d.csv").write_text("Item,Net\n" + "a,1\n" * 9)
    command = "make", "--spec", "s.json", "--from", "d.csv", "-o", "s.xlsx"

    def write(step):
        spec = {"sheets": [{"source": "d.csv", "operations": [step]}]}
        (xlmason.folder / "s.json").write_text(json.dumps(spec))

    write({"op": "set", "range": "D4", "value": "=MAX(B4:B6)"})
    assert "A4:B12" in xlmason(*command, status=(1, 2)).stderr
    write({"op": "style", "range": "B4:B500", "italic": True})
    xlmason(*command)


@pytest.mark.parametrize(
    ("formula", "results"),
    [
        ('=WENN([Units]>SUMME([Units])*0,5;[Price];"a;1,2")', ["a;1,2", 40]),
        ("=arrondi([#]*1,26;1)", [1.3, 2.5]),
        ("=SUM({1,2;3,4})*[Units]", [10, 30]),
        ("=B2*C2", [2.5, 120]),
    ],
)
def test_a_saved_formula_keeps_its_results(xlmason, formula, results):
    columns = [*PRICES["columns"], {"name": "X", "formula": formula}]
    assert [row[3] for row in saved(xlmason, {**PRICES, "columns": columns})[:2]] == results


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [("currency", "5k", "5k"), ("date", "03/04/2026", "03/04/2026"), ("number", "1.380", 1.38)],
)
def test_a_saved_value_stays_what_it_was(xlmason, kind, given, stored):
    sheet = {"columns": ["Key", {"name": "V", "type": kind}], "rows": [["a", given]]}
    assert "error" in xlmason.tool("build_workbook", **sheet)
    assert saved(xlmason, sheet)[0][1] == stored


def test_formulas_may_follow_the_rows_of_another_table(xlmason):
    number = {"name": "No", "formula": "=[#]"}
    twice = {"name": "Twice", "formula": "=Data[Units]*2"}
    follower = {"name": "S", "from": "Data", "count": 2, "columns": [number, twice]}
    assert [row[1] for row in saved(xlmason, follower, {**PRICES, "name": "Data"})[:2]] == [2, 6]


def test_codes_that_are_one_number_are_two_groups(xlmason):
    rows = [["007", 1], ["7", 2], ["07", 4], ["7", 8], ["70", 16]]
    data = {"name": "Data", "columns": ["Code", "Sales"], "rows": rows}
    summary = {"name": "S", "group_by": "Code", "columns": ["Sales"], "sort": "none"}
    xlmason.tool("build_workbook", sheets=[summary, data])
    draft = xlmason.folder / "draft.xlsx"
    for path in (draft, *recalculated(xlmason.folder, [draft])):
        groups = [row[:2] for row in table(load_workbook(path, data_only=True)["S"])[:4]]
        assert groups == [["007", 1], ["7", 10], ["07", 4], ["70", 16]]


DAYS = {
    "name": "Data",
    "columns": ["Item", "Day", "Units"],
    "rows": [["a", "2026-01-05", 1], ["a", "2026-04-01", 30], ["b", "2026-05-01", 8]],
}


@pytest.mark.parametrize("key", [{"sort": "desc"}, {"period": "month"}, {"count": 2}])
def test_version_1_builds_with_a_key_that_cannot_apply(xlmason, key):
    assert saved(xlmason, {**DAYS, **key}) == saved_again(xlmason, DAYS)
    assert "error" in xlmason.tool("build_workbook", sheets=[{**DAYS, **key}])


def saved_again(xlmason, *sheets):
    (xlmason.folder / "s.xlsx").unlink()
    return saved(xlmason, *sheets)


def test_version_1_compares_what_it_quoted_as_figures(xlmason):
    late = {"name": "Late", "formula": '=IF(AND([Day]>"2026-03-31",[Units]<"10"),"yes","no")'}
    rows = saved(xlmason, {**DAYS, "columns": [*DAYS["columns"], late]})
    assert [row[3] for row in rows if row[0] in ("a", "b")] == ["no", "no", "yes"]


def test_version_1_keeps_a_median_of_all_and_a_chart_of_some(xlmason):
    middle = {"name": "Middle", "formula": "=MEDIAN([Units])"}
    summary = {"name": "By item", "from": "Data", "group_by": "Item", "columns": [middle]}
    assert [row[1] for row in saved(xlmason, summary, DAYS) if row[0] in ("a", "b")] == [8, 8]
    (xlmason.folder / "may.csv").write_text("Item,Net\n" + "a,1\n" * 9)
    bold = {"op": "style", "range": "A4:B6", "bold": True}
    spec = {"version": 1, "sheets": [{"name": "Data", "source": "may.csv", "operations": [bold]}]}
    (xlmason.folder / "t.json").write_text(json.dumps(spec))
    done = xlmason("make", "--spec", "t.json", "--from", "may.csv", "-o", "t.xlsx")
    assert "keeps A4:B6" in done.stderr


def test_a_sheet_of_one_column_builds(xlmason):
    _, values, _ = build(xlmason, columns=["Count"], rows=[[2], [90]])
    assert [cell.value for cell in values.active["A"]][-2:] == [2, 90]
