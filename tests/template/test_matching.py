"""The mapping that suggest_mapping proposes, and the rows that its arguments write."""

import csv
import json

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.datavalidation import DataValidation

PHOTO = "https://pictures.example/{}.jpg".format
TEXT = "A sturdy thing for the kitchen, made to last for many years of daily use. " * 2


def suggest(xlmason, labels, fields, *records, lists=None, above=None, below=None):
    book = Workbook()
    sheet = book.active
    for row in filter(None, [above, labels, below]):
        sheet.append(row)
    first_row = sheet.max_row + 1
    for letter, entries in (lists or {}).items():
        cells = f"{letter}{first_row}:{letter}99"
        sheet.add_data_validation(DataValidation(type="list", formula1=f'"{entries}"', sqref=cells))
    book.save(xlmason.folder / "t.xlsx")
    with open(xlmason.folder / "p.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([fields, *records])
    header = {"header_row": 2 if above else 1}
    return xlmason.tool("suggest_mapping", template_path="t.xlsx", source="p.csv", **header)


def sure(answer):
    return {c["label"]: c["field"] for c in answer["columns"] if c["sure"]}


def column(answer, label):
    return next(c for c in answer["columns"] if c["label"] == label)


def written(xlmason, answer):
    filled = xlmason.tool("fill_xlsx_template", **answer["arguments"], output_path="draft.xlsx")
    assert "error" not in filled, filled
    sheet = load_workbook(xlmason.folder / "draft.xlsx").active
    top = load_workbook(xlmason.folder / "t.xlsx").active.max_row + 1
    return [list(row) for row in sheet.iter_rows(min_row=top, values_only=True)]


ENGLISH = (
    "Seller SKU|Product name|Description|Brand|"
    "Price|Cost|Stock|Barcode|"
    "Package weight (kg)|Main image URL|Colour"
)
NAMES = {
    "de": "Art.-Nr.|Artikelbezeichnung|Produktbeschreibung|Marke|"
    "VK brutto|Einkaufspreis|Lagerbestand|EAN|"
    "Versandgewicht in kg|Bild-URL|Farbe",
    "fr": "Réf. produit|Libellé|Descriptif|Marque|"
    "Prix de vente TTC|Prix d'achat HT|Qté en stock|Code-barres|"
    "Poids du colis (kg)|Lien de l'image|Coloris",
    "es": "Código interno|Nombre del artículo|Descripción larga|Marca|"
    "P.V.P.|Precio de coste|Existencias|Cód. de barras|"
    "Peso bruto kg|Foto|Color",
    "pt": "Referência|Nome do produto|Descrição|Marca|"
    "Preço de venda|Custo|Qtde. em estoque|Código de barras|"
    "Peso com embalagem (kg)|Link da imagem|Cor",
    "it": "Cod. articolo|Nome prodotto|Descrizione estesa|Marchio|"
    "Prezzo al pubblico|Costo d'acquisto|Giacenza|Codice a barre|"
    "Peso lordo (kg)|Immagine|Colore",
    "nl": "Artikelcode|Productnaam|Omschrijving|Merk|"
    "Verkoopprijs|Inkoopprijs|Voorraad|Streepjescode|"
    "Brutogewicht (kg)|Hoofdafbeelding|Kleur",
    "pl": "Symbol|Nazwa towaru|Opis|Marka|"
    "Cena brutto|Cena zakupu netto|Stan magazynowy|Kod kreskowy|"
    "Waga z opakowaniem [kg]|Zdjęcie główne|Kolor",
    "tr": "Stok Kodu|Ürün Adı|Ürün Açıklaması|Marka|"
    "Satış Fiyatı|Alış Fiyatı|Stok Adedi|Barkod|"
    "Paket Ağırlığı (kg)|Görsel Linki|Renk",
    "ru": "Артикул|Наименование товара|Описание|Торговая марка|"
    "Розничная цена|Закупочная цена|Остаток, шт.|Штрих-код|"
    "Вес в упаковке, кг|Ссылка на фото|Цвет",
    "id": "Kode Barang|Nama Barang|Deskripsi|Merek|"
    "Harga Jual|Harga Modal|Jumlah Stok|Kode Batang|"
    "Berat Paket (kg)|Foto Utama|Warna",
    "vi": "Mã hàng|Tên hàng|Mô tả|Thương hiệu|"
    "Giá bán|Giá vốn|Tồn kho|Mã vạch|"
    "Trọng lượng đóng gói (kg)|Hình ảnh|Màu sắc",
    "th": "รหัสสินค้า|ชื่อสินค้า|รายละเอียดสินค้า|ยี่ห้อ|"
    "ราคาขาย|ราคาทุน|จำนวนคงเหลือ|บาร์โค้ด|"
    "น้ำหนักพัสดุ (กก.)|รูปภาพหลัก|สี",
    "zh": "商家编码|商品名称|商品描述|品牌|"
    "销售价|成本价|库存数量|条形码|"
    "毛重（千克）|主图链接|颜色",
    "ja": "商品コード|商品名|商品説明文|ブランド名|"
    "販売価格（税込）|仕入価格|在庫数|JANコード|"
    "梱包重量(kg)|商品画像URL|カラー",
    "ko": "판매자 상품코드|상품명|상세설명|브랜드|"
    "판매가|공급가|재고수량|바코드|"
    "포장 무게(kg)|대표이미지|색상",
    "ar": "رمز المنتج|اسم المنتج|وصف المنتج|العلامة التجارية|"
    "سعر البيع|سعر التكلفة|الكمية المتوفرة|الباركود|"
    "وزن الطرد (كجم)|رابط الصورة|اللون",
}
RECORDS = [
    ["M-1", "Blue mug", TEXT, "Acme", "9.50", "4", "12", "4006381333931", "0.4", PHOTO(1), "Blue"],
    ["M-2", "Red mug", TEXT, "Acme", "11", "5", "3", "5901234123457", "0.5", PHOTO(2), "Red"],
]


@pytest.mark.parametrize("language", NAMES)
def test_names_match_across_languages_in_both_directions(xlmason, language):
    english, other = ENGLISH.split("|"), NAMES[language].split("|")
    for labels, fields in (english, other), (other, english):
        answer = suggest(xlmason, labels[::-1], fields, *RECORDS)
        assert sure(answer) == dict(zip(labels, fields, strict=True))


def test_each_price_keeps_its_role(xlmason):
    fields = ["Cost per item", "Compare at price", "Variant price", "Shipping cost", "Price per kg"]
    answer = suggest(
        xlmason, ["Selling price", "MSRP"], fields, [4, 0, 9, 3, 18], [5, 14, 11, 3, 22]
    )
    assert sure(answer) == {"Selling price": "Variant price", "MSRP": "Compare at price"}
    assert written(xlmason, answer) == [[9, None], [11, 14]]


def test_a_price_in_another_currency_is_a_question(xlmason):
    for fields, record in (["Price", "Currency"], [9, "USD"]), (["Price", "Note"], ["$9", "x"]):
        answer = suggest(xlmason, ["Preis (€)", "Titel"], fields, record)
        assert sure(answer) == {} and "but the column is in €" in column(answer, "Preis (€)")["why"]
    answer = suggest(xlmason, ["Preis (€)", "Titel"], ["price_eur", "Note"], [9, "x"])
    assert sure(answer) == {"Preis (€)": "price_eur"}


def test_the_receivers_own_columns_are_never_fed(xlmason):
    labels = ["Product ID", "SKU ID", "Errors", "Seller SKU", "Number of items", "Battery weight"]
    fields = ["Product ID", "SKU", "Errors", "Quantity", "Weight"]
    answer = suggest(xlmason, labels, fields, [71, "M-1", "none", 4, 2], [72, "M-2", "none", 5, 3])
    assert [c["label"] for c in answer["columns"]] == ["Seller SKU"]
    assert sure(answer) == {"Seller SKU": "SKU"}


def test_values_veto_a_name(xlmason):
    fields = ["EAN", "Image", "Price", "Stock"]
    answer = suggest(xlmason, fields, fields, ["4006381333932", "yes", "ask us", "many"])
    assert sure(answer) == {} and "no valid barcodes" in column(answer, "EAN")["why"]


def test_a_tie_is_not_sure(xlmason):
    answer = suggest(xlmason, ["Marke", "Titel"], ["Brand", "Make"], ["Acme", "Zenith"])
    assert sure(answer) == {} and column(answer, "Marke")["others"] == ["Make"]


def test_a_description_is_the_name_where_there_is_no_other(xlmason):
    answer = suggest(xlmason, ["Title", "Description"], ["Descrizione", "Codice"], ["Tazza", "T1"])
    assert sure(answer) == {"Title": "Descrizione"}


def test_units_come_from_labels_values_and_other_fields(xlmason):
    labels = ["Package weight(lb)", "Width, mm", "Height (cm)", "Length (cm)"]
    fields = ["Variant Grams", "Width", "Height", "Height unit", "Length"]
    answer = suggest(
        xlmason, labels, fields, [907.18474, "2 cm", 10, "in", 5], [0, "1 m", 20, "mm", 6]
    )
    assert written(xlmason, answer) == [[2, 20, 25.4, None], [0, 1000, 2, None]]
    assert "unit is not known" in column(answer, "Length (cm)")["why"]


def test_a_unit_column_follows_the_weight_and_not_the_shops_display_unit(xlmason):
    fields = ["Grams", "Weight unit"]
    answer = suggest(
        xlmason,
        ["Gewicht", "Gewichtseinheit"],
        fields,
        [500, "lb"],
        ["", "lb"],
        lists={"B": "Gramm,Kilogramm"},
    )
    assert written(xlmason, answer)[0] == [500, "Gramm"]


def test_a_heading_says_what_a_bare_label_means(xlmason):
    above = ["Basics", None, "Package", None, None, None]
    labels = ["Name", "Net weight", "Weight", "Width", "Height", "Length"]
    fields = ["Title", "Peso neto", "Peso bruto"]
    answer = suggest(xlmason, labels, fields, ["Mug", 1, 2], above=above)
    assert sure(answer) == {"Name": "Title", "Net weight": "Peso neto", "Weight": "Peso bruto"}


def test_pictures_are_spread_by_number(xlmason):
    labels = ["Other image 2", "Main image", "Other image 1"]
    record = [PHOTO(1), f"{PHOTO(2)}|{PHOTO(3)}"]
    answer = suggest(xlmason, labels, ["image_link", "additional_image_link"], record)
    assert written(xlmason, answer) == [[PHOTO(3), PHOTO(1), PHOTO(2)]]


def test_a_second_set_of_picture_columns_takes_none_from_the_first(xlmason):
    labels = ["Main image", "Other image", "Other image", "Main image link", "Other image link"]
    answer = suggest(xlmason, labels, ["Image 1", "Image 2", "Image 3"], [*map(PHOTO, "123")])
    assert written(xlmason, answer) == [[*map(PHOTO, "123"), None, None]]


def test_a_column_for_several_pictures_takes_the_rest(xlmason):
    below = [
        "Required. Enter the address of one picture.",
        "Optional. Enter the addresses, separated by semicolons.",
    ]
    record = ["Mug", ", ".join(map(PHOTO, "123"))]
    answer = suggest(xlmason, ["Photo", "More photos"], ["Name", "Images"], record, below=below)
    assert written(xlmason, answer) == [[PHOTO(1), f"{PHOTO(2)};{PHOTO(3)}"]]


def test_markup_stays_only_where_the_column_takes_it(xlmason):
    record = ["Mug", "<p>Tea &amp; coffee</p><ul><li>Big</li></ul>"]
    for label, text in ("Description", "Tea & coffee\nBig"), ("Description (HTML)", record[1]):
        answer = suggest(xlmason, ["Title", label], ["Name", "Body"], record)
        assert written(xlmason, answer) == [["Mug", text]]


def test_list_values_are_translated_and_the_rest_left_open(xlmason):
    lists = {
        "A": "Schwarz,Blau,Rot",
        "B": "Neu,Gebraucht",
        "C": "Deutschland,China",
        "D": "Ja,Nein",
    }
    fields = ["Couleur", "État", "Pays d'origine", "Fragile"]
    records = ["noir", "neuf", "Allemagne", "oui"], ["Bleu marine", "occasion", "CN", "non"]
    answer = suggest(
        xlmason, ["Farbe", "Zustand", "Herkunftsland", "Fragile"], fields, *records, lists=lists
    )
    assert written(xlmason, answer) == [
        ["Schwarz", "Neu", "Deutschland", "Ja"],
        ["Bleu marine", "Gebraucht", "China", "Nein"],
    ]
    assert column(answer, "Farbe")["open_values"]["Bleu marine"][0] == "Blau"


def test_options_feed_the_columns_that_they_name(xlmason):
    fields = ["SKU", "Option1 Name", "Option1 Value", "Option2 Name", "Option2 Value"]
    records = [
        ["A", "Color", "Red", "Size", "M"],
        ["B", "Size", "L", "Colour", "Blue"],
        ["C", "Title", "Default Title", "", ""],
    ]
    labels = ["SKU", "Farbe", "Größe", "Variation name 1", "Variation value 1"]
    assert written(xlmason, suggest(xlmason, labels, fields, *records)) == [
        ["A", "Red", "M", "Color", "Red"],
        ["B", "Blue", "L", "Size", "L"],
        ["C", None, None, None, None],
    ]


def test_a_user_extends_the_vocabulary(xlmason):
    def run():
        return suggest(xlmason, ["Thread count", "Price"], ["Fadenzahl", "Hinta"], [200, 9])

    assert sure(run()) == {}
    words = xlmason.folder / ".config/xlmason/vocabulary/mine/products.txt"
    words.parent.mkdir(parents=True)
    words.write_text("price: hinta\nthreads: thread count | fadenzahl\n")
    assert sure(run()) == {"Thread count": "Fadenzahl", "Price": "Hinta"}
    words.write_text("price: hinta\nthread count\n")
    assert "products.txt, line 2" in run()["error"]


def test_many_proposals_are_paged(xlmason):
    names = [f"Zq{a}{b}" for a in "abcdefghij" for b in "abcdefghijklmnopqrst"]
    answer = suggest(xlmason, names, names, ["x"] * len(names))
    assert len(answer["arguments"]["mapping"]) == 200 and len(json.dumps(answer)) < 18000
    offset = len(answer["columns"])
    rest = xlmason.tool("suggest_mapping", template_path="t.xlsx", source="p.csv", offset=offset)
    assert f"offset {offset}" in answer["more"] and rest["columns"][0]["label"] == names[offset]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ({"field": "title", "max_length": 14}, "Große Tasse"),
        ({"field": "title", "max_length": 11}, "Große Tasse"),
        ({"field": "title", "max_length": 99}, "Große Tasse, blau"),
        ({"field": "han", "max_length": 3}, "蓝色陶"),
        ({"field": "body", "text": True, "max_length": 8}, "One two"),
        ({"field": "tags", "skip": 1, "separator": "+"}, "b+c"),
        ({"lua": "tags .. '|d'", "split": "|", "item": 4}, "d"),
        ({"field": "weight", "from": "{unit}", "to": "g"}, 2000),
        ({"text": "{title} {broken}"}, "#N/A"),
        ({"lua": "title .. broken"}, "#N/A"),
    ],
)
def test_steps_of_a_rule(xlmason, rule, value):
    fields = ["title", "han", "body", "tags", "weight", "unit", "broken"]
    record = [
        "Große Tasse, blau",
        "蓝色陶瓷杯",
        "<b>One</b> two three",
        "a|b|c",
        2,
        "Kilos",
        "#N/A",
    ]
    answer = suggest(xlmason, ["Anything"], fields, record)
    answer["arguments"]["mapping"] = {"A": rule}
    assert written(xlmason, answer) == [[value]]


