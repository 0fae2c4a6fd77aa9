"""Corners in which Excel's results, and its refusals, are easy to miss."""

import json

import openpyxl
import pytest
from raw import worksheet, write_raw

SCORES = [["Name", "Score"], ["Ida", 7], ["Jon", 3], ["Kim", 3], ["Lou", 1]]


def save(path, rows, **calculation):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, value in calculation.items():
        setattr(book.calculation, name, value)
    book.save(path)


def edit(xlmason, *operations, path="in.xlsx", output="out.xlsx"):
    return xlmason.tool("edit_workbook", path=path, output_path=output, operations=operations)


def stored(path):
    return [list(row) for row in openpyxl.load_workbook(path, data_only=True).active.values]


@pytest.mark.parametrize(
    "formula, expected",
    [
        ("RANK(7,B2:B5,1)", 4),
        ("RANK.EQ(3,B2:B5)", 2),
        ("RANK.AVG(3,B2:B5)", 2.5),
        ('SWITCH(Z1,FALSE,"no","","empty",0,"nought")', "nought"),
        ("MATCH(8,B2:B5,-1)", "#N/A"),
        ("MATCH(2,B2:B5,-1)", 3),
        ("DAY(DATE(2031,5,(0.1+0.7)*10))", 8),
        ('AVERAGEA({4,"x",TRUE})', 2),
        ("SUM(ERROR.TYPE(ROW(IF({1;1},VSTACK(1,NA())))))", 10),
        ("ROUND(RATE(10,-1200,2000),4)", 0.5943),
        ("ROUND(RATE(3300,-200,8000),4)", 0.025),
        ('TEXT(-0.25,"[h]")', "-6"),
        ('TEXT(-0.25,"[h]:mm")', "#VALUE!"),
        ('TEXT(1,"[s] s")', "86400 86400"),
        ('TEXT(1.75,"0 ? / 4")', "1 3 / 4"),
        ('TEXT(0.25,"#"" and ""#/#")', "1/4"),
        ('TEXT(3,"# ?/?")', "3    "),
        ('TEXT(0,"##0E+0")', "000E+0"),
        ('TEXT(250,"0.0E+0%")', "2.5E+2%"),
    ],
)
def test_value(xlmason, tmp_path, formula, expected):
    save(tmp_path / "in.xlsx", SCORES)
    edit(xlmason, {"op": "set", "range": "D1", "value": f"={formula}"})
    assert stored(tmp_path / "out.xlsx")[0][3] == expected


@pytest.mark.parametrize(
    "formula, reason",
    [
        ("RANK(3,-B2:B5)", "needs a range"),
        ('SUMIF(A2:A5,"Ida",B2:B5*2)', "needs a range"),
        ("ROW(B2+1)", "needs a range"),
        ("ABS(" * 66 + "1" + ")" * 66, "64 deep"),
        ("_xlfn.LAMBDA(_xlpm.n,_xlpm.N,1)(1,2)", "given twice"),
        ("IFERROR(SUM(Gone[Score]),0)", "Gone"),
    ],
)
def test_refused_when_typed_and_corrupt_in_a_file(xlmason, tmp_path, formula, reason):
    save(tmp_path / "in.xlsx", SCORES)
    assert reason in edit(xlmason, {"op": "set", "range": "D1", "value": f"={formula}"})["error"]
    save(tmp_path / "bad.xlsx", [*SCORES, [None, None, f"={formula}"]])
    found = json.loads(xlmason("check", "bad.xlsx", "--json", status=1).stdout)["findings"]
    assert any(f["code"] == "corrupt" and reason in f["message"] for f in found)


def test_a_stretched_sum_range_may_cover_its_own_cell(xlmason, tmp_path):
    save(tmp_path / "in.xlsx", [["a", 5], ["a", 6], ["b", '=SUMIF(A1:A3,"a",B1)']])
    xlmason("calc", "in.xlsx", "-o", "out.xlsx")
    assert stored(tmp_path / "out.xlsx")[2][1] == 11


