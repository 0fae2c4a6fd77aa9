"""read_rejections on reports of each shape, in several languages."""

import json

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

LONG = "JUG-WITH-A-VERY-LONG-CODE-"
LABELS = ["Seller SKU", "Product name", "Brand", "Colour", "Price", "EAN", "Image 1", "Image 2"]
CODES = ["item_sku", "item_name[lang=en]#1.value", "brand_name", "colour_code", "standard_price"]
CODES += ["product_ean", "image_url_1", "image_url_2"]
ROWS = [
    ["A-1", "Mug", "Acme", "Navy", 5, "4006381333931", "http://x.example/1", "http://x.example/2"],
    ["A-10", "Cup", "Acme", "Red", 6, "5901234123457", "http://x.example/3", None],
    ["007", "Pot", "Bolt", "Red", 7, None, None, None],
    [LONG + "1", "Jug", "Bolt", "Red", 8, None, None, None],
    [LONG + "2", "Urn", "Bolt", "Red", 9, None, None, None],
]


def save(xlmason, name, sheets, notes=None):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, text in (notes or {}).items():
        book["Items"][cell].comment = Comment(text, "")
    book.save(xlmason.folder / name)


@pytest.fixture
def read(xlmason):
    save(xlmason, "up.xlsx", {"Items": [LABELS, CODES, *ROWS]})

    def problems(report, name="r.csv", members=("key", "row", "column", "severity"), **more):
        if isinstance(report, dict):
            save(xlmason, name := "r.xlsx", report, more.pop("notes", None))
        else:
            (xlmason.folder / name).write_text(report)
        more = {"upload_path": "up.xlsx", **more}
        answer = xlmason.tool("read_rejections", report_path=name, **more)
        return answer.get("error") or [tuple(map(p.get, members)) for p in answer["problems"]]

    return problems


@pytest.mark.parametrize(
    "header, error, warning",
    [
        ("SKU;Error code;Severity;Error message", "Error", "Warning"),
        ("Artikelnummer;Fehlercode;Fehlertyp;Fehlermeldung", "Fehler", "Warnung"),
        ("Référence;Code d'erreur;Gravité;Message d'erreur", "Erreur", "Avertissement"),
        ("SKU;Código de error;Tipo de error;Descripción del error", "Error", "Advertencia"),
        ("SKU;Código do erro;Situação;Motivo da rejeição", "Rejeitado", "Aviso"),
        ("SKU;Codice errore;Esito;Messaggio di errore", "Errore", "Avviso"),
        ("SKU;Foutcode;Ernst;Foutmelding", "Fout", "Waarschuwing"),
        ("SKU;Kod błędu;Rodzaj;Opis błędu", "Błąd", "Ostrzeżenie"),
        ("Stok Kodu;Hata Kodu;Durum;Hata Açıklaması", "Başarısız", "Uyarı"),
        ("Артикул;Код ошибки;Тип ошибки;Текст ошибки", "Ошибка", "Предупреждение"),
        ("SKU;Kode Kesalahan;Status;Alasan Gagal", "Gagal", "Peringatan"),
        ("SKU;Mã lỗi;Trạng thái;Lý do thất bại", "Thất bại", "Cảnh báo"),
        ("SKU;รหัสข้อผิดพลาด;สถานะ;สาเหตุที่ล้มเหลว", "ไม่สำเร็จ", "คำเตือน"),
        ("商家编码;错误代码;错误类型;失败原因", "错误", "警告"),
        ("SKU;エラーコード;エラーの種類;エラー内容", "エラー", "警告"),
        ("SKU;오류 코드;오류 유형;실패 사유", "오류", "경고"),
        ("SKU;رمز الخطأ;الحالة;رسالة الخطأ", "مرفوض", "تحذير"),
    ],
)
@pytest.mark.parametrize("upload", ["up.xlsx", None])
def test_a_list_is_read_in_any_language(read, header, error, warning, upload):
    report = f"{header}\nA-1;11;{error};[price] ??? ??\nA-10;12;{warning};[brand] ??? ??\n"
    found = read(report, members=("key", "severity", "code", "column"), upload_path=upload)
    assert found == [
        ("A-1", "error", "11", upload and "E"),
        ("A-10", "warning", "12", upload and "C"),
    ]


def test_words_that_nobody_knows_are_read_by_their_values(read):
    report = "Tuote;Virhekuvaus\nA-10;Kenttä 'price' on aivan väärin\n"
    assert read(report) == [("A-10", 4, "E", "error")]


@pytest.mark.parametrize(
    "message, column",
    [
        ("The item_name field is invalid", "B"),
        ("Colour: choose another", "D"),
        ("The value 'Navy' is not allowed", "D"),
        ("SKU A-1 has a price below the minimum", "E"),
        ("'main_image_url' could not be read: http://x.example/1", "G"),
        ("The image http://x.example/2 is too small", "H"),
        ("One image is too small", None),
        ("'gtin' is not known", "F"),
        ("[seller_skus]: it is taken", "A"),
        ("Something is amiss", None),
    ],
)
def test_a_message_is_tied_to_the_column_that_it_names(read, message, column):
    assert read(f"SKU;Error\nA-1;{message}\n") == [("A-1", 3, column, "error")]


def test_a_key_may_be_cut_or_respelled_but_is_never_guessed(read):
    lines = [
        f"{LONG};The code {LONG}2 is too long",
        f"{LONG};It is hard to say",
        "7;It lost its zeros",
        "a-10;It changed its case",
        "A;It only begins others",
    ]
    found = read("\n".join(["SKU;Error", *lines]), members=("row",))
    assert found == [(7,), (None,), (5,), (4,), (None,)]
    assert read("EAN;Error\n5901234123457;It is taken\n", members=("row",)) == [(4,)]


