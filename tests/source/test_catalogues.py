"""Catalogues as shops export them: variants, image rows, layout, feeds and guards."""

import csv
import io
import json

import pytest
from openpyxl import Workbook


def read(xlmason, name, text, *options):
    (xlmason.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    printed = xlmason("read", name, "--format", "csv", *options).stdout
    return list(csv.DictReader(io.StringIO(printed)))


def columns(records, *names):
    return [tuple(record[name] for name in names) for record in records]


def mapped(xlmason, source, mapping, **more):
    (xlmason.folder / "t.csv").write_text(",".join(mapping) + "\n")
    answer = xlmason.tool(
        "fill_xlsx_template",
        template_path="t.csv",
        output_path="draft.csv",
        source=source,
        mapping=mapping,
        **more,
    )
    assert "error" not in answer, answer
    rows = list(csv.reader(io.StringIO((xlmason.folder / "draft.csv").read_text())))[1:]
    (xlmason.folder / "draft.csv").unlink()
    return rows, [warning["code"] for warning in answer["warnings"]]


FIRST_ROWS = """tee,Tee,Loom,S,T-S,10,4006381333931,5,X9,a.jpg
tee,,,M,T-M,,,,,
tee,,,,,,,,,b.jpg
cap,Cap,,S,C-S,4,,1,,c.jpg
cap,,,M,C-M,5,,2,,
"""
HEADERS = [
    "Handle,Title,Brand,Size,SKU,Price,Barcode,Stock,Zz,Image",
    "Schlüssel,Titel,Marke,Größe,Artikelnummer,Preis,EAN,Bestand,Zz,Bild",
    "Ключ,Название,Бренд,Размер,Артикул,Цена,Штрихкод,Остаток,Zz,Фото",
]


@pytest.mark.parametrize("header", HEADERS, ids=["en", "de", "ru"])
def test_variants_inherit_only_what_is_the_products(xlmason, header):
    records = read(xlmason, "p.csv", f"{header}\n{FIRST_ROWS}")
    assert [list(record.values())[1:] for record in records] == [
        ["Tee", "Loom", "S", "T-S", "10", "4006381333931", "5", "X9", '["a.jpg","b.jpg"]'],
        ["Tee", "Loom", "M", "T-M", "", "", "", "", '["a.jpg","b.jpg"]'],
        ["Cap", "", "S", "C-S", "4", "", "1", "", '["c.jpg"]'],
        ["Cap", "", "M", "C-M", "5", "", "2", "", '["c.jpg"]'],
    ]
    assert "2 variant(s)" in xlmason("read", "p.csv").stderr


def test_rows_can_be_read_as_they_are(xlmason):
    records = read(xlmason, "p.csv", f"{HEADERS[0]}\n{FIRST_ROWS}", "--as-is")
    assert [record["Title"] for record in records] == ["Tee", "", "", "Cap", ""]


def test_an_image_list_stands_for_its_first(xlmason):
    read(xlmason, "p.csv", f"{HEADERS[0]}\n{FIRST_ROWS}")
    mapping = {
        "One": "Image",
        "Two": {"field": "Image", "item": 2},
        "All": {"field": "Image", "separator": "|"},
    }
    assert mapped(xlmason, "p.csv", mapping)[0][1] == ["a.jpg", "b.jpg", "a.jpg|b.jpg"]


PARENTS = {
    "by SKU": "SKU,Parent,Name,Brand,Price\nP,,Tee,Loom,\nA,P,,,5\nB,P,,,6\n",
    "by ID, below": "ID,SKU,Parent,Name,Brand,Price\n2,A,id:1,,,5\n3,B,id:1,,,6\n1,,,Tee,Loom,\n",
    "by type": "Item Type,SKU,Name,Brand,Price\nProduct,P,Tee,Loom,4\nSKU,A,,,5\nSKU,B,,,6\n",
    "by list": "sku,name,brand,price,variations\nA,,,5,\nB,,,6,\nP,Tee,Loom,,sku=A|sku=B\n",
    "options": "SKU,Parent,Name,Brand,Price\nP,,Tee,Loom,5\nA,P,Size:S,,5\nB,P,Size:M,,6\n",
    "a key that is an SKU too": "Handle,Name,Brand,SKU,Price\nA,Tee,Loom,A,5\na,,,B,6\n",
    "a retyped handle": "Handle,Name,Brand,SKU,Price\ntee.,Tee,Loom,A,5\nｔｅｅ,,,B,6\n",
    "IDs as fractions": "ID,SKU,Parent,Name,Brand,Price\n1.0,,,Tee,Loom,\n"
    "2.0,A,id:1,,,5\n3.0,B,1,,,6\n",
    "a remark": "Product ID [fixed],Name,Brand,SKU,Size,Price\n7,Tee,Loom,A,S,5\n,,,B,M,6\n",
    "no product type": "SKU,Name,Brand,Relationship,Price\nP,Tee,Loom,,\n"
    "A,,,Variation,5\nB,,,Variation,6\n",
    "option rows": "Type,SKU,Name,Brand,Price\nproduct,P,Tee,Loom,\noption,P,,,\n"
    "variant,A,,,5\nvariant,B,,,6\n",
    "no key": "Product ID,Name,Brand,SKU,Size,Price\n7,Tee,Loom,A,S,5\n,,,B,M,6\n",
}


@pytest.mark.parametrize("text", PARENTS.values(), ids=PARENTS.keys())
def test_the_ways_that_variants_are_linked(xlmason, text):
    records = [{k.lower(): v for k, v in r.items()} for r in read(xlmason, "p.csv", text)]
    assert columns(records, "sku", "name", "brand", "price") == [
        ("A", "Tee", "Loom", "5"),
        ("B", "Tee", "Loom", "6"),
    ]


def test_what_could_be_an_option_stays_with_its_variant(xlmason):
    text = "Handle,Title,Xq,Size,SKU\ntee,Tee,Röd,S,A\ntee,,,M,B\ncap,Cap,Blå,S,C\n"
    assert columns(read(xlmason, "p.csv", text), "Title", "Xq", "parent.Xq") == [
        ("Tee", "Röd", "Röd"),
        ("Tee", "", "Röd"),
        ("Cap", "Blå", "Blå"),
    ]
    text = "Handle,Title,Xq,Option1 Name,Option1 Value\ntee,Tee,Loom,Size,S\ntee,,,,M\n"
    assert columns(read(xlmason, "p.csv", text), "Xq") == [("Loom",), ("Loom",)]


def test_a_retyped_handle_is_mended_and_a_stray_one_named(xlmason):
    text = "Handle,Title,SKU\ntee,Tee,A\ntee.,,B\ntea,,C\n"
    assert columns(read(xlmason, "p.csv", text), "Handle") == [("tee",), ("tee",), ("tea",)]
    assert "the first in row 4, have no title" in xlmason("read", "p.csv").stderr


def test_a_priced_parent_is_known_by_its_variants_titles(xlmason):
    text = "SKU,Parent,Name,Brand,Size,Price\nP,,Tee,Loom,,5\nA,P,Tee - S,,S,5\n"
    assert columns(read(xlmason, "p.csv", text), "SKU", "Brand") == [("A", "Loom")]


def test_a_rules_price_is_offered_but_not_applied(xlmason):
    text = 'Type,SKU,Name,Price\nProduct,P,Tee,4\nSKU,A,"Size=S,Color=Red:#f00",\nRule,A,,+2\n'
    assert columns(read(xlmason, "p.csv", text), "Type", "Price", "rule.Price") == [
        ("SKU", "", "+2")
    ]


def test_a_bare_image_belongs_to_the_product_above(xlmason):
    text = "sku,name,image\nA,Tee,a.jpg\n,,b.jpg\nB,Cap,c.jpg\n"
    assert columns(read(xlmason, "p.csv", text), "image") == [
        ('["a.jpg","b.jpg"]',),
        ('["c.jpg"]',),
    ]


def test_a_row_may_say_that_it_is_an_image(xlmason):
    text = "Item,ID,Name,SKU,Image URL\nProduct,1,Cap,C,\nImage,8,,,a.jpg\nImage,9,,,b.jpg\n"
    assert columns(read(xlmason, "p.csv", text), "SKU", "Image URL") == [("C", '["a.jpg","b.jpg"]')]


def test_a_parents_price_is_kept_apart(xlmason):
    records = read(xlmason, "p.csv", "Type,SKU,Name,Price\nproduct,P,Tee,4\nvariant,A,,\n")
    assert columns(records, "Price", "parent.Price") == [("", "4")]


UNTOUCHED = {
    "a missing title": "sku,title,brand,size\nA1,Mug,Kiln,S\nA2,,,M\n",
    "a category": "category,title,brand,price\nMugs,Mug,Kiln,1\nMugs,Cup,Kiln,2\nMugs,,,3\n",
    "a spare part": "sku,parent,title,colour,price\nA,,Drill,,9\nB,A,Drill case,Red,2\n",
    "an option for sale": "sku,type,stock\nA,Product,1\nB,Option,3\n",
    "the brand Total": "brand,sku,price,stock\nAce,AC-10,9,1\nBo,BO-20,8,2\nTotal,TQ-90,7,3\n",
    "a shelf": "zz,sku,title,brand\nH7,A1,Mug,Kiln\nH7,A2,,\nH8,A3,Cup,Kiln\n",
    "images to come": "sku,title,image\nA1,Mug,a.jpg\nA2,Cup,b.jpg\n,,c.jpg\n",
    "a tree": "id,parent id,name,owner\n1,,Plan,Al\n2,1,Draw,\n3,1,Build,\n",
    "a parent for sale": "sku,parent,title,price,brand\nA,,Drill,9,Ace\nB,A,Battery,2,\n",
    "complete rows": "sku,group id,title,note\nA,G,Tee,last one\nB,G,Tee,\n",
    "a bare name": "title,price,stock\nBlue mug,,\nCup,2,3\nLarge glass water jug,,\n",
    "a bare code": "sku,title,price\nA1,,\nA2,Cup,2\nA3,,\n",
}


@pytest.mark.parametrize("text", UNTOUCHED.values(), ids=UNTOUCHED.keys())
def test_rows_that_only_look_related_stay_as_they_are(xlmason, text):
    assert read(xlmason, "p.csv", text) == list(csv.DictReader(io.StringIO(text)))


def test_merges_headings_and_footnotes(xlmason):
    book = Workbook()
    rows = [["Kitchen"], ["Mugs"], [101, "Mug", 3], [102], ["Jugs"], [103, "Jug", 4], ["* net"]]
    for row in [["sku", "title", "price"], *rows]:
        book.active.append(row)
    for cells in ("A2:C2", "A3:C3", "B4:B5", "A6:C6"):
        book.active.merge_cells(cells)
    book.save(xlmason.folder / "p.xlsx")
    names = {name: name for name in ("sku", "title", "price", "section")}
    assert mapped(xlmason, "p.xlsx", names)[0] == [
        ["101", "Mug", "3", "Kitchen > Mugs"],
        ["102", "Mug", "", "Kitchen > Mugs"],
        ["103", "Jug", "4", "Kitchen > Jugs"],
    ]


def test_a_header_of_two_rows(xlmason):
    book = Workbook()
    for row in [["Spring"], ["sku", "price"], [None, "net", "gross"], ["A", 5, 6]]:
        book.active.append(row)
    for cells in ("A2:A3", "B2:C2"):
        book.active.merge_cells(cells)
    book.save(xlmason.folder / "p.xlsx")
    mapping = {"sku": "sku", "net": "price net", "gross": "price gross"}
    assert mapped(xlmason, "p.xlsx", mapping)[0] == [["A", "5", "6"]]


def test_a_ruled_line_is_no_record(xlmason):
    assert read(xlmason, "p.csv", "sku|name\n----|----\nA|Mug\n") == [{"sku": "A", "name": "Mug"}]


def test_headings_in_a_csv(xlmason):
    text = "sku;title;price\nTassen\n101;Mug;3\nKrüge;;\n102;Jug;4\n\nAlle Preise zzgl. MwSt.\n"
    records = read(xlmason, "p.csv", text)
    assert columns(records, "sku", "section") == [("101", "Tassen"), ("102", "Krüge")]


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (["'0012", "'7"], ["0012", "7"]),
        (['="0012"', "\u200e0013"], ["0012", "0013"]),
        (["'AB-1", "'AB-2"], ["AB-1", "AB-2"]),
        (["'98", "'90s cap"], None),
        (["21.989999999999995", "1.2340000000000002"], ["21.99", "1.2340"]),
        (["19.989999771118164", "5.5"], ["19.99", "5.5"]),
        (["'47 cap", "'90s"], None),
        (["Rp 1.250.000", "Rp. 2.500"], ["1250000", "2500"]),
        (["1,200円", "￥980"], ["1200", "980"]),
        (["$5", "A$4"], None),
        (["١٢٫٥", "٢٠"], ["12.5", "20"]),
        (['"Lux" soap', "Jug"], None),
        (["110 116", "98 104"], None),
        (["1 200", "12 500"], ["1200", "12500"]),
        (["PHP 7", "PHP 8.1"], None),
        (["PHP 7", "PHP 8.50"], ["7", "8.50"]),
        (["#NV", "#valor"], ["#N/A", "#valor"]),
        (["#ПУСТО!", "#AD"], ["#VALUE!", "#AD"]),
    ],
)
def test_values_are_what_their_owner_meant(xlmason, given, meant):
    text = "n;x\n" + "".join(f"a{n};{value}\n" for n, value in enumerate(given))
    assert [record["x"] for record in read(xlmason, "p.csv", text)] == (meant or given)


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("Artikelnummer", "1.001", "1.001"),
        ("Categories (x,y)", "2,10", "2,10"),
        ("Sizes", "38,39", "38,39"),
        ("Size", "38,5", "38.5"),
        ("Category total", "2,5", "2.5"),
        ("Weight", "38,39", "38.39"),
    ],
)
def test_the_marks_in_a_code_or_a_list_are_text(xlmason, name, given, meant):
    assert read(xlmason, "p.csv", f"{name};price\n{given};5,5\n")[0][name] == meant


