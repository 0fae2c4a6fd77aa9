"""`xlmason render`: pictures are read back, and their pixels compared with what the file says."""

import pytest
from openpyxl import Workbook, chart
from openpyxl.drawing.image import Image as Placed
from openpyxl.formatting import rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet.table import Table, TableStyleInfo
from PIL import Image, ImageChops

WHITE, RED, GREEN = (255, 255, 255), (255, 0, 0), (0, 255, 0)
ACCENTS = [(0x4F, 0x81, 0xBD), (0xC0, 0x50, 0x4D)]
COLUMN, ROW = 70, 20


def new_sheet(rows=()):
    sheet = Workbook().active
    sheet.sheet_view.showGridLines = False
    for letter in "ABCDEF":
        sheet.column_dimensions[letter].width = 10
    for row in rows:
        sheet.append(row)
    return sheet


def draw(xlmason, sheet, cells=None):
    sheet.parent.save(xlmason.folder / "book.xlsx")
    options = ["--range", cells] if cells else []
    xlmason("render", "book.xlsx", "--zoom", 100, "--no-headings", *options, "-o", "out.png")
    with Image.open(xlmason.folder / "out.png") as picture:
        return picture.convert("RGB")


def corner(picture, column, row):
    return picture.getpixel((column * COLUMN + 3, row * ROW + 2))


def ink(picture):
    """The box around all that is not white."""
    return ImageChops.difference(picture, Image.new("RGB", picture.size, WHITE)).getbbox()


def area(picture, color):
    return {c: count for count, c in picture.getcolors(1 << 24)}.get(color, 0)


def test_fills_merges_and_borders_lie_where_excel_puts_them(xlmason):
    sheet = new_sheet()
    sheet["A1"].fill = PatternFill("solid", fgColor="FF0000")
    sheet.merge_cells("A1:B2")
    sheet["C3"].border = Border(top=Side("thick", color="00FF00"))
    picture = draw(xlmason, sheet, "A1:D4")
    assert picture.size == (4 * COLUMN, 4 * ROW)
    assert area(picture, RED) == pytest.approx(2 * COLUMN * 2 * ROW, abs=10)
    assert picture.getpixel((2 * COLUMN + 30, 2 * ROW - 1)) == GREEN


def test_text_runs_on_only_into_empty_cells(xlmason):
    sheet = new_sheet([["A text that is much wider than its cell"]])
    assert ink(draw(xlmason, sheet, "A1:F1"))[2] > 2 * COLUMN
    sheet["B1"] = " "
    assert ink(draw(xlmason, sheet, "A1:F1"))[2] <= COLUMN


def test_wrapped_and_turned_text_makes_its_row_taller(xlmason):
    sheet = new_sheet([["Several words that wrap"]])
    for alignment in Alignment(wrap_text=True), Alignment(text_rotation=90):
        sheet["A1"].alignment = alignment
        _, top, right, bottom = ink(draw(xlmason, sheet, "A1:C1"))
        assert bottom - top > 2 * ROW and right <= COLUMN


def test_numbers_stand_right_in_their_format_and_colour(xlmason):
    sheet = new_sheet([["=2-7"]])
    sheet["A1"].number_format = "0;[Red]0"
    sheet["A1"].font = Font(size=40, bold=True)
    picture = draw(xlmason, sheet, "A1")
    assert ink(picture)[0] > COLUMN / 2 and area(picture, RED) > 50


def test_right_to_left_text_and_sheets(xlmason):
    sheet = new_sheet([["שלום"]])
    assert ink(draw(xlmason, sheet, "A1"))[0] > COLUMN / 3
    sheet.sheet_view.rightToLeft = True
    assert ink(draw(xlmason, sheet, "A1:C1"))[0] > 2 * COLUMN


RULES = [
    ({"type": "cellIs", "operator": "between", "formula": ["2", "5"]}, [1, 2]),
    ({"type": "expression", "formula": ["MOD(ROW(),2)=1"]}, [0, 2, 4]),
    ({"type": "top10", "rank": 1}, [3]),
    ({"type": "aboveAverage", "aboveAverage": False}, [0]),
    ({"type": "duplicateValues"}, [1, 2]),
    ({"type": "containsText", "text": "LAT"}, [4]),
    ({"type": "containsBlanks"}, [5]),
]


@pytest.mark.parametrize(("settings", "rows"), RULES)
def test_conditional_formats_fire_on_the_right_cells(xlmason, settings, rows):
    sheet = new_sheet([[1], [5], [5], [8], ["late"]])
    red = DifferentialStyle(fill=PatternFill(bgColor="FF0000"))
    sheet.conditional_formatting.add("A1:A6", rule.Rule(dxf=red, **settings))
    picture = draw(xlmason, sheet, "A1:A6")
    assert [row for row in range(6) if corner(picture, 0, row) == RED] == rows


