"""Writing rows into a template, and the checks of what was written."""

import json
import shutil
from datetime import datetime

import pytest
from conftest import PROJECT
from openpyxl import Workbook, load_workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill, Protection
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

LABELS = ["SKU", "Name", "Price"]
GOOD = {
    "A": "S-1",
    "B": "Trail runner",
    "C": "Finch",
    "D": "Footwear",
    "E": "Boots",
    "I": "New",
    "J": "19.90",
    "K": "3",
    "L": "500",
    "O": "https://shop.test/a.jpg",
}


def template(xlmason, rows, change=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    book.save(xlmason.folder / "t.xlsx")


def rule(*arguments, **more):
    return lambda sheet: sheet.add_data_validation(DataValidation(*arguments, **more))


def fill(xlmason, rows, columns="ABC", **more):
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx"}
    return xlmason.tool("fill_xlsx_template", **paths | more, columns=list(columns), rows=rows)


def fill_example(xlmason, *changes, **more):
    shutil.copy(PROJECT / "examples" / "template.xlsx", xlmason.folder / "t.xlsx")
    rows = [GOOD | change for change in changes]
    return fill(xlmason, [list(row.values()) for row in rows], rows[0], **more)


def found(answer, severity="warning"):
    return {w["code"]: w for w in answer["warnings"] if w["severity"] == severity}


def draft(xlmason):
    return load_workbook(xlmason.folder / "d.xlsx").active


def values(xlmason):
    return [list(row) for row in draft(xlmason).iter_rows(min_row=2, values_only=True)]


def test_text_becomes_a_number_only_when_it_loses_nothing(xlmason):
    template(xlmason, [LABELS])
    kept = ["00123", "1E5", "4006381333931", "=1+1", "1.10", "-0", "+1", " 7", "TRUE", "2027-03-01"]
    fill(xlmason, [[text] for text in ["42", "-1.5", "0", *kept]], "A")
    assert [row[0] for row in values(xlmason)] == [42, -1.5, 0, *kept]
    assert draft(xlmason)["A8"].data_type == "s"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["19.90"], [19.9]),
        (["19.99", "19.90", "5.5", "30", "2.500"], [19.99, 19.9, 5.5, 30, 2.5]),
        (["30", "30.00", "on request"], [30, 30, "on request"]),
        (["1.1", "1.2", "1.10"], ["1.1", "1.2", "1.10"]),
    ],
)
def test_amounts_are_of_one_type_and_keep_their_digits(xlmason, given, expected):
    template(xlmason, [["Rating"]])
    fill(xlmason, [[text] for text in given], "A")
    assert [row[0] for row in values(xlmason)] == expected
    assert xlmason.tool("store_workbook", path="d.xlsx", output_path="o.csv")["stored"]
    assert (xlmason.folder / "o.csv").read_text().splitlines()[1:] == given


@pytest.mark.parametrize(
    ("number_format", "given", "expected"),
    [
        ("@", "42", "42"),
        ("0.00", "19.90", 19.9),
        ("0", "4006381333931", 4006381333931),
        ("0", "007", "007"),
        ("0", "12345678901234567890", "12345678901234567890"),
        ("0%", "7.1%", 0.071),
        ("dd/mm/yyyy", "2027-03-01", datetime(2027, 3, 1)),
        ("dd/mm/yyyy", "03/04/2027", "03/04/2027"),
    ],
)
def test_the_column_format_decides(xlmason, number_format, given, expected):
    def style(sheet):
        sheet.column_dimensions["A"].number_format = number_format

    template(xlmason, [LABELS], style)
    fill(xlmason, [[given]], "A")
    cell = draft(xlmason)["A2"]
    assert (cell.value, cell.number_format) == (expected, number_format)


def test_a_date_rule_brings_a_date_format(xlmason):
    template(xlmason, [LABELS], rule("date", operator="greaterThan", formula1=45000, sqref="A2:A9"))
    answer = fill(xlmason, [["2027-03-01"], ["2001-01-01"]], "A")
    assert draft(xlmason)["A2"].value == datetime(2027, 3, 1)
    assert found(answer)["breaks_rule"]["cell"] == "A3"


