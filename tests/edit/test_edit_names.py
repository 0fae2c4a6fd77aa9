"""What a model is likely to write: headers for ranges, words for formats, loose charts."""

import re

import openpyxl
import pytest
from edit_books import attempt, column, edit, grid, op, part, plain
from model_server import call, play
from openpyxl.worksheet.table import Table

ROWS = [["Item", "Qty", "Net sales", "Cost"], ["Lamp", 3, 300, 200], ["Desk", 5, 500, 100]]
ROWS += [["Pen", 1, 200, 100], ["Total", "=SUBTOTAL(109,B2:B4)", "=SUM(C2:C4)", "=SUM(D2:D4)"]]


@pytest.fixture
def book(tmp_path):
    return plain(tmp_path / "in.xlsx", *ROWS)


def with_table(path, ref, **options):
    workbook = openpyxl.load_workbook(path)
    workbook.active.add_table(Table(displayName="Sold", ref=ref, **options))
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    "arguments",
    [
        {"data": "Net sales"},
        {"data": "[Net sales]"},
        {"data": "Item, Net sales"},
        {"data": ["Item", "Net sales"]},
        {"data": "C1:C5"},
        {"data": "C:C"},
        {"data": "A1:A5,C1:C5"},
        {"series": ["Net sales"]},
        {"categories": "Item", "series": [{"values": "C:C"}]},
        {"categories": "A:A", "data": "C2:C4"},
    ],
)
def test_a_chart_finds_its_rows_and_labels(xlmason, book, arguments):
    chart = part(edit(xlmason, book, op("chart", **arguments)), "xl/charts/chart1.xml")
    assert re.findall(r"f>Data!(.*?)<", chart) == ["$C$1", "$A$2:$A$4", "$C$2:$C$4"]


def test_a_header_serves_as_a_range(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("style", range="Qty", format="percent"),
        op("set", range="Cost", value="=[Net sales]/2"),
        op("sort", range="Qty", by="Qty"),
        op("hide", range="Cost"),
    )
    sheet = openpyxl.load_workbook(out).active
    assert [cell.number_format for cell in sheet["B"]] == ["General", *["0.0%"] * 3, "General"]
    assert grid(out)[1] == ["Pen", 1, 200, "=C2/2"]
    assert sheet.column_dimensions["D"].hidden


def test_what_is_ambiguous_is_refused(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", ["Net", None, "Net"], [1, None, 2], [3, None, 4])
    assert "A2:A3 or C2:C3" in attempt(xlmason, book, op("clear", range="Net"))["error"]
    answer = attempt(xlmason, book, op("style", range="A2", format="currency"))
    assert "which currency" in answer["error"]


def test_a_new_column_takes_bare_headers_and_the_kind_of_total(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("add_column", header="Spent", formula="=Qty*Cost"),
        op("add_column", header="Fixed", formula="=LET(cost,2,cost*[Qty])"),
    )
    assert column(out, 5)[1::3] == ["=B2*D2", "=SUBTOTAL(109,E2:E4)"]
    assert column(out, 6, values=True)[1] == 6


@pytest.mark.parametrize("table", [{"ref": "A1:D4"}, {"ref": "A1:D5", "totalsRowCount": 1}])
def test_the_totals_of_a_table_take_in_new_columns_and_rows(xlmason, book, table):
    out = edit(
        xlmason,
        with_table(book, **table),
        op("add_column", header="Profit", formula="=[Net sales]-[Cost]"),
        op("add_column", header="Margin", formula="=[Profit]/[Net sales]"),
        op("add_rows", range="Sold", rows=[["Rug", 1, 1000, 600]]),
    )
    assert grid(out, values=True)[-1] == ["Total", 10, 2000, 1000, 1000, 0.5]
    findings = xlmason.tool("check_workbook", path=out.name)["findings"]
    assert "inconsistent_formula" not in [finding["code"] for finding in findings]


def test_a_lookup_whose_list_slides_is_found(xlmason, book):
    def findings(formula):
        return attempt(xlmason, book, op("set", range="F2:F4", value=formula))["new_findings"]

    assert "$A$2:$B$4" in findings("=VLOOKUP(A2,A2:B4,2,FALSE)")[0]["message"]
    assert findings("=VLOOKUP(A2,$A$2:$B$4,2,FALSE)") == []


def test_changes_show_results_beyond_the_blank_ones(xlmason, book):
    answer = attempt(xlmason, book, op("set", range="F1:F5", value='=IF(A1="Pen","yes","")'))
    assert answer["changes"][0].endswith("giving '', F4 'yes'")


def test_only_a_malformed_call_is_shown_every_parameter(xlmason, book):
    assert "y_title" in attempt(xlmason, book, op("chart", kind_of="pie"))["usage"]
    assert "y_title" not in attempt(xlmason, book, op("chart", data="Nowhere"))["usage"]


def test_a_job_adds_a_margin_column_and_charts_it(xlmason, book):
    operations = [
        op("add_column", header="Margin", formula="=([Net sales]-Cost)/[Net sales]"),
        op("chart", data="Margin"),
    ]
    steps = (
        call("edit_workbook", path="in.xlsx", operations=operations),
        call("store_workbook", path="draft.xlsx"),
    )
    play(xlmason, *steps, command=("edit", "in.xlsx", "Add a margin and chart it"), status=0)
    out = book.with_name("in-edited.xlsx")
    assert column(out, 5, values=True)[2:] == [0.8, 0.5, 0.6]
    assert "$E$2:$E$4" in part(out, "xl/charts/chart1.xml")


def test_a_row_of_codes_is_no_header(xlmason, tmp_path):
    plain(tmp_path / "in.xlsx", ["AB-9"], ["AB-10"], ["AB-11"])
    block = xlmason.tool("inspect_workbook", path="in.xlsx")["sheets"][0]["blocks"][0]
    assert "header_row" not in block
