"""Inserting, deleting and moving lines and sheets: everything follows, or the move is refused."""

import re

import openpyxl
import pytest
from edit_books import FIRST, add_pivot, attempt, column, edit, grid, op, part, patch, plain, rich
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")


@pytest.fixture
def book(tmp_path):
    return rich(tmp_path / "in.xlsx")


def rules(sheet):
    return {str(group.sqref): group.rules[0].formula[0] for group in sheet.conditional_formatting}


def test_everything_follows_an_insert(xlmason, book):
    out = edit(xlmason, book, op("insert_rows", row=4, count=2), op("insert_columns", column="B"))
    after = openpyxl.load_workbook(out)
    sales = after["Sales"]
    assert [sales["E11"].value, sales["C11"].value] == ["=SUM(E3:E10)", "=SUM(C3:C10)"]
    assert column(out, 1, sheet="My summary")[:3] == [
        "=Sales!E11",
        "=SUM(Sales!C:C)",
        "=SUM(Sales!6:6)",
    ]
    assert column(out, 5, values=True)[2:] == [58.5, None, None, 120, 40.5, 120, 42, 55, 436]
    assert column(out, 1, sheet="My summary", values=True) == [436, 54, 241, 27, 43]
    assert after.defined_names["Units"].attr_text == "Sales!$C$3:$C$10"
    assert after["My summary"]["C1"].hyperlink.location == "Sales!E11"
    assert (str(sales.merged_cells), sales.auto_filter.ref) == ("A1:E1", "A2:E10")
    assert sales.print_area.endswith("$A$1:$E$11") and sales.row_breaks.brk[0].id == 8
    assert sales["A7"].comment.text == "Blue ink" and sales["A8"].hyperlink.target.endswith("/rug")
    rule = sales.data_validations.dataValidation[0]
    assert (str(rule.sqref), rule.formula1) == ("C3:C10", "C3<$C$11")
    assert rules(sales) == {"A3:E10": "$E3>50"}
    assert sales.column_dimensions["E"].width == 14
    for text in ["Sales!$A$3:$A$10<", ">I3:I10<", "Sales!C6:E6<", ">H6<"]:
        assert text in part(out)
    assert "!$E$3:$E$10<" in part(out, "xl/charts/chart1.xml")
    assert re.search(r"col>10<.*row>13<", part(out, "xl/drawings/drawing1.xml"))
    assert re.search(r"Row>6<", part(out, "xl/drawings/commentsDrawing1.vml"))


def test_frozen_panes_follow(xlmason, book):
    out = edit(xlmason, book, op("insert_rows", row=1, count=2), op("delete_columns", column=1))
    assert openpyxl.load_workbook(out)["Sales"].freeze_panes == "A5"


def test_a_delete_shrinks_ranges_and_reports_broken_references(xlmason, book):
    answer = attempt(xlmason, book, op("delete_rows", row="4:5,8"))
    out = book.with_name("out.xlsx")
    assert column(out, 4, values=True)[2:] == [58.5, 120, 42, 220.5]
    assert grid(out)[-1][3] == "=SUM(D3:D5)"
    assert (
        "#REF!" in answer["done"][0]
        and column(out, 1, sheet="My summary")[2] == "=SUM(Sales!#REF!)"
    )
    assert "formula_error" in [finding["code"] for finding in answer["new_findings"]]
    assert "Blue ink" not in part(out, "xl/comments/comment1.xml") and "sparkline" not in part(out)


def test_a_shared_running_total_splits_at_an_insert(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [1, "=A1"], *[[n, f"=B{n - 1}+A{n}"] for n in range(2, 7)])
    first = '<f t="shared" ref="B2:B6" si="0">B1+A2</f>'
    patch(
        book,
        {
            FIRST: lambda text: re.sub(
                r"<f>B\d\+A\d</f>", '<f t="shared" si="0"/>', text.replace("<f>B1+A2</f>", first)
            )
        },
    )
    out = edit(xlmason, book, op("insert_rows", row=4))
    assert column(out, 2, values=True) == [1, 3, 6, None, 10, 15, 21]
    assert column(out, 2)[4:] == ["=B3+A5", "=B5+A6", "=B6+A7"]


def test_new_lines_look_like_the_data(xlmason, book):
    out = edit(xlmason, book, op("insert_rows", row=3), op("insert_columns", column="E"))
    sales = openpyxl.load_workbook(out)["Sales"]
    assert not sales["A3"].font.b and sales["C3"].number_format == "$#,##0.00"
    assert sales["E2"].font.b and sales["E5"].number_format == "$#,##0.00"
    assert rules(sales) == {"A3:E9": "$D3>50"}


def test_moved_lines_keep_their_results(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("move_rows", row=3, before=9),
        op("move_columns", column="Net", before="B"),
    )
    assert grid(out, values=True)[7][:4] == ["Lamp", 58.5, 3, 19.5]
    assert grid(out)[8][:3] == ["Total", "=SUM(B3:B8)", "=SUM(C3:C8)"]
    assert openpyxl.load_workbook(out)["Sales"].column_dimensions["B"].width == 14


