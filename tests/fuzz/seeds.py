"""Writes a target's first inputs and its dictionary: seeds.py TARGET FOLDER [WORKBOOK...]"""

# ruff: noqa: E501
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
XLMASON = PROJECT / "build/xlmason"
EXAMPLES = PROJECT / "examples"
SOURCES = {
    "cells": "book/sheet_read.c book/strings.c package/markup.c",
    "formulas": "formula/*.c calc/functions/*.c",
    "formats": "base/format/*.c",
    "events": "model/*.c",
    "plans": "edit/**/*.c spec/*.c template/**/*.c",
    "workbooks": "book/*.c edit/follow/*.c",
}


def literals(patterns):
    """The strings of the code under test are the words that it looks for."""
    for pattern in patterns.split():
        for path in sorted((PROJECT / "src").glob(pattern)):
            for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', path.read_text()):
                yield text.replace('\\"', '"')


def cells():
    yield '<row r="1" ht="9"><c r="A1" s="1" t="s"><v>0</v></c><c r="B1"><v>1.5E3</v></c></row>'
    text = "a&amp;&#x41;_x000D_<![CDATA[b]]><!--c-->"
    yield f'<row r="2"><c r="A2" t="inlineStr"><is><t>{text}</t></is></c></row>'
    runs = "<r><rPr><b/></rPr><t>é</t></r><rPh><t>p</t></rPh>"
    yield f"<x:row><x:c t='inlineStr'><is>{runs}</is></x:c></x:row>"
    array = '<c cm="1" vm="2" t="e"><f t="array" ref="A1:B2">A1&lt;2</f><v>#N/A</v></c>'
    yield f'<row>{array}<c t="d"><v>2024-01-02</v></c></row>'
    first = '<c r="A3"><f t="shared" si="0" ref="A3:B3">C1</f></c>'
    yield f'<row r="3">{first}<c r="B3"><f t="shared" si="0"/></c></row>'


def formulas():
    yield from (
        text for text in literals("calc/functions/*.c") if re.match(r"[A-Z.0-9]+\(.*\)$", text)
    )
    yield "SUM(Data!A:A,'Data'!$1:2,(A1:B2 B1:B3),Data:Data!A1,T[[#All],[a]:[b]],[1]S!A1,@A1#)"
    yield '1%^-2&{1,"a";#N/A,TRUE}'


def formats():
    codes = [
        '[Red][>1]#,##0.00_);[$€-407]"a"\\b0%;* 0E+0;@',
        "[h]:mm:ss.00 AM/PM dddd mmm yy",
        "# ??/16",
    ]
    yield from ("12345678" + code for code in [*codes, *literals("base/format/format.c")])


def events():
    call = {
        "index": 0,
        "id": "a",
        "function": {"name": "f", "arguments": "{}"},
        "extra_content": {},
    }
    delta = {
        "content": "a",
        "reasoning": "b",
        "reasoning_details": [{"index": 0, "text": "c"}],
        "tool_calls": [call],
    }
    streams = [
        [{"choices": [{"delta": delta, "finish_reason": "stop"}], "usage": {"prompt_tokens": 1}}],
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 1}}},
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "tool_use", "id": "a", "name": "f"},
            },
            {
                "type": "content_block_delta",
                "index": 0,
                "delta": {"type": "input_json_delta", "partial_json": "{}"},
            },
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
        ],
        [
            {
                "type": "response.output_item.done",
                "item": {"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"},
            },
            {"type": "response.completed", "response": {"usage": {"input_tokens": 1}}},
        ],
    ]
    yield from (
        "".join(f"event: e\r\n: note\ndata: {json.dumps(e)}\n\n" for e in s) for s in streams
    )


FURNISH = """
    local book = xlmason.new()
    local sheet, other = book:add_sheet("Data"), book:add_sheet("Other")
    sheet:append{"Item", "Price", "Cost", "Net"}
    for row = 2, 9 do sheet:append{"Item " .. row % 5, row * 3, row, "=B" .. row .. "-C" .. row} end
    sheet:set("F11", "=SORT(B2:B4)")
    sheet:chart{data = "A1:D9", at = "H14"}
    sheet:comment("B3", "Note"):link("A4", "https://example.com"):merge("F6:G7"):freeze("B2")
    sheet:validation{range = "A2:A9", list = {"a", "b"}}:define_name("Prices", "B2:B9")
    sheet:conditional_format{range = "D2:D9", type = "bars"}:sparkline("J2:J9", "B2:D9")
    sheet:print_setup{area = "A1:D9", repeat_rows = "1:1", breaks = {5}}:filter("A1:D9")
    other:set("A1", {{"Item", "Units"}, {"a", "=SUM(Prices)"}, {"b", "=Data!B3"}})
    other:table("A1:B3", "Orders")
    other:set("D1:D2", "{=Orders[Units]*2}")
    book:save(arg[1])
"""


def furnish(folder):
    """The files that plans, specs and operations work on."""
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    script = [XLMASON, "run", "-", Path(folder) / "furnished.xlsx"]
    subprocess.run(script, input=FURNISH, text=True, check=True)


def plans():
    pages = ("spec", "models-over-time", "pivots")
    manual = "".join((PROJECT / f"docs/{page}.md").read_text() for page in pages)
    yield from re.findall(r"^```json\n(\{.*?)^```", manual, re.M | re.S)
    yield (EXAMPLES / "invoice.json").read_text()
    for example in re.findall(
        r"^Example: `(.*)`$", (PROJECT / "docs/operations.md").read_text(), re.M
    ):
        yield f"[{example}]"
    with tempfile.TemporaryDirectory() as folder:
        fill = [XLMASON, "fill", EXAMPLES / "template.xlsx", "--from", EXAMPLES / "products.csv"]
        subprocess.run(
            [*fill, "--no-model", "--save-plan", "plan.json"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        yield (Path(folder) / "plan.json").read_text()


def as_parts(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels", ".vml"))]
        return b"".join(b"\0%s\n%s" % (name.encode(), archive.read(name)) for name in names)


def workbooks():
    """A small workbook for each feature: a run's time follows its input's size."""
    lines = FURNISH.strip().splitlines()
    start, features, save = lines[:4], lines[4:-4], lines[-1]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "seed.xlsx"
        for feature in [*features, "\n".join(lines[-4:-1])]:
            script = "\n".join([*start, feature, save]).replace("2, 9 do", "2, 4 do")
            subprocess.run([XLMASON, "run", "-", path], input=script, text=True, check=True)
            yield as_parts(path)
    yield from map(as_parts, sys.argv[3:])


if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    furnish(folder.parent)
    for number, seed in enumerate(globals()[target]()):
        (folder / f"seed-{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    words = sorted({text for text in literals(SOURCES[target]) if 0 < len(text) <= 24})
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in escaped))
