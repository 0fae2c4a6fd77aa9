"""Workbooks for the tests of editing, and short ways to edit and read them."""

import io
import re
import zipfile
from pathlib import Path

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.table import Table, TableColumn, TableFormula
from raw import LINKS, MAIN, TYPE, links

FIRST = "xl/worksheets/sheet1.xml"
TABLE = "xl/tables/table1.xml"
X14 = (
    'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main" '
    'xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"'
)
EXTENSIONS = f"""<extLst><ext uri="{{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}}" {X14}>
<x14:dataValidations count="1"><x14:dataValidation type="list"><x14:formula1>
<xm:f>Sales!$A$3:$A$8</xm:f></x14:formula1><xm:sqref>H3:H8</xm:sqref></x14:dataValidation>
</x14:dataValidations></ext><ext uri="{{05C60535-1F16-4fd2-B633-F4F36F0B64E0}}" {X14}>
<x14:sparklineGroups><x14:sparklineGroup><x14:sparklines><x14:sparkline><xm:f>Sales!B4:D4</xm:f>
<xm:sqref>G4</xm:sqref></x14:sparkline></x14:sparklines></x14:sparklineGroup>
</x14:sparklineGroups></ext></extLst></worksheet>"""
ITEMS = [
    ("Lamp", 3, 19.5),
    ("Desk", 1, 120),
    ("Pen", 9, 4.5),
    ("Rug", 2, 60),
    ("Cup", 7, 6),
    ("Bin", 5, 11),
]


