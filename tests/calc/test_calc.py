"""`xlmason calc`, and what saving does to formulas, as other programs see it."""

import json
import zipfile

import openpyxl
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

SHEET = "xl/worksheets/sheet1.xml"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def make(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.calculation.fullCalcOnLoad = False
    book.save(path)
    return book


def values(path, sheet):
    return [
        list(row)
        for row in openpyxl.load_workbook(path, data_only=True, keep_links=False)[sheet].values
    ]


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def patch(path, *replacements, added=None):
    content = parts(path) | (added or {})
    for part, old, new in replacements:
        assert old in content[part]
        content[part] = content[part].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in content.items():
            archive.writestr(name, text)


def store(path, formula, value):
    """Gives a formula the stored number that Excel would have left."""
    xml = parts(path)[SHEET]
    start = xml.index(f"<f>{formula}</f>")
    old = xml[start : xml.index("</c>", start)]
    patch(path, (SHEET, old, f"<f>{formula}</f><v>{value}</v>"))


def test_tables_names_and_sheet_spans(xlmason, tmp_path):
    book = make(
        tmp_path / "in.xlsx",
        Jan=[["Net", "Gross"], [10, "=Sales[[#This Row],[Net]]*rate"], [20, "=[@Net]*rate"]],
        Feb=[[], [5]],
        Sum=[["=SUM(Jan:Feb!A2)", "=SUM(Sales[Gross])", "=rate", "=Sales[#Totals]"]],
    )
    book["Jan"].add_table(Table(displayName="Sales", ref="A1:B3"))
    book.defined_names["rate"] = DefinedName("rate", attr_text="2")
    book["Sum"].defined_names["rate"] = DefinedName("rate", attr_text="7")
    book.save(tmp_path / "in.xlsx")
    assert xlmason("calc", "in.xlsx").stdout == "in-calculated.xlsx\n"
    assert values(tmp_path / "in-calculated.xlsx", "Sum") == [[15, 60, 7, "#REF!"]]


def test_problems_are_listed_by_cell(xlmason, tmp_path):
    huge = "=SUM(_xlfn.SEQUENCE(1048576,16384))"
    make(tmp_path / "in.xlsx", Data=[["=SUMM(1)", "=B1", "=_xll.Price(1)", "=C1+1", huge, "=1+"]])
    lines = xlmason("calc", "in.xlsx", "-o", "out.xlsx", status=1).stderr.splitlines()
    causes = ["did you mean SUM?", "on itself", "_xll.Price", "Data!C1", "the limit", "not parse"]
    for line, column, cause in zip(lines, "ABCDEF", causes, strict=True):
        assert f"Data!{column}1 " in line and cause in line
    assert values(tmp_path / "out.xlsx", "Data") == [["#NAME?", 0, None, None, None, None]]


def test_an_edit_recalculates_only_what_it_affects(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[["=Input!A1*2", "=Input!B1*2"]], Input=[[1, 1]])
    store(tmp_path / "in.xlsx", "Input!A1*2", 99)
    store(tmp_path / "in.xlsx", "Input!B1*2", 99)
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        book:sheet("Input"):set("A1", 4)
        book:save("out.xlsx")""")
    assert values(tmp_path / "out.xlsx", "Data") == [[8, 99]]


def test_a_macro_result_survives_moves_but_not_new_inputs(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[[1, "=_xll.Price(A1)"], [2, "=_xll.Price(A2)"]])
    store(tmp_path / "in.xlsx", "_xll.Price(A1)", 10)
    store(tmp_path / "in.xlsx", "_xll.Price(A2)", 20)
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        book:sheet("Data"):insert_rows(1, 1)
        book:save("moved.xlsx")
        book:sheet("Data"):set("A3", 3)
        book:save("out.xlsx")""")
    assert values(tmp_path / "moved.xlsx", "Data")[1:] == [[1, 10], [2, 20]]
    assert values(tmp_path / "out.xlsx", "Data")[1:] == [[1, 10], [3, None]]


