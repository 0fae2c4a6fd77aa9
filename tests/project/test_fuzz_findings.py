"""What the fuzzers of tests/fuzz/ found. Under the sanitizers, any report fails a test."""

import zipfile

from raw import links, worksheet, write_raw


def set_formula(xlmason, formula, status=0):
    script = 'local s = xlmason.new():add_sheet("A"); s:set("D2", arg[1]); print(s:get("D2"))'
    return xlmason.lua(script, formula, status=status)


def test_an_optional_parameter_must_be_a_name(xlmason):
    assert "variable's name" in set_formula(xlmason, "=LAMBDA(x,[y(z],1)(2)", status=1).stderr


def test_a_workbook_without_links(xlmason):
    write_raw(xlmason.folder / "a.xlsx", worksheet(""))
    with (
        zipfile.ZipFile(xlmason.folder / "a.xlsx") as whole,
        zipfile.ZipFile(xlmason.folder / "b.xlsx", "w") as cut,
    ):
        for name in set(whole.namelist()) - {"xl/_rels/workbook.xml.rels"}:
            cut.writestr(name, whole.read(name))
    assert "corrupt" in xlmason("check", "b.xlsx", "--json", status=1).stdout


def test_intersecting_a_union_keeps_it_one_argument(xlmason):
    script = """local s = xlmason.new():add_sheet("A"); s:set("D2", "=SUM((@A1,B1))")
    s:set("D2", s:formula("D2")); print(s:formula("D2"))"""
    assert xlmason.lua(script).stdout == "=SUM((@(A1,B1)))\n"


def test_a_function_over_each_row_of_a_whole_column(xlmason):
    assert set_formula(xlmason, "=ROWS(BYROW(A:A,SUM))").stdout == "1048576\n"


def test_a_sheet_that_is_also_the_styles(xlmason):
    fonts = '<fonts><font><name val="Arial"/></font></fonts><cellXfs><xf fontId="0"/></cellXfs>'
    write_raw(xlmason.folder / "a.xlsx", worksheet("", before=fonts))
    with (
        zipfile.ZipFile(xlmason.folder / "a.xlsx") as whole,
        zipfile.ZipFile(xlmason.folder / "b.xlsx", "w") as twisted,
    ):
        for name in set(whole.namelist()) - {"xl/_rels/workbook.xml.rels"}:
            twisted.writestr(name, whole.read(name))
        twice = [(kind, "worksheets/sheet1.xml") for kind in ("worksheet", "styles")]
        twisted.writestr("xl/_rels/workbook.xml.rels", links(*twice))
    steps = [{"op": "set", "range": "A1", "value": "2026-01-02"}]
    answer = xlmason.tool("edit_workbook", path="b.xlsx", output_path="c.xlsx", operations=steps)
    assert answer["saved"] == "c.xlsx"
