"""Adding to, sorting, copying and cleaning data."""

import re
from datetime import datetime

import openpyxl
import pytest
from conftest import PROJECT
from edit_books import attempt, column, edit, grid, op, part, plain, rich
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import PatternFill

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")


@pytest.fixture
def book(tmp_path):
    return rich(tmp_path / "in.xlsx")


@pytest.fixture
def make(tmp_path):
    return lambda *rows, **sheets: plain(tmp_path / "in.xlsx", *rows, **sheets)


def test_a_new_column_joins_its_block(xlmason, book):
    answer = attempt(xlmason, book, op("add_column", header="Tax", formula="=[Net]*0.2"))
    sales = openpyxl.load_workbook(book.with_name("out.xlsx"))["Sales"]
    assert answer["new_findings"] == []
    assert "Sales!E3:E8: added 6 cells: =D3*0.2, giving 11.7, 24, 8.1…" in answer["changes"]
    assert (sales["E2"].value, sales["E2"].font.b, sales["E9"].value) == (
        "Tax",
        True,
        "=SUM(E3:E8)",
    )
    assert sales["E5"].number_format == "$#,##0.00"
    assert (str(sales.merged_cells), sales.auto_filter.ref) == ("A1:E1", "A2:E8")
    assert sales.print_area.endswith("$E$9")


def test_a_ratio_is_not_summed(xlmason, book):
    out = edit(xlmason, book, op("add_column", header="Each", formula="=D3/B3", after="Item"))
    assert column(out, 2)[1:4] == ["Each", "=E3/C3", "=E4/C4"] and column(out, 2)[-1] == "=E9/C9"


def test_a_new_column_of_a_table_is_calculated(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("add_column", range="Stock", header="Share", formula="=[Worth]/SUM(Stock[Worth])"),
    )
    sheet = openpyxl.load_workbook(out)["Parts"]
    assert sheet.tables["Stock"].ref == "A1:E4" and sheet["E2"].number_format == "0.0%"
    assert (
        sheet.tables["Stock"].tableColumns[4].calculatedColumnFormula.text == sheet["E3"].value[1:]
    )
    assert column(out, 5, sheet="Parts", values=True)[1] == pytest.approx(5 / 43)


def test_a_new_column_pushes_its_neighbour_away(xlmason, make):
    book = make(["a", "b", None, "note"], [1, 2], [3, 4])
    assert grid(edit(xlmason, book, op("add_column", header="c", values=[5, 6])))[:2] == [
        ["a", "b", "c", None, "note"],
        [1, 2, 5, None, None],
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"formula": "=B2*C2"}, "data starts in row 3"),
        ({"formula": "=[Prise]*2"}, "did you mean 'Price'"),
        ({"formula": "=SUM(B3"}, "^"),
        ({"values": [1, 2]}, "6 rows"),
        ({"header": "net"}, "already"),
    ],
)
def test_a_wrong_column_is_refused(xlmason, book, arguments, cause):
    assert (
        cause in attempt(xlmason, book, op("add_column", **{"header": "New", **arguments}))["error"]
    )


def test_new_rows_are_taken_in(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("add_rows", rows=[["Mat", 2, 10], {"Item": "Hook", "Price": 1, "Units": 4}]),
        op("add_rows", sheet="Parts", rows=["Cog", 2, 3]),
    )
    after = openpyxl.load_workbook(out)
    assert grid(out, values=True)[8:] == [
        ["Mat", 2, 10, 20],
        ["Hook", 4, 1, 4],
        ["Total", 33, None, 460],
    ]
    assert column(out, 1, sheet="My summary", values=True)[3:] == [33, 49]
    assert (
        after["Sales"]["D10"].number_format == "$#,##0.00"
        and after["Sales"].auto_filter.ref == "A2:D10"
    )
    assert str(after["Sales"].data_validations.dataValidation[0].sqref) == "B3:B10"
    assert "!$D$3:$D$10<" in part(out, "xl/charts/chart1.xml")


def test_sorting_keeps_header_totals_and_attachments(xlmason, book):
    out = edit(xlmason, book, op("sort", by="Net desc, Item desc"))
    assert column(out, 1)[1:] == ["Item", "Rug", "Desk", "Lamp", "Bin", "Cup", "Pen", "Total"]
    assert column(out, 4, values=True)[2:] == [120, 120, 58.5, 55, 42, 40.5, 436]
    sales = openpyxl.load_workbook(out)["Sales"]
    assert sales["A8"].comment.text == "Blue ink" and sales["A3"].hyperlink.target.endswith("/rug")


