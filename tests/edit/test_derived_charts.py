"""Waterfalls, histograms and Pareto charts, against figures that are worked out here."""

import random
from collections import Counter
from itertools import accumulate

import pytest
from chart_books import BRIDGE, chart_xml, charted, sound_edit, stored
from composed import findings, recalculated
from conftest import PROJECT
from edit_books import attempt, op, patch, plain
from openpyxl import load_workbook


def bars(path, number=0):
    """Each point of a waterfall as its colour's name, and the lowest and highest that it paints."""
    stack = [stored(series) for series in chart_xml(path, number).findall(".//barChart/ser")]
    painted = []
    for base, *pieces in zip(*stack, strict=True):
        reached = {True: max(base, 0), False: min(base, 0)}
        kinds, ends = set(), []
        for kind, piece in zip(["total", "up", "down", "up", "down"], pieces, strict=True):
            if piece:
                kinds.add(kind)
                ends += [reached[piece > 0], reached[piece > 0] + piece]
                reached[piece > 0] += piece
        [kind] = kinds
        painted.append((kind, min(ends), max(ends)))
    return painted


def plotted(path):
    first, *others = chart_xml(path).findall(".//ser")
    return stored(first, "cat"), stored(first), *map(stored, others)


def test_a_waterfall_finds_its_totals_and_crosses_zero(xlmason):
    path = charted(xlmason, BRIDGE, type="waterfall")
    assert bars(path) == [
        ("total", 0, 120),
        ("up", 120, 180),
        ("down", -80, 180),
        ("total", -80, 0),
        ("up", -80, 120),
        ("total", 0, 120),
    ]
    lines = chart_xml(path).findall(".//lineChart/ser")
    links = [stored(series) for series in lines[:3]]
    for point, level in enumerate([120, 180, -80, -80, 120]):
        assert links[point % 3][point : point + 3][:2] == [level, level]
        assert links[point % 3][point + 2 : point + 3] in ([None], [])
    labels = [stored(series, "tx")[0] for series in lines[3:]]
    assert labels == ["120", "+60", "-260", "-80", "+200", "120"]


def test_a_waterfall_follows_its_cells_and_its_rows(xlmason):
    rows = [["Line", "EUR"], ["Sales", 100], ["Costs", 70], ["Profit", "=B2-B3"]]
    path = charted(xlmason, rows, type="waterfall", data="EUR", subtract=["Costs"])
    assert bars(path) == [("total", 0, 100), ("down", 30, 100), ("total", 0, 30)]
    sound_edit(xlmason, path, op("set", range="B3", value=130))
    assert bars(path) == [("total", 0, 100), ("down", -30, 100), ("total", -30, 0)]
    added = op("set", range="A3", rows=[["Grants", 50], ["Costs", 130], ["Profit", 20]])
    sound_edit(xlmason, path, op("insert_rows", row=3), added)
    assert bars(path)[1:] == [("up", 100, 150), ("down", 20, 150), ("total", 0, 20)]
    assert len(chart_xml(path).findall(".//dLbl")) == 4
    sound_edit(xlmason, path, op("delete_rows", row=4))
    assert bars(path) == [("total", 0, 100), ("up", 100, 150), ("total", 0, 20)]
    assert {finding["code"] for finding in findings(xlmason, path)} <= {"split_chart"}


def test_a_waterfall_ends_with_the_total_and_says_what_does_not_add_up(xlmason):
    rows = [["Part", "Net"], ["A", 5], ["B", 7], ["C", -2], ["Total", "=SUM(B2:B4)"]]
    path = plain(xlmason.folder / "book.xlsx", *rows)
    answer = attempt(xlmason, path, op("chart", type="waterfall", data="Net", totals=["B"]))
    assert "B is 7, but the steps before it come to 5" in answer["done"][0]
    assert bars(sound_edit(xlmason, path, op("chart", type="waterfall")))[-1] == ("total", 0, 10)


def test_a_row_that_another_program_inserted_is_reported_and_taken_in(xlmason):
    path = charted(xlmason, BRIDGE[:-1], type="waterfall")
    workings = "xl/worksheets/sheet2.xml"
    patch(path, {workings: lambda xml: xml.replace("$6)", "$7)").replace("$6,", "$7,")})
    assert "chart_source" in [finding["code"] for finding in findings(xlmason, path)]
    sound_edit(xlmason, path, op("change_chart", labels=True))
    assert len(stored(chart_xml(path).find(".//ser"))) == 6


