"""What the review takes from a template's words, colours and formulas, and from meanings."""

import json

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

LABELS = ["SKU", "Title", "Fabric"]


def form(*rows):
    sheet = Workbook().active
    for row in rows:
        sheet.append(row)
    sheet.freeze_panes = f"A{len(rows) + 1}"
    return sheet


def fill(xlmason, sheet, *rows, **more):
    sheet.parent.save(xlmason.folder / "t.xlsx")
    columns = [get_column_letter(i + 1) for i in range(len(rows[0]))]
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx", "sheet_name": sheet.title}
    return xlmason.tool("fill_xlsx_template", **paths, columns=columns, rows=list(rows), **more)


def faults(answer):
    blocking = [w for w in answer["warnings"] if w["severity"] != "note"]
    return [(w["code"], w["cell"], w.get("cause")) for w in blocking]


def paint(cell, colour):
    cell.fill = PatternFill("solid", fgColor=colour)


def in_comment(sheet, text):
    sheet["B1"].comment = Comment(text, "Ann")


def in_prompt(sheet, text):
    sheet.add_data_validation(DataValidation(prompt=text, sqref="B2:B99"))


def in_guide(sheet, text):
    guide = sheet.parent.create_sheet("Guide")
    guide.append(["Field", "Description", "Example"])
    for label in LABELS:
        said = text if label == "Title" else "Whatever your own shop has for it"
        guide.append([label, f"What buyers get to see. {said}", "Max 2 characters"])


@pytest.mark.parametrize("place", [in_comment, in_prompt, in_guide])
def test_a_stated_limit_is_quoted_with_the_product(xlmason, place):
    sheet = form(LABELS)
    place(sheet, "Höchstens 5 Zeichen")
    [finding] = fill(xlmason, sheet, ["A1", "Größe"], ["A2", "Größen"])["warnings"]
    assert (finding["code"], finding["cell"], finding["max_length"]) == ("breaks_limit", "B3", 5)
    assert "'Größen' in A2" in finding["message"] and "Höchstens 5 Zeichen" in finding["message"]


def test_a_guides_headings_give_its_cells_their_sense(xlmason):
    sheet = form(["SKU", "Name", "Fabric"])
    guide = sheet.parent.create_sheet("Fields")
    guide.append(["Field", "Required", "Max length"])
    for row in (["SKU", "Yes", 9], ["Name", "No", 3], ["Fabric", "Yes", 9]):
        guide.append(row)
    assert faults(fill(xlmason, sheet, ["A1", "Bowl"], ["A2", ""])) == [
        ("breaks_limit", "B2", "length"),
        ("missing_required", "C2:C3", "empty"),
    ]


@pytest.mark.parametrize(
    ("label", "good", "bad", "cause"),
    [
        (
            "GTIN",
            ["96385074", "036000291452", "4006381333931; 96385074"],
            "4006381333932",
            "check digit",
        ),
        ("Código de barras", ["4006381333931", "2001234500014"], "'4006381333931", "barcode"),
        ("EAN", ["080442957X"], "4.00638E+12", "barcode"),
        ("Preis", ["9.50", "1200"], "auf Anfrage", "number"),
        ("Цена", ["0.01"], "0", "range"),
        ("Compare at price", ["0"], "-1", "range"),
        ("Stock", ["0", "12"], "2.5", "number"),
        ("Bestand", ["0"], "-1", "range"),
        (
            "Image URL",
            ["https://a.test/x,y.jpg", "http://a.test/1.jpg, http://a.test/2.jpg"],
            "mug.jpg",
            "url",
        ),
        ("Image", ["mug.jpg"], "https://a.test/my mug.jpg", "url"),
    ],
)
def test_what_a_meaning_implies(xlmason, label, good, bad, cause):
    rows = [[f"A{i}", value] for i, value in enumerate([bad, *good])]
    assert faults(fill(xlmason, form(["SKU", label]), *rows)) == [("invalid_value", "B2", cause)]