@pytest.mark.parametrize(
    "rule",
    [
        {"value": "a|b", "item": 1},
        {"lua": "tags", "item": 1},
        {"field": "tags", "item": 1, "skip": 1},
        {"field": "tags", "max_length": 0},
    ],
)
def test_a_step_that_cannot_apply_is_refused(xlmason, rule):
    arguments = suggest(xlmason, ["Anything"], ["tags", "n"], ["a|b", 1])["arguments"]
    arguments["mapping"] = {"A": rule}
    assert "error" in xlmason.tool("fill_xlsx_template", **arguments, output_path="draft.xlsx")


def test_pictures_come_from_a_list_of_objects(xlmason):
    suggest(xlmason, ["Titel", "Bild 1", "Bild 2"], ["unused", "too"], [1, 2])
    images = [{"id": 7, "src": PHOTO(1)}, {"id": 8, "src": PHOTO(2)}]
    (xlmason.folder / "p.json").write_text(json.dumps([{"title": "Mug", "images": images}]))
    answer = xlmason.tool("suggest_mapping", template_path="t.xlsx", source="p.json")
    assert written(xlmason, answer) == [["Mug", PHOTO(1), PHOTO(2)]]


def test_a_sources_language_can_put_its_currency_in_doubt(xlmason):
    answer = suggest(xlmason, ["Title", "Price (EUR)"], ["Nazwa towaru", "Cena"], ["Kubek", 39])
    assert sure(answer) == {"Title": "Nazwa towaru"}
    assert "suggests PLN" in column(answer, "Price (EUR)")["why"]