@pytest.mark.parametrize(
    "rule",
    [
        "{x} mug",
        {"lua": "x .. ' mug'"},
        {"field": "x", "split": "/", "item": 2},
        {"field": "list", "separator": ","},
    ],
)
def test_no_rule_hides_an_error_value(xlmason, rule):
    read(xlmason, "p.json", '[{"x": "#N/A", "list": ["a", "#N/A"]}]')
    assert mapped(xlmason, "p.json", {"Name": rule})[0] == [["#N/A"]]


def test_a_price_may_look_like_two_sizes(xlmason):
    assert read(xlmason, "p.csv", "sku;цена\nA;12 500\n")[0]["цена"] == "12500"


def test_a_stray_quote_merges_no_rows(xlmason):
    text = 'a\tb\tc\n1\t"Tall jar\tx\n2\tPipe 3"\ty\n3\t"two\nlines"\tz\n'
    assert [r["b"] for r in read(xlmason, "p.txt", text)] == ['"Tall jar', 'Pipe 3"', "two\nlines"]
    (xlmason.folder / "p.csv").write_text(text.replace("\t", ","))
    assert "line 2: a cell opens with a quote" in xlmason("read", "p.csv", status=2).stderr
    assert len(read(xlmason, "p.csv", 'a,b,c\n1,"Soft, warm\nred, blue",5\n')) == 1