def test_a_waterfall_takes_no_text_for_a_heading_or_for_nothing(xlmason):
    rows = [BRIDGE[0], ["Open", "about 120"], *BRIDGE[2:]]
    path = plain(xlmason.folder / "book.xlsx", *rows)
    answer = attempt(xlmason, path, op("chart", type="waterfall", data="Amount"))
    assert "B2 holds text" in answer["error"]


def test_workings_come_and_go_with_their_chart(xlmason):
    path = charted(xlmason, BRIDGE, type="waterfall")
    [own, workings] = load_workbook(path).worksheets
    assert workings.sheet_state == "hidden"
    copy = op("copy_sheet", sheet=own.title, name="Copy")
    sound_edit(xlmason, path, copy, op("set", sheet="Copy", range="B2", value=7))
    assert [bars(path, number)[0] for number in (0, 1)] == [("total", 0, 120), ("total", 0, 7)]
    sound_edit(xlmason, path, op("delete_sheet", sheet="Copy"), op("remove", what="chart"))
    assert load_workbook(path).sheetnames == [own.title]


@pytest.mark.parametrize(
    ("values", "options", "labels", "counts"),
    [
        ([0, 10, 19.5, 30], {"bin_width": 10}, ["0 – 10", "10 – 20", "20 – 30"], [1, 2, 1]),
        ([1, 2, 2, 4], {}, ["1", "2", "3", "4"], [1, 2, 0, 1]),
        ([0.1, 0.3, 0.35], {"bin_width": 0.1}, ["0.1 – 0.2", "0.2 – 0.3", "0.3 – 0.4"], [1, 0, 2]),
        ([-5, 12, 99], {"bins": 2, "bin_start": 0, "bin_width": 10}, ["< 10", "≥ 10"], [1, 2]),
        ([7.5, 7.5], {}, ["7 – 8"], [2]),
    ],
)
def test_a_histogram_counts_each_value_once(xlmason, values, options, labels, counts):
    path = charted(xlmason, [["Value"], *zip(values)], type="histogram", **options)
    assert plotted(path) == (labels, counts)


def test_a_pareto_sums_sorts_and_takes_in_new_categories(xlmason):
    rows = [["Fault", "Cost"], ["a?", 2], ["ab", 5], ["A?", 3], ["~", 10]]
    path = charted(xlmason, rows, type="pareto")
    assert plotted(path) == (["~", "a?", "ab"], [10, 5, 5], [0.5, 0.75, 1])
    sound_edit(xlmason, path, op("add_rows", rows=[["new", 20]]))
    assert plotted(path) == (["new", "~", "a?", "ab"], [20, 10, 5, 5], [0.5, 0.75, 0.875, 1])
    path = charted(xlmason, rows, type="pareto", data="Fault")
    assert plotted(path) == (["a?", "ab", "~"], [2, 1, 1], [0.5, 0.75, 1])


def test_libreoffice_works_out_the_same_figures(xlmason):
    pick = random.Random(3)
    rows = [(pick.choice(["x*", "xy", "z", "Ü"]), pick.randint(1, 99)) for _ in range(40)]
    kinds = ["pareto", "histogram", "waterfall"]
    charts = [op("chart", type=kind, data="A1:B41") for kind in kinds]
    path = sound_edit(xlmason, plain(xlmason.folder / "book.xlsx", ["Kind", "N"], *rows), *charts)
    sums = sum((Counter({kind: number}) for kind, number in rows), Counter()).most_common()
    names, amounts, shares = plotted(path)
    assert list(zip(names, amounts, strict=True)) == sums
    assert shares == pytest.approx([part / sum(amounts) for part in accumulate(amounts)])
    [again] = recalculated(xlmason.folder, [path])
    theirs = load_workbook(again, data_only=True)
    for sheet in load_workbook(path, data_only=True):
        for own, other in zip(sheet.values, theirs[sheet.title].values, strict=True):
            assert other == pytest.approx(own)


