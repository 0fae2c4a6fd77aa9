"""`xlmason render -o OUT.pdf`: the pages are read back with poppler."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import PROJECT
from edit_books import patch
from openpyxl import Workbook, chart
from openpyxl.styles import Font
from openpyxl.worksheet.pagebreak import Break

A4, MARGIN = (595.3, 841.9), 72


def new_sheet(rows=1, columns=1):
    """Each cell holds its own place. 34 rows fit down a page, and 4 columns across."""
    sheet = Workbook().active
    sheet.page_setup.paperSize = 9
    for side in "left", "right", "top", "bottom":
        setattr(sheet.page_margins, side, 1)
    sheet.sheet_format.defaultRowHeight = 20
    sheet.sheet_format.defaultColWidth = 18
    for row in range(1, rows + 1):
        sheet.append([f"r{row}c{column}" for column in range(1, columns + 1)])
    return sheet


def read_pages(path):
    """Each page as its size, and the box of each word."""
    html = subprocess.check_output(["pdftotext", "-bbox", path, "-"], text=True)
    return [
        (
            (float(page.get("width")), float(page.get("height"))),
            {word.text: [float(value) for value in word.attrib.values()] for word in page},
        )
        for page in ElementTree.fromstring(html).findall(".//{*}page")
    ]


def printed(xlmason, sheet, *options):
    sheet.parent.save(xlmason.folder / "book.xlsx")
    xlmason("render", "book.xlsx", *options, "-o", "out.pdf")
    return read_pages(xlmason.folder / "out.pdf")


def words(xlmason, sheet, *options):
    return [list(boxes) for _, boxes in printed(xlmason, sheet, *options)]


def test_paper_margins_and_centring(xlmason):
    sheet = new_sheet()
    [(size, boxes)] = printed(xlmason, sheet)
    assert size == pytest.approx(A4, abs=0.1)
    assert boxes["r1c1"][:2] == pytest.approx([MARGIN + 2, MARGIN + 5], abs=4)
    sheet.page_setup.paperSize, sheet.page_setup.orientation = 5, "landscape"
    sheet.print_options.horizontalCentered = sheet.print_options.verticalCentered = True
    [(size, boxes)] = printed(xlmason, sheet)
    assert size == (14 * 72, 8.5 * 72)
    assert boxes["r1c1"][:2] == pytest.approx([size[0] / 2 - 49, size[1] / 2 - 5], abs=4)


def test_each_cell_prints_once_in_the_order_of_the_pages(xlmason):
    sheet = new_sheet(40, 6)
    pages = words(xlmason, sheet)
    assert [page[0] for page in pages] == ["r1c1", "r35c1", "r1c5", "r35c5"]
    assert len({word for page in pages for word in page}) == sum(map(len, pages)) == 240
    sheet.page_setup.pageOrder = "overThenDown"
    assert [page[0] for page in words(xlmason, sheet)] == ["r1c1", "r1c5", "r35c1", "r35c5"]


def test_titles_repeat_and_take_their_room(xlmason):
    sheet = new_sheet(68, 5)
    sheet.print_title_rows, sheet.print_title_cols = "2:2", "A:A"
    pages = words(xlmason, sheet)
    assert len(pages) == 6 and all("r2c1" in page for page in pages)
    assert set(pages[-1]) == {"r2c1", "r2c5", "r68c1", "r68c5"}


def test_print_areas_breaks_and_what_is_hidden(xlmason):
    sheet = new_sheet(9, 3)
    sheet.print_area = ["A1:B4", "C9:C9"]
    sheet.row_breaks.append(Break(id=2))
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["B"].hidden = True
    hidden = sheet.parent.create_sheet("Secret")
    hidden["A1"], hidden.sheet_state = "secret", "hidden"
    sheet.parent.create_sheet("Empty")
    assert words(xlmason, sheet) == [["r1c1", "r2c1"], ["r3c1"], ["r9c3"]]
    assert words(xlmason, sheet, "--range", "C5:C6") == [["r5c3", "r6c3"]]
    assert words(xlmason, sheet, "--sheet", "Secret") == [["secret"]]
    empty = xlmason("render", "book.xlsx", "--sheet", "Empty", "-o", "out.pdf", status=2)
    assert "nothing to print" in empty.stderr


def test_a_formula_may_give_the_print_area(xlmason):
    sheet = new_sheet(5, 2)
    sheet.print_area = "A1:B2"
    sheet.parent.save(xlmason.folder / "book.xlsx")
    area = "OFFSET(Sheet!$B$1,0,0,COUNTA(Sheet!$A:$A)-3,1)"
    spell = {"xl/workbook.xml": lambda xml: xml.replace("'Sheet'!$A$1:$B$2", area)}
    patch(xlmason.folder / "book.xlsx", spell)
    xlmason("render", "book.xlsx", "-o", "out.pdf")
    assert list(read_pages(xlmason.folder / "out.pdf")[0][1]) == ["r1c2", "r2c2"]


def test_a_far_cell_costs_one_page(xlmason):
    sheet = new_sheet()
    sheet["XFD1048576"] = "far"
    assert words(xlmason, sheet) == [["r1c1"], ["far"]]


def test_scaling_and_fitting(xlmason):
    sheet = new_sheet(100, 8)
    sheet.page_setup.scale = 50
    assert [page[0] for page in words(xlmason, sheet)] == ["r1c1", "r69c1"]
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    assert [len(page) for page in words(xlmason, sheet)] == [800]
    sheet.page_setup.fitToHeight = 0
    (_, first), _ = printed(xlmason, sheet)
    assert A4[0] - MARGIN - 65 < first["r1c8"][0] < A4[0] - MARGIN


def test_headers_and_footers_follow_their_codes(xlmason):
    sheet = new_sheet(70)
    sheet.title = "Costs"
    sheet.oddHeader.left.text = '&"Arial,Fett"&14&KFF0000R&&D:&A:&F'
    sheet.oddFooter.right.text = "&P/&N"
    sheet.evenFooter.left.text = "even&P+10"
    sheet.firstHeader.center.text = "cover"
    sheet.HeaderFooter.differentFirst = sheet.HeaderFooter.differentOddEven = True
    sheet.parent.create_sheet("More")["A1"] = "r"
    sheet.parent["More"].oddFooter.center.text = "&P"
    pages = [boxes for _, boxes in printed(xlmason, sheet)]
    margins = [[word for word in page if word[0] != "r"] for page in pages]
    assert margins == [["cover"], ["even12"], ["R&D:Costs:book.xlsx", "3/4"], ["4"]]
    assert pages[2]["3/4"][2] == pytest.approx(A4[0] - MARGIN, abs=1)
    fonts = subprocess.check_output(["pdffonts", xlmason.folder / "out.pdf"], text=True)
    assert "LiberationSans-Bold" in fonts


def test_missing_fonts_are_reported_and_never_drawn_as_boxes(xlmason):
    sheet = new_sheet()
    sheet["A1"] = "Total \U00013000"
    sheet["A2"].value, sheet["A2"].font = "x", Font(name="No Such Font")
    sheet.parent.save(xlmason.folder / "book.xlsx")
    (xlmason.folder / "fonts.conf").write_text(
        "<fontconfig><dir>/usr/share/fonts/truetype/crosextra</dir></fontconfig>"
    )
    env = {"FONTCONFIG_FILE": str(xlmason.folder / "fonts.conf")}
    said = xlmason("render", "book.xlsx", "-o", "out.pdf", status=1, env=env).stderr
    said = " ".join(said.split())
    assert "such as \U00013000" in said and "Carlito for No Such Font" in said
    assert list(read_pages(xlmason.folder / "out.pdf")[0][1]) == ["Total", "x"]
    assert "\U00013000" in xlmason("render", "book.xlsx", "-o", "out.png", env=env).stderr


@pytest.mark.parametrize(
    ("place", "cut"), [("A3", None), ("A30", "before row 35"), ("D3", "before column E")]
)
def test_check_notes_the_charts_that_print_across_pages(xlmason, place, cut):
    sheet = new_sheet(0)
    sheet["A1"] = 5
    bars = chart.BarChart()
    bars.add_data(chart.Reference(sheet, range_string="Sheet!A1:A1"))
    bars.width = 10
    sheet.add_chart(bars, place)
    pages = printed(xlmason, sheet)
    findings = json.loads(xlmason("check", "book.xlsx", "--json").stdout)["findings"]
    assert len(pages) == (2 if cut else 1)
    assert [(f["code"], cut in f["message"]) for f in findings] == [("split_chart", True)] * bool(
        cut
    )


def test_a_job_delivers_a_pdf_and_replaces_none(xlmason):
    (xlmason.folder / "bill.pdf").write_text("mine")
    spec = PROJECT / "examples/invoice.json"
    done = xlmason("make", "--spec", spec, "--pdf", "-o", "bill.xlsx", "--json")
    assert re.search(r'"pdf_path": ?"bill-2.pdf"', done.stdout)
    assert (xlmason.folder / "bill.pdf").read_text() == "mine"
    assert "Total" in read_pages(xlmason.folder / "bill-2.pdf")[0][1]


def test_numbers_take_the_separators_of_the_language(xlmason):
    sheet = new_sheet(0)
    for row, code in enumerate(["#,##0.00", "00\\.00", "dd.mm.yyyy"], 1):
        sheet.cell(row, 1, 1234.25).number_format = code
    sheet["A4"] = "1,234.5"
    assert words(xlmason, sheet) == [["1,234.25", "12.34", "18.05.1903", "1,234.5"]]
    sheet.parent.properties.language = "de-DE"
    assert words(xlmason, sheet) == [["1.234,25", "12.34", "18.05.1903", "1,234.5"]]
    assert words(xlmason, sheet, "--locale", "de-CH")[0][0] == "1\u2019234.25"
    xlmason("render", "book.xlsx", "--locale", "nowhere", "-o", "out.pdf", status=2)


def test_the_tools_print(xlmason):
    new_sheet().parent.save(xlmason.folder / "book.xlsx")
    assert xlmason.tool("print_workbook", path="book.xlsx", output_path="a.pdf")["pages"] == 1
    assert "error" in xlmason.tool("print_workbook", path="book.xlsx", output_path="book.xlsx")
    assert xlmason.tool("store_workbook", path="book.xlsx", output_path="b.xlsx", pdf=True)[
        "stored"
    ]
    for name in "a.pdf", "b.pdf":
        assert list(read_pages(xlmason.folder / name)[0][1]) == ["r1c1"]