def test_scales_bars_and_icons(xlmason):
    sheet = new_sheet([[n, n, n] for n in (0, 5, 10)])
    add = sheet.conditional_formatting.add
    add("A1:A3", rule.ColorScaleRule("min", None, "FF0000", end_type="max", end_color="00FF00"))
    add("B1:B3", rule.DataBarRule("min", None, "max", None, "0000FF", showValue=False))
    add("C1:C3", rule.IconSetRule("3TrafficLights1", "percent", [0, 33, 67]))
    picture = draw(xlmason, sheet, "A1:C3")
    assert (corner(picture, 0, 0), corner(picture, 0, 2)) == (RED, GREEN)
    bars = [ink(picture.crop((COLUMN, r * ROW, 2 * COLUMN, (r + 1) * ROW)))[2] for r in range(3)]
    assert bars[0] < bars[1] < bars[2]
    low, high = (picture.getpixel((2 * COLUMN + 10, row * ROW + 10)) for row in (0, 2))
    assert low[0] > low[1] and high[1] > high[0]


def test_a_table_style_colours_the_header_and_the_bands(xlmason):
    sheet = new_sheet([["N"], [1], [2]])
    style = TableStyleInfo("TableStyleMedium2", showRowStripes=True)
    sheet.add_table(Table(displayName="Numbers", ref="A1:A3", tableStyleInfo=style))
    header, first, second = (corner(draw(xlmason, sheet), 0, row) for row in range(3))
    assert header == ACCENTS[0] and first != WHITE and second == WHITE


@pytest.mark.parametrize("name", ["logo.png", "logo.jpeg"])
def test_images(xlmason, name):
    Image.new("RGB", (50, 30), "black").save(xlmason.folder / name)
    sheet = new_sheet()
    sheet.add_image(Placed(xlmason.folder / name), "B2")
    assert ink(draw(xlmason, sheet)) == (COLUMN, ROW, COLUMN + 50, ROW + 30)


def charted(kind, **settings):
    sheet = new_sheet([[10, 30], [30, 90], [20, 60]][: 2 if kind is chart.PieChart else 3])
    plot = kind()
    plot.legend = None
    for name, value in settings.items():
        setattr(plot, name, value)
    plot.add_data(chart.Reference(sheet, 1, 1, 2, sheet.max_row))
    sheet.add_chart(plot, "A4")
    return sheet


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (chart.BarChart, {}),
        (chart.BarChart, {"type": "bar", "grouping": "stacked", "overlap": 100}),
        (chart.AreaChart, {"grouping": "percentStacked"}),
        (chart.PieChart, {}),
    ],
)
def test_chart_areas_are_in_proportion_to_the_data(xlmason, kind, settings):
    picture = draw(xlmason, charted(kind, **settings))
    assert area(picture, ACCENTS[1]) / area(picture, ACCENTS[0]) == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("kind", [chart.LineChart, chart.DoughnutChart, chart.RadarChart])
def test_other_charts_show_each_colour(xlmason, kind):
    picture = draw(xlmason, charted(kind))
    assert all(area(picture, color) > 20 for color in ACCENTS)


def test_what_is_left_out_is_said(xlmason):
    sheet = charted(chart.SurfaceChart)
    sheet["A5000"] = "far"
    sheet.parent.save(xlmason.folder / "book.xlsx")
    said = xlmason("render", "book.xlsx", "-o", "out.png").stderr
    assert "too large for one picture" in said and "cannot be drawn" in said
    with Image.open(xlmason.folder / "out.png") as picture:
        assert max(picture.size) < 2100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sheet", "Shet", "-o", "out.png"], "Sheet"),
        (["--zoom", "900", "-o", "out.png"], "25 to 400"),
        (["-o", "book.xlsx"], ".png"),
    ],
)
def test_wrong_usage_carries_its_fix(xlmason, options, message):
    new_sheet([[1]]).parent.save(xlmason.folder / "book.xlsx")
    assert message in xlmason("render", "book.xlsx", *options, status=2).stderr


def test_a_large_picture_that_a_model_reads_is_scaled_down(xlmason):
    xlmason.lua('local b = xlmason.new(); b:add_sheet("A"):set("A1", 1); b:save("a.xlsx")')
    xlmason("render", "a.xlsx", "--range", "A1:BZ9", "-o", "wide.png")
    xlmason("tool", "Read", '{"file_path": "wide.png"}', "-o", "seen.png")
    wide, seen = ((xlmason.folder / name).read_bytes()[16:20] for name in ("wide.png", "seen.png"))
    assert int.from_bytes(wide, "big") > int.from_bytes(seen, "big") == 2000