def test_a_moved_range_takes_its_references_along(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [1, "=A1+A2", 9], [2, "=SUM(A1:A2)", "=C1"])
    out = edit(xlmason, book, op("move_range", range="A1:B1", to="C1"))
    assert grid(out) == [[None, None, 1, "=C1+A2"], [2, "=SUM(A1:A2)", "=#REF!", None]]


def test_cells_shift_within_their_columns(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [1, "x"], [2, "y"], ["=SUM(A1:A2)", "=A2"])
    assert grid(edit(xlmason, book, op("insert_cells", range="A2"))) == [
        [1, "x"],
        [None, "y"],
        [2, "=A3"],
        ["=SUM(A1:A3)", None],
    ]
    assert grid(edit(xlmason, book, op("delete_cells", range="A1", shift="left")))[0][0] == "x"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("A2>A1", {"A2:A7": "A2>A1"}), ("A2>A22", {"A2:A4": "A2>A23", "A5:A7": "A5>A25"})],
)
def test_a_rule_splits_only_where_its_cells_need_it(xlmason, tmp_path, formula, expected):
    book = openpyxl.Workbook()
    book.active.conditional_formatting.add("A2:A6", FormulaRule([formula], font=Font(b=True)))
    book.save(tmp_path / "in.xlsx")
    found = rules(
        openpyxl.load_workbook(edit(xlmason, tmp_path / "in.xlsx", op("insert_rows", row=4))).active
    )
    assert found == expected


def test_tables_gain_and_lose_columns(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("insert_columns", sheet="Parts", column=2),
        op("insert_rows", sheet="Parts", row=3),
    )
    table = openpyxl.load_workbook(out)["Parts"].tables["Stock"]
    assert (table.ref, table.autoFilter.ref) == ("A1:E5", "A1:E5")
    assert (
        table.column_names == grid(out, "Parts")[0] == ["Part", "Column1", "Count", "Cost", "Worth"]
    )
    assert column(out, 5, sheet="Parts", values=True) == ["Worth", 5, 0, 8, 30]
    out = edit(xlmason, book, op("delete_columns", sheet="Parts", column="Worth"))
    assert column(out, 1, sheet="My summary")[4] == "=SUM(#REF!)"
    out = edit(xlmason, book, op("delete_rows", sheet="Parts", row="1:4"))
    assert not openpyxl.load_workbook(out)["Parts"].tables


def test_pivot_tables_and_their_sources_follow(xlmason, book):
    operations = (
        op("insert_rows", row=5),
        op("insert_rows", sheet="My summary", row=1),
        op("rename_sheet", sheet="Sales", name="Q1"),
    )
    assert "error" not in attempt(xlmason, add_pivot(book), *operations)
    assert 'ref="A2:D9" sheet="Q1"' in part(book.with_name("out.xlsx"), "xl/cache.xml")
    assert 'ref="E4:F7"' in part(book.with_name("out.xlsx"), "xl/pivot.xml")


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (op("insert_rows", sheet="My summary", row=5), "pivot table ByItem"),
        (op("delete_rows", row="2:8"), "pivot table's source"),
        (op("delete_sheet", sheet="Sales"), "source of a pivot table"),
        (op("delete_rows", sheet="Parts", row=1), "header row"),
        (op("delete_rows", sheet="Parts", row="2:4"), "one data row"),
        (op("move_range", sheet="Parts", range="A1:B2", to="H1"), "table Stock"),
        (op("move_columns", column="B", before="G"), "merged cells A1:D1"),
        (op("insert_rows", row=2, count=1048570, like="none"), "off the sheet"),
        (op("insert_rows", row=0), "not a row"),
        (op("delete_columns", column="Prize"), "did you mean 'Price'"),
        (op("rename_sheet", sheet="Sales", name="parts"), "already a sheet"),
    ],
)
def test_refusals_name_their_cause_and_save_nothing(xlmason, book, operation, cause):
    assert (
        cause
        in attempt(xlmason, add_pivot(book), op("set", range="A20", value=1), operation)["error"]
    )
    assert not book.with_name("out.xlsx").exists()


def test_arrays_move_whole_and_spills_are_calculated_again(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [1, ArrayFormula("B1:B2", "=A1:A2*2")], [2])
    assert "array formula in B1:B2" in attempt(xlmason, book, op("insert_rows", row=2))["error"]
    assert 'ref="B2:B3">A2:A3*2<' in part(edit(xlmason, book, op("insert_rows", row=1)))
    xlmason.lua("""local sheet = xlmason.new():add_sheet("S")
        sheet:set("A1", "=SEQUENCE(3)"); assert(sheet:get("A3") == 3)
        sheet:insert_rows(2); assert(sheet:get("A3") == 3 and sheet:get("A4") == nil)""")


