"""The survey tells labels from hints, and examples from products, in several languages."""

import openpyxl
import pytest
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation

GERMAN = ["Nummer", "Bezeichnung", "Preis", "Zustand"]
GERMAN_HINTS = ["Ihre eigene Nummer", "Kurz und klar", "Brutto in Euro", "Neu oder gebraucht"]
CHINESE = ["编号", "名称", "价格", "成色"]
CHINESE_HINTS = [
    "店铺内唯一的商品编号",
    "买家在搜索中看到的名字",
    "含税的单件销售价格",
    "全新或者二手的状态",
]
CODES = ["item_id", "item_name", "price", "state"]
FRENCH_HELP = [f"Ce que le client voit comme {word} du produit." for word in "abcd"]


def inspect(xlmason, rows, frozen=0, bold=0, validated_from=0):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    sheet.freeze_panes = f"A{frozen + 1}"
    for cell in sheet[bold] if bold else ():
        cell.font = Font(bold=True)
    if validated_from:
        cells = f"D{validated_from}:D50"
        sheet.add_data_validation(DataValidation(type="list", formula1='"a,b"', sqref=cells))
    sheet.parent.save(xlmason.folder / "form.xlsx")
    return xlmason.tool("inspect_xlsx_template", path="form.xlsx")


@pytest.mark.parametrize(
    ("rows", "looks", "header"),
    [
        ([GERMAN_HINTS, GERMAN], {"bold": 2}, 2),
        ([GERMAN_HINTS, GERMAN], {"frozen": 2}, 2),
        ([CHINESE_HINTS, CHINESE], {"frozen": 2}, 2),
        ([FRENCH_HELP, CODES], {"frozen": 2}, 2),
        ([FRENCH_HELP, CODES, GERMAN], {"frozen": 3}, 3),
        ([GERMAN, GERMAN_HINTS], {"frozen": 2, "bold": 1}, 1),
        ([GERMAN, CODES], {"frozen": 2, "bold": 2}, 1),
    ],
)
def test_hints_are_not_labels(xlmason, rows, looks, header):
    seen = inspect(xlmason, rows, **looks)
    assert (seen["suggested_header_row"], seen["suggested_data_start_row"]) == (
        header,
        len(rows) + 1,
    )


@pytest.mark.parametrize(("validated_from", "start"), [(2, 2), (3, 3)])
def test_a_frozen_example_is_data_where_the_rules_cover_it(xlmason, validated_from, start):
    seen = inspect(xlmason, [GERMAN, ["T-1", "Tasse", 4, "a"]], 2, 1, validated_from)
    assert (seen["suggested_data_start_row"], seen["first_free_row"]) == (start, 3)


@pytest.mark.parametrize(
    ("title", "is_example"),
    [
        ("Sample Pack of Teas", False),
        ("Perfume Sample", False),
        ("Go by Example", False),
        ("紅茶サンプルセット", False),
        ("Sample product", True),
        ("Example mug", True),
        ("Tasse (Beispiel)", True),
        ("Producto de ejemplo", True),
        ("SAMPLE-7", True),
    ],
)
def test_a_product_may_have_the_word_in_its_name(xlmason, title, is_example):
    seen = inspect(xlmason, [GERMAN, ["T-1", title, 4]], frozen=1, bold=1)
    assert ("call themselves examples" in str(seen)) == is_example


@pytest.mark.parametrize("content", ["", "\ufeff\r\n", ",,\n"])
def test_an_empty_template_is_named(xlmason, tmp_path, content):
    (tmp_path / "form.csv").write_text(content, encoding="utf-8")
    (tmp_path / "in.csv").write_text("sku\nA\n")
    done = xlmason("fill", "form.csv", "--from", "in.csv", "--no-model", status=2)
    assert "form.csv is empty" in done.stderr