def test_a_spill_is_marked_for_excel_and_follows_later_edits(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[[3]])
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        book:sheet("Data"):set("B1", "=sequence(A1)")
        book:save("three.xlsx")
        for name, edit in pairs({two = {"A1", 2}, gone = {"B1", "x"}, blocked = {"B2", "x"}}) do
          book = xlmason.open("three.xlsx")
          book:sheet("Data"):set(edit[1], edit[2])
          book:save(name .. ".xlsx")
        end""")
    saved = parts(tmp_path / "three.xlsx")
    assert 'cm="1"' in saved[SHEET] and 'ref="B1:B3"' in saved[SHEET]
    assert "_xlfn.SEQUENCE(A1)" in saved[SHEET] and 'fDynamic="1"' in saved["xl/metadata.xml"]
    expected = {"three": [1, 2, 3], "two": [1, 2], "gone": ["x"], "blocked": ["#VALUE!", "x"]}
    for name, column in expected.items():
        rows = values(tmp_path / f"{name}.xlsx", "Data")
        assert [row[1] for row in rows if row[1] is not None] == column


def test_other_workbooks_are_read_from_their_stored_values(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[['=VLOOKUP("a",[1]Prices!A:B,2,0)', "=[1]!price+1"]])
    link = """<externalLink xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
        <externalBook><sheetNames><sheetName val="Prices"/></sheetNames>
        <definedNames><definedName name="price" refersTo="='Prices'!$B$1"/></definedNames>
        <sheetDataSet><sheetData sheetId="0"><row r="1"><cell r="A1" t="str"><v>a</v></cell>
        <cell r="B1"><v>4</v></cell></row></sheetData></sheetDataSet>
        </externalBook></externalLink>"""
    entry = f'<externalReference xmlns:r="{RELATIONSHIPS}" r:id="x"/>'
    target = f'<Relationship Id="x" Type="{RELATIONSHIPS}/externalLink" Target="link.xml"/>'
    patch(
        tmp_path / "in.xlsx",
        (
            "xl/workbook.xml",
            "</sheets>",
            f"</sheets><externalReferences>{entry}</externalReferences>",
        ),
        ("xl/_rels/workbook.xml.rels", "</Relationships>", target + "</Relationships>"),
        added={"xl/link.xml": link},
    )
    xlmason("calc", "in.xlsx", "-o", "out.xlsx")
    assert values(tmp_path / "out.xlsx", "Data") == [[4, 5]]


def test_newer_errors_are_stored_as_excel_stores_them(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[[None], ["in the way"]])
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        book:sheet("Data"):set("A1", "=SEQUENCE(2)")
        book:sheet("Data"):set("B1", "=A1")
        book:save("one.xlsx")
        book = xlmason.open("one.xlsx")
        book:sheet("Data"):set("C1", "=FILTER({1,2},{0,0})")
        book:sheet("Data"):set("D1", "=ERROR.TYPE(B1+1)")
        book:save("two.xlsx")""")
    saved = parts(tmp_path / "two.xlsx")
    assert values(tmp_path / "two.xlsx", "Data")[0] == ["#VALUE!"] * 3 + [9]
    assert '<c r="C1" t="e" cm="1" vm="2">' in saved[SHEET]
    assert '<rv s="1"><v>13</v>' in saved["xl/richData/rdrichvalue.xml"]
    assert "#SPILL!,#SPILL!,#CALC!,9" in xlmason("read", "two.xlsx").stdout


def test_placeholder_values_are_never_taken_as_true(xlmason, tmp_path):
    make(tmp_path / "in.xlsx", Data=[[21, "=A1*2", "=_xll.Price(A1)", "=1/(B1-42)"]])
    for formula in ("A1*2", "_xll.Price(A1)", "1/(B1-42)"):
        store(tmp_path / "in.xlsx", formula, 0)
    patch(tmp_path / "in.xlsx", ("xl/workbook.xml", 'fullCalcOnLoad="0"', 'fullCalcOnLoad="1"'))
    assert "21,42,,#DIV/0!" in xlmason("read", "in.xlsx").stdout
    look = {"path": "in.xlsx", "range": "B1"}
    assert "42" in xlmason("tool", "inspect_workbook", json.dumps(look)).stdout
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        assert(book:sheet("Data"):get("B1") == 42)
        book:save("out.xlsx")""")
    assert values(tmp_path / "out.xlsx", "Data") == [[21, 42, None, "#DIV/0!"]]


def test_a_macro_result_goes_with_its_names_and_references(xlmason, tmp_path):
    formulas = ["_xll.F(rate)", "_xll.F(Input!A1)", "_xll.F(Input!A5)"]
    book = make(tmp_path / "in.xlsx", Data=[[f"={text}" for text in formulas]], Input=[[1]] * 5)
    book.defined_names["rate"] = DefinedName("rate", attr_text="Input!$A$1")
    book.save(tmp_path / "in.xlsx")
    for formula in formulas:
        store(tmp_path / "in.xlsx", formula, 7)
    xlmason.lua("""local book = xlmason.open("in.xlsx")
        book:apply{{op = "define_name", name = "rate", refers_to = "Input!A2"}}
        book:save("redefined.xlsx")
        book = xlmason.open("in.xlsx")
        book:sheet("Input"):delete_rows(1)
        book:save("deleted.xlsx")""")
    assert values(tmp_path / "redefined.xlsx", "Data") == [[None, 7, 7]]
    assert values(tmp_path / "deleted.xlsx", "Data") == [[None, None, 7]]


def test_cell_describes_formats_and_names_the_sheet(xlmason, tmp_path):
    name = '=MID(CELL("filename",A1),FIND("]",CELL("filename",A1))+1,31)'
    book = make(tmp_path / "in.xlsx", Data=[[1, '=CELL("format",A1)', name, '=CELL("filename")']])
    book["Data"]["A1"].number_format = "$#,##0.00_);[Red]($#,##0.00)"
    book.save(tmp_path / "in.xlsx")
    assert "Data!D1 asks CELL" in xlmason("calc", "in.xlsx", status=1).stderr
    assert values(tmp_path / "in-calculated.xlsx", "Data") == [[1, "C2-", "Data", None]]
