"""Loops of single operations, each at two lengths a factor of ten apart. Prints Markdown."""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import inputs
from measure import WORK, XLMASON, Command, Cost, duration, measure
from scaling import growth, print_header, print_row

Step = Callable[[int], list[dict[str, Any]]]
STEPS = 10_000
PICTURE = bytes.fromhex("47494638396101000100000000" + "21f9040100000000" + "2c" + "00" * 4)
PICTURE += bytes.fromhex("0100010000" + "0202440100" + "3b")


@dataclass
class Loop:
    """`step` gives the operations for a row of a stock list, which has `formula` in column E."""

    step: Step
    formula: str = "=C{row}*D{row}"
    before: Step | None = None
    steps: int = STEPS


def op(kind: str, /, **arguments: Any) -> list[dict[str, Any]]:
    return [{"op": kind, **arguments}]


def merge(row: int) -> list[dict[str, Any]]:
    return op("merge", range=f"H{row}:J{row}")


def rules(row: int) -> list[dict[str, Any]]:
    highlight = op("conditional_format", range=f"C{row}", formula=f"=C{row}>{row}", color="red")
    return highlight + op("validation", range=f"D{row}", min=0, max=row)


def note_and_link(row: int) -> list[dict[str, Any]]:
    link = op("link", cell=f"A{row}", to=f"https://example.com/{row}", text=f"Page {row}")
    return link + op("comment", cell=f"B{row}", text=f"Counted {row}")


def everything(row: int) -> list[dict[str, Any]]:
    return merge(row) + rules(row) + note_and_link(row)


def insert(row: int) -> list[dict[str, Any]]:
    return op("insert_rows", row=2 * row - 1)


def insert_and_write(row: int) -> list[dict[str, Any]]:
    new = 2 * row - 1
    return insert(row) + op("set", range=f"C{new}", rows=[[1, 2, f"=C{new}*D{new}"]])


def add(row: int) -> list[dict[str, Any]]:
    return op("add_rows", rows=[[f"New {row}", "Oak", 2, row]])


def table(row: int) -> list[dict[str, Any]]:
    header = op("set", range=f"H{3 * row}", rows=[["Item", "Units"], ["Lamp", row]])
    return header + op("table", range=f"H{3 * row}:I{3 * row + 1}", name=f"Shelf{row}")


def sheet(row: int) -> list[dict[str, Any]]:
    name = f"Week {row}"
    return op("add_sheet", name=name) + op("set", sheet=name, range="A1", value=f"=Stock!C{row}")


def whole_table(row: int) -> list[dict[str, Any]]:
    return op("table", range="A:E", name="Goods") if row == 2 else []