EAN, UPC = "4012345000016", "012345000010"


@pytest.mark.parametrize(
    ("fields", "label", "expected"),
    [
        ("ITEMCODE|STOCKQTY", "Quantity", "STOCKQTY"),
        ("Nome prodotto|Esist.", "Quantity", "Esist."),
        ("Reserved stock|Zorblat stock", "Quantity", "Zorblat stock"),
        ("Qty on hand|Qty available", "Quantity", "Qty available"),
        ("Quantity|Stock", "Inventory", "Stock"),
        ("Nazwa towaru|Stan", "Quantity", "Stan"),
        ("Cost price|Zorblat price", "Price", "Zorblat price"),
        ("Zorblat price|Quux price", "Price", None),
        ("SKU|Safety stock", "Quantity", None),
        ("Prix|Montant de la remise", "Price", "Prix"),
        ("SKU|Zorblat quantity", "Quantity", None),
        ("SKU|Total sales", "Price", None),
        ("SKU|price_cents", "Price", None),
        ("SKU|Price/kg", "Price", None),
    ],
)
def test_names_beyond_the_vocabulary(xlmason, fields, label, expected):
    records = [[10 + n, 20 + n] for n in range(6)]
    answer = suggest(xlmason, [label, "Remarks"], fields.split("|"), *records)
    assert sure(answer).get(label) == expected


