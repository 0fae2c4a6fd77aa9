"""Every command finds the same header, records and total in a grid."""

import csv
import json
import re
from typing import NamedTuple

import openpyxl
import pytest
from edit_books import attempt, edit, grid, op, part, plain


class Case(NamedTuple):
    header: list
    total: str | None
    above: tuple = ()
    names: tuple = ("Cup", "Pot", "Bowl", "Jug")

    @property
    def records(self):
        amounts = zip(self.names, (5, 9, 2, 7), (30, 10, 45, 20), strict=True)
        return [list(record) for record in amounts]

    @property
    def ending(self):
        return [[self.total, 23, 105]] if self.total else []

    @property
    def rows(self):
        return [*self.above, self.header, *self.records, *self.ending]


CASES = {
    "English": Case(["Item", "Sold", "Left"], "Grand Total:"),
    "German, below details": Case(["Ware", "Ein", "Aus"], "Summe", (["Stand:", "März"],)),
    "French, below a title": Case(["Article", "Vendu", "Reste"], "Total général", (["Ventes"],)),
    "Polish, by years": Case(["Towar", 2025, 2026], "RAZEM"),
    "Turkish": Case(["Ürün", "Giren", "Çıkan"], "Genel Toplam"),
    "Russian": Case(["Товар", "Приход", "Расход"], "Итого", names=("Я", "Б", "Ю", "Г")),
    "Vietnamese": Case(["Hàng", "Nhập", "Xuất"], "Tổng cộng"),
    "Thai": Case(["สินค้า", "เข้า", "ออก"], "รวม"),
    "Chinese": Case(["商品", "入库", "出库"], "合计", names=("杯", "壶", "碗", "罐")),
    "Korean": Case(["상품", "입고", "출고"], "합계"),
    "Arabic": Case(["الصنف", "وارد", "صادر"], "المجموع"),
    "a longer label that adds up": Case(["Item", "Sold", "Left"], "Total for March"),
    "a name that does not": Case(["Album", "Sold", "Left"], None, names=(*"ABC", "Total Eclipse")),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_command_reads_a_grid_alike(xlmason, tmp_path, case):
    path = plain(tmp_path / "in.xlsx", *case.rows)
    with open(tmp_path / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(case.rows)
    header = len(case.above) + 1
    first, last = header + 1, header + 4
    fields = [str(name) for name in case.header]

    for name in ("in.xlsx", "in.csv"):
        assert xlmason.tool("read_source", path=name)["record_count"] == 4
        [block] = json.loads(xlmason("inspect", name, "--json").stdout)["sheets"][0]["blocks"]
        assert (block["header_row"], block["data"]) == (header, f"A{first}:C{last}")
        survey = xlmason.tool("inspect_xlsx_template", path=name)
        assert survey["suggested_header_row"] == header

    ordered = sorted(case.records, key=lambda record: -record[1])
    done = grid(edit(xlmason, path, op("sort", by="B desc")))
    assert done[header - 1 :] == [case.header, *ordered, *case.ending]

    chart = part(edit(xlmason, path, op("chart", type="column")), "xl/charts/chart1.xml")
    assert re.findall(r"\$B\$\d+:\$B\$\d+", chart) == [f"$B${first}:$B${last}"]

    # A build is held to the design system, in which a total is a formula.
    pasted = [op("add_sheet", name="Raw"), op("set", sheet="Raw", range="A1", rows=case.rows)]
    sheets = [{"name": "Data", "source": "in.csv"}]
    built = xlmason.tool("build_workbook", path="raw.xlsx", sheets=sheets, operations=pasted)
    typed = [f["cell"] for f in built["findings"] if "total is typed" in f["message"]]
    assert all(cell.endswith(str(last + 1)) for cell in typed)
    assert bool(typed) == bool(case.total)

    inline = {"columns": fields, "rows": [*case.records, *case.ending]}
    for table in ({"source": "in.csv"}, inline):
        sheets = [{"name": "Data", "totals": False, **table}]
        assert "error" not in xlmason.tool("build_workbook", path="built.xlsx", sheets=sheets)
        assert grid(tmp_path / "built.xlsx")[-5:] == [fields, *case.records]


def records_of(xlmason, text):
    (xlmason.folder / "in.csv").write_text(text, encoding="utf-8")
    return xlmason.tool("read_source", path="in.csv")["record_count"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("brand,name,price\nShell,Oil,5\nEsso,Wax,9\nTotal,Oil,7\n", 3),
        ("item,currency,price\nCup,EUR,5\nPot,EUR,9\nTotal,EUR,14\n", 2),
        ("item,stock\nTotal Care A,1\nTotal Care B,2\nTotal Care C,3\n", 3),
        ("Ort;Wert\nA;1,5\nB;2\nSumme Nord;3,5\nC;4\nZwischensumme;4\nGesamt;7,5\n", 3),
    ],
)
def test_arithmetic_tells_a_total_from_a_name(xlmason, text, count):
    assert records_of(xlmason, text) == count


def test_a_tie_between_headers_is_refused(xlmason, tmp_path):
    path = plain(
        tmp_path / "in.xlsx", ["Item", "Net", "net", "Net"], ["a", 2, 2, 1], ["b", 1, 1, 2]
    )
    assert "B, D" in attempt(xlmason, path, op("sort", by="Net"))["error"]
    assert "column C" in json.dumps(attempt(xlmason, path, op("sort", by="net")))


def test_a_hidden_row_below_the_band_is_skipped(xlmason, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["SKU", "Title", "Price"])
    book.active.row_dimensions[2].hidden = True
    book.save(tmp_path / "form.xlsx")
    assert xlmason.tool("inspect_xlsx_template", path="form.xlsx")["suggested_data_start_row"] == 3


def test_the_outline_tells_dates_from_amounts(xlmason, tmp_path):
    path = plain(tmp_path / "in.xlsx", ["Input", "Value"], ["Start", 46083], ["Cash", 150000])
    edit(xlmason, path, op("style", range="B2", format="dddd"))
    outline = xlmason("inspect", "out.xlsx").stdout
    assert "numbers 150000 and dates 2026-03-02 (shown as Monday)" in outline