LOOPS = {
    "set values": Loop(lambda row: op("set", range=f"C{row}", value=row)),
    "set formulas": Loop(lambda row: op("set", range=f"F{row}", value=f"=E{row}+1")),
    "set formulas that may spill": Loop(
        lambda row: op("set", range=f"F{row}", value=f"=SORT(C{row}:D{row},1,1,TRUE)")
    ),
    "style": Loop(lambda row: op("style", range=f"A{row}:E{row}", fill=f"#{row:06X}")),
    "row heights": Loop(lambda row: op("row_height", rows=str(row), height=20)),
    "group rows": Loop(lambda row: op("group", range=f"{row}:{row}")),
    "merge": Loop(merge),
    "unmerge": Loop(lambda row: op("unmerge", range=f"H{row}"), before=merge),
    "rules": Loop(rules),
    "data bars": Loop(lambda row: op("conditional_format", range=f"C{row}", type="bars")),
    "notes and links": Loop(note_and_link),
    "all of those by turns": Loop(everything),
    "all of those again": Loop(everything, before=everything),
    "clear them": Loop(
        lambda row: op("clear", range=f"{row}:{row}", what="all"), before=everything
    ),
    "copy rows": Loop(
        lambda row: op("copy", range=f"A{row}:E{row}", to=f"L{row}"), before=everything
    ),
    "sparklines": Loop(lambda row: op("sparkline", range=f"G{row}", data=f"C{row}:E{row}")),
    "names": Loop(lambda row: op("define_name", name=f"Item_{row}", refers_to=f"A{row}")),
    "pictures": Loop(lambda row: op("image", path="dot.gif", at=f"G{row}"), steps=3000),
    "tables": Loop(table, steps=3000),
    "sheets": Loop(sheet, steps=3000),
    "add rows": Loop(add),
    "add rows to a table": Loop(add, before=whole_table),
    "insert rows": Loop(insert),
    "insert rows at the top": Loop(lambda row: op("insert_rows", row=3)),
    "insert rows and write in them": Loop(insert_and_write),
    "insert rows among shares": Loop(insert, "=C{row}/SUM($C$2:$C${last})"),
    "insert rows among running totals": Loop(insert, "=SUM($C$2:C{row})"),
    "delete rows": Loop(lambda row: op("delete_rows", row=row // 2 + 2)),
    "insert columns": Loop(lambda row: op("insert_columns", column="B"), steps=1000),
}


def stock(count: int, formula: str) -> Iterator[list[inputs.Value]]:
    yield ["Item", "Material", "Units", "Price", "Worth"]
    for row in range(2, count + 2):
        worth = formula.format(row=row, last=count + 1)
        yield [f"Item {row}", inputs.COLOURS[row % 9], row % 40, row % 97 + 0.5, worth]


def prepare(loop: Loop, count: int, door: str) -> Command:
    inputs.Writer().write(WORK / "stock.xlsx", {"Stock": stock(count, loop.formula)})
    (WORK / "dot.gif").write_bytes(PICTURE)
    steps = [step for step in (loop.before, loop.step) if step]
    operations = [each for step in steps for row in range(2, count + 2) for each in step(row)]
    call = {"path": "stock.xlsx", "output_path": "out.xlsx", "operations": operations}
    (WORK / "loop.json").write_text(json.dumps(call))
    if door == "tool":
        return [XLMASON, "tool", "edit_workbook", "-"]
    calls = (f"{receiver(each)}:{each['op']}({lua(each)})\n" for each in operations)
    start = 'local book = xlmason.open("stock.xlsx")\nlocal sheet = book:sheet(1)\n'
    (WORK / "loop.lua").write_text(f'{start}{"".join(calls)}book:save("out.xlsx")\n')
    return [XLMASON, "run", "loop.lua"]


def receiver(operation: dict[str, Any]) -> str:
    if operation["op"] == "add_sheet":
        return "book"
    return f"book:sheet({lua(operation['sheet'])})" if "sheet" in operation else "sheet"


def lua(value: Any) -> str:
    """As a Lua method takes it."""
    if isinstance(value, list):
        return "{" + ", ".join(map(lua, value)) + "}"
    if not isinstance(value, dict):
        return json.dumps(value)
    if value["op"] == "set":
        return f"{lua(value['range'])}, {lua(value.get('rows', value.get('value')))}"
    fields = (f"{key} = {lua(item)}" for key, item in value.items() if key not in ("op", "sheet"))
    return "{" + ", ".join(fields) + "}"


def cost(loop: Loop, count: int, door: str) -> Cost:
    command = prepare(loop, count, door)
    return measure(command, source="loop.json", budget=0.2, patience=10, makes="out.*")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the rows whose name holds this")
    only = parser.parse_args().only
    WORK.mkdir(parents=True, exist_ok=True)
    print_header("one by one", "steps", "from Lua, and growth", "`edit_workbook`, with its check")
    for name, loop in LOOPS.items():
        if only in name:
            costs = (
                [cost(loop, count, door) for count in (loop.steps // 10, loop.steps)]
                for door in ("lua", "tool")
            )
            figures = (
                f"{duration(large.seconds)}, {growth(small, large)}" for small, large in costs
            )
            print_row(name, f"{loop.steps:,}", *figures)


if __name__ == "__main__":
    main()
