"""Edits that would make Excel repair the file, and what `check` says of such files."""

import json
import zipfile

import openpyxl
import pytest
from edit_books import (
    FIRST,
    TABLE,
    add_pivot,
    add_totals,
    attempt,
    before,
    edit,
    link_parts,
    op,
    part,
    patch,
    plain,
    rich,
)
from PIL import Image
from raw import MAIN, TYPE

PARTS = "xl/worksheets/sheet3.xml"
WORTH = "Stock[[#This Row],[Count]]*Stock[[#This Row],[Cost]]"


@pytest.fixture
def book(tmp_path):
    return add_totals(rich(tmp_path / "in.xlsx"))


def on_parts(name, **arguments):
    return op(name, sheet="Parts", **arguments)


def findings(xlmason, path, code):
    found = json.loads(xlmason("check", path, "--json", status=(0, 1)).stdout)["findings"]
    return [finding["message"] for finding in found if finding["code"] == code]


def table_columns(path):
    return openpyxl.load_workbook(path)["Parts"].tables["Stock"].tableColumns


def part_names(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


@pytest.mark.parametrize(
    ("operation", "index", "declared"),
    [
        (on_parts("replace", find="Total", **{"with": "All"}), 0, ("All", None, None)),
        (on_parts("set", range="B5", value="=SUBTOTAL(101,[Count])"), 1, (None, "average", None)),
        (on_parts("set", range="B5", value="=MAX(B2:B4)"), 1, (None, "custom", "MAX(B2:B4)")),
        (on_parts("set", range="B5", value=12.5), 1, (None, "custom", "12.5")),
        (on_parts("clear", range="A5:D5"), 2, (None, None, None)),
        (on_parts("copy", range="A2", to="C5"), 2, ("Nut", None, None)),
        (on_parts("link", cell="B5", to="Sales", text="Back"), 1, ("Back", None, None)),
    ],
)
def test_a_table_declares_what_its_totals_row_holds(xlmason, book, operation, index, declared):
    column = table_columns(edit(xlmason, book, operation))[index]
    formula = column.totalsRowFormula and column.totalsRowFormula.attr_text
    assert (column.totalsRowLabel, column.totalsRowFunction, formula) == declared


@pytest.mark.parametrize(
    ("script", "declared"),
    [
        ('s:set("D2:D4", "=B2*3")', "B2*3"),
        ('for _, r in ipairs{4, 2, 3} do s:set(r, 4, "=B" .. r .. "*3") end', "B2*3"),
        ('s:set("D2:D4", "=B2*3"); s:insert_rows(2)', "B2*3"),
        ('s:set("D3:D4", "=B3*3"); s:delete_rows(2)', "B2*3"),
        ('s:set("D2", 0)', WORTH),
        ('s:set("D2:D4", 0)', None),
    ],
)
def test_a_calculated_column_follows_its_cells(xlmason, book, tmp_path, script, declared):
    opened = 'local b = xlmason.open("in.xlsx"); local s = b:sheet("Parts")'
    xlmason.lua(f'{opened}\n{script}\nb:save("out.xlsx")')
    formula = table_columns(tmp_path / "out.xlsx")[3].calculatedColumnFormula
    assert (formula and formula.attr_text) == declared


def test_a_range_that_reaches_past_a_table_leaves_it_sound(xlmason, book):
    beside = on_parts("set", range="E1:F9", value=1)
    wide = {"range": "A1:F9", "has_header": True}
    assert "totals row" in attempt(xlmason, book, beside, on_parts("sort", by="B", **wide))["error"]
    out = edit(xlmason, book, beside, on_parts("add_column", header="G", formula="=1+$F$2", **wide))
    assert [column.name for column in table_columns(out)] == ["Part", "Count", "Cost", "Worth"]


def test_a_shared_formula_keeps_its_first_cell(xlmason, tmp_path):
    path = plain(tmp_path / "in.xlsx", [], [], [None, "=1+2"], ["=3+4"])
    text = part(path).replace("<f>1+2</f>", '<f t="shared" ref="A3:B4" si="0">1+2</f>')
    patch(path, {FIRST: text.replace("<f>3+4</f>", '<f t="shared" si="0"/>')})
    out = edit(xlmason, path, op("delete_cells", range="A1:A2"))
    assert findings(xlmason, out, "corrupt") == []
    assert openpyxl.load_workbook(out).active["A2"].value == "=1+2"


def test_a_fill_continues_a_calculated_column(xlmason, tmp_path):
    rich(tmp_path / "in.xlsx")
    place = {"sheet_name": "Parts", "header_row": 1, "data_start_row": 5}
    rows = {"columns": ["A", "B", "C"], "rows": [["Cog", "2", "4"]]}
    xlmason.tool(
        "fill_xlsx_template", template_path="in.xlsx", output_path="out.xlsx", **place, **rows
    )
    assert xlmason.rows("out.xlsx", "--sheet", "Parts")[4] == ["Cog", 2, 4, 8]


@pytest.mark.parametrize(
    ("name", "old", "new", "code", "words"),
    [
        (PARTS, "<t>Total</t>", "<t>Sum</t>", "corrupt", "totals row"),
        (PARTS, "<f>SUBTOTAL(109,Stock[Count])</f>", "<v>3</v>", "corrupt", "totals row"),
        (PARTS, "SUBTOTAL(109", "SUBTOTAL(104", "inconsistent_formula", "totals row"),
        (TABLE, WORTH, "1+1", "inconsistent_formula", "new rows"),
        (FIRST, "$D3&gt;50", "$D3&gt;SUM(Stock[Cost])", "corrupt", "a table reference"),
        (FIRST, "$D3&gt;50", "OR($D3={1,2})", "corrupt", "an array constant"),
        (FIRST, "B3&lt;$B$9", "SUM((B3,B4))", "corrupt", "a union"),
        ("xl/workbook.xml", "pivotCache ", "other ", "corrupt", "lost its cache"),
        (
            "xl/worksheets/_rels/sheet2.xml.rels",
            "/pivotTable",
            "/other",
            "corrupt",
            "without its pivot",
        ),
    ],
)
def test_check_knows_the_fault(xlmason, book, name, old, new, code, words):
    add_pivot(book)
    assert not any(words in message for message in findings(xlmason, book, code))
    patch(book, {name: lambda text: text.replace(old, new)})
    assert any(words in message for message in findings(xlmason, book, code))


@pytest.mark.parametrize(
    ("operation", "written"),
    [
        (on_parts("conditional_format", range="A2:D4", formula="=[@Count]>3"), ">$B2&gt;3<"),
        (
            on_parts("conditional_format", range="A2:D4", formula="=[Count]>MIN([Count])"),
            ">$B2&gt;MIN($B$2:$B$4)<",
        ),
        (
            on_parts("conditional_format", range="C2:C4", value="=Stock[[#Totals],[Count]]"),
            ">$B$5<",
        ),
        (
            on_parts("conditional_format", range="C2:C4", type="bars", at=[0, "=MAX(Stock)"]),
            '"MAX($A$2:$D$4)"',
        ),
        (
            op("validation", range="F3:F4", formula="=COUNTIF(Stock[Part],F3)"),
            "(Parts!$A$2:$A$4,F3)",
        ),
    ],
)
def test_a_rule_holds_addresses_for_table_references(xlmason, book, operation, written):
    assert written in part(edit(xlmason, book, operation), PARTS if "sheet" in operation else FIRST)


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (op("conditional_format", range="A3", formula='=OR(A3={"a","b"})'), "array constant"),
        (op("validation", range="A3", source="Yes,No"), "as list"),
        (op("validation", range="A3", min="=SUM(B:B 4:4)"), "intersection"),
    ],
)
def test_a_rule_that_excel_refuses_is_refused(xlmason, book, operation, cause):
    assert cause in attempt(xlmason, book, operation)["error"]


