"""Seeded properties of editing. Each seed runs in Lua, so that one process does many steps."""

import json
import random
import re
import zipfile
from xml.etree import ElementTree

import pytest
from edit_books import add_pivot, add_totals, rich

PREAMBLE = 'local book = xlmason.open("calculated.xlsx")\n'
SHEETS = ["Sales", "My summary", "Parts"]


@pytest.fixture
def start(xlmason, tmp_path):
    xlmason("calc", rich(tmp_path / "in.xlsx"), "-o", "calculated.xlsx")
    return tmp_path / "calculated.xlsx"


def structure(path):
    """Every part but the cells, which the diff compares, and the column widths, likewise."""
    with zipfile.ZipFile(path) as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    cells = r"<sheetData.*</sheetData>|<dimension[^>]*>|<cols>.*</cols>"
    return {
        name: ElementTree.canonicalize(re.sub(cells, "", text, flags=re.S), strip_text=True)
        for name, text in texts.items()
        if "sharedStrings" not in name
    }


@pytest.mark.parametrize("seed", range(12))
def test_deleting_what_was_inserted_restores_the_workbook(xlmason, start, seed):
    chance = random.Random(seed)
    steps = [
        (
            chance.choice(SHEETS),
            chance.choice(["rows", "columns"]),
            chance.randint(1, 11),
            chance.randint(1, 3),
        )
        for _ in range(8)
    ]
    lines = [
        f'book:sheet("{sheet}"):insert_{axis}({at}, {count})' for sheet, axis, at, count in steps
    ]
    lines += [line.replace(":insert_", ":delete_") for line in reversed(lines)]
    xlmason.lua(PREAMBLE + "\n".join(lines) + '\nbook:save("out.xlsx")')
    assert json.loads(xlmason("diff", start, "out.xlsx", "--json").stdout)["changes"] == []
    assert structure(start.with_name("out.xlsx")) == structure(start)


RANDOM_OPERATIONS = """
math.randomseed(tonumber(arg[1]))
local r, done = math.random, 0
local function pick(list) return list[r(#list)] end
local function cell() return string.char(64 + r(7)) .. r(10) end
local function range() return r(3) == 1 and cell() or cell() .. ":" .. cell() end
local function block() return pick{"A2", "B3", "C4", range()} end
local names = {"Sales", "My summary", "Parts", "It's", "A1", "Twin", "RC1x"}
local rules = {"=[@Count]>1", "=COUNTIF(Stock[Part],A2)=1", "=OR(A2={1,2})", "=SUM((A1,B2))"}
local steps = {
  function(s) s:insert_rows(r(10), r(2)) end, function(s) s:insert_columns(r(6), r(2)) end,
  function(s) s:delete_rows(r(10), r(2)) end, function(s) s:delete_columns(r(6)) end,
  function(s) s:move_rows(r(10), r(10), r(2)) end, function(s) s:move_columns(r(6), r(6)) end,
  function(s) s:insert_cells(range(), pick{"down", "right"}) end,
  function(s) s:delete_cells(range(), pick{"up", "left"}) end,
  function(s) s:move_range(range(), cell()) end,
  function(s)
    local to = "'" .. pick(names):gsub("'", "''") .. "'!" .. cell()
    s:copy(range(), to, pick{"all", "values", "formats"}, r(4) == 1)
  end,
  function(s) s:fill(range()) end,
  function(s) s:clear(range(), pick{"contents", "formats", "all"}) end,
  function(s) s:sort(r(4), pick{"asc", "desc"}, block()) end,
  function(s) s:remove_duplicates{range = block(), columns = r(4)} end,
  function(s) s:replace(pick{"o", "Count", "t"}, pick{"", "Cost", "x"}) end,
  function(s)
    s:add_column("New " .. r(3), "=1+$A$1", {range = block(), after = r(2) == 1 and r(4) or nil})
  end,
  function(s) s:add_rows({{"new", 1}, {"newer"}}, block()) end,
  function(s) s:set(cell(), pick{5, "Cost", "=A1+B2", "=SEQUENCE(2,2)"}) end,
  function(s) s:merge(range()) end,
  function(s) s:set(range(), pick{"Sum", 7, true, "=[Count]*2", "=SUBTOTAL(101,Stock[Cost])"}) end,
  function(s) s:set(pick{"A5", "B5", "C5", "D2:D4"}, pick{"All", 7, "=B2+1", "=SUM(B2:B4)"}) end,
  function(s) s:table(range()) end,
  function(s) s:conditional_format(range(), {formula = pick(rules)}) end,
  function(s) s:validation(range(), {formula = pick(rules)}) end,
  function(s) book:rename_sheet(s:name(), pick(names)) end,
  function(s) book:copy_sheet(s:name(), pick(names)) end,
  function(s) book:move_sheet(s:name(), r(3)) end,
  function(s) if r(3) == 1 then book:delete_sheet(s:name()) end end,
}
for _ = 1, 120 do
  if pcall(function() pick(steps)(book:sheet(pick(names))) end) then done = done + 1 end
end
assert(done > 10, "too few operations were possible")
book:save("out.xlsx")
"""


@pytest.mark.parametrize("seed", range(40))
def test_no_sequence_of_operations_corrupts_or_goes_stale(xlmason, tmp_path, seed):
    start = tmp_path / "calculated.xlsx"
    xlmason("calc", add_pivot(add_totals(rich(tmp_path / "in.xlsx"))), "-o", start)
    xlmason.lua(PREAMBLE + RANDOM_OPERATIONS, seed)
    findings = json.loads(xlmason("check", "out.xlsx", "--json", status=(0, 1)).stdout)["findings"]
    assert [finding for finding in findings if finding["code"] == "corrupt"] == []
    assert [finding for finding in findings if "the table" in finding["message"]] == []
    xlmason("diff", start, "out.xlsx")
    if not any(finding["code"] == "circular_reference" for finding in findings):
        xlmason("calc", "out.xlsx", "-o", "afresh.xlsx", status=(0, 1))
        assert xlmason("diff", "out.xlsx", "afresh.xlsx").stdout == "no differences\n"