def test_a_custom_rule_reads_digits_in_a_text_cell_as_their_number(xlmason):
    def change(sheet):
        sheet.column_dimensions["A"].number_format = "@"
        rule("custom", formula1='OR(A2="n/a",AND(A2>=0,A2<10))', sqref="A2:A9")(sheet)

    template(xlmason, [LABELS], change)
    assert found(fill(xlmason, [["5"], ["n/a"], ["-5"]], "A"))["breaks_rule"]["cell"] == "A4"


def test_list_entries_are_spelled_as_listed_dependent_ones_too(xlmason):
    answer = fill_example(xlmason, {"D": " footwear", "E": "BOOTS ", "I": "used"})
    assert answer["warnings"] == [] and answer["rows_written"] == 1
    assert [draft(xlmason)[c].value for c in ("D7", "E7", "I7")] == ["Footwear", "Boots", "Used"]


def test_a_list_gives_its_own_types_and_cases(xlmason):
    def lists(sheet):
        sheet.parent.create_sheet("L").append(["10", 20, "mW", "MW"])
        rule("list", formula1="L!$A$1:$D$1", sqref="A2:A9")(sheet)

    template(xlmason, [LABELS], lists)
    assert not fill(xlmason, [["10"], ["20.0"], ["MW"], ["mW"]], "A")["warnings"]
    assert [row[0] for row in values(xlmason)] == ["10", 20, "MW", "mW"]


@pytest.mark.parametrize(
    ("change", "code", "said"),
    [
        ({"E": "Totes"}, "not_in_list", "'Boots'"),
        ({"I": "Neww"}, "not_in_list", "allowed: 'New'"),
        ({"K": "2.5"}, "breaks_rule", "whole number from 0 to 99999"),
        ({"J": "cheap"}, "breaks_rule", "In euros"),
        ({"B": "Cup"}, "breaks_rule", "text length from 5"),
        ({"O": "ftp://shop.test/a.jpg"}, "breaks_rule", "https://"),
        ({"C": ""}, "flagged_cell", "C (Brand)"),
    ],
)
def test_each_kind_of_rule(xlmason, change, code, said):
    warnings = found(fill_example(xlmason, change))
    assert list(warnings) == [code] and said in warnings[code]["message"]


def test_a_list_that_cannot_be_had_is_unchecked(xlmason):
    assert "E (" in found(fill_example(xlmason, {"D": ""}), "note")["unchecked_rule"]["message"]


def test_a_list_can_depend_on_the_rows_own_formula(xlmason):
    def lists(sheet):
        sheet["B2"] = '=A2&"!"'
        rule("list", formula1="B2:B2", sqref="C2")(sheet)

    template(xlmason, [LABELS], lists)
    assert not fill(xlmason, [["go", "GO!"]], "AC")["warnings"]
    assert "not_in_list" in found(fill(xlmason, [["go", "stop!"]], "AC"))


def test_separators_and_lists_that_excel_does_not_enforce(xlmason):
    template(xlmason, [LABELS], rule("list", formula1='"Red,Blue"', sqref="A2:A9"))
    answer = fill(xlmason, [["red; BLUE"], ["Red;Pink"]], "A", separators={"SKU": ";"})
    warning = found(answer)["not_in_list"]
    assert (warning["count"], warning["enforced"]) == (1, False) and "'Pink'" in warning["message"]
    assert values(xlmason)[0][0] == "Red;Blue"


def test_many_bad_rows_make_a_short_answer(xlmason):
    answer = fill_example(xlmason, *({"I": f"bad {i}"} for i in range(3000)), unique=["A"])
    warnings = found(answer)
    assert (warnings["not_in_list"]["count"], warnings["duplicate_value"]["count"]) == (3000, 2999)
    assert "end at row 2000" in warnings["beyond_rules"]["message"]
    assert len(json.dumps(answer)) < 2000


def test_required_unique_gap_and_outside(xlmason):
    template(xlmason, [LABELS, *[[f"A-{i}", "Cup", i] for i in range(5)]])
    answer = fill(xlmason, [["A-1", "x"]], "AE", data_start_row=9, required=["Name"], unique=["A"])
    assert set(found(answer)) == {
        "missing_required",
        "duplicate_value",
        "gap_above",
        "outside_columns",
    }
    assert "examples_left" in found(answer, "note")