def test_sorting_follows_excels_order(xlmason, make):
    book = make(["k", "n"], *[[key, n] for n, key in enumerate(["b", None, True, 10, "A", 9, "a"])])
    assert column(edit(xlmason, book, op("sort", by="k")), 1)[1:] == [
        9,
        10,
        "A",
        "a",
        "b",
        True,
        None,
    ]
    assert column(edit(xlmason, book, op("sort", by="A", order="desc")), 2)[1:] == [
        2,
        0,
        4,
        6,
        3,
        5,
        1,
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        {"column": "k", "descending": True},
        {"by": [{"column": "k", "ascending": False}]},
        {"by": "-k"},
    ],
)
def test_an_order_may_be_spelled_in_several_ways(xlmason, make, arguments):
    assert column(edit(xlmason, make(["k"], [1], [2]), op("sort", **arguments)), 1) == ["k", 2, 1]


def test_sorted_formulas_keep_their_meaning(xlmason, make):
    rows = [[n, f"=SUM($A$2:A{row})", f"=Other!A{row}"] for row, n in enumerate([3, 1, 2], 2)]
    out = edit(
        xlmason,
        make(["n", "so far", "name"], *rows, Other=[[0], ["c"], ["a"], ["b"]]),
        op("sort", by="n"),
    )
    assert grid(out, values=True)[1:] == [[1, 1, "a"], [2, 3, "b"], [3, 6, "c"]]


def test_stripes_stay_and_highlights_travel(xlmason, make):
    path = make(["n", "m"], *[[n, n] for n in (6, 5, 4, 3, 2, 1)])
    book = openpyxl.load_workbook(path)
    for cell in ["A2", "A4", "A6", "B2"]:
        book.active[cell].fill = PatternFill("solid", fgColor="FFFF00")
    book.save(path)
    sheet = openpyxl.load_workbook(edit(xlmason, path, op("sort", by="n"))).active
    assert [c.coordinate for row in sheet.rows for c in row if c.fill.patternType] == [
        "A2",
        "A4",
        "A6",
        "B7",
    ]


def test_like_blocks_are_not_guessed_between(xlmason, make):
    book = make(["a", None, "b"], [2, None, 4], [1, None, 3])
    assert "such as A1:A3 or C1:C3" in attempt(xlmason, book, op("sort", by="a"))["error"]
    assert grid(edit(xlmason, book, op("sort", by="b", range="C1:C3")))[1] == [2, None, 3]


def test_duplicates_go(xlmason, make):
    book = make(["k", "n"], ["a", 1], ["b", 2], ["A", 3], ["b", 2], ["Total", "=SUM(B2:B5)"])
    assert grid(edit(xlmason, book, op("remove_duplicates")))[3:] == [
        ["A", 3],
        ["Total", "=SUM(B2:B4)"],
    ]
    out = edit(xlmason, book, op("remove_duplicates", columns="k", keep="last"))
    assert grid(out, values=True)[1:] == [["A", 3], ["b", 2], ["Total", 5]]


def test_deleting_rows_spares_what_stands_beside_them(xlmason, make):
    book = make(["n", "m"], [1, 0, None, "keep"], [2, 5], [3, 0], [4, 5])
    out = edit(xlmason, book, op("delete_where", formula="[m]=0"))
    assert grid(out)[1:3] == [[2, 5, None, "keep"], [4, 5, None, None]]
    assert (
        "gives '#DIV/0!' in row 2"
        in attempt(xlmason, book, op("delete_where", formula="1/B2>1"))["error"]
    )


def test_copying_adjusts_references_and_brings_rules(xlmason, book):
    out = edit(xlmason, book, op("add_sheet", name="New"), op("copy", range="A1:D9", to="New!B2"))
    new = openpyxl.load_workbook(out)["New"]
    assert (new["E5"].value, new["E10"].value, new["B3"].font.b) == ("=C5*D5", "=SUM(E4:E9)", True)
    assert str(new.merged_cells) == "B2:E2" and new["B7"].hyperlink.target.endswith("/rug")
    assert (
        new.data_validations.dataValidation[0].formula1 == "C4<$B$9"
        and new.column_dimensions["B"].width == 20
    )


def test_copying_values_overlapping_and_transposed(xlmason, make):
    book = make([1, "=A1*2"], [3, "=A2*2"])
    assert grid(edit(xlmason, book, op("copy", range="A1:B2", to="A2")))[1:] == [
        [1, "=A2*2"],
        [3, "=A3*2"],
    ]
    assert column(edit(xlmason, book, op("copy", range="B:B", to="B1", what="values")), 2) == [2, 6]
    assert grid(edit(xlmason, book, op("copy", range="A1:B2", to="A4", transpose=True)))[3:] == [
        [1, 3],
        [2, 6],
    ]


