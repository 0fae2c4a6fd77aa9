"""Rows and values that look like something else: a family, a total, a product, a number."""

import pytest
from test_catalogues import columns, read


def test_parent_and_child_may_be_age_groups(xlmason):
    text = "SKU,Name,Type,Brand,Price\nA1,Rain coat,Parent,Loom,50\nA10,Kite,Child,,9\n"
    assert columns(read(xlmason, "p.csv", text), "SKU", "Brand") == [("A1", "Loom"), ("A10", "")]
    text = text.replace("Kite", "Rain coat S")
    assert columns(read(xlmason, "p.csv", text), "SKU", "Brand") == [("A10", "Loom")]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Brand,Price,Stock\nAcme,10,3\nBolt,20,4\nTotal,12,5\n", 3),
        ("Brand,SKU,Price\nAcme,101,10\nBolt,102,20\nTotal,103,12\n", 3),
        ("Brand,SKU,Price\nAcme,A1,10\nBolt,A2,20\nTotal,A3,30\n", 3),
        ("Marke,Titel,Preis\nAcme,Wachs,10\nBolt,Fett,20\nTotal,Öl,30\n", 3),
        ("Brand,Price,Stock\nAcme,10,3\nBolt,20,4\nTotal,30,7\n", 2),
        ("Brand,Title,Price\nAcme,Wax,10\nBolt,Oil,20\nTotal,,35\n", 2),
    ],
)
def test_total_may_be_a_brand(xlmason, text, count):
    assert len(read(xlmason, "p.csv", text)) == count


@pytest.mark.parametrize(
    "line",
    ["Page 1 of 2,,,", ",,,Seite 1/2", "Price list,,,- Page 1 -", "第1页 共2页,,,"],
)
def test_a_page_number_is_no_product(xlmason, line):
    text = f"SKU,Name,Weight,Price\nA1,Mug,1,3\n{line}\nA2,Page 3,2,4\n"
    assert columns(read(xlmason, "p.csv", text), "SKU") == [("A1",), ("A2",)]


@pytest.mark.parametrize("line", ["-,-,kg,EUR", "Unit,,kg,EUR incl. VAT", "(code),(text),(kg),(€)"])
def test_units_are_no_product(xlmason, line):
    text = f"SKU,Name,Weight,Price\n{line}\nA1,Mug,,3\nA2,Jug,2,4\n"
    assert columns(read(xlmason, "p.csv", text), "SKU") == [("A1",), ("A2",)]


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("Version", ["1.10", "1.9", "2.0"], ["1.10", "1.9", "2.0"]),
        ("Size", ["1.10", "1.9", "2"], ["1.10", "1.9", "2"]),
        ("Stock", ["5-", "3", "4"], [-5, 3, 4]),
        ("Amount", ["5-", "3.50-", "4"], [-5, -3.5, 4]),
        ("Price", ["5-", "3", "4"], ["5-", 3, 4]),
    ],
)
def test_marks_keep_their_meaning(xlmason, name, given, meant):
    text = f"Key,{name}\n" + "".join(f"k,{value}\n" for value in given)
    (xlmason.folder / "p.csv").write_text(text)
    xlmason.tool("build_workbook", source="p.csv")
    assert [row[1] for row in xlmason.rows("draft.xlsx") if row[0] == "k"] == meant


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"The \"Big\" mug, red"', 'The "Big" mug, red'),
        (r'"Screen 24\""', 'Screen 24"'),
        (r'"Screen 24\", black"', 'Screen 24", black'),
        ('"The "Big" mug, red"', 'The "Big" mug, red'),
        ('"The "Big", red mug"', 'The "Big", red mug'),
        ('"TV 55" OLED, black"', 'TV 55" OLED, black'),
        ('"C:\\"', "C:\\"),
    ],
)
def test_inner_quotes(xlmason, cell, meant):
    text = f'sku,name,note\nA,{cell},"x"\nB,"Jug",y\n'
    assert columns(read(xlmason, "p.csv", text), "name", "note") == [(meant, "x"), ("Jug", "y")]