def test_a_dropdown_overrules_a_meaning(xlmason):
    sheet = form(["SKU", "Stock"])
    sheet.add_data_validation(DataValidation("list", formula1='"plenty,none"', sqref="B2:B9"))
    assert faults(fill(xlmason, sheet, ["A1", "plenty"])) == []


def test_skus_and_variants_do_not_repeat(xlmason):
    sheet = form(["SKU", "Parent SKU", "Colour", "Size"])
    rows = [["A1", "A", "Red", "S"], ["A2", "A", "Red", "M"], ["B1", "B", "Red", "S"]]
    assert faults(fill(xlmason, sheet, *rows)) == []
    assert faults(
        fill(xlmason, sheet, *rows, ["A3", "A", "Red", "M"], ["B1", "C", "Red", "S"])
    ) == [
        ("duplicate_value", "A6", "repeat"),
        ("duplicate_value", "C5", "combination"),
    ]


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("Required", True),
        ("Pflichtfeld", True),
        ("Champ obligatoire", True),
        ("必須項目です", True),
        ("Wajib diisi", True),
        ("Обязательное поле", True),
        ("Required: say what the item is", True),
        ("What the item is. This field is mandatory.", True),
        ("Zorunlu alan", True),
        ("필수 입력", True),
        ("Required if the item is a book", False),
        ("Conditionally required", False),
        ("Required: no", False),
        ("Not required", False),
        ("Required for shoes", False),
        ("Required (shoes)", False),
        ("Are batteries required?", False),
        ("Bedingt erforderlich", False),
        ("非必填", False),
        ("Không bắt buộc", False),
        ("ไม่จำเป็น", False),
        ("Zorunlu değil", False),
        ("غير مطلوب", False),
    ],
)
def test_a_comment_that_requires_a_column(xlmason, text, required):
    sheet = form(LABELS)
    in_comment(sheet, text)
    assert faults(fill(xlmason, sheet, ["A1"])) == [("missing_required", "B2", "empty")] * required


def test_an_asterisk_blocks_but_not_for_a_parent_rows_price(xlmason):
    sheet = form(["SKU*", "Parent SKU", "Price*", "Title *", "L*W*H"])
    answer = fill(xlmason, sheet, ["P", "", "", "Mug"], ["P1", "P", "5", ""])
    assert faults(answer) == [("missing_required", "D3", "empty")]
    assert answer["warnings"][0]["message"].endswith(": P1")


@pytest.mark.parametrize("legend", ["words", "swatch", "font"])
def test_a_colour_and_its_legend_require_a_column(xlmason, legend):
    sheet = form(LABELS)
    help_sheet = sheet.parent.create_sheet("Help")
    paint(sheet["C1"], "C6E0B4")
    if legend == "font":
        sheet["B1"].font = Font(color="FF0000")
        help_sheet["A1"] = "Los campos en rojo son obligatorios."
    else:
        paint(sheet["B1"], "FFFF99")
        help_sheet["B3"] = "Required" if legend == "swatch" else "Green: optional, yellow: required"
        paint(help_sheet["A3"], "FFFF99" if legend == "swatch" else "FFFFFF")
    assert faults(fill(xlmason, sheet, ["A1"])) == [("missing_required", "B2", "empty")]


@pytest.mark.parametrize(
    ("formula", "blamed"),
    [
        ('VLOOKUP(INDIRECT(ADDRESS(ROW(),1)),Needs!$A:$C,COLUMN(),0)<>""', []),
        ('OFFSET(Needs!$A$1,0,COLUMN()-1)="must"', []),
        ("LEN(INDIRECT(ADDRESS(ROW(),COLUMN())))>4", ["C2"]),
        ("LEN(OFFSET($A2,0,COLUMN()-1))>4", ["C2"]),
    ],
)
def test_where_indirect_leads_decides_whether_red_judges_a_value(xlmason, formula, blamed):
    sheet = form(["Kind", "Title", "Fabric"])
    sheet.parent.create_sheet("Needs").append(["Cup", "must", "must"])
    red = PatternFill("solid", bgColor="FF0000")
    sheet.conditional_formatting.add("A2:C9", FormulaRule([formula], fill=red))
    assert [fault[1] for fault in faults(fill(xlmason, sheet, ["Cup", "Mug", "Stone"]))] == blamed


