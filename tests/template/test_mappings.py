"""Mappings, plans and filling without a model."""

import gzip
import json

import pytest
from model_server import call, play
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.datavalidation import DataValidation
from test_sources import PAGE, write

PRODUCTS = [
    {
        "sku": "A-S",
        "model": "A",
        "colour": "navy",
        "price": 10,
        "grams": "1500",
        "made": "2026-03-14",
        "dim": {"w": 3},
        "images": [{"src": "a1"}, {"src": "a2"}],
        "sizes": "S|M",
    },
    {"sku": "B-S", "model": "B", "colour": "red", "price": 20.5, "grams": "2 lb"},
    {"sku": "A-M", "model": "A", "colour": "Navy", "price": 11},
]


def template(xlmason, *rows, name="t.xlsx", colours=None):
    book = Workbook()
    for row in rows or [["First", "Second", "Third"]]:
        book.active.append(row)
    if colours:
        rule = DataValidation(type="list", formula1='"Red,Blue"', sqref=colours)
        book.active.add_data_validation(rule)
    book.save(xlmason.folder / name)
    return name


def cells(xlmason, name, top=2):
    sheet = load_workbook(xlmason.folder / name).active
    return [list(row) for row in sheet.iter_rows(min_row=top, values_only=True)]


def fill(xlmason, mapping, source=None, **more):
    source = source or write(xlmason, "p.json", json.dumps(PRODUCTS))
    return xlmason.tool(
        "fill_xlsx_template",
        template_path=template(xlmason),
        output_path="draft.xlsx",
        source=source,
        mapping=mapping,
        **more,
    )


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("SKU", ["A-S", "B-S", "A-M"]),
        ("{model} in {colour}", ["A in navy", "B in red", "A in Navy"]),
        ({"value": "=1+1"}, ["=1+1"] * 3),
        ({"field": "colour", "table": {"navy": "Blue"}}, ["Blue", "red", "Blue"]),
        ({"field": "colour", "table": {"navy": "Blue"}, "default": "?"}, ["Blue", "?", "Blue"]),
        ({"field": "grams", "from": "g", "to": "kg", "round": 3}, [1.5, 0.907, None]),
        ({"field": "images.src", "separator": ";"}, ["a1;a2", None, None]),
        ({"field": "sizes", "item": 2}, ["M", None, None]),
        ({"field": "made", "format": "dd/mm/yyyy"}, ["14/03/2026", None, None]),
        ({"lua": "price * 1.1"}, [11, 22.55, 12.1]),
        ({"lua": "(dim.w or 0) + #images"}, [5, 0, 0]),
        ({"lua": "if price > 15 then return row['sku']:lower() end"}, [None, "b-s", None]),
    ],
    ids=str,
)
def test_values(xlmason, rule, values):
    assert fill(xlmason, {"A": "model", "B": rule})["rows_written"] == 3
    assert [row[1] for row in cells(xlmason, "draft.xlsx")] == values


@pytest.mark.parametrize(
    ("mapping", "fix"),
    [
        ({"A": "prise"}, "did you mean 'price'"),
        ({"A": "New"}, '{"value": "New"}'),
        ({"sku": "A"}, "keys are template columns"),
        ({"A": {"feld": "sku"}}, "field"),
        ({"A": {"lua": "prise * 2"}}, "did you mean 'price'"),
        ({"A": {"lua": "io.open('x')"}}, "no source field named 'io'"),
        ({"A": {"lua": "price +"}}, "mapping 'A'"),
        ({"A": {"field": "grams", "from": "g", "to": "cm"}}, "different things"),
        ({"A": {"field": "grams", "to": "kg"}}, 'give the source\'s unit as "from"'),
        ({"A": {"field": "sku", "as": "number"}}, "'A-S' in row 1"),
    ],
    ids=str,
)
def test_errors_carry_their_fix(xlmason, mapping, fix):
    assert fix in fill(xlmason, mapping)["error"]


def test_an_expression_that_lacks_a_field_is_reported(xlmason):
    assert codes(fill(xlmason, {"A": "sku", "B": {"lua": "dim.w * 2"}})) == ["source_gap"]


def test_expand_and_where(xlmason):
    fill(
        xlmason,
        {"A": "sku", "B": "sizes", "C": "images.src"},
        expand=["sizes", "images"],
        where="price < 11",
    )
    assert cells(xlmason, "draft.xlsx") == [["A-S", s, i] for s in "SM" for i in ("a1", "a2")]


def test_a_field_has_one_separator(xlmason):
    write(xlmason, "p.csv", "sku;sizes\nA;38,5\nB;39|40\n")
    fill(xlmason, {"A": "sku", "B": "sizes"}, "p.csv", expand="sizes")
    assert [row[:2] for row in cells(xlmason, "draft.xlsx")] == [["A", 38.5], ["B", 39], ["B", 40]]


