"""change_chart, on charts that another program made."""

import re

import pytest
from chart_books import BRIDGE, EXCEL_WATERFALL, chart_xml, excel_chart, sound_edit, stored
from composed import parts
from edit_books import attempt, op, patch
from lxml import etree
from openpyxl import Workbook, chart, load_workbook
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.trendline import Trendline


@pytest.fixture
def book(tmp_path):
    sheet = Workbook().active
    sheet.append(["Month", "Sales", "Cost", "Tax"])
    for number, month in enumerate(["Jan", "Feb", "Mar"], 1):
        sheet.append([month, 10 * number, 4 * number, number])
    bars = chart.BarChart(gapWidth=33)
    bars.add_data(chart.Reference(sheet, range_string="Sheet!B1:C4"), titles_from_data=True)
    bars.set_categories(chart.Reference(sheet, range_string="Sheet!A2:A4"))
    bars.title, bars.y_axis.title = "Old", "EUR"
    bars.series[0].graphicalProperties.solidFill = "123456"
    bars.series[0].dLbls = DataLabelList(showVal=True, dLblPos="outEnd")
    bars.series[1].trendline = Trendline()
    sheet.add_chart(bars, "F2")
    sheet.parent.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def changed(xlmason, path, **arguments):
    return chart_xml(sound_edit(xlmason, path, op("change_chart", **arguments)))


def values(root, path):
    return [node.get("val") for node in root.findall(path)]


def plots(root):
    return [(n.tag, len(n.findall("ser"))) for n in root.iter() if n.tag.endswith("Chart")]


def test_a_new_title_changes_nothing_else(xlmason, book):
    before, old = parts(book), chart_xml(book)
    root = changed(xlmason, book, chart="Old", title="<New>")
    assert root.findtext("chart/title//t") == "<New>"
    assert [name for name in before if parts(book)[name] != before[name]] == [
        "xl/charts/chart1.xml"
    ]
    for tree in old, root:
        etree.cleanup_namespaces(tree)
    assert etree.tostring(root.find(".//plotArea")) == etree.tostring(old.find(".//plotArea"))


@pytest.mark.parametrize("kind", ["bar", "line", "area", "scatter", "doughnut"])
def test_every_type_leads_back_to_the_same_cells(xlmason, book, kind):
    cells = [node.text for node in chart_xml(book).iter("f")]
    root = changed(xlmason, book, type=kind)
    assert plots(root) == [(f"{kind}Chart", 2)]
    assert len(root.findall(".//plotArea/valAx")) == {"scatter": 2, "doughnut": 0}.get(kind, 1)
    assert values(root, ".//dLblPos") == {"bar": ["outEnd"], "line": ["t"], "scatter": ["t"]}.get(
        kind, []
    )
    root = changed(xlmason, book, type="column")
    assert [node.text for node in root.iter("f")] == cells
    assert values(root, ".//axPos")[-1] == "l"
    if kind != "doughnut":
        assert "123456" in values(root, ".//ser/spPr/solidFill/srgbClr")
        assert root.findtext(".//valAx/title//t") == "EUR" and root.find(".//trendline") is not None


def test_series_are_changed_added_and_removed(xlmason, book):
    cost = {"series": "Cost", "type": "line", "secondary": True, "color": "red", "trend": "none"}
    root = changed(xlmason, book, series=[cost, {"values": "Tax"}], secondary_axis={"max": 20})
    assert plots(root) == [("barChart", 2), ("lineChart", 1)]
    assert [node.text.split("$")[1] for node in root.findall(".//val//f")] == ["B", "D", "C"]
    assert values(root, ".//max") == ["20"] and values(root, ".//gapWidth") == ["33"]
    assert root.find(".//trendline") is None
    root = changed(xlmason, book, series=[{"series": s, "remove": True} for s in ("#1", "Tax")])
    assert plots(root) == [("lineChart", 1)] and len(root.findall(".//valAx")) == 1