@pytest.mark.parametrize(
    ("formula", "colour", "severity"),
    [
        ('AND($A2<>"",B2="")', "FFFF00", "warning"),
        ("ISBLANK($B2)", "99CCFF", "warning"),
        ("LEN(TRIM(B2))=0", "FFC000", "warning"),
        ('B2=""', "D9D9D9", "note"),
        ('$A2="a"', "FFFF00", "note"),
    ],
)
def test_a_colour_that_asks_for_a_value(xlmason, formula, colour, severity):
    flag = FormulaRule([formula], fill=PatternFill("solid", bgColor=colour))
    template(xlmason, [LABELS], lambda sheet: sheet.conditional_formatting.add("B2:B99", flag))
    assert found(fill(xlmason, [["a"]], "A"), severity)["flagged_cell"]["cell"] == "B2"


def test_lists_beside_the_form_survive_a_replace(xlmason):
    beside = [[*[None] * 5, colour] for colour in ("Blue", "Green")]
    template(xlmason, [LABELS, ["Example", "Cup", 1, None, None, "Red"], *beside])
    assert set(found(fill(xlmason, [["a", "b", "2"], ["c", "d", "2"]], existing="replace"))) == {
        "overwrote_cells"
    }
    assert [(row[0], row[5]) for row in values(xlmason)] == [
        ("a", "Red"),
        ("c", "Blue"),
        (None, "Green"),
    ]


def test_a_value_under_a_merged_cell(xlmason):
    template(xlmason, [LABELS], lambda sheet: sheet.merge_cells("B2:C2"))
    assert found(fill(xlmason, [["a", "b", "c"]]))["outside_columns"]["cell"] == "C2"


def test_overwrites_are_told_apart(xlmason):
    free = [None, "Select", "=1+1"]
    template(xlmason, [LABELS, ["Example 1", "Cup", "=2"], free, free, free])
    answer = fill(xlmason, [["a", "b", "c"]] * 3, data_start_row=1)
    kinds = {w["kind"]: (w["count"], w["severity"]) for w in answer["warnings"] if "kind" in w}
    assert kinds == {
        "header": (3, "warning"),
        "example": (2, "warning"),
        "formula": (2, "warning"),
        "default": (1, "note"),
    }
    assert "in_header_band" in found(answer, "error")


def test_defaults_and_examples_left_standing(xlmason):
    template(xlmason, [LABELS, ["Example 1", "Cup", 2], *[[None, "Basic"]] * 3])
    assert set(found(fill(xlmason, [["a"]], "A"))) == {"default_left", "examples_left"}
    assert (
        "inside" in found(fill(xlmason, [["a"]], "A", data_start_row=2))["examples_left"]["message"]
    )
    answer = fill(xlmason, [["a", ""], ["b", ""]], "AB", existing="replace")
    assert set(found(answer)) == {"overwrote_cells"}
    assert values(xlmason)[:2] == [["a", None, None], ["b", None, None]]


def test_locked_cells(xlmason):
    def protect(sheet):
        sheet.protection.sheet = True
        sheet.column_dimensions["A"].protection = Protection(locked=False)

    template(xlmason, [LABELS], protect)
    assert found(fill(xlmason, [["a", "b"]], "AB"))["locked_cell"]["column"] == "B"


def test_update_by_key(xlmason):
    template(xlmason, [LABELS, [7, "Cup", 1], ["B", "Mug", 2], ["C", "Jug", 3], ["C", "Jar", 4]])
    answer = fill(xlmason, [["B", "", "9"], ["N", "Pot", "5"], ["7", "Cap", ""]], key="SKU")
    assert (answer["rows_written"], answer["rows_updated"]) == (3, 2)
    assert values(xlmason)[:2] + values(xlmason)[4:] == [
        [7, "Cap", 1],
        ["B", "Mug", 9],
        ["N", "Pot", 5],
    ]
    assert "several rows" in fill(xlmason, [["C", "", "9"]], key="SKU")["error"]


def test_an_update_that_makes_an_earlier_value_wrong(xlmason):
    fill_example(xlmason, {})
    shutil.move(xlmason.folder / "d.xlsx", xlmason.folder / "t.xlsx")
    assert found(fill(xlmason, [["S-1", "Bags"]], "AD", key="A"))["not_in_list"]["cell"] == "E7"