FEED = """<?xml version="1.0" encoding="windows-1251"?><!DOCTYPE c SYSTEM "c.dtd">
<c xmlns:g="g"><shop>
<categories><category id="1">Дом</category><category id="2" parentId="1">Чай</category></categories>
<offers><offer id="A"><g:title>Tea&nbsp;&amp; cup</g:title><price currency="EUR">9.5</price>
<categoryId>2</categoryId><picture>a.jpg</picture><picture src="b.jpg"/>
<text>Very <b>hot</b></text><param name="Size" unit="ml">250</param>
<spec><name>Lid</name><value>no</value></spec></offer></offers></shop></c>"""


def test_an_xml_feed(xlmason):
    assert read(xlmason, "p.xml", FEED.encode("cp1251")) == [
        {
            "id": "A",
            "title": "Tea & cup",
            "price": "9.5",
            "price.currency": "EUR",
            "categoryId": "2",
            "category": "Чай",
            "category.path": "Дом > Чай",
            "picture": '["a.jpg","b.jpg"]',
            "text": "Very <b>hot</b>",
            "param.Size": "250",
            "param.Size.unit": "ml",
            "param": '["Size: 250 ml"]',
            "spec.Lid": "no",
            "spec": '["Lid: no"]',
        }
    ]
    assert len(read(xlmason, "p.xml", FEED.encode("cp1251"), "--records", "category")) == 2