def test_lines_count_as_the_report_counts_them(read):
    assert read("Line;Error\n4;It is wrong\n", members=("row",)) == [(4,)]
    assert read("Record;Error\n1;It is wrong\n", members=("row",)) == [(3,)]
    report = f"Line;SKU;Error\n1;A-1;It is wrong\n5;{LONG};It is wrong\n2;Z-9;It is wrong\n"
    assert read(report, members=("row",)) == [(3,), (7,), (None,)]


def test_a_returned_template_has_help_statuses_and_several_messages_in_a_cell(read):
    reasons = (
        "2 error(s) found\n1. [brand]: Not known.\nAllowed: A, B\n2. [colour_code]: Not known."
    )
    extra = [
        ["QC Status", "QC Failed Reason (if any)"],
        ["qc_status", "qc_failed_reason"],
        ["Do not fill this", "Here you will read why it failed"],
        ["Failed", reasons],
        ["Passed", None],
        ["INVALID", "Price is too low; EAN must be given"],
        ["Failed", None],
    ]
    rows = [LABELS, CODES, ["Your own code for it", "What buyers will see"], *ROWS[:4]]
    found = read({"Items": [a + b for a, b in zip(extra, rows, strict=True)]})
    assert [problem[1:3] for problem in found] == [
        (3, "C"),
        (3, "D"),
        (5, "E"),
        (5, "F"),
        (6, None),
    ]


def test_a_summary_points_at_cells_of_a_shifted_copy(read):
    summary = [
        ["Errors per code"],
        ["Error code", "Error message", "Affected field", "Number of errors"],
        [5, "It is too small", "Image 2 (J)", 1],
        [],
        ["Errors per SKU"],
        ["Error code", "Error message", "Affected field", "SKU"],
        [5, "It is too small", "Image 2 (J3)", "A-1"],
    ]
    own = [["Status", "Number of errors"], ["::status", "::errors"], ["ERROR", 1], ["OK", 0]]
    copy = [a + b for a, b in zip(own, [LABELS, CODES, *ROWS[:2]], strict=True)]
    notes = {"J3": "Error: It is too small", "E4": "Warning: It is little known"}
    found = read({"Summary": summary, "Items": copy}, notes=notes)
    assert found == [("A-1", 3, "H", "error"), ("A-10", 4, "C", "warning")]


def test_a_coloured_cell_tells_the_column(read, xlmason):
    summary = [["SKU", "Error"], ["A-1", "It is wrong"], ["A-10", "It is wrong"]]
    read({"Summary": summary, "Items": [LABELS, CODES, *ROWS]})
    book = load_workbook(xlmason.folder / "r.xlsx")
    for cell in ("E3", "C4", "D4"):
        book["Items"][cell].fill = PatternFill("solid", start_color="FF8800")
    book.save(xlmason.folder / "r.xlsx")
    answer = xlmason.tool("read_rejections", report_path="r.xlsx", upload_path="up.xlsx")
    assert [problem.get("column") for problem in answer["problems"]] == ["E", None]


def test_codes_before_messages_and_a_column_for_each_severity(read):
    report = 'sku;price;warnings;errors\nA-1;5;30|Brand is odd;"10|Price is low,11|EAN is taken"\n'
    assert read(report, members=("code", "column", "severity")) == [
        ("30", "C", "warning"),
        ("10", "E", "error"),
        ("11", "F", "error"),
    ]


def test_json_and_xml(read):
    issue = {"code": "9", "severity": "WARNING", "message": "Odd", "attributeName": "brand"}
    nested = {"sku": "007", "description": "A pot", "errors": [{"description": "Price is low"}]}
    report = json.dumps({"issues": [issue | {"sku": "A-1"}], "items": [nested]})
    assert read(report, "r.json") == [("A-1", 3, "C", "warning"), ("007", 5, "E", "error")]
    report = """<Report><Result>
    <ResultCode>Error</ResultCode><ResultMessageCode>8</ResultMessageCode>
    <ResultDescription>Price is low</ResultDescription><Info><SKU>A-10</SKU></Info>
    </Result></Report>"""
    assert read(report, "r.xml") == [("A-10", 4, "E", "error")]


def test_what_no_edit_mends_is_marked(read):
    lines = ["1;A-1;Marke nicht freigeschaltet", "2;A-10;Timed out", "0;;The header is missing"]
    found = read("\n".join(["Record;SKU;Error", *lines]), members=("remedy",))
    assert found == [("approval",), ("resend",), ("file",)]


def test_a_catalogue_is_no_report(read):
    catalogue = (
        "SKU,Status,Safety warning,Gift message\nA-1,Active,Keep it from fire,With love to you\n"
    )
    assert "no column of errors" in read(catalogue, upload_path=None)
    assert "no column of errors" in read(
        "SKU,Critical point,Category code\nA-1,It must be so,7\n", upload_path=None
    )
    assert read("SKU,Status,Error,Remarks\nA-1,OK,,Ask the supplier\n") == []


def test_a_pdf_is_called_one(read):
    assert "it is a PDF document" in read("%PDF-1.7\n1 0 obj\n", upload_path=None)


def test_a_long_report_is_paged(xlmason):
    (xlmason.folder / "r.csv").write_text(
        "SKU,Error\n" + "".join(f"A-{n},It is bad\n" for n in range(900))
    )
    first = xlmason.tool("read_rejections", report_path="r.csv")
    count = len(first["problems"])
    assert len(json.dumps(first, separators=",:")) < 16000 and f"offset {count}" in first["more"]
    rest = xlmason.tool("read_rejections", report_path="r.csv", offset=count)
    assert rest["problems"][0]["key"] == f"A-{count}"
