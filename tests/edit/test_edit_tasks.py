"""Tasks from SpreadsheetBench (Ma et al., 2024), each done in a short script."""

import json

import openpyxl
import pytest

SCRIPTS = {
    "280-17": 's:remove_duplicates("B", "last")',
    "290-1": """
        local n = 0
        for _, row in ipairs(s:values("H2:I" .. s:size())) do
          if row[2] then
            s:set(string.char(75 + n % 4 * 3) .. 2 + n // 4, {row[2], row[1]})
            n = n + 1
          end
        end""",
    "341-40": """
        for r, row in ipairs(s:values("A1:C" .. s:size())) do
          if table.concat({row[1], row[2], row[3]}, "/") == "Government/Germany/Carretera" then
            s:set("Q" .. r, "Volkswagen")
          end
        end""",
    "472-15": """
        local parks = '{"4Ozark","3Tall","1Jasper","2GWood","5Dawson","8CPark"}'
        s:set("B2", "=XMATCH(TRUE,ISNUMBER(SEARCH(" .. parks .. ",A1)))")""",
    "477-45": """
        s:copy("A2:C1000", "G2", "values")
        s:remove_duplicates{range = "G1"}
        local last = s:evaluate("COUNTA(G:G)")
        s:set("J2:J" .. last, "=SUMIFS(D:D,A:A,G2,B:B,H2,C:C,I2)")""",
    "31628": 's:set("B1", s:evaluate("DAY(LOOKUP(1E9,A1:A11))"))',
    "42930": 's:set("C2:C22", "=XLOOKUP(B2,E:E,F:F)")',
    "43213": """
        s:set("B12", "=AVERAGE(A$11:A12)", {format = "0.000"})
        s:fill("B12:B15")""",
    "48924": """s:clear("C2:C43")
        s:set("C2", "=LET(d,SEQUENCE(F3-F2,,F2),FILTER(d,COUNTIF(A:A,d)=0))")""",
    "52917": 's:set("J2:J9", "=DATE(C2,B2,A2)")',
    "55817": """
        for n = 0, 4 do
          s:copy(("A%d:A%d"):format(2 + 7 * n, 8 + 7 * n), "B" .. 2 + n, "values", true)
        end""",
    "59595": """s:set("C4:C19", '=SUMIFS(B$4:B$19,A$4:A$19,"<="&A4,A$4:A$19,">="&A4-7)')""",
}


def answer(path, task):
    book = openpyxl.load_workbook(path, data_only=True)
    cells = book[task.get("answer_sheet", book.sheetnames[0])][task["answer_position"]]
    rows = cells if isinstance(cells, tuple) else [[cells]]
    values = [cell.value for row in rows for cell in row]
    return [round(v, 2) if isinstance(v, float) else None if v == "" else v for v in values]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SCRIPTS)
def test_task(xlmason, corpus, name):
    [task] = [
        t for t in json.loads((corpus / "tasks/manifest.json").read_text()) if t["id"] == name
    ]
    folder = corpus / "tasks" / name
    opening = "local b = xlmason.open(arg[1]); local s = b:sheet(arg[2])"
    sheet = [task["answer_sheet"]] if "answer_sheet" in task else []
    xlmason.lua(f'{opening}\n{SCRIPTS[name]}\nb:save("out.xlsx")', folder / "input.xlsx", *sheet)
    assert answer(xlmason.folder / "out.xlsx", task) == answer(folder / "golden.xlsx", task)