@pytest.mark.parametrize(
    ("chart", "cause"),
    [
        ({"type": "waterfall", "totals": ["Clos"]}, "did you mean 'Close'"),
        ({"type": "column", "bins": 3}, "bins is for a histogram"),
        ({"type": "pareto", "trend": "linear"}, "takes no trend"),
        ({"type": "histogram", "bin_width": 0.01}, "larger bin_width"),
        ({"type": "line", "trend": "exponential"}, "above zero"),
        ({"type": "pie", "trend": "linear"}, "a trend line needs"),
        ({"points": [{"point": "#9", "color": "red"}]}, "no point named"),
    ],
)
def test_what_cannot_be_drawn_is_refused(xlmason, chart, cause):
    path = plain(xlmason.folder / "book.xlsx", *BRIDGE)
    assert cause in attempt(xlmason, path, op("chart", **chart))["error"]


def test_the_example_bridges_last_years_ebit_to_this_years(xlmason):
    xlmason("make", "--spec", PROJECT / "examples/ebit-bridge.json", "-o", "ebit.xlsx")
    assert xlmason("check", "ebit.xlsx", "--audit").stdout == "No findings.\n"
    before = 120 * (410 - 228) - 13400 - 3640
    adjusted = 129 * (422 - 237) - 14150 - 3290
    levels = list(accumulate([9 * 182, 12 * 129, -9 * 129, -750, 350], initial=before))
    assert levels[-1] == adjusted
    steps = [
        ("up" if end > start else "down", min(start, end), max(start, end))
        for start, end in zip(levels, levels[1:], strict=False)
    ]
    assert bars(xlmason.folder / "ebit.xlsx") == [
        ("total", 0, before),
        *steps,
        ("total", 0, adjusted),
        ("down", adjusted - 780, adjusted),
        ("total", 0, adjusted - 780),
    ]


def test_specs_take_every_kind(xlmason):
    charts = [
        {"type": "waterfall"},
        {"type": "histogram", "x": "Sales", "bin_width": 10},
        {"type": "pareto"},
        {"type": "column", "trend": "linear", "points": [{"point": "B", "color": "red"}]},
    ]
    rows = [["A", 12], ["B", 25], ["C", 3]]
    sheet = {"name": "S", "columns": ["Shop", "Sales"], "rows": rows, "charts": charts}
    assert xlmason.tool("build_workbook", path="b.xlsx", sheets=[sheet])["findings"] == []
    path = xlmason.folder / "b.xlsx"
    assert bars(path)[-1] == ("total", 0, 40)
    assert [stored(chart_xml(path, n).find(".//ser")) for n in (1, 2)] == [[1, 1, 1], [25, 12, 3]]
    assert chart_xml(path, 3).find(".//dPt/idx").get("val") == "1"


@pytest.mark.parametrize(
    ("amounts", "totals"),
    [
        ([50, 50, 100, -20, 180], "A, E;"),
        ([50, 50, 100, -20, 80], "A, C, E;"),
        ([50, -50, 0, 25, 25], "A, E;"),
    ],
)
def test_a_step_that_equals_the_sum_by_chance_stays_a_step(xlmason, amounts, totals):
    path = plain(
        xlmason.folder / "a.xlsx", ["Step", "Net"], *map(list, zip("ABCDE", amounts, strict=True))
    )
    assert f"totals: {totals}" in attempt(xlmason, path, op("chart", type="waterfall"))["done"][0]


def test_a_waterfalls_totals_and_costs_go_with_sorted_rows(xlmason):
    rows = [["Line", "EUR"], ["Sales", 100], ["Costs", 70], ["Profit", 30]]
    path = charted(xlmason, rows, type="waterfall", subtract=["Costs"])
    sound_edit(xlmason, path, op("sort", by="Line"))
    assert bars(path) == [("down", -70, 0), ("total", 0, 30), ("total", 0, 100)]


def test_a_paretos_line_ends_at_the_whole_and_its_blank_has_a_label(xlmason):
    rows = [["Fault", "Cost"], ["a", 6], [None, 2], ["refund", -3]]
    path = charted(xlmason, rows, type="pareto", data="A1:B4")
    assert plotted(path) == (["a", "(blank)", "refund"], [6, 2, -3], [0.75, 1, 1])