def test_variants_within_xml(xlmason):
    variant = "<variant><sku>{}</sku><size>S</size></variant>".format
    product = "<row><name>{}</name><variants>{}</variants></row>".format
    text = f"<all>{product('Tee', variant('A') + variant('B'))}{product('Cap', variant('C'))}</all>"
    records = read(xlmason, "p.txt", text)
    assert columns(records, "name", "sku") == [("Tee", "A"), ("Tee", "B"), ("Cap", "C")]


def test_a_feed_may_have_more_categories_than_offers(xlmason):
    categories = "".join(f'<category id="{n}">C{n}</category>' for n in range(20))
    text = (
        f"<shop><all>{categories}</all><offer><sku>A</sku><categoryId>3</categoryId></offer></shop>"
    )
    assert columns(read(xlmason, "p.xml", text), "sku", "category") == [("A", "C3")]


def test_broken_xml_names_its_line(xlmason):
    (xlmason.folder / "p.xml").write_text("<data>\n<item><name>A & B</name></item></data>")
    assert "line 2 is not valid XML" in xlmason("read", "p.xml", status=2).stderr


NESTED = [
    {
        "title": "Tee",
        "sku": "T",
        "price": 4,
        "variants": [{"sku": "A", "price": 5}, {"title": "M"}],
    },
    {"title": "Cap", "sku": "C", "price": 3, "variants": []},
    {
        "title": "Hat",
        "price": 2,
        "colors": [{"color": "red", "sizes": [{"sku": "H1"}, {"sku": "H2"}]}],
    },
]


