"""The operations that format cells and add objects, on a workbook from another producer."""

import base64
import datetime
import hashlib
import json
import re
import zipfile

import pytest
from composed import findings, parts, schema_errors
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.styles.colors import Color
from PIL import Image


@pytest.fixture
def apply(xlmason):
    """Applies operations to in.xlsx, and gives the result as openpyxl reads it, or the error."""
    book = Workbook()
    sheet = book.active
    sheet.title = "My data"
    sheet.append(["Region", "Units", "Revenue", "Margin"])
    for row, region in enumerate(["North", "South", "East", "West"], 2):
        sheet.append([region, row * 10, f"=B{row}*3", row / 10])
        sheet.cell(row, 4).number_format = "0%"
    sheet.append(["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"])
    sheet["A2"].font = Font(name="Georgia", size=13, color=Color(theme=4, tint=-0.25))
    book.create_sheet("Other")
    book.save(xlmason.folder / "in.xlsx")
    Image.new("RGB", (40, 20)).save(xlmason.folder / "logo.png")
    Image.new("RGB", (30, 60)).save(xlmason.folder / "photo.jpg")

    def run(*operations, path="in.xlsx"):
        answer = xlmason.tool(
            "edit_workbook", path=path, output_path="out.xlsx", operations=operations
        )
        if "error" in answer:
            return answer["error"]
        before = set(schema_errors(xlmason.folder / path))
        assert set(schema_errors(xlmason.folder / "out.xlsx")) <= before
        assert [
            f for f in findings(xlmason, "out.xlsx") if f["code"] in ("corrupt", "overlap")
        ] == []
        return load_workbook(xlmason.folder / "out.xlsx", rich_text=True)

    return run


def op(operation, /, **arguments):
    return {"op": operation, **arguments}


def part(xlmason, name):
    return parts(xlmason.folder / "out.xlsx")[name].decode()


def test_set(apply):
    sheet = apply(
        op("set", range="E2:E5", value="=B2*2", format="0.0"),
        op("set", range="F1", rows=[["a", 1], [True, "=G1"]]),
        op("set", range="H1:H2", value=["=x", "007"], **{"as": "text"}),
        op("set", range="I1", value="2026-03-31", **{"as": "date"}),
        op("set", range="A5"),
        op("rich_text", cell="A3", runs=[{"text": "a <", "bold": True}, {"text": " b"}]),
    ).active
    assert sheet["E5"].number_format == "0.0" and sheet["A5"].value is None
    assert [sheet[cell].value for cell in ("E2", "F2", "G2", "H2")] == ["=B2*2", True, "=G1", "007"]
    assert sheet["H1"].data_type == "s" and sheet["I1"].value == datetime.datetime(2026, 3, 31)
    assert [(run.text, run.font.b) for run in sheet["A3"].value] == [("a <", True), (" b", False)]


def test_style_changes_only_what_it_names(apply, xlmason):
    bold = op("style", range="A2:B3", bold=True, fill="#17E", outline="thin", rotation=-45)
    sheet = apply(
        bold, op("style", range="F:G", format="0.00"), op("style", range="9", italic=True)
    ).active
    font = sheet["A2"].font
    assert (font.b, font.name, font.sz, font.color.theme) == (True, "Georgia", 13, 4)
    assert sheet["B3"].fill.fgColor.rgb == "FF1177EE" and sheet["B3"].alignment.textRotation == 135
    assert (sheet["B3"].border.right.style, sheet["A3"].border.right) == (
        "thin",
        sheet["C3"].border.right,
    )
    assert sheet.column_dimensions["F"].number_format == "0.00" and sheet.row_dimensions[9].font.i
    styles = part(xlmason, "xl/styles.xml")
    apply(bold, path="out.xlsx")
    assert part(xlmason, "xl/styles.xml") == styles


def test_a_workbook_without_styles_gets_them(apply, xlmason):
    with zipfile.ZipFile(xlmason.folder / "bare.xlsx", "w") as bare:
        for name, content in parts(xlmason.folder / "in.xlsx").items():
            if "styles" not in name:
                bare.writestr(name, re.sub(rb'<\w+ [^>]*styles.xml[^>]*>| s="\d+"', b"", content))
    sheet = apply(op("style", range="A1", fill="red"), path="bare.xlsx").active
    assert sheet["A1"].fill.fgColor.rgb == "FFFF0000" and sheet["B1"].fill.patternType is None


