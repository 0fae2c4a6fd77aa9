"""Helpers for the tests of charts: what a chart plots, and the charts that only Excel makes."""

import re

from composed import parts, schema_errors
from edit_books import edit, op, patch, plain
from lxml import etree

BRIDGE = [
    ["Step", "Amount"],
    ["Open", 120],
    ["Price", 60],
    ["Volume", -260],
    ["Half", -80],
    ["Cost", 200],
    ["Close", 120],
]


def chart_xml(path, number=0):
    """Without namespaces."""
    names = sorted(name for name in parts(path) if re.fullmatch(r"xl/charts/chart\w+\.xml", name))
    root = etree.fromstring(parts(path)[names[number]])
    for node in root.iter():
        node.tag = etree.QName(node).localname
    return root


def stored(series, what="val"):
    points = {int(pt.get("idx")): pt.findtext("v") for pt in series.findall(f"{what}//pt")}
    count = int(series.find(f"{what}//ptCount").get("val"))
    read = float if what == "val" else str
    return [read(points[i]) if i in points else None for i in range(count)]


def sound_edit(xlmason, path, *operations):
    """Edits in place, and holds the result to the schemas."""
    edit(xlmason, path, *operations).replace(path)
    assert schema_errors(path) == []
    return path


def charted(xlmason, rows, **chart):
    return sound_edit(xlmason, plain(xlmason.folder / "book.xlsx", *rows), op("chart", **chart))


def excel_chart(xlmason, rows, series, legend=""):
    """A workbook with a chart of the newer kind, over Data!A2:B7, as Excel lays one out."""
    path = charted(xlmason, rows, type="column", at="D1", width=600, height=400)
    space = "http://schemas.microsoft.com/office/drawing/2014/chartex"
    markup = (
        f'<chartSpace xmlns="{space}"><chartData><data id="0">'
        f'<strDim type="cat"><f>Data!$A$2:$A${len(rows)}</f></strDim>'
        f'<numDim type="val"><f>Data!$B$2:$B${len(rows)}</f></numDim></data></chartData>'
        "<chart><title><tx><txData><v>Theirs</v></txData></tx></title>"
        f"<plotArea><plotAreaRegion>{series}</plotAreaRegion>"
        '<axis id="0"><catScaling gapWidth="0.5"/><tickLabels/></axis>'
        '<axis id="1"><valScaling/></axis>'
        f"</plotArea>{legend}</chart></chartSpace>"
    )
    old = {name: content.decode() for name, content in parts(path).items()}
    links, types = "xl/drawings/_rels/drawing1.xml.rels", "[Content_Types].xml"
    link = "http://schemas.microsoft.com/office/2014/relationships/chartEx"
    kind = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml"
    patch(
        path,
        {
            "xl/charts/chart1.xml": lambda _: markup,
            links: lambda _: re.sub(r'Type="[^"]+"', f'Type="{link}"', old[links]),
            types: lambda _: old[types].replace(kind, "application/vnd.ms-office.chartex+xml"),
        },
    )
    return path


def excel_series(layout, settings):
    labels = '<dataLabels><visibility value="1"/></dataLabels>'
    content = f'{labels}<dataId val="0"/><layoutPr>{settings}</layoutPr>'
    return f'<series layoutId="{layout}">{content}</series>'


EXCEL_WATERFALL = excel_series(
    "waterfall", '<subtotals><idx val="0"/><idx val="3"/><idx val="5"/></subtotals>'
)