def test_a_language_tag_leaves_a_title_but_another_word_does_not(xlmason):
    labels, record = ["Title", "Price"], ["Blue mug", 4]
    assert sure(suggest(xlmason, labels, ["name_en", "Price"], record))["Title"] == "name_en"
    for name in "Owner name", "Store name", "Site name", "Customer name":
        assert "Title" not in sure(suggest(xlmason, labels, [name, "Price"], record))


def test_a_manufacturer_is_the_brand_before_a_vendor(xlmason):
    answer = suggest(xlmason, ["Brand", "Title"], ["Vendor", "Mfr"], ["Delta Ltd", "Norvik"])
    assert sure(answer) == {"Brand": "Mfr"}


def test_the_country_of_an_address_is_no_origin(xlmason):
    labels = ["Title", "Manufacturer city", "Manufacturer country"]
    answer = suggest(xlmason, labels, ["Name", "Made in"], ["Blue mug", "Italy"])
    assert sure(answer) == {"Title": "Name"}


def test_letters_are_sides_together_or_with_a_unit(xlmason):
    fields = ["Box L (in)", "Box W (in)", "Box H (in)"]
    answer = suggest(xlmason, ["H (cm)", "L (cm)", "W (cm)"], fields, [1, 2, 10])
    assert written(xlmason, answer) == [[25.4, 2.54, 5.08]]
    labels = ["Length", "Width"]
    assert sure(suggest(xlmason, labels, ["L", "W"], [1, 2])) == {"Length": "L", "Width": "W"}
    assert not sure(suggest(xlmason, labels, ["S", "M", "L"], [1, 2, 3]))