def test_layout_and_view(apply):
    book = apply(
        op("merge", range="F1:G2"),
        op("merge", range="F4:G4"),
        op("unmerge", range="G4"),
        op("set", range="A3", value="A rather long name for a region"),
        op("fit", range="A"),
        op("column_width", columns="B:C", width=20),
        op("row_height", rows=1, height=30),
        op("hide", range="H"),
        op("group", range="8:9", collapsed=True),
        op("freeze", cell="B2"),
        op("filter", range="A1", column="Region", show=["north", "West"]),
        op(
            "print_setup",
            fit_width=1,
            repeat_rows="1",
            area="A1:D6",
            footer="R&D|{page}",
            breaks=[4],
        ),
        op("view", gridlines=False, tab_color="green", zoom=80, visibility="hidden"),
    )
    sheet = book["My data"]
    assert str(sheet.merged_cells) == "F1:G2" and 25 < sheet.column_dimensions["A"].width < 35
    assert (sheet.column_dimensions["B"].width, sheet.row_dimensions[1].height) == (20, 30)
    assert sheet.column_dimensions["H"].hidden and sheet.row_dimensions[10].collapsed
    assert [row for row in range(1, 11) if sheet.row_dimensions[row].hidden] == [3, 4, 8, 9]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:D5")
    assert (sheet.print_title_rows, sheet.oddFooter.right.text) == ("$1:$1", "&P")
    assert (sheet.sheet_state, book.active.title) == ("hidden", "Other")


def test_tables_names_and_rules(apply):
    book = apply(
        op("table", range="A1:D5", name="Sales"),
        op("set", range="F1", value="=SUM(Sales[Units])"),
        op("set", range="B1", value="Pieces"),
        op("define_name", name="First", refers_to="B2"),
        op("validation", range="A2:A9", list=["North", 'The "South"']),
        op("validation", range="A4", type="date", min="2026-01-01", prompt="When?"),
        op("validation", sheet="Other", range="A1", source="Sales[Region]"),
    )
    sheet = book["My data"]
    assert sheet.tables["Sales"].column_names[1] == "Pieces"
    assert sheet["F1"].value == "=SUM(Sales[Pieces])"
    assert book.defined_names["First"].value == "'My data'!$B$2"
    assert [(str(rule.sqref), rule.formula1) for rule in sheet.data_validations.dataValidation] == [
        ("A2:A3 A5:A9", '"North,The ""South"""'),
        ("A4", "46023"),
    ]
    assert book["Other"].data_validations.dataValidation[0].formula1 == "'My data'!$A$2:$A$5"


def test_a_range_from_a_name_to_a_cell_does_not_become_a_span_of_sheets(apply):
    book = apply(
        op("define_name", sheet="Other", name="Start", refers_to="B2"),
        op("define_name", sheet="Other", name="Block", refers_to="Start:B9"),
        op("define_name", sheet="Other", name="Plain", refers_to="INDEX(B1:B5,2):B9"),
    )
    assert book.defined_names["Plain"].value == "INDEX(Other!$B$1:$B$5,2):Other!$B$9"
    assert book.defined_names["Block"].value == "Start:'Other'!$B$9"


def test_conditional_formats(apply):
    rules = [
        {"is": "between", "value": [1, "=$B$2"], "fill": "yellow", "format": "0.000"},
        {"formula": "=XOR($B2>1)", "bold": True},
        {"text": "or"},
        {"type": "scale"},
        {"type": "bars", "at": [0, 100]},
        {"icons": "4Arrows", "at": [1, 2, 3]},
        *({"type": kind} for kind in ("bottom", "below_average", "duplicate", "blank", "error")),
    ]
    sheet = apply(*(op("conditional_format", range="B2:B5", **rule) for rule in rules)).active
    found = sheet.conditional_formatting["B2:B5"]
    assert [rule.priority for rule in found] == list(range(1, len(rules) + 1))
    assert found[0].formula == ["1", "$B$2"] and found[0].dxf.fill.bgColor.rgb == "FFFFFF00"
    assert found[1].formula == ["_xlfn.XOR($B2>1)"]
    assert [threshold.val for threshold in found[5].iconSet.cfvo] == [0, 1, 2, 3]