@pytest.mark.parametrize("name", ["RC12Budget", "r1x", "C2024_plan"])
def test_a_name_that_starts_like_an_address_is_quoted(xlmason, tmp_path, name):
    path = plain(tmp_path / "in.xlsx", ["=Other!A1"], Other=[[1]])
    out = edit(
        xlmason,
        path,
        op("rename_sheet", sheet="Other", name=name),
        op("set", range="B1", value=f"={name}!A1"),
    )
    assert part(out).count(f"<f>'{name}'!A1</f>") == 2
    patch(out, {FIRST: lambda text: text.replace("'", "")})
    assert "in quotes" in findings(xlmason, out, "corrupt")[0]


def test_a_cache_goes_with_its_last_pivot_table(xlmason, book):
    copied = (
        op("copy_sheet", sheet="My summary", name="Twin"),
        op("delete_sheet", sheet="My summary"),
    )
    assert "xl/cache.xml" in part_names(edit(xlmason, add_pivot(book), *copied))
    out = edit(xlmason, book, *copied, op("delete_sheet", sheet="Twin"))
    assert "xl/cache.xml" not in part_names(out)
    assert "pivotCache" not in part(out, "xl/workbook.xml")


@pytest.mark.parametrize(("source", "sheet"), [("Stock", "Parts"), ("Units", "Sales")])
def test_a_named_source_of_a_pivot_table_keeps_its_sheet(xlmason, book, source, sheet):
    add_pivot(book, f'name="{source}"')
    assert "source of a pivot" in attempt(xlmason, book, op("delete_sheet", sheet=sheet))["error"]