@pytest.mark.parametrize(
    ("formula", "cells", "rows"),
    [
        ('AND(ISBLANK(C2),$B2="Mug")', "C2:C9", [2, 4, 5]),
        ('AND(ISBLANK(C4),$B4="Mug")', "C4:C4", [4]),
        ('AND(ISBLANK(C2),INDIRECT(ADDRESS(ROW(),2))="Jug")', "C2:C9", [3]),
        ('AND(ISBLANK(C2),B1="Jug")', "C2:C9", [4]),
        ("AND(ISBLANK(C2),MOD(ROW(),2)=1)", "C2:C9", [3, 5]),
        ("AND(ISBLANK(C2),COUNTIF($B$2:$B2,$B2)=2)", "C2:C9", [4]),
        ("AND(ISBLANK(C2),LEN(A2)>0+2)", "C2:C9", [5]),
    ],
)
def test_rows_that_look_alike_are_still_flagged_each_by_its_rule(xlmason, formula, cells, rows):
    sheet = form(LABELS)
    red = PatternFill("solid", bgColor="FF0000")
    sheet.conditional_formatting.add(cells, FormulaRule([formula], fill=red))
    answer = fill(xlmason, sheet, ["A1", "Mug"], ["A2", "Jug"], ["A3", "Mug"], ["A40", "Mug"])
    [flagged] = [warning for warning in answer["warnings"] if warning["code"] == "flagged_cell"]
    assert flagged["count"] == len(rows)
    assert flagged["cell"].split(":")[0] == f"C{rows[0]}"


def test_red_that_never_looks_at_its_cell_means_required(xlmason):
    sheet = form(LABELS)
    red = PatternFill("solid", bgColor="FF0000")
    sheet.conditional_formatting.add("B2:B9", FormulaRule(['$A2<>""'], fill=red))
    sheet.conditional_formatting.add("C2:C9", FormulaRule(["LEN(C2)>4"], fill=red))
    assert faults(fill(xlmason, sheet, ["A1", "Mug", "Clay"], ["A2", "", "Cotton"])) == [
        ("flagged_cell", "B3", "empty"),
        ("flagged_cell", "C3", "red"),
    ]


@pytest.mark.parametrize(
    ("label", "good", "bad", "blocks"),
    [
        ("Errors", "OK", "Name it", True),
        ("Prüfung", "Bereit", "Titel fehlt", True),
        ("Remark", "", "Title is missing", True),
        ("Status", "Active", "Draft", False),
    ],
)
def test_the_templates_own_verdict(xlmason, label, good, bad, blocks):
    sheet = form(["SKU", "Title", label])
    for row in range(2, 9):
        sheet[f"C{row}"] = f'=IF(A{row}="","",IF(B{row}="","{bad}","{good}"))'
    answer = fill(xlmason, sheet, ["A1", "Mug"], ["A2", ""])
    assert faults(answer) == [("flagged_row", "C3", "status")] * blocks
    assert (f"'{bad}' in A2" in json.dumps(answer)) == blocks


def test_an_error_value_cannot_be_accepted(xlmason):
    answer = fill(
        xlmason, form(LABELS), ["A1", "#N/A"], ["A2", "#WERT!"], ["A3", "#valor"], ["A4", "#AD"]
    )
    assert faults(answer) == [("error_value", "B2:B3", "error")]
    for _ in range(2):
        accept = [{"code": "error_value", "reason": "So."}]
        assert not xlmason.tool("store_workbook", path="d.xlsx", accept=accept)["stored"]


def test_a_hidden_row_blocks(xlmason):
    sheet = form(LABELS)
    sheet.row_dimensions[4].hidden = True
    assert faults(fill(xlmason, sheet, ["A1"], ["A2"], ["A3"])) == [("hidden_row", "A4", None)]