def test_new_data_keeps_the_look(xlmason, book):
    root = changed(xlmason, book, data="Tax", stacked=True, legend="top", y_axis={"log": True})
    [series] = root.iter("ser")
    assert (stored(series, "tx"), stored(series)) == (["Tax"], [1, 2, 3])
    assert values(series, "spPr//srgbClr") == ["123456"] and values(series, ".//dLblPos") == []
    assert values(root, ".//grouping") + values(root, ".//legendPos") == ["stacked", "t"]


def test_points_trends_and_place(xlmason, book):
    points = [
        {"series": "Sales", "point": "Mar", "color": "red", "label": "Best"},
        {"series": "Sales", "point": "#1", "label": False},
    ]
    root = changed(xlmason, book, points=points, trend="polynomial", at="H5:N20", name="Mine")
    assert values(root, ".//dPt/idx") == ["2"] and values(root, ".//dLbl/idx") == ["0", "2"]
    assert values(root, ".//trendlineType") == ["poly", "poly"]
    anchor = load_workbook(book).active._charts[0].anchor
    assert (anchor._from.col, anchor._from.row, anchor.to.col, anchor.to.row) == (7, 4, 14, 20)
    assert changed(xlmason, book, chart="Mine", title="").find("chart/title") is None


def test_to_a_waterfall_and_back(xlmason, book):
    root = changed(xlmason, book, type="waterfall", data="Sales")
    assert stored(root.findall(".//ser")[1]) == [10, 0, 30]
    root = changed(xlmason, book, totals=["Feb"], labels=False)
    assert stored(root.findall(".//ser")[1]) == [0, 20, 0] and root.find(".//dLbl") is None
    root = changed(xlmason, book, type="line")
    assert plots(root) == [("lineChart", 1)] and root.findtext(".//val//f") == "Sheet!$B$2:$B$4"
    assert root.findtext("chart/title//t") == "Old" and load_workbook(book).sheetnames == ["Sheet"]


def test_excels_own_waterfall_stays_one_until_it_gets_a_type(xlmason):
    path = excel_chart(xlmason, BRIDGE, EXCEL_WATERFALL)
    root = changed(xlmason, path, title="Ours", totals=["Close"], min=-100, data="A1:B7")
    assert values(root, ".//subtotals/idx") == ["5"] and root.findtext(".//title//v") == "Ours"
    assert root.find(".//valScaling").get("min") == "-100"
    name = etree.fromstring(parts(path)["xl/workbook.xml"]).find(".//{*}definedName")
    assert name.attrib == {"name": root.findtext(".//numDim/f"), "hidden": "1"}
    assert name.text == "Data!$B$2:$B$7"
    assert "give a type" in attempt(xlmason, path, op("change_chart", trend="linear"))["error"]
    root = changed(xlmason, path, type="bar")
    assert stored(root.find(".//ser")) == [row[1] for row in BRIDGE[1:]]
    assert root.findtext("chart/title//t") == "Ours"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"chart": "Nope", "title": "x"}, "'Chart 1' at F2"),
        ({"type": "pie"}, "a pie shows one series"),
        ({"categories": "A2:A3"}, "2 categories for 3 values"),
        ({"x_axis": {"min": 1}}, "categories has no min"),
        ({"secondary_title": "x"}, "no secondary_axis"),
        ({"points": [{"point": "Jan", "color": "red"}]}, "name one in series"),
        ({}, "say what to change"),
    ],
)
def test_a_wrong_change_is_refused(xlmason, book, change, cause):
    assert cause in attempt(xlmason, book, op("change_chart", **change))["error"]


def test_a_pie_gains_a_legend(xlmason, book):
    changed(xlmason, book, legend="none", series=[{"series": "Cost", "remove": True}])
    assert values(changed(xlmason, book, type="pie"), "chart/legend/legendPos") == ["r"]


def test_series_without_numbers_get_them_with_a_new_type(xlmason, book):
    patch(book, {"xl/charts/chart1.xml": lambda text: re.sub(r'<idx val="\d" ?/>', "", text)})
    root = changed(xlmason, book, type="area")
    assert values(root, ".//ser/idx") == values(root, ".//ser/order") == ["0", "1"]