def test_filling(xlmason, make):
    out = edit(
        xlmason,
        make([datetime(2026, 1, 31), 0.1, "=B1*$B$1", "x"], [], [None, None, None, "y"]),
        op("fill", range="A1:A4", unit="month"),
        op("fill", range="B1:C4", step=0.1),
        op("fill", range="D1:D4", only_blanks=True),
    )
    assert grid(out)[1] == [datetime(2026, 2, 28), 0.2, "=B2*$B$1", "x"]
    assert grid(out)[3] == [datetime(2026, 4, 30), 0.4, "=B4*$B$1", "y"]


def test_replacing(xlmason, make):
    book = make(["a Ltd.", "LTD.", 10, "n/a", '="Ltd."&C1'])
    assert grid(edit(xlmason, book, op("replace", find="Ltd.", **{"with": "Co"})))[0] == [
        "a Co",
        "Co",
        10,
        "n/a",
        '="Ltd."&C1',
    ]
    out = edit(
        xlmason,
        book,
        op("replace", find="N/A", **{"with": 0}),
        op("replace", find="1", **{"with": "2"}, in_formulas=True),
        op("replace", find=r"(\w) (\w+)\.", **{"with": r"=\2 \1"}, regex=True),
    )
    assert grid(out)[0] == ["=Ltd a", "LTD.", 10, 0, '="Ltd."&C2']
    assert openpyxl.load_workbook(out).active["A1"].data_type == "s"


def test_replacing_keeps_rich_text_and_table_names(xlmason, make, book):
    out = edit(xlmason, book, op("replace", find="Cost", **{"with": "Unit cost"}, all_sheets=True))
    assert "[Unit cost]" in grid(out, "Parts")[1][3] and grid(out, "Parts", values=True)[1][3] == 5
    out = edit(
        xlmason,
        make([CellRichText(TextBlock(InlineFont(b=True), "Due:"), " Friday")]),
        op("replace", find="Fri", **{"with": "Mon"}),
    )
    assert [str(run) for run in openpyxl.load_workbook(out, rich_text=True).active["A1"].value] == [
        "Due:",
        " Monday",
    ]


def test_clearing(xlmason, book):
    sales = openpyxl.load_workbook(
        edit(xlmason, book, op("clear", range="C3"), op("clear", range="A4:D5", what="all"))
    )["Sales"]
    assert (sales["C3"].value, sales["C3"].number_format) == (None, "$#,##0.00")
    assert (sales["C4"].value, sales["C4"].number_format, sales["A5"].comment) == (
        None,
        "General",
        None,
    )
    assert str(sales.data_validations.dataValidation[0].sqref) == "B3 B6:B8"


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "set_cell", "cell": "Data!B1", "formula": "=A1+1"},
        {"set": {"range": "B1", "value": "=A1+1"}},
        {"type": "set", "params": {"range": "B1", "value": "=A1+1"}},
    ],
)
def test_near_misses_are_understood(xlmason, make, operation):
    assert grid(edit(xlmason, make([1]), operation), values=True) == [[1, 2]]


def test_a_wrong_call_shows_the_usage_and_the_input_is_kept(xlmason, make):
    book = make([1])
    before = book.read_bytes()
    answer = attempt(xlmason, book, op("insert_rows", where=1))
    assert "`count`" in answer["usage"] and '"op":"insert_rows"' in answer["usage"]
    assert (
        xlmason.tool("edit_workbook", path="in.xlsx", operations=[op("insert_rows", row=1)])[
            "saved"
        ]
        == "in-edited.xlsx"
    )
    assert book.read_bytes() == before


def test_the_description_names_every_operation():
    source = (PROJECT / "src/tools/edit_workbook.c").read_text()
    start = source.index(".description")
    described = set(
        re.findall(
            r"\w+", source[start : source.index(".params", start)].replace('"\n        "', "")
        )
    )
    examples = "".join(path.read_text() for path in (PROJECT / "src/edit").rglob("*.c"))
    assert set(re.findall(r'\\"op\\":\\"(\w+)', examples)) - described == set()


@pytest.mark.parametrize("where", [{}, {"range": "Stock"}, {"range": "A1:B3"}])
def test_a_tables_header_cannot_be_denied(xlmason, make, where):
    book = make(["Item", "Qty"], ["Cup", 2], ["Pot", 1])
    table = op("table", range="A1:B3", name="Stock")
    adding = op("add_column", header="Twice", formula="=2", has_header=False, **where)
    assert "has a header row" in attempt(xlmason, book, table, adding)["error"]