def test_a_number_rule_without_bounds_counts_only_when_enforced(xlmason):
    for enforced in (False, True):
        sheet = form(LABELS)
        bounds = {"formula1": "-1E+18", "formula2": "1E+18", "showErrorMessage": enforced}
        sheet.add_data_validation(DataValidation("decimal", **bounds, sqref="B2:B9"))
        assert len(faults(fill(xlmason, sheet, ["A1", "Mug"]))) == enforced


def test_declared_rules_reach_the_gate(xlmason):
    rules = {"SKU": [r"/A\d/", "max 2 characters"], "Title": "one of: Mug, Cup", "C": "=C9<>B9"}
    rows = [["A1", "mug", "Clay"], ["A2x", "Jug", "Jug"]]
    expected = [("A3", "pattern"), ("A3", "length"), ("B3", "choice"), ("C3", "formula")]
    assert [f[1:] for f in faults(fill(xlmason, form(LABELS), *rows, rules=rules))] == expected
    blockers = xlmason.tool("store_workbook", path="d.xlsx")["blockers"]
    assert [(b["cell"], b["cause"]) for b in blockers] == expected


@pytest.mark.parametrize("rule", ["max 80 characters and no slang", "/(/", "=1+", "=TRUE", 5, []])
def test_a_rule_that_is_not_understood_is_refused(xlmason, rule):
    assert "rule" in fill(xlmason, form(LABELS), ["A1", "Mug"], rules={"B": rule})["error"]


def test_a_price_keeps_its_code_only_where_that_is_asked(xlmason):
    sheet = form(["SKU", "Price", "Sale price"], ["Required", "For example 9.00 USD", "Optional"])
    sheet.parent.save(xlmason.folder / "t.xlsx")
    (xlmason.folder / "in.csv").write_text("sku,price\nA1,€12.50\n")
    mapping = {"A": "sku", "B": "price", "C": "price"}
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx", "source": "in.csv"}
    assert faults(xlmason.tool("fill_xlsx_template", **paths, mapping=mapping)) == []
    row = load_workbook(xlmason.folder / "d.xlsx").active[3]
    assert [cell.value for cell in row] == ["A1", "12.50 EUR", 12.5]
    assert faults(fill(xlmason, sheet, ["A1", "12.50"])) == [("breaks_limit", "B3", "currency")]


def test_a_text_template_keeps_its_decimal_comma(xlmason):
    (xlmason.folder / "t.csv").write_text("sku;price;model\nExample;9,50;X\n")
    (xlmason.folder / "in.csv").write_text("sku,price,model\nA1,12.25,2.1\n")
    paths = {"template_path": "t.csv", "output_path": "d.csv", "source": "in.csv"}
    mapping = {"A": "sku", "B": "price", "C": "model"}
    answer = xlmason.tool("fill_xlsx_template", **paths, mapping=mapping, existing="replace")
    assert [fault[0] for fault in faults(answer)] == ["overwrote_cells"]
    assert (xlmason.folder / "d.csv").read_text().splitlines()[1] == "A1;12,25;2.1"


def check(xlmason, *arguments):
    done = xlmason("check", *arguments, "--json", status=(0, 1))
    return [f["code"] for f in json.loads(done.stdout)["findings"] if f["severity"] != "note"]


def test_check_against_a_template_is_the_gate(xlmason):
    gate = faults(fill(xlmason, form(["SKU", "Price", "Title*"]), ["A1", "free"]))
    codes = ["invalid_value", "missing_required"]
    assert check(xlmason, "d.xlsx", "--against", "t.xlsx") == [f[0] for f in gate] == codes
    assert check(xlmason, "d.xlsx", "--against", "t.xlsx", "--as", "original") == []
    assert not xlmason.tool("check_workbook", path="d.xlsx", against="t.xlsx")["ok"]
    (xlmason.folder / "t.csv").write_text("SKU,Price,Title*\n")
    (xlmason.folder / "d.csv").write_text("SKU,Price,Title*\nA1,free,\n")
    assert check(xlmason, "d.csv", "--against", "t.csv") == codes