def test_join(xlmason):
    write(xlmason, "stock.csv", "Item;price;qty\na-s;1,5;1.200\nB-S;2,5;7\n")
    join = {"source": "stock.csv", "key": "sku", "other_key": "item"}
    assert codes(fill(xlmason, {"A": "sku", "B": "qty", "C": "stock.price"}, join=join)) == [
        "source_gap"
    ]
    assert cells(xlmason, "draft.xlsx") == [
        ["A-S", 1200, 1.5],
        ["B-S", 7, 2.5],
        ["A-M", None, None],
    ]
    write(xlmason, "stock.csv", "Item,qty\nA-S,1\nA-S,2\n")
    assert "the same key" in fill(xlmason, {"A": "qty"}, join=join)["error"]


def test_parent_and_continuation_rows(xlmason):
    group = {
        "by": "model",
        "parent": {"A": "model"},
        "first_only": ["B"],
        "each": "images",
        "skip": 1,
        "continuation": {"A": "model", "C": "images.src"},
    }
    fill(xlmason, {"A": "sku", "B": "colour"}, group=group)
    assert cells(xlmason, "draft.xlsx") == [
        ["A", None, None],
        ["A-S", "navy", None],
        ["A-M", None, None],
        ["A", None, "a2"],
        ["B", None, None],
        ["B-S", "red", None],
    ]


def test_page_prices_and_lists(xlmason):
    page = write(xlmason, "p.html", PAGE)
    assert codes(fill(xlmason, {"A": "sku", "B": "price"}, page)) == ["source_conflict"]
    mapping = {"A": "sku", "B": "size", "C": "Colour"}
    assert codes(fill(xlmason, mapping, page, expand=["size", "Colour"])) == []
    assert cells(xlmason, "draft.xlsx") == [[f"M-{s}", s, c] for s in "SL" for c in ("Red", "Blue")]
    assert codes(fill(xlmason, {"A": "sku", "B": "shown_price"}, page)) == []
    mapping = {"A": "name", "B": "shop.stock.price", "C": "sku"}
    assert codes(fill(xlmason, mapping, page, expand="shop.stock")) == []
    assert cells(xlmason, "draft.xlsx") == [["Mug & lid", 24, None], ["Mug & lid", 26, None]]


@pytest.mark.parametrize(
    ("page", "expand", "field", "count"),
    [
        ("birkenstock-opengraph-only", "Size", "Size", 22),
        ("woo-joco-colours", "product_variations", "product_variations.sku", 13),
        ("namshi-arabic", "size", "size", 9),
        ("zara-product-per-size", "Choose a size", "sku", 5),
        ("woo-goshopia-productgroup", "attribute_size", "attribute_size", 6),
    ],
)
def test_real_pages_give_a_row_for_each_variant(xlmason, corpus, page, expand, field, count):
    write(xlmason, "p.html", gzip.decompress((corpus / "pages" / f"{page}.html.gz").read_bytes()))
    answer = fill(xlmason, {"A": "name", "B": field, "C": "shown_price"}, "p.html", expand=expand)
    rows = cells(xlmason, "draft.xlsx")
    assert answer["rows_written"] == len({row[1] for row in rows}) == count
    assert all(all(row) for row in rows)


def job(xlmason, name, source, *options, status=0):
    return xlmason("fill", name, "--from", source, "-o", "out.xlsx", *options, status=status)


def test_names_are_matched_without_a_model(xlmason):
    template(xlmason, ["Item SKU*", "Größe", "Image", "Image", "Barcode"])
    write(xlmason, "p.csv", "GROSSE,item_sku,image,image,note\n42,007,a,b,x\n")
    done = job(xlmason, "t.xlsx", "p.csv", "--no-model")
    assert cells(xlmason, "out.xlsx") == [["007", 42, "a", "b", None]]
    assert "E (Barcode)" in done.stdout and "Unused fields: note" in done.stdout
    write(xlmason, "p.csv", "other\n1\n")
    assert "no field" in job(xlmason, "t.xlsx", "p.csv", "--no-model", status=1).stderr


def test_occupied_rows_need_a_choice(xlmason):
    old = [[f"OLD-{i}", i + 0.5] for i in range(6)]
    template(xlmason, ["SKU", "Price"], *old)
    write(xlmason, "p.csv", "sku,price\nNEW,2\n")
    assert "--existing" in job(xlmason, "t.xlsx", "p.csv", "--no-model", status=1).stderr
    job(xlmason, "t.xlsx", "p.csv", "--no-model", "--existing", "keep")
    assert cells(xlmason, "out.xlsx") == [*old, ["NEW", 2]]


def test_an_ambiguous_field_stops_a_fill(xlmason):
    template(xlmason, ["SKU", "Price"])
    write(xlmason, "p.csv", "sku,price\nA,1.234\n")
    assert "--decimal" in job(xlmason, "t.xlsx", "p.csv", "--no-model", status=1).stderr
    assert not (xlmason.folder / "out.xlsx").exists()