OPTIONS = ["SKU", "Option 1 name", "Option 1 value", "Option 2 name", "Option 2 value"]
SHIRTS = ["sku", "item_colour", "Size"], ["A1", "Red", "S"], ["A2", "Blue", "M"], ["B1", "Red", ""]


def test_colour_and_size_become_named_options(xlmason):
    assert written(xlmason, suggest(xlmason, OPTIONS, *SHIRTS)) == [
        ["A1", "Colour", "Red", "Size", "S"],
        ["A2", "Colour", "Blue", "Size", "M"],
        ["B1", "Colour", "Red", None, None],
    ]
    answer = suggest(xlmason, OPTIONS, *SHIRTS, lists={"B": "Stil,Farbe,Größe"})
    assert written(xlmason, answer)[0][1] == "Farbe"


def test_two_options_do_not_surely_fit_one_column(xlmason):
    answer = suggest(xlmason, OPTIONS[:3], *SHIRTS)
    assert sure(answer) == {"SKU": "sku"}
    assert column(answer, "Option 1 value")["field"] == "item_colour"


def test_the_type_of_each_barcode_is_written_beside_it(xlmason):
    labels = ["Seller SKU", "Product code type", "Product code"]
    records = ["A", EAN], ["B", UPC], ["C", ""]
    answer = suggest(xlmason, labels, ["SKU", "Barcode"], *records, lists={"B": "ISBN,upc,ean"})
    assert written(xlmason, answer) == [["A", "ean", EAN], ["B", "upc", UPC], ["C", None, None]]