def test_a_list_with_data_is_an_original_unless_told(xlmason):
    sheet = form(["SKU", "Price"])
    for i in range(9):
        sheet.append([f"A{i}", i + 1])
    fill(xlmason, sheet, ["B1", "-1"])
    assert check(xlmason, "d.xlsx", "--against", "t.xlsx") == []
    assert check(xlmason, "d.xlsx", "--against", "t.xlsx", "--as", "template") == ["invalid_value"]


def test_inspect_orders_folds_and_keeps_rules(xlmason):
    wordy = "Say what it is, in the words of your buyers. " * 9 + "It must begin with the brand."
    sheet = form(["Note", "Image 1", "Image 2", "Image 3", "Title*", "Size 38", "Size 40"])
    sheet["E1"].comment = Comment(wordy, "Ann")
    sheet.column_dimensions["A"].hidden = True
    sheet.parent.save(xlmason.folder / "t.xlsx")
    columns = xlmason.tool("inspect_xlsx_template", path="t.xlsx")["columns"]
    assert [column["column"] for column in columns] == ["E", "B", "F", "G", "A"]
    assert columns[1]["series_to"] == "D (Image 3)"
    assert columns[0]["comment"].endswith("… It must begin with the brand.")


def test_a_list_is_searched_for_several_terms(xlmason):
    sheet = form(LABELS)
    entries = '"Red,Dark red,Navy,Green"'
    sheet.add_data_validation(DataValidation("list", formula1=entries, sqref="C2:C9"))
    sheet.parent.save(xlmason.folder / "t.xlsx")
    seen = xlmason.tool("list_allowed_values", path="t.xlsx", column="C", search="red, navy, gren")
    assert seen["values"] == ["Red", "Navy", "Dark red"]
    assert seen["nearest"].startswith("for 'gren': 'Green'")


def with_help(label, text, *others):
    sheet = form(["SKU", label, *others])
    in_comment(sheet, text)
    return sheet


@pytest.mark.parametrize(
    ("label", "text", "good", "bad", "cause"),
    [
        ("Model", "Only letters, digits and hyphens", "Größe-1", "A_1", "characters"),
        ("Title", "No special characters such as # or %", "Mug (2)", "5 % off", "signs"),
        ("Title", "No HTML", "5 < 6", "<b>Mug</b>", "html"),
        ("Title", "No emojis", "Acme® ✓", "Mug ☕", "emoji"),
        ("Title", "At most 4 bytes", "ab日", "abc日", "bytes"),
        ("Launch", "YYYY-MM-DD", "2028-02-29", "2027-02-29", "date"),
        ("Images", "At least 2 images", "a.jpg,b.jpg", "a.jpg", "count"),
        ("Safety sheet URL", "For chemicals", "https://a.example/s.pdf", "in the box", "url"),
        ("Stock", "A count, or -1 for unlimited", "-1", "-2", "range"),
        ("Price", "Enter 0 for a free sample", "0", "-1", "range"),
        ("Barcode", "GTIN or ABCD", "X07XJ8", "4006381333932", "check digit"),
    ],
)
def test_help_lets_one_value_through_and_not_another(xlmason, label, text, good, bad, cause):
    found = faults(fill(xlmason, with_help(label, text), ["A1", good], ["A2", bad]))
    assert [fault[1:] for fault in found] == [("B3", cause)]


def test_a_least_number_of_images_may_be_spread_over_columns(xlmason):
    sheet = with_help("Image 1", "At least 2 images", "Image 2")
    assert faults(fill(xlmason, sheet, ["A1", "a.jpg", "b.jpg"])) == []


@pytest.mark.parametrize(
    ("text", "label", "cells"),
    [
        ("Must be lower than the price", "Price*", "B3:B4"),
        ("Cannot be higher than Price", "Price", "B4"),
        ("Fiyattan düşük olmalıdır", "Fiyat", "B3:B4"),
        ("Enter what is not yet listed under Price", "Price", None),
        ("Must be lower than the price of similar items", "Price", None),
    ],
)
def test_a_column_is_compared_with_the_one_that_its_help_names(xlmason, text, label, cells):
    rows = [["A1", 9, 10], ["A2", 10, 10], ["A3", 11, 10]]
    found = faults(fill(xlmason, with_help("Sale price", text, label), *rows))
    assert found == ([("breaks_limit", cells, "comparison")] if cells else [])


