"""Charts as they are drawn, read back from a PDF: its words, and where they stand."""

import datetime
import subprocess

import pytest
from chart_books import BRIDGE, EXCEL_WATERFALL, charted, excel_chart, excel_series
from edit_books import edit, op, plain
from test_pdf import read_pages


def drawn(xlmason, path):
    xlmason("render", path, "--range", "D1:M30", "-o", "out.pdf")
    text = subprocess.check_output(
        ["pdftotext", "-raw", xlmason.folder / "out.pdf", "-"], text=True
    )
    return " ".join(text.split())


def heights(xlmason, *words):
    boxes = read_pages(xlmason.folder / "out.pdf")[0][1]
    return [-boxes[word][1] for word in words]


def test_our_waterfall_labels_each_step_at_its_top(xlmason):
    text = drawn(xlmason, charted(xlmason, BRIDGE, type="waterfall", at="D1", width=500))
    assert "120 +60 -260 -80 +200 120" in text
    rise, fall, total, back = heights(xlmason, "+60", "-260", "-80", "+200")
    assert rise == fall and (back - total) / (rise - total) == pytest.approx(120 / 180, abs=0.01)


def test_excels_waterfall_steps_from_its_subtotals(xlmason):
    path = excel_chart(xlmason, BRIDGE, EXCEL_WATERFALL, '<legend pos="t"/>')
    text = drawn(xlmason, path)
    assert "Theirs Increase Decrease Total 120 60 -260 -80 200 120" in text
    rise, fall, total, back = heights(xlmason, "60", "-260", "-80", "200")
    assert rise > back > fall == pytest.approx(total)


@pytest.mark.parametrize(
    ("binning", "shown"),
    [
        (
            '<binning intervalClosed="r"><binSize val="200"/></binning>',
            "2 3 1 [-260, -60] (-60, 140]",
        ),
        (
            '<binning underflow="0" overflow="120"><binCount val="3"/></binning>',
            "2 3 1 ≤ 0 (0, 120] > 120",
        ),
    ],
)
def test_excels_histogram(xlmason, binning, shown):
    path = excel_chart(xlmason, BRIDGE, excel_series("clusteredColumn", binning))
    assert shown in drawn(xlmason, path)


def test_excels_pareto_sums_and_sorts(xlmason):
    rows = [["Fault", "Cost"], ["a", 2], ["b", 5], ["a", 4], ["c", 9]]
    series = excel_series("clusteredColumn", "<aggregation/>")
    path = excel_chart(xlmason, rows, series + '<series layoutId="paretoLine" ownerIdx="0"/>')
    assert "9 6 5 c a b" in drawn(xlmason, path)


@pytest.mark.parametrize(
    ("trend", "rule", "equation"),
    [
        ("linear", lambda x: 3 * x - 2, "y = 3x - 2"),
        ("polynomial", lambda x: 2 * x * x - 5 * x + 1, "y = 2x² - 5x + 1"),
        ("exponential", lambda x: 4 * 2**x, "y = 4e^0.69315x"),
        ("power", lambda x: 5 * x**1.5, "y = 5x^1.5"),
    ],
)
def test_a_trend_line_finds_the_rule(xlmason, trend, rule, equation):
    rows = [["X", "Y"], *([x, rule(x)] for x in (1, 2, 4, 7, 8))]
    point = {"point": 4, "label": "Here"}
    path = charted(
        xlmason, rows, type="scatter", trend=trend, equation=True, points=[point], at="D1"
    )
    assert f"{equation} R² = 1.0 Here" in drawn(xlmason, path)


def test_excels_funnel_centres_its_stages_from_the_top_down(xlmason):
    rows = [["Stage", "Count"], ["Seen", 900], ["Tried", 310], ["Paid", 120]]
    assert "900 310 120" in drawn(xlmason, excel_chart(xlmason, rows, excel_series("funnel", "")))
    boxes = read_pages(xlmason.folder / "out.pdf")[0][1]
    first, second, third = heights(xlmason, "900", "310", "120")
    assert first > second > third and boxes["900"][0] == pytest.approx(boxes["120"][0], abs=1)


@pytest.mark.parametrize("layout", ["compact", "outline", "tabular"])
def test_quarters_are_drawn_with_their_years(xlmason, layout):
    days = [datetime.date(2024, 11, 1), datetime.date(2025, 1, 1), datetime.date(2025, 5, 1)]
    path = plain(xlmason.folder / "a.xlsx", ["Day", "Net"], *([day, 7] for day in days), P=[])
    rows = [{"field": "Day", "by": "quarter"}]
    pivot = op("pivot", sheet="P", source="Data", rows=rows, values=["Net"], layout=layout)
    chart = op("pivot_chart", sheet="Data", at="D1", width=500)
    assert "2024 2025 Qtr4 Qtr1 Qtr2" in drawn(xlmason, edit(xlmason, path, pivot, chart))
    year, quarter = heights(xlmason, "2024", "Qtr4")
    assert year < quarter


def test_an_axis_of_few_counts_repeats_no_number(xlmason):
    rows = [["Id", "Size"], ["a", 11], ["b", 12], ["c", 27]]
    path = charted(xlmason, rows, type="histogram", data="Size", bin_width=10, at="D1")
    assert "0 0.5 1 1.5 2" in drawn(xlmason, path)


def test_a_forecast_keeps_a_second_axis_in_line(xlmason):
    rows = [["Year", "Sales", "Staff"], ["A", 1100, 11], ["B", 1300, 17], ["C", 1700, 23]]
    series = [
        {"values": "B2:B4", "trend": "linear", "forecast": 3},
        {"values": "C2:C4", "type": "column", "secondary": True},
    ]
    chart = {"type": "line", "series": series, "categories": "A2:A4", "labels": True, "at": "D1"}
    drawn(xlmason, charted(xlmason, rows, **chart))
    boxes = read_pages(xlmason.folder / "out.pdf")[0][1]
    assert boxes["23"][0] == pytest.approx(boxes["C"][0], abs=6)