def test_links_comments_images_and_protection(apply, xlmason):
    book = load_workbook(xlmason.folder / "in.xlsx")
    book.active["A1"].comment = Comment("old", "Ann")
    book.active["B1"].comment = Comment("kept", "Ann")
    book.save(xlmason.folder / "in.xlsx")
    book = apply(
        op("link", cell="F1", to="https://example.com/a b#top", text="Site"),
        op("link", cell="F2", to="Other"),
        op("comment", cell="A1", text="new & <improved>"),
        op("comment", sheet="Other", cell="C3", text="first", author="Bo"),
        op("image", path="logo.png", width=80),
        op("image", path="photo.jpg"),
        op("protect", password="pw", allow=["sort"]),
        op("protect_workbook"),
    )
    sheet = book["My data"]
    assert (sheet["F1"].hyperlink.target, sheet["F2"].hyperlink.location) == (
        "https://example.com/a%20b",
        "Other!A1",
    )
    assert [sheet[cell].comment.text for cell in ("A1", "B1")] == ["new & <improved>", "kept"]
    assert book["Other"]["C3"].comment.author == "Bo" and book.security.lockStructure
    assert [image.format for image in sheet._images] == ["png", "jpeg"]
    assert 'cx="762000" cy="381000"' in part(xlmason, "xl/drawings/drawing1.xml")
    lock = sheet.protection
    digest = hashlib.sha512(base64.b64decode(lock.saltValue) + "pw".encode("utf-16-le")).digest()
    for number in range(lock.spinCount):
        digest = hashlib.sha512(digest + number.to_bytes(4, "little")).digest()
    assert base64.b64decode(lock.hashValue) == digest and not lock.sort


def test_a_chart_needs_no_arguments(apply, xlmason):
    chart = apply(op("chart")).active._charts[0]
    assert [s.val.numRef.f for s in chart.series] == ["'My data'!$B$2:$B$5", "'My data'!$C$2:$C$5"]
    assert [point.v for point in chart.series[1].val.numRef.numCache.pt] == [
        60,
        90,
        120,
        150,
    ]
    markup = part(xlmason, "xl/charts/chart1.xml")
    assert "Units, Revenue and Margin by Region" in markup
    assert "<c:lineChart>" in markup and markup.count("<c:valAx>") == 2


def test_every_kind_of_chart_is_valid_and_placed_clear(apply):
    kinds = ["column", "bar", "line", "area", "pie", "doughnut", "scatter"]
    charts = [
        op("chart", data="A1:C6", type=kind, labels=True, stacked=kind == "bar") for kind in kinds
    ]
    book = apply(
        *charts, op("chart", sheet="Other", data="'My data'!A1:C5", by_rows=True, percent=True)
    )
    assert [chart.tagname[:-5] for chart in book.active._charts] == ["bar", *kinds[1:]]
    assert len(book["Other"]._charts[0].series) == 4


def test_only_new_charts_get_fresh_values(apply, xlmason):
    book = load_workbook(xlmason.folder / "in.xlsx")
    chart = BarChart()
    chart.add_data(Reference(book.active, 2, 2, 2, 5))
    book.active.add_chart(chart, "F1")
    book.save(xlmason.folder / "in.xlsx")
    apply(op("chart", data="A1:C5"), op("set", range="B2", value=1111))
    assert "<c:v>3333</c:v>" in part(xlmason, "xl/charts/chart2.xml")
    old = parts(xlmason.folder / "in.xlsx")["xl/charts/chart1.xml"].decode()
    assert part(xlmason, "xl/charts/chart1.xml") == old