@pytest.mark.parametrize(
    "operation",
    [op("delete_sheet", sheet="Layoffs"), op("rename_sheet", sheet="Layoffs", name="Plan")],
)
def test_the_properties_forget_a_sheets_name(xlmason, tmp_path, operation):
    path = plain(tmp_path / "in.xlsx", [1], Layoffs=[[2]])
    patch(
        path,
        {"docProps/app.xml": before("</Properties>", "<TitlesOfParts>Layoffs</TitlesOfParts>")},
    )
    assert "Layoffs" not in part(edit(xlmason, path, operation), "docProps/app.xml")


def test_a_void_signature_is_mentioned(xlmason, book):
    kind = "http://schemas.openxmlformats.org/package/2006/relationships/digital-signature/origin"
    link_parts(book, "", ("_xmlsignatures/origin.sigs", kind, "application/octet-stream", ""))
    answer = attempt(xlmason, book, op("set", range="B3", value=4))
    assert [finding["code"] for finding in answer["new_findings"]] == ["signature_void"]


@pytest.fixture
def photos(tmp_path):
    """B2 and B3 hold two different pictures."""
    path = plain(tmp_path / "in.xlsx", ["Item", "Photo"], ["Mug", 1], ["Cup", 2])
    for number in (1, 2):
        picture = f't="e" vm="{number}"><v>#VALUE!</v>'
        patch(path, {FIRST: part(path).replace(f't="n"><v>{number}</v>', picture)})
    blocks = "".join(f'<bk><extLst><ext><rvb i="{i}"/></ext></extLst></bk>' for i in (0, 1))
    metadata = (
        f'<metadata xmlns="{MAIN}"><metadataTypes><metadataType name="XLRICHVALUE"/>'
        f'</metadataTypes><futureMetadata name="XLRICHVALUE">{blocks}</futureMetadata>'
        '<valueMetadata><bk><rc t="1" v="0"/></bk><bk><rc t="1" v="1"/></bk></valueMetadata>'
        "</metadata>"
    )
    values = '<rvData><rv s="0"><v>0</v></rv><rv s="0"><v>1</v></rv></rvData>'
    structures = '<rvStructures><s t="_localImage"><k n="image"/></s></rvStructures>'
    link_parts(
        path,
        "xl/workbook.xml",
        ("xl/metadata.xml", "sheetMetadata", f"{TYPE}.sheetMetadata+xml", metadata),
        ("xl/values.xml", "rdRichValue", "application/vnd.ms-excel.rdrichvalue+xml", values),
        (
            "xl/kinds.xml",
            "rdRichValueStructure",
            "application/vnd.ms-excel.rdrichvaluestructure+xml",
            structures,
        ),
    )
    return path


def test_a_picture_in_a_cell_is_a_value(xlmason, photos):
    formulas = [
        '=IFERROR(VLOOKUP(D1,A2:B3,2,FALSE),"")',
        '=B2=""',
        "=ISERROR(B2)",
        "=INDEX(B2:B3,1)",
    ]
    out = edit(
        xlmason,
        photos,
        op("remove_duplicates", range="A1:B3", columns="Photo"),
        op("set", range="D1", rows=[["Mug", *formulas]]),
        op("set", range="D1", value="Cup"),
        op("copy", range="E1", to="E2", what="values"),
    )
    assert ",Cup,[picture],FALSE,FALSE,[picture]" in xlmason("read", out).stdout
    for cell, link in {"E1": 2, "E2": 2, "H1": 1, "B3": 2}.items():
        assert f'<c r="{cell}" t="e" vm="{link}">' in part(out)
    assert findings(xlmason, out, "formula_error") == []
    assert (
        xlmason.rows(edit(xlmason, photos, op("set", range="C1", value="=B2+1")))[0][2] == "#VALUE!"
    )