@pytest.mark.parametrize("document", [NESTED, {"products": NESTED}], ids=["array", "object"])
def test_nested_json_gives_a_record_for_each_variant(xlmason, document):
    records = read(xlmason, "p.json", json.dumps(document))
    assert columns(records, "title", "sku", "price", "parent.sku") == [
        ("Tee", "A", "5", "T"),
        ("Tee", "", "", "T"),
        ("Cap", "C", "3", ""),
        ("Hat", "H1", "2", ""),
        ("Hat", "H2", "2", ""),
    ]
    assert len(read(xlmason, "p.json", json.dumps(document), "--as-is")) == 3


MUG, JUG = {"title": "Mug", "price": 2}, {"title": "Jug", "price": 3}


@pytest.mark.parametrize(
    ("document", "titles"),
    [
        ({"product": {"title": "Tee", "variants": [{"title": "S"}, {"title": "M"}]}}, "Tee Tee"),
        ({"edges": [{"cursor": "a", "node": MUG}, {"node": JUG}]}, "Mug Jug"),
        ({"mugs": [MUG], "jugs": [JUG]}, "Mug Jug"),
        ({"products": [MUG], "deleted": [JUG]}, "Mug"),
        ({"categories": [{"name": "All", "products": [MUG, JUG]}]}, "Mug Jug"),
    ],
)
def test_products_are_found_wherever_a_document_keeps_them(xlmason, document, titles):
    assert [r["title"] for r in read(xlmason, "p.json", json.dumps(document))] == titles.split()


def test_a_mapping_may_expand_the_variants_itself(xlmason):
    read(xlmason, "p.json", json.dumps(NESTED[:1]))
    rows, _ = mapped(xlmason, "p.json", {"Of": "sku", "Own": "variants.sku"}, expand=["variants"])
    assert rows == [["T", "A"], ["T", ""]]