def test_what_was_added_can_be_removed(apply, xlmason):
    added = {
        "chart": op("chart"),
        "image": op("image", path="logo.png"),
        "link": op("link", cell="A8", to="https://example.com"),
        "comment": op("comment", cell="A1", text="note"),
        "validation": op("validation", range="B2:B5", min=0),
        "conditional_format": op("conditional_format", range="B2:B5", type="bars"),
        "sparkline": op("sparkline", range="E2:E5", data="B2:D5"),
        "table": op("table", range="A1:D5"),
        "freeze": op("freeze", cell="A2"),
        "protection": op("protect"),
    }
    apply(*added.values())
    assert "!B5:D5</xm:f>" in part(xlmason, "xl/worksheets/sheet1.xml")
    sheet = apply(*(op("remove", what=what) for what in added), path="out.xlsx").active
    assert sheet["A1"].comment is None
    left = "hyperlink|dataValidation|conditionalFormatting|extLst|tablePart|<pane|sheetProtection"
    assert not re.search(left, part(xlmason, "xl/worksheets/sheet1.xml"))
    assert not re.search(
        "charts/|media/|tables/", json.dumps(list(parts(xlmason.folder / "out.xlsx")))
    )


TABLE = op("table", range="A1:D5", name="Sales")


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ([op("merge", range="F1:G2"), op("merge", range="G2:H3")], "overlaps the merged cells"),
        ([op("merge", range="A1:B1")], "hide the value in B1"),
        ([TABLE, op("table", range="D1:E5")], "overlaps table"),
        ([TABLE, op("filter", range="A1:D5")], "its own filter"),
        ([TABLE, op("define_name", name="sales", refers_to="A1")], "a table is called"),
        (
            [TABLE, op("set", range="F1", value="=SUM(Sales[Units])"), op("remove", what="table")],
            "F1",
        ),
        ([op("table", range="A1:E5")], "E1 is empty"),
        ([op("define_name", name="A1", refers_to="B2")], "refuses the name"),
        ([op("validation", range="A1", list=["x" * 100] * 3)], "255"),
        ([op("validation", range="A1", list=["a, b"])], "comma"),
        ([op("style", range="A1", format="0;0;0;0;0")], "number format"),
        ([op("style", range="A1", size=500)], "409"),
        ([op("style", range="A1", fill="reddish")], "not a colour"),
        ([op("set", range="A:A", value=1)], "name the rows"),
        ([op("set", range="A1:B1", value=[1, 2, 3])], "do not fit"),
        ([op("conditional_format", range="A1", formula="=SUM(")], "^"),
        ([op("link", cell="A1", to="javascript:alert(1)")], "https://"),
        ([op("image", path="in.xlsx")], "not a PNG"),
        ([op("chart", sheet="Other")], "no numbers"),
        ([op("chart", categories="A2:A3", series=[{"values": "B2:B5"}])], "2 categories for 4"),
        ([op("view", visibility="hidden"), op("view", sheet="Other", visibility="hidden")], "last"),
    ],
)
def test_what_excel_would_repair_is_refused(apply, operations, message):
    assert message in apply(*operations)


def test_a_link_or_a_rule_replaces_an_earlier_one_among_many(xlmason):
    xlmason.lua("""local book = xlmason.new()
        local sheet = book:add_sheet("A")
        for round = 1, 2 do
            for row = 1, 3 do
                sheet:link("A" .. row, "https://example.com/" .. round)
                sheet:validation("B" .. row, {list = {"v" .. round}})
                sheet:define_name("n_" .. row, "C" .. round)
            end
        end
        sheet:insert_rows(1, 5)
        sheet:validation("B7", {list = {"v3"}})
        book:save("a.xlsx")""")
    book = load_workbook(xlmason.folder / "a.xlsx")
    rules = {str(rule.sqref): rule.formula1 for rule in book["A"].data_validations.dataValidation}
    assert rules == {"B6": '"v2"', "B7": '"v3"', "B8": '"v2"'}
    assert len(book["A"].data_validations.dataValidation) == 3
    assert parts(xlmason.folder / "a.xlsx")["xl/worksheets/sheet1.xml"].count(b"<hyperlink ") == 3
    assert [name.attr_text for name in book.defined_names.values()] == ["A!$C$7"] * 3
