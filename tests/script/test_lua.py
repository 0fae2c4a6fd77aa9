"""The Lua API."""

import os
import pty
import subprocess

import pytest
from conftest import BINARY

START = 'local b = xlmason.new(); local s = b:add_sheet("Data")\n'


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        (
            's:set("A1", 20); s:set(2, 1, 22); s:set(3, "A", "=SUM(A1:A2)"); print(s:get("A3"))',
            "42",
        ),
        (
            's:set("A1", 1); s:set("B1", "=A1/4"); s:get("B1"); s:set("A1", 2); print(s:get(1, 2))',
            "0.5",
        ),
        ('s:set_text("A1", "=1+1"); print(s:get("A1"), s:formula("A1"))', "=1+1\tnil"),
        ('s:set("A1", "=sequence(3)"); print(s:formula("A1"), s:size())', "=SEQUENCE(3)\t3\t1"),
        (
            's:append{"a", nil, 3}print(s:append{"=C1*2"}, s:values()[2][1], s:values("C1")[1][1])',
            "2\t6\t3",
        ),
        ('s:set("A1", "=1/0"); print(s:get("A1"), b:check()[1].code)', "#DIV/0!\tformula_error"),
        ('s:set("A1", {{1, 2}, {3, 4}}); print(s:evaluate("SUM(A:B)"))', "10"),
        ('s:set("A1", 1); s:insert_rows(1, 2):insert_columns("A"); print(s:get("B3"))', "1"),
        (
            'print(b:sheets()[1], s:name(), xlmason.column(28), xlmason.column("ab"))',
            "Data\tData\tAB\t28",
        ),
        ('print(b:date("2024-03-01T12:00"))', "45352.5"),
        ('b = nil; collectgarbage(); s:set("A1", true); print(s:get("A1"))', "true"),
    ],
)
def test_prints(xlmason, script, printed):
    assert xlmason.lua(START + script).stdout == printed + "\n"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('s.set("A1", 1)', "with a colon"),
        ("s:insert_row(1)", "did you mean 'insert_rows'"),
        ('b:sheet("Dta")', "did you mean 'Data'"),
        ('s:set("A0", 1)', "not a range"),
        ("s:set(1048577, 1, 1)", "outside Excel's rows"),
        ('s:set("A1", 0/0)', "NaN"),
        ('s:set("A1", "=SUMM(1)")', "SUM"),
        ('local t = {}; t[1] = t; s:set("A1", t)', "holds itself"),
        ('b:add_sheet("a/b")', "cannot hold"),
        ('xlmason.new():save("a.xlsx")', "at least one sheet"),
    ],
)
def test_errors_name_the_line_and_the_fix(xlmason, script, said):
    error = xlmason.lua(START + script, status=1).stderr
    assert said in error and "script.lua:2" in error


def test_a_batch_applies_whole_or_not_at_all(xlmason):
    script = """s:set("A1", "kept"); s:set("B1", "=A1")
    print(pcall(b.apply, b, {{op = "insert_rows", row = 1}, {op = "insert_rows", row = -5}}),
          s:get("A1"))
    b:apply{{op = "insert_rows", row = 1}}
    print(s:get("B2"), s:formula("B2")); b:save("a.xlsx")"""
    assert xlmason.lua(START + script).stdout == "false\tkept\nkept\t=A2\n"
    assert xlmason.rows("a.xlsx")[1] == ["kept", "kept"]


def test_a_model_script_stays_in_its_root(xlmason, tmp_path):
    answer = xlmason.tool(
        "run_lua", script=START + 'print(io, os); b:save("in.xlsx"); b:save("../out.xlsx")'
    )
    assert (answer["output"], answer["saved"]) == ("nil\tnil\n", ["in.xlsx"])
    assert "error" in answer and not (tmp_path.parent / "out.xlsx").exists()


def test_copies_of_one_file_do_not_share_their_changes(xlmason):
    script = """s:set("A1", "first"); b:save("a.xlsx")
    local one, two = xlmason.open("a.xlsx"), xlmason.open("a.xlsx")
    one:sheet(1):set("A2", "secret"); one:save("one.xlsx")
    two:sheet(1):set("A3", "other"); two:save("two.xlsx")"""
    assert "error" not in xlmason.tool("run_lua", script=START + script)
    assert xlmason.rows("one.xlsx") == [["first"], ["secret"]]
    assert [any(row) and row[0] for row in xlmason.rows("two.xlsx")] == ["first", False, "other"]


def test_long_work_shows_progress_on_a_terminal_only(xlmason, tmp_path):
    script = """for row = 1, 3000 do s:set(row, 1, row) end
    os.execute("sleep 0.6"); b:save("a.xlsx")"""
    assert xlmason.lua(START + script).stderr == ""
    ours, theirs = pty.openpty()
    subprocess.run([BINARY, "run", "script.lua"], cwd=tmp_path, stderr=theirs, check=True, env={})
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"saving: 34%" in shown and shown.endswith(b"\r\x1b[K")