def test_a_table_grows(xlmason):
    template(xlmason, [LABELS], lambda sheet: sheet.add_table(Table(displayName="T", ref="A1:C2")))
    fill(xlmason, [["a", "b", "1"], ["c", "d", "2"], ["e", "f", "3"]])
    assert draft(xlmason).tables["T"].ref == "A1:C4"
    assert xlmason.tool("store_workbook", path="d.xlsx")["stored"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"rows": [["a"]]}, "1 value(s) for 3 column(s)"),
        ({"rows": [["a", "b"]], "columns": ["A", "SKU"]}, "given twice"),
        ({"rows": [["a"]], "columns": ["EAN"]}, "no column 'EAN'"),
        ({"rows": [["a"]], "columns": ["Name"]}, "B, D are all called"),
        ({"rows": [["x" * 40_000]], "columns": "A"}, "32"),
        ({"rows": [["a"], ["b"]], "columns": "A", "data_start_row": 1048576}, "ends at row"),
        ({"rows": []}, "either source and mapping"),
        ({"rows": [["a"]], "columns": "A", "output_path": "./t.xlsx"}, "template itself"),
        ({"rows": [["a"]], "columns": "A", "existing": "update"}, "give key"),
    ],
)
def test_bad_calls_say_how_to_mend_them(xlmason, arguments, said):
    template(xlmason, [[*LABELS, "Name"]])
    assert said in fill(xlmason, **arguments)["error"]
    assert not (xlmason.folder / "d.xlsx").exists()


def test_a_text_template_keeps_its_dialect(xlmason):
    head = "\ufeffShop 3\r\nsku;name;price\r\n".encode()
    (xlmason.folder / "t.csv").write_bytes(head)
    fill(xlmason, [["007", 'a;"b"', "1.50"]], template_path="t.csv", output_path="d.csv")
    assert xlmason.tool("store_workbook", path="d.csv", output_path="o.csv")["stored"]
    assert (xlmason.folder / "o.csv").read_bytes() == head + b'007;"a;""b""";1.50\r\n'


@pytest.mark.parametrize(
    ("head", "rest"),
    [
        (b'sep=;\r\n"sku";"name";"price"\r\n', b"a;b;\r\n"),
        (b'"Shop 3"\n\n"sku","long\r\nname",price\r\n', b"a,b,\n"),
        (b'"sku","name","price"', b"\na,b,\n"),
        (b"sku,name,price\r", b"a,b,\r"),
        ('"Größe";"Maß";"Preis €"\n'.encode("cp1252"), b"a;b;\n"),
        ('"sku"\t"name"\t""\r\n'.encode("utf-16"), "a\tb\t\r\n".encode("utf-16-le")),
    ],
)
def test_a_text_templates_own_lines_survive_byte_for_byte(xlmason, head, rest):
    (xlmason.folder / "t.csv").write_bytes(head)
    fill(xlmason, [["a", "b"]], "AB", template_path="t.csv", output_path="d.csv")
    assert xlmason.tool("store_workbook", path="d.csv", output_path="o.csv")["stored"]
    assert (xlmason.folder / "o.csv").read_bytes() == head + rest


def test_an_export_is_exact_and_guarded(xlmason):
    def formats(sheet):
        sheet.column_dimensions["C"].number_format = "0.00"

    template(xlmason, [LABELS, *[[None, "Select"]] * 9], formats)
    fill(xlmason, [["007", "- 100% cotton", "19.90"], ["b", "=1+1", "0.125"]])
    store = {"path": "d.xlsx", "output_path": "o.tsv"}
    [blocker] = xlmason.tool("store_workbook", **store)["blockers"]
    assert (blocker["code"], blocker["cell"]) == ("runs_as_formula", "B3")
    xlmason.tool("store_workbook", **store, accept=[{"code": blocker["code"], "reason": "Meant."}])
    assert (xlmason.folder / "o.tsv").read_text().splitlines() == [
        "SKU\tName\tPrice",
        "007\t- 100% cotton\t19.90",
        "b\t=1+1\t0.125",
    ]


def test_the_example_fills_without_a_model(xlmason):
    examples = PROJECT / "examples"
    done = xlmason(
        "fill", examples / "template.xlsx", "--from", examples / "products.csv", "--no-model",
        "-o", "d.xlsx",
    )  # fmt: skip
    sheet = draft(xlmason)
    assert [sheet[c].value for c in ("H7", "J7", "E12", "M15")] == [
        "40",
        89.9,
        "Boots",
        "0201234500094",
    ]
    for said in (
        "Unused fields: Supplier",
        "J (Price) ← Price",
        "rules that its template does not",
    ):
        assert said in done.stdout + done.stderr
    assert "Note" not in done.stdout