def test_numbered_pictures_share_a_column_that_takes_several(xlmason):
    labels = ["Main image", "Additional images (comma separated)"]
    fields = ["Image", "Alt image 1", "Alt image 2", "Alt image 3"]
    answer = suggest(xlmason, labels, fields, [*map(PHOTO, "abcd")], [PHOTO(1), "", PHOTO(3), ""])
    assert written(xlmason, answer) == [
        [PHOTO("a"), ",".join(map(PHOTO, "bcd"))],
        [PHOTO(1), PHOTO(3)],
    ]


def test_far_fetched_guesses_are_not_asked(xlmason):
    labels = ["SKU", "Parent SKU", "Status", "Delivery options"]
    fields = ["SKU", "ID", "Published", "Requires shipping"]
    answer = suggest(xlmason, labels, fields, ["A", 71, "yes", "yes"], ["B", 72, "no", "yes"])
    assert [c["label"] for c in answer["columns"]] == ["SKU"]


def test_a_thumbnail_is_no_further_picture(xlmason):
    fields = ["img_main", "thumb_url", "img_2"]
    answer = suggest(xlmason, ["Image 1", "Image 2", "Image 3"], fields, [*map(PHOTO, "abc")])
    assert sure(answer) == {"Image 1": "img_main", "Image 2": "img_2"}


def test_a_package_gives_the_only_weight_but_not_the_products_width(xlmason):
    fields = ["Item weight (g)", "Shipping weight (g)", "Package width (cm)"]
    answer = suggest(xlmason, ["Weight (g)", "Product width (cm)"], fields, [400, 500, 20])
    assert sure(answer) == {"Weight (g)": "Shipping weight (g)"}


@pytest.mark.parametrize(
    ("label", "field", "code", "is_sure"),
    [
        ("Код ТН ВЭД", "NCM", "8205.40.00", False),
        ("Customs code", "NCM", "8205.40.00", False),
        ("HS code", "GTIP", "820540000000", False),
        ("TARIC", "HS code", "820540", False),
        ("Kod CN", "Code NC", "82054000", True),
        ("HS code", "Zolltarifnummer", "820540", True),
    ],
)
def test_customs_codes_are_sure_only_within_one_tariff(xlmason, label, field, code, is_sure):
    answer = suggest(xlmason, ["SKU", label], ["SKU", field], ["A1", code])
    assert (column(answer, label)["field"], label in sure(answer)) == (field, is_sure)


@pytest.mark.parametrize(("unit", "weight"), [("g", 227), ("kg", 0.226796)])
def test_only_a_fine_unit_is_rounded_for_a_column_of_whole_numbers(xlmason, unit, weight):
    labels, below = ["SKU", f"Weight ({unit})"], ["Required", "Enter a whole number"]
    answer = suggest(xlmason, labels, ["SKU", "Weight (lb)"], ["A1", "0.5"], below=below)
    assert written(xlmason, answer) == [["A1", weight]]