def test_valid_json_is_never_refused(xlmason):
    text = '[{"id": 123456789012345678901234, "t": "a\\ud83d\\u0000 \\ud83d\\ude00"}, {"id": "1"}]'
    assert columns(read(xlmason, "p.json", text), "id", "t") == [
        ("123456789012345678901234", "a 😀"),
        ("1", ""),
    ]


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        ('<b class="price-was">$30</b> <b>$20</b>', "20"),
        ('<p class="price has-old-price">$20</p>', "20"),
        ("<p>statt 30,00 € jetzt 20,00 €</p>", "20"),
        ("<p>Save $5</p><p>$20</p>", "20"),
        ("<p>$1,215<sup>.99</sup></p>", "1215.99"),
        ("<p>1.215<sup>99</sup> €</p>", "1215.99"),
        ("<p>15€<sup>99</sup></p>", "15.99"),
        ('<p>£15 <span class="cents">99</span></p>', "15.99"),
        ("<p>15€99</p>", "15.99"),
        ("<p>4 payments of $5</p><p>$20</p>", "20"),
        ("<p>$5 off</p><p>$20</p>", "20"),
        ("<p>$20 Off-white</p><p>$5</p>", "20"),
        ("<p>40,00 €/kg</p><p>20,00 €</p>", "20"),
        ("<p>20,00 €/kg</p><p>Versand 5,00 €</p>", "20"),
        ("<p>Regular price $30</p><p>Sale price $20</p>", "20"),
        ("<p>$15 <b>20</b> sold</p>", "15"),
        ('<p><i class="sr-only">Before: $30</i>$20</p>', "20"),
    ],
)
def test_the_price_that_a_buyer_sees(xlmason, markup, price):
    assert read(xlmason, "p.html", "<h1>Jar</h1>" + markup)[0]["shown_price"] == price


def test_a_former_price_is_not_confirmed_by_another_product(xlmason):
    declared = json.dumps({"@type": "Product", "name": "Jar", "offers": {"price": 30}})
    page = f'<script type="application/ld+json">{declared}</script><h1>Jar</h1>'
    assert read(xlmason, "p.html", page + "<s>$30</s> $20<p>Lid $30")[0]["shown_price"] == "20"


SIZES = "<h1>Jar</h1>{}<select name=Size><option value=s>Small<option value=l>Large</select>"


def test_each_option_has_its_own_price(xlmason):
    variants = [{"option1": "s", "price": 250, "sku": "S"}, {"option1": "l", "price": 900}]
    read(xlmason, "p.html", SIZES.format(f"$2.50<script>v = {json.dumps(variants)}</script>"))
    mapping = {"Size": "Size", "Price": "shown_price"}
    assert mapped(xlmason, "p.html", mapping, expand=["Size"]) == (
        [["Small", "2.5"], ["Large", "9"]],
        [],
    )
    read(xlmason, "p.html", SIZES.format("$2.50 - $9.00"))
    assert "source_conflict" in mapped(xlmason, "p.html", mapping, expand=["Size"])[1]


def test_broken_json_ld_is_mended_or_named(xlmason):
    page = '<script type="application/ld+json">{"@type": "Product", %s}</script>'
    sloppy = '/* shop */ "name": "Bob\\\'s 3" jar", "sku": "J",'
    assert columns(read(xlmason, "p.html", page % sloppy), "name", "sku") == [
        ("Bob's 3\" jar", "J")
    ]
    (xlmason.folder / "p.html").write_text(page % '"name": ' + "<h1>Jar</h1>")
    assert "too broken" in xlmason("read", "p.html").stdout


def test_no_page_aborts_the_process(xlmason):
    misnested = "<table><math><th><mi><select></table>"
    declared = json.dumps({"@type": "Product", "name": misnested})
    for page in (misnested, f'<script type="application/ld+json">{declared}</script>'):
        (xlmason.folder / "p.html").write_text(page)
        done = xlmason("read", "p.html", status=(0, 2))
        assert "misnested" in done.stderr if done.returncode else "records" in done.stdout


def test_a_dense_page_gets_the_memory_that_it_needs(xlmason):
    assert read(xlmason, "p.html", "<p>" * 20000 + "<h1>Jar</h1>")[0]["heading"] == "Jar"


@pytest.mark.parametrize("text", ["price\n$5.00\n", "price,currency\n5,USD\n"])
def test_a_price_keeps_to_its_currency(xlmason, text):
    read(xlmason, "p.csv", text)
    assert mapped(xlmason, "p.csv", {"Price USD": "price"})[1] == []
    assert mapped(xlmason, "p.csv", {"Preis (€)": "price"})[1] == ["source_conflict"]


def test_a_stamp_on_every_row_does_not_make_an_image_a_product(xlmason):
    rows = ["tee,Tee,A,a.jpg", "tee,,,b.jpg", "cap,Cap,B,c.jpg"]
    text = "handle,title,sku,image,Butik\n" + "".join(f"{row},North\n" for row in rows)
    assert columns(read(xlmason, "p.csv", text), "sku") == columns(
        [{"sku": "A"}, {"sku": "B"}], "sku"
    )
