"""Limits that a template states in words, and texts that only look like them."""

from openpyxl import Workbook

TITLE, STOCK, PRICE, IMAGES, OTHER = "Title", "Stock", "Price", "Images", "Xyz"
UP_TO_80 = "at most 80 characters"
FROM_5_TO_80 = "at least 5 and at most 80 characters"
ONE_TO_999 = "a whole number; at least 1 and at most 999"
ADDRESS = "a web address that begins with http and has no spaces"

# fmt: off
CASES = [
    *[(TITLE, text, UP_TO_80) for text in [
        "Max length 80", "Max. 80", "80 characters max. Avoid capitals.", "Text, 80 characters",
        "Must not exceed 80 characters", "No more than 80 characters", "Character limit: 80",
        "Keep it under 81 characters", "80 characters or fewer", "Length ≤ 80", "Up to 80 chars",
        "At most 80 characters, ideally 60.", "We recommend 60 characters. Maximum: 80 characters",
        "Cannot be longer than 80 characters", "The name (80 characters)",
        "Maximum number of characters: 80", "Höchstens 80 Zeichen",
        "Darf 80 Zeichen nicht überschreiten", "Max. Länge: 80",
        "Ne doit pas dépasser 80 caractères", "80 caractères maximum",
        "No puede superar los 80 caracteres", "Hasta 80 caracteres", "No máximo 80 caracteres",
        "Non più di 80 caratteri", "Maximaal 80 tekens", "Maksymalnie 80 znaków", "Do 80 znaków",
        "En fazla 80 karakter", "80 karakteri geçemez", "80 karakterden uzun olamaz",
        "Не более 80 символов", "До 80 знаков", "Maks. 80 karakter",
        "Tidak boleh lebih dari 80 karakter", "Tối đa 80 ký tự", "Không quá 80 ký tự",
        "ไม่เกิน 80 ตัวอักษร", "最多80个字符", "不能超过80个字",
        "商品名は全角８０文字以内で入力してください", "최대 80자", "80자 이내로 입력하세요",
        "الحد الأقصى 80 حرفًا", "يجب ألا يتجاوز ٨٠ حرفا",
    ]],
    *[(TITLE, text, FROM_5_TO_80) for text in [
        "5-80 characters", "Between 5 and 80 characters", "At least 5 and at most 80 characters",
        "Min 5 characters, max 80", "Zwischen 5 und 80 Zeichen", "De 5 à 80 caractères",
        "От 5 до 80 символов", "Od 5 do 80 znaków", "5 ile 80 karakter arasında",
        "Từ 5 đến 80 ký tự", "5文字以上80文字以下", "5~80자", "5到80个字符",
        "Tussen 5 en 80 tekens", "Da 5 a 80 caratteri", "من 5 إلى 80 حرفا",
    ]],
    *[(OTHER, text, ONE_TO_999) for text in [
        "A whole number from 1 to 999", "Integer (1-999)", "Ganze Zahl zwischen 1 und 999",
        "Nombre entier compris entre 1 et 999", "Número entero entre 1 y 999",
        "Целое число от 1 до 999", "请输入1-999之间的整数", "1以上999以下の整数",
        "1~999 사이의 정수", "Liczba całkowita od 1 do 999", "1 ile 999 arasında tam sayı",
        "Nhập số nguyên từ 1 đến 999", "จำนวนเต็มระหว่าง 1 ถึง 999",
    ]],
    (TITLE, "Up to 2,000 characters", "at most 2000 characters"),
    (TITLE, "Bis zu 2.000 Zeichen", "at most 2000 characters"),
    (TITLE, "Jusqu'à 2 000 caractères", "at most 2000 characters"),
    (TITLE, "No more than 12 words", "at most 12 words"),
    (TITLE, "Text, 80 characters. Older feeds must not exceed 30 characters.", UP_TO_80),
    (STOCK, "Must be 1 or higher", "at least 1"),
    (STOCK, "A positive integer", "a whole number; at least 0"),
    (PRICE, "Must be greater than 0", "more than 0"),
    (PRICE, "Between 0.5 and 9,999.99", "a number; at least 0.5 and at most 9999.99"),
    (PRICE, "Eine Zahl mit bis zu zwei Nachkommastellen", "a number; at most 2 decimals"),
    (PRICE, "For example 9.00 USD", "an amount and its currency code, such as 9.00 USD"),
    ("Width (cm)", "Width cannot be under 1 cm or more than 400 cm", "at least 1 and at most 400"),
    ("Length (cm)", "Max length 150", "at most 150"),
    (OTHER, "Enter a number from -20 to 40", "a number; at least -20 and at most 40"),
    (OTHER, "Decimal - The weight of the box", "a number"),
    (OTHER, "Must be 10 digits", "exactly 10 digits"),
    (OTHER, "Format: TT.MM.JJJJ", "a date written as dd.mm.yyyy"),
    (OTHER, "Allowed values: new; used", "one of new, used"),
    (IMAGES, "Up to 8 images, each at least 500 px wide and at most 2 MB", "at most 8 items"),
    (IMAGES, "画像は最大8枚まで", "at most 8 items"),
    (TITLE, "Keep the title to 80 characters", UP_TO_80),
    (TITLE, "Titles over 80 characters will be rejected", UP_TO_80),
    (OTHER, "VARCHAR(80)", UP_TO_80),
    (TITLE, "Use 2 or 3 keywords that buyers know", None),
    (PRICE, "Format: 9,00 EUR", "an amount and its currency code, such as 9.00 USD"),
    (PRICE, "The minimum price is 0.99 USD", "at least 0.99"),
    (STOCK, "Цифры от 0 до 1000", "a number; at least 0 and at most 1000"),
    (OTHER, "Lead time in days (1-30)", "at least 1 and at most 30"),
    (OTHER, "DD/MM/YYYY or YYYY-MM-DD", "a date written as dd/mm/yyyy or yyyy-mm-dd"),
    ("SKU", "Must not contain spaces", "no spaces"),
    *[("SKU", text, "only letters and digits") for text in [
        "Alphanumeric characters only", "Nur Buchstaben und Ziffern erlaubt", "半角英数字のみ",
        "Только латинские буквы и цифры", "Sadece harf ve rakam", "영문, 숫자만 입력 가능",
    ]],
    (OTHER, "Letters, numbers and dashes only", "only letters and digits, and -"),
    (OTHER, "Only letters. Hyphens are also allowed.", "only letters, and -"),
    (OTHER, "Digits only", "a number"),
    (TITLE, "Must not contain the characters < > or |", "none of <>|"),
    (TITLE, "Folgende Zeichen sind nicht erlaubt: ! ? $", "none of !?$"),
    (TITLE, "No emojis or HTML", "no HTML; no emojis"),
    (TITLE, "絵文字は使用できません", "no emojis"),
    (TITLE, "８０文字以内", UP_TO_80),
    (TITLE, "At most eighty characters", UP_TO_80),
    (TITLE, "最大255バイト", "at most 255 bytes"),
    *[(OTHER, text, "at most 2 decimals") for text in [
        "To hundredths", "С точностью до сотых", "Virgülden sonra en fazla 2 basamak",
        "小数点第2位まで", "소수점 둘째 자리까지",
    ]],
    (OTHER, "Ohne Nachkommastellen", "at most 0 decimals"),
    (OTHER, "Cannot be negative", "at least 0"),
    (OTHER, "1～999の整数", ONE_TO_999),
    (OTHER, "Choose one condition: New, Used or Broken.", "one of New, Used, Broken"),
    (OTHER, "Choose one: a colour or a pattern", None),
    (OTHER, "Accepted values: EAN or UPC", None),
    (OTHER, "Enter Yes or No", "one of Yes, No"),
    (OTHER, "Must start with https://", "an address that begins with https://"),
    *[(OTHER, text, ADDRESS) for text in [
        "The URL of the manual", "Provide a link to the manual", "Die URL der Anleitung",
        "Это должна быть прямая ссылка на инструкцию",
    ]],
    *[(label, text, None) for label, text in [
        (TITLE, "We recommend 60 to 80 characters"), (TITLE, "80文字以内を推奨"),
        (TITLE, "Leave out 2 for 1 offers"), (TITLE, "The first 60 characters show on phones"),
        (TITLE, "If it is a book, at most 80 characters"),
        (IMAGES, "Between 100x100 and 900x900 px"), (IMAGES, "Max 5 MB"),
        (OTHER, "The model number"), (OTHER, "Number of items in the box"),
        (OTHER, "A number followed by its unit"),
        (OTHER, "A word or a number"), (OTHER, "For example: 10; 55-60"), (OTHER, "Nombre"),
        (OTHER, "Nombre, término o diseño"), (OTHER, "10-20"),
        (OTHER, "For children from 3 to 6 years"), (OTHER, "A JAN has 8 or 13 digits"),
        (OTHER, "Use a period as the decimal point"), (PRICE, "Do not include the currency code"),
        (OTHER, "A link, or a file name"),
        (OTHER, "Links (URL) are not allowed"), (OTHER, "You may include a link to a guide"),
        (OTHER, "Only letters, numbers and common punctuation"), (TITLE, "HTML is not required"),
        (TITLE, "HTML erlaubt, kein JavaScript"), (TITLE, "No special characters except - and _"),
        (TITLE, "We raden maximaal 60 tekens aan"), (TITLE, "At most twenty five characters"),
        (OTHER, "A PDF of at most 5000 bytes"), (OTHER, "Do not use decimals with a comma"),
        (STOCK, "Orders of more than 10 ship by freight"), ("Weight (g)", "At most 30 kg"),
    ]],
]
# fmt: on


def test_each_text_states_its_limit(xlmason):
    found = []
    for start in range(0, len(CASES), 40):
        cases = CASES[start : start + 40]
        book = Workbook()
        book.active.append([label for label, _, _ in cases])
        book.active.append([text for _, text, _ in cases])
        book.active.append(["Optional"] * len(cases))
        book.active.freeze_panes = "A4"
        book.save(xlmason.folder / "t.xlsx")
        columns = xlmason.tool("inspect_xlsx_template", path="t.xlsx", header_row=1)["columns"]
        found += [column.get("limits") for column in columns]
    assert [(case, got) for case, got in zip(CASES, found, strict=True) if got != case[2]] == []