def part(path, name=FIRST):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def patch(path, changes):
    """Each value is a part's new text, or a function of its old text."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    for name, change in changes.items():
        parts[name] = change(parts[name].decode()) if callable(change) else change
    with zipfile.ZipFile(path, "w") as new:
        for name, content in parts.items():
            new.writestr(name, content)


def plain(path, *rows, **more_sheets):
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for name, content in {"Data": rows, **more_sheets}.items():
        sheet = book[name] if name in book else book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(path)
    return path


def share_net(text):
    text = text.replace("<f>B3*C3</f>", '<f t="shared" ref="D3:D8" si="0">B3*C3</f>')
    return re.sub(r"<f>B\d\*C\d</f>", '<f t="shared" si="0"/>', text)


def add_sales(sheet):
    sheet.title = "Sales"
    sheet.append(["Spring sales"])
    sheet.append(["Item", "Units", "Price", "Net"])
    for row, item in enumerate(ITEMS, 3):
        sheet.append([*item, f"=B{row}*C{row}"])
        sheet.cell(row, 3).number_format = sheet.cell(row, 4).number_format = "$#,##0.00"
    sheet.append(["Total", "=SUM(B3:B8)", None, "=SUM(D3:D8)"])
    for cell in sheet[2]:
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="DDEEFF")
    sheet.merge_cells("A1:D1")
    for letter, width in zip("ABCD", (20, 9, 12, 14), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.freeze_panes = "B3"
    sheet.auto_filter.ref = "A2:D8"
    sheet.print_area = "A1:D9"
    sheet.print_title_rows = "1:2"
    sheet.row_breaks.append(Break(id=6))
    sheet.add_data_validation(DataValidation(type="custom", formula1="B3<$B$9", sqref="B3:B8"))
    sheet.conditional_formatting.add("A3:D8", FormulaRule(["$D3>50"], font=Font(italic=True)))
    sheet["A5"].comment = Comment("Blue ink", "Ann")
    sheet["A6"].hyperlink = "https://example.com/rug"
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 2, 4, 8), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 3, 1, 8))
    sheet.add_chart(chart, "J12")


def add_stock(sheet):
    sheet.append(["Part", "Count", "Cost", "Worth"])
    worth = "Stock[[#This Row],[Count]]*Stock[[#This Row],[Cost]]"
    for row in [("Nut", 10, 0.5), ("Bolt", 4, 2), ("Axle", 1, 30)]:
        sheet.append([*row, f"={worth}"])
    table = Table(displayName="Stock", ref="A1:D4")
    table.tableColumns = [TableColumn(id=i, name=c.value) for i, c in enumerate(sheet[1], 1)]
    table.tableColumns[3].calculatedColumnFormula = TableFormula(attr_text=worth)
    table.autoFilter = openpyxl.worksheet.filters.AutoFilter(ref="A1:D4")
    sheet.add_table(table)


def rich(path):
    """One of everything that has to follow a move."""
    book = openpyxl.Workbook()
    add_sales(book.active)
    summary = book.create_sheet("My summary")
    for formula in [
        "Sales!D9",
        "SUM(Sales!B:B)",
        "SUM(Sales!4:4)",
        "SUM(Units)",
        "SUM(Stock[Worth])",
    ]:
        summary.append([f"={formula}"])
    summary["C1"] = "Go"
    summary["C1"].hyperlink = Hyperlink(ref="C1", location="Sales!D9")
    add_stock(book.create_sheet("Parts"))
    book.defined_names["Units"] = DefinedName("Units", attr_text="Sales!$B$3:$B$8")
    book.save(path)
    patch(path, {FIRST: lambda text: share_net(text).replace("</worksheet>", EXTENSIONS)})
    return path


def link_parts(path, source, *entries):
    """Links `source` to parts. Each entry is a name, a link type, a content type and a text."""
    folder, _, name = source.rpartition("/")
    rels = f"{folder}/_rels/{name}.rels".lstrip("/")
    with zipfile.ZipFile(path) as archive:
        if rels not in archive.namelist():
            patch(path, {rels: links()})
    for target, kind, content_type, text in entries:
        kind = kind if "/" in kind else f"{LINKS}/{kind}"
        link = f'<Relationship Id="{Path(target).stem}" Type="{kind}" Target="/{target}"/>'
        changes = {rels: before("</Relationships>", link)}
        if text is not None:
            override = f'<Override PartName="/{target}" ContentType="{content_type}"/>'
            changes |= {target: text, "[Content_Types].xml": before("</Types>", override)}
        patch(path, changes)


def before(end, addition):
    return lambda text: text.replace(end, addition + end)


def add_pivot(path, source='ref="A2:D8" sheet="Sales"'):
    """A pivot table in E3:F6 of the second sheet."""
    cache = (
        f'<pivotCacheDefinition xmlns="{MAIN}"><cacheSource type="worksheet">'
        f"<worksheetSource {source}/></cacheSource></pivotCacheDefinition>"
    )
    pivot = (
        f'<pivotTableDefinition xmlns="{MAIN}" name="ByItem" cacheId="1">'
        '<location ref="E3:F6"/></pivotTableDefinition>'
    )
    kind = "pivotCacheDefinition"
    link_parts(path, "xl/workbook.xml", ("xl/cache.xml", kind, f"{TYPE}.{kind}+xml", cache))
    link_parts(
        path,
        "xl/worksheets/sheet2.xml",
        ("xl/pivot.xml", "pivotTable", f"{TYPE}.pivotTable+xml", pivot),
    )
    link_parts(path, "xl/pivot.xml", ("xl/cache.xml", kind, None, None))
    listed = f'<pivotCaches><pivotCache xmlns:r="{LINKS}" cacheId="1" r:id="cache"/></pivotCaches>'
    patch(path, {"xl/workbook.xml": before("</workbook>", listed)})
    return path


def add_totals(path):
    """Gives the table Stock a totals row, with a label, a sum and a formula of its own."""
    custom = "Stock[[#Totals],[Count]]*2"
    row = (
        '<row r="5"><c r="A5" t="inlineStr"><is><t>Total</t></is></c>'
        f'<c r="B5"><f>SUBTOTAL(109,Stock[Count])</f></c><c r="C5"><f>{custom}</f></c></row>'
    )

    def declare(text):
        text = text.replace('ref="A1:D4"', 'ref="A1:D5" totalsRowCount="1"', 1)
        text = text.replace('name="Part"', 'name="Part" totalsRowLabel="Total"')
        text = text.replace('name="Count"', 'name="Count" totalsRowFunction="sum"')
        own = f' totalsRowFunction="custom"><totalsRowFormula>{custom}</totalsRowFormula>'
        return re.sub(r'(name="Cost") ?/>', rf"\1{own}</tableColumn>", text)

    patch(path, {TABLE: declare, "xl/worksheets/sheet3.xml": before("</sheetData>", row)})
    return path


def op(name, /, **arguments):
    return {"op": name, **arguments}


def attempt(xlmason, path, *operations):
    return xlmason.tool(
        "edit_workbook", path=path.name, output_path="out.xlsx", operations=operations
    )


def edit(xlmason, path, *operations):
    """The edited workbook's path."""
    answer = attempt(xlmason, path, *operations)
    assert "error" not in answer, answer
    assert not [finding for finding in answer["new_findings"] if finding["code"] == "corrupt"], (
        answer
    )
    return path.with_name("out.xlsx")


def grid(path, sheet=0, values=False):
    book = openpyxl.load_workbook(path, data_only=values)
    return [list(row) for row in (book.worksheets[0] if sheet == 0 else book[sheet]).values]


def column(path, number, **options):
    return [row[number - 1] for row in grid(path, **options)]