def test_a_reference_across_sheets_is_not_left_behind(xlmason, tmp_path):
    book = plain(
        tmp_path / "in.xlsx", ["=SUM(Jan:Mar!A2)"], Jan=[[0], [1]], Feb=[[0], [2]], Mar=[[0], [4]]
    )
    assert (
        "across several sheets"
        in attempt(xlmason, book, op("insert_rows", sheet="Feb", row=1))["error"]
    )
    out = edit(
        xlmason, book, op("insert_rows", sheet="Feb", row=3), op("delete_sheet", sheet="Jan")
    )
    assert (grid(out), grid(out, values=True)) == ([["=SUM(Feb:Mar!A2)"]], [[6]])
    assert grid(edit(xlmason, book, op("move_sheet", sheet="Feb", position=4)), values=True) == [
        [5]
    ]


def test_a_macro_function_keeps_its_stored_value(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", ["Title"], [2, "=MyMacro(A2)"])
    patch(book, {FIRST: lambda text: re.sub(r"<v ?/>|<v></v>", "<v>7</v>", text)})
    assert grid(edit(xlmason, book, op("insert_rows", row=1)), values=True)[2] == [2, 7]


def test_sheets_are_renamed_everywhere(xlmason, book):
    out = edit(xlmason, book, op("rename_sheet", sheet="Sales", name="Q1 '26"))
    assert column(out, 1, sheet="My summary")[0] == "='Q1 ''26'!D9"
    for name in [FIRST, "xl/worksheets/sheet2.xml", "xl/workbook.xml", "xl/charts/chart1.xml"]:
        assert not re.search("Sales'?!", part(out, name))


def test_a_copied_sheet_stands_on_its_own(xlmason, book):
    out = edit(
        xlmason,
        book,
        op("copy_sheet", sheet="Sales", name="Twin"),
        op("copy_sheet", sheet="Parts"),
        op("set", sheet="Parts (2)", range="B2", value=100),
        op("delete_sheet", sheet="Sales"),
    )
    after = openpyxl.load_workbook(out)
    assert after.sheetnames == ["Twin", "My summary", "Parts", "Parts (2)"]
    assert after["Twin"]["A5"].comment.text == "Blue ink" and after["Twin"][
        "A6"
    ].hyperlink.target.endswith("/rug")
    assert after["Twin"]._charts[0].series[0].val.numRef.f == "Twin!$D$3:$D$8"
    assert after["Twin"].print_area == "'Twin'!$A$1:$D$9"
    assert [grid(out, name, values=True)[1][3] for name in ("Parts", "Parts (2)")] == [5, 50]
    assert column(out, 1, sheet="My summary", values=True)[:4] == ["#REF!"] * 4


def test_the_last_visible_sheet_stays(xlmason, tmp_path):
    book = plain(tmp_path / "in.xlsx", [1])
    assert "one visible sheet" in attempt(xlmason, book, op("delete_sheet", sheet="Data"))["error"]


def test_only_the_fixed_edges_of_a_name_follow(xlmason, tmp_path):
    book = openpyxl.load_workbook(plain(tmp_path / "in.xlsx", [1], [2], [4, "=SUM(SoFar)*10+Here"]))
    for name, text in {"SoFar": "Data!$A$1:$A1", "Here": "Data!$A1"}.items():
        book.defined_names[name] = DefinedName(name, attr_text=text)
    book.save(tmp_path / "in.xlsx")
    xlmason.lua("""local sheet = xlmason.open("in.xlsx"):sheet()
        sheet:insert_rows(1, 2)
        sheet:set("A1", 100)
        sheet:insert_columns(1)
        assert(sheet:get("C5") == 74)""")


def test_a_split_rule_is_joined_again(xlmason, tmp_path):
    book = openpyxl.Workbook()
    book.active.conditional_formatting.add("A2:A6", FormulaRule(["A2>A22"], font=Font(b=True)))
    book.save(tmp_path / "in.xlsx")
    out = edit(xlmason, tmp_path / "in.xlsx", op("insert_rows", row=4), op("delete_rows", row=4))
    assert rules(openpyxl.load_workbook(out).active) == {"A2:A6": "A2>A22"}


def test_notes_follow_beside_a_button_with_a_line_break(xlmason, book):
    drawing = "xl/drawings/commentsDrawing1.vml"
    patch(book, {drawing: lambda text: text.replace("</xml>", "<div>Run<br>now</div></xml>")})
    assert "Row>5<" in part(edit(xlmason, book, op("insert_rows", row=1)), drawing)


def test_a_header_set_from_lua_renames_its_column(xlmason, book):
    xlmason.lua("""local sheet = xlmason.open("in.xlsx"):sheet("Parts")
        sheet:set("C1", '="Unit "&"cost"')
        assert(sheet:formula("D2"):find("[Unit cost]", 1, true) and sheet:get("D2") == 5)""")