def test_a_circle_is_iterated_in_the_order_of_the_sheet(xlmason, tmp_path):
    rows = [["=A2+1", "=A1*100"], ["=A1*2"]]
    save(tmp_path / "in.xlsx", rows, iterate=True, iterateCount=3)
    xlmason("calc", "in.xlsx", "-o", "out.xlsx")
    assert stored(tmp_path / "out.xlsx") == [[7, 700], [14, None]]


def text(at, value):
    return f'<c r="{at}" t="inlineStr"><is><t>{value}</t></is></c>'


def write_results(path, formula, records):
    rows = f'<row r="1">{text("A1", "Typed")}{text("B1", "Result")}</row>'
    for r, (typed, result) in enumerate(records, 2):
        kind = "str" if isinstance(result, str) else "n"
        cell = f'<c r="B{r}" t="{kind}"><f>{formula.format(f"A{r}")}</f><v>{result}</v></c>'
        rows += f'<row r="{r}">{text(f"A{r}", typed)}{cell}</row>'
    write_raw(path, worksheet(rows))


FOREIGN = [
    ("VALUE({})", [["2.400", 2400], ["0,5", 0.5], ["17", 17]]),
    ("DATEVALUE({})", [["3/4/2026", 46115], ["1/2/2026", 46054]]),
    ('TEXT({},"jj/mm/aa")', [["46115", "03/04/26"], ["46054", "01/02/26"]]),
    ('{}/4&amp;" kg"', [["6", "1,5 kg"], ["2", "0,5 kg"]]),
    ("_xll.LOOKUP.RATE({})", [["USD", 1.1], ["CHF", 0.9]]),
]


@pytest.mark.parametrize("formula, records", FOREIGN)
def test_results_that_we_cannot_reproduce_stand(xlmason, tmp_path, formula, records):
    write_results(tmp_path / "in.xlsx", formula, records)
    xlmason("calc", "in.xlsx", "-o", "calculated.xlsx", status=1)
    assert stored(tmp_path / "calculated.xlsx")[1:] == records
    edit(xlmason, {"op": "sort", "by": "Result", "has_header": True})
    assert stored(tmp_path / "out.xlsx")[1:] == sorted(records, key=lambda record: record[1])


def test_new_inputs_are_left_to_the_other_excel_edit_after_edit(xlmason, tmp_path):
    write_results(tmp_path / "in.xlsx", *FOREIGN[0])
    edit(xlmason, {"op": "set", "range": "A3", "value": "3.100 "})
    edit(xlmason, {"op": "set", "range": "A4", "value": 18}, path="out.xlsx", output="again.xlsx")
    assert [row[1] for row in stored(tmp_path / "again.xlsx")[1:]] == [2400, None, 18]


def test_an_english_workbook_is_calculated_as_ever(xlmason, tmp_path):
    write_results(tmp_path / "in.xlsx", "VALUE({})", [["2,400", 2400], ["0.5", 0.5]])
    edit(xlmason, {"op": "set", "range": "A3", "value": "3,100 "})
    assert stored(tmp_path / "out.xlsx")[2][1] == 3100


def test_a_lambda_may_call_itself(xlmason, tmp_path):
    save(tmp_path / "in.xlsx", SCORES)
    define = {"op": "define_name", "name": "Upto", "refers_to": "=LAMBDA(n,IF(n,n+Upto(n-1),0))"}
    edit(xlmason, define, {"op": "set", "range": "C1", "value": "=Upto(4)"})
    assert stored(tmp_path / "out.xlsx")[0][2] == 10


def test_braces_make_one_array_formula_over_the_range(xlmason, tmp_path):
    save(tmp_path / "in.xlsx", SCORES)
    edit(xlmason, {"op": "set", "range": "D2:D5", "value": "{=B2:B5+1}"})
    assert [row[3] for row in stored(tmp_path / "out.xlsx")[1:]] == [8, 4, 4, 2]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["D2"].value.ref == "D2:D5"