def test_a_plan_follows_columns_and_names_those_that_are_gone(xlmason):
    template(xlmason, ["SKU", "Price", "Stock"])
    write(xlmason, "p.csv", "sku,price,stock\nA,1.234,5\n")
    job(xlmason, "t.xlsx", "p.csv", "--no-model", "--decimal", "comma", "--save-plan", "plan.json")
    plan = json.loads((xlmason.folder / "plan.json").read_text())
    assert plan["version"] == 2 and plan["sheets"][0]["headers"]["B"] == {"label": "Price"}

    write(xlmason, "new.csv", "stock,sku,price\n6,B,2.500\n")
    template(xlmason, ["Spring upload"], ["Stock", "New", "price*", "SKU"], name="moved.xlsx")
    job(xlmason, "moved.xlsx", "new.csv", "--plan", "plan.json")
    assert cells(xlmason, "out.xlsx", top=3) == [[6, None, 2500, "B"]]

    template(xlmason, ["SKU", "Cost", "Count"], name="less.xlsx")
    refusal = job(xlmason, "less.xlsx", "new.csv", "--plan", "plan.json", status=1).stderr
    assert "column 'price*'" in refusal and "column 'Stock'" in refusal
    write(xlmason, "plan.json", json.dumps({**plan, "version": 3}))
    assert "version 3" in job(xlmason, "t.xlsx", "p.csv", "--plan", "plan.json", status=2).stderr


def test_a_plan_accepts_only_what_was_accepted(xlmason):
    template(xlmason, ["SKU", "Upper", "Sole"], colours="B2:C99")
    write(xlmason, "p.csv", "sku,upper,sole\nA,Teal,Red\n")
    assert "not_in_list" in job(xlmason, "t.xlsx", "p.csv", "--no-model", status=1).stderr
    job(
        xlmason,
        "t.xlsx",
        "p.csv",
        "--no-model",
        "--accept",
        "not_in_list",
        "--save-plan",
        "plan.json",
    )
    job(xlmason, "t.xlsx", "p.csv", "--plan", "plan.json")
    write(xlmason, "p.csv", "sku,upper,sole\nA,Teal,Pink\n")
    assert "Pink" in job(xlmason, "t.xlsx", "p.csv", "--plan", "plan.json", status=1).stderr


def test_a_plan_fills_several_sheets(xlmason):
    book = Workbook()
    book.active.append(["SKU", "Name"])
    book.create_sheet("Stock").append(["SKU", "Count"])
    book.save(xlmason.folder / "t.xlsx")
    sheets = [
        {"sheet_name": "Sheet", "source": "old.csv", "mapping": {"SKU": "sku", "Name": "name"}},
        {"sheet_name": "Stock", "source": "old.csv", "mapping": {"SKU": "sku", "Count": "qty"}},
    ]
    write(
        xlmason, "plan.json", json.dumps({"format": "xlmason-plan", "version": 1, "sheets": sheets})
    )
    job(
        xlmason, "t.xlsx", write(xlmason, "p.csv", "sku,name,qty\nA,Mug,3\n"), "--plan", "plan.json"
    )
    assert cells(xlmason, "out.xlsx") == [["A", "Mug"]]
    assert xlmason.rows("out.xlsx", "--sheet", "Stock")[1] == ["A", 3]


def test_a_unit_in_brackets(xlmason):
    source = write(xlmason, "p.csv", "sku,width\na,4.00 (in)\n")
    fill(xlmason, {"A": {"field": "width", "to": "cm"}}, source)
    assert cells(xlmason, "draft.xlsx")[0][0] == 10.16


def test_a_price_without_its_currency_is_reported(xlmason):
    fill(xlmason, {"A": "price"}, write(xlmason, "p.csv", "price,currency\n99,NZD\n"))
    assert "prices are in NZD" in str(xlmason.tool("store_workbook", path="draft.xlsx")["report"])


def model_job(xlmason, **arguments):
    write(xlmason, "p.csv", "code,shade\na,navy\n")
    template(xlmason, ["SKU", "Colour"], colours="B2:B9")
    draft = call("fill_xlsx_template", template_path="t.xlsx", output_path="d.xlsx", **arguments)
    command = "fill", "t.xlsx", "--from", "p.csv", "--save-plan", "plan.json", "-o", "o.xlsx"
    return play(xlmason, draft, call("store_workbook", path="d.xlsx"), command=command, status=0)


def test_a_models_mapping_is_saved_and_replayed(xlmason):
    model_job(
        xlmason,
        source="p.csv",
        mapping={"SKU": "code", "B": {"field": "shade", "table": {"navy": "Blue"}}},
    )
    write(xlmason, "q.csv", "shade,code\nred,b\nnavy,c\n")
    template(xlmason, ["New", "Colour", "SKU"], name="moved.xlsx", colours="B2:B9")
    xlmason("fill", "moved.xlsx", "--from", "q.csv", "--plan", "plan.json", "-o", "r.xlsx")
    assert cells(xlmason, "r.xlsx") == [[None, "Red", "b"], [None, "Blue", "c"]]


def test_rows_given_by_hand_cost_the_plan_but_not_the_result(xlmason):
    played = model_job(xlmason, columns=["A", "B"], rows=[["a", "Blue"]])
    assert cells(xlmason, "o.xlsx") == [["a", "Blue"]]
    assert "No plan was saved" in str(played.events[-1]["report"]["lines"])
    assert not (xlmason.folder / "plan.json").exists()