@pytest.mark.parametrize(
    ("operation", "corners"),
    [
        (op("copy", range="A2:D4", to="B8"), {"Data": [(2, 2), (8, 3)], "Other": []}),
        (op("copy", range="A2:D4", to="Other!A1"), {"Data": [(2, 2)], "Other": [(1, 2)]}),
        (op("move_range", range="A2:D4", to="Other!A1"), {"Data": [], "Other": [(1, 2)]}),
        (op("copy", range="A2:D4", to="B8", what="values"), {"Data": [(2, 2)], "Other": []}),
    ],
)
def test_a_picture_goes_with_the_cells_under_it(xlmason, tmp_path, operation, corners):
    Image.new("L", (8, 8)).save(tmp_path / "dot.png")
    path = plain(tmp_path / "in.xlsx", [1], [2], Other=[])
    out = edit(xlmason, path, op("image", path="dot.png", at="C3"), operation)
    for sheet in openpyxl.load_workbook(out):
        found = [(image.anchor._from.row, image.anchor._from.col) for image in sheet._images]
        assert found == corners[sheet.title]


def test_a_copy_says_which_drawings_it_leaves(xlmason, book):
    answer = attempt(xlmason, book, op("copy", range="J10:Z40", to="J50"))
    assert "1 chart(s)" in answer["done"][0]


@pytest.mark.parametrize(
    ("operation", "cell", "formula"),
    [
        (on_parts("set", range="B1", value="Qty"), "B5", "=SUBTOTAL(109,Stock[Qty])"),
        (on_parts("copy", range="B5", to="G9"), "G9", "=SUBTOTAL(109,Stock[Count])"),
        (on_parts("delete_columns", column="B"), "B5", "=MAX(#REF!)"),
    ],
)
def test_a_tables_own_formulas_may_leave_out_its_name(xlmason, book, operation, cell, formula):
    def as_excel_2007(text):
        text = text.replace("Stock[[#Totals],[Count]]*2", "MAX([Count])")
        return text.replace("109,Stock[Count]", "109,[Count]")

    patch(book, {PARTS: as_excel_2007, TABLE: as_excel_2007})
    result = edit(xlmason, book, operation)
    assert openpyxl.load_workbook(result)["Parts"][cell].value == formula
    assert not findings(xlmason, result, "inconsistent_formula")


def test_added_rows_go_above_a_totals_row_or_outside_its_table(xlmason, book):
    rows = [["Pin", 1, 2]]
    sheet = openpyxl.load_workbook(edit(xlmason, book, on_parts("add_rows", rows=rows)))["Parts"]
    assert [sheet["A5"].value, sheet["A6"].value, sheet.tables["Stock"].ref] == [
        "Pin",
        "Total",
        "A1:D6",
    ]
    below = on_parts("set", range="A6", rows=[["Total", "=B5*2"]])
    result = edit(xlmason, book, below, on_parts("add_rows", range="A1:D6", rows=rows))
    sheet = openpyxl.load_workbook(result)["Parts"]
    assert [sheet["A5"].value, sheet["A6"].value, sheet.tables["Stock"].ref] == [
        "Total",
        "Pin",
        "A1:D5",
    ]


def test_a_filter_does_not_grow_into_a_table(xlmason, tmp_path):
    rows = (
        ["Item", "Units", "Note"],
        ["Mat", 1],
        ["Cup", 3],
        [None, None, "Kind"],
        [None, None, "a"],
    )
    result = edit(
        xlmason,
        plain(tmp_path / "in.xlsx", *rows),
        op("filter", range="A1:C3"),
        op("table", range="C4:C5"),
        op("add_rows", range="A1:B3", rows=[["Pin", 2]]),
    )
    sheet = openpyxl.load_workbook(result).active
    assert (sheet["A4"].value, sheet.auto_filter.ref) == ("Pin", "A1:C3")


def test_a_pivot_tables_field_follows_a_tables_column(xlmason, book):
    add_pivot(book, 'name="Stock"')
    fields = '<cacheFields><cacheField name="Part"/><cacheField name="Count"/></cacheFields>'
    patch(book, {"xl/cache.xml": before("</pivotCacheDefinition>", fields)})
    result = edit(xlmason, book, on_parts("set", range="B1", value="Qty"))
    assert '<cacheField name="Qty"' in part(result, "xl/cache.xml")