def test_one_fault_does_not_hide_an_unrelated_one(xlmason):
    sheet = with_help("Title", "No emojis. At most 3 characters.")
    found = faults(fill(xlmason, sheet, ["A1", "Mug 😀"]))
    assert [fault[2] for fault in found] == ["emoji", "length"]


def test_what_an_open_dropdown_lacks_still_meets_the_limits(xlmason):
    sheet = with_help("Brand", "At most 4 characters")
    sheet.add_data_validation(DataValidation("list", formula1='"No brand,Acme"', sqref="B2:B9"))
    found = faults(fill(xlmason, sheet, ["A1", "No brand"], ["A2", "Bolt"], ["A3", "Boltworks"]))
    assert found == [("not_in_list", "B3:B4", "list"), ("breaks_limit", "B4", "length")]


@pytest.mark.parametrize(
    ("label", "required"),
    [
        ("【必須】ブランド", True),
        ("Brand\nRequired", True),
        ("Brand - mandatory", True),
        ("Batteries\nrequired", False),
    ],
)
def test_a_marker_may_stand_anywhere_beside_the_name(xlmason, label, required):
    found = faults(fill(xlmason, form(["SKU", label]), ["A1", ""]))
    assert found == ([("missing_required", "B2", "empty")] if required else [])


def test_a_status_that_can_say_ok_complains_in_any_words(xlmason):
    sheet = form(["SKU", "Brand", "Validation"])
    for row in range(2, 9):
        sheet[f"C{row}"] = f'=IF(A{row}="","",IF(LEN(B{row})>4,"Shorten it","OK"))'
    found = faults(fill(xlmason, sheet, ["A1", "Acme"], ["A2", "Boltworks"]))
    assert found == [("flagged_row", "C3", "status")]


@pytest.mark.parametrize(
    ("label", "text", "given", "written"),
    [
        ("Launch", "Use MM/DD/YYYY", "31.12.2027", "12/31/2027"),
        ("Codes", "Any", "4006381333931,8694600004715", "4006381333931,8694600004715"),
        ("Images", "Separated by |", "http://a.eu/1.jpg|http://a.eu/2.jpg", None),
    ],
)
def test_a_value_is_written_as_the_help_asks(xlmason, label, text, given, written):
    with_help(label, text).parent.save(xlmason.folder / "t.xlsx")
    (xlmason.folder / "s.csv").write_text(f'SKU,{label}\nA1,"{given}"\n')
    xlmason("fill", "t.xlsx", "--from", "s.csv", "-o", "o.xlsx", "--yes")
    assert load_workbook(xlmason.folder / "o.xlsx").active["B2"].value == (written or given)


@pytest.mark.parametrize(
    ("said", "picture", "passes"),
    [
        ("Optional", "/m/b/mug.jpg", False),
        ("Optional", "img\\mug.jpg", False),
        ("Optional", "mug.jpg", True),
        ("The file name in your zip", "img/mug.jpg", True),
        ("The file name in your zip", "/m/b/mug.jpg", False),
    ],
)
def test_a_path_is_no_address_of_a_picture(xlmason, said, picture, passes):
    answer = fill(xlmason, form(["SKU", "Main image"], ["Required", said]), ["A1", picture])
    assert faults(answer) == ([] if passes else [("invalid_value", "B3", "url")])


def test_one_countrys_price_is_enough(xlmason):
    labels = ["SKU", "Price EUR (DE)", "Price GBP (UK)", "Price SEK (Sweden)"]
    sheet = form(labels)
    guide = sheet.parent.create_sheet("Fields")
    for row in [["Field", "Required"], *([label, "Yes"] for label in labels)]:
        guide.append(row)
    answer = fill(xlmason, sheet, ["A1", 5, "", ""], ["A2", "", 4, ""], ["A3", "", "", ""])
    assert faults(answer) == [("missing_required", "B4", "empty")]
