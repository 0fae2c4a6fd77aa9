"""Each peer's way of doing a job, as its own process: peers.py FUNCTION ARGUMENT...

Imports stand inside the functions, so that a peer pays only for its own.
"""

import sys


def fastexcel_read(source: str) -> None:
    import fastexcel

    fastexcel.read_excel(source).load_sheet(0).to_polars().write_csv(sys.stdout.buffer)


def fastexcel_load(source: str) -> None:
    import fastexcel

    print(fastexcel.read_excel(source).load_sheet(0).height)


def calamine_read(source: str) -> None:
    import csv

    from python_calamine import CalamineWorkbook

    csv.writer(sys.stdout).writerows(
        CalamineWorkbook.from_path(source).get_sheet_by_index(0).iter_rows()
    )


def openpyxl_glance(source: str) -> None:
    from openpyxl import load_workbook

    for sheet in load_workbook(source, read_only=True):
        print(sheet.title, list(sheet.iter_rows(max_row=20, values_only=True)))


def openpyxl_inspect(source: str, name: str) -> None:
    from openpyxl import load_workbook

    book = load_workbook(source)
    print([(sheet.title, sheet.sheet_state, sheet.max_row, sheet.max_column) for sheet in book])
    print(
        list(book[name].iter_rows(max_row=12, values_only=True)), book[name].data_validations.count
    )


def fill(library: str, call_path: str) -> None:
    """Takes the arguments of fill_xlsx_template."""
    import importlib
    import json

    with open(call_path) as file:
        call = json.load(file)
    options = {"keep_vba": call["template_path"].endswith("m")}
    if library == "wolfxl":
        options["modify"] = True
    book = importlib.import_module(library).load_workbook(call["template_path"], **options)
    sheet = book[call["sheet_name"]]
    for number, row in enumerate(call["rows"], call["data_start_row"]):
        for column, value in zip(call["columns"], row, strict=True):
            sheet[f"{column}{number}"] = value
    book.save("peer-" + call["output_path"])


def wolfxl_fill_csv(template: str, source: str, output: str) -> None:
    import csv

    from wolfxl import load_workbook

    book = load_workbook(template, modify=True)
    with open(source, newline="") as file:
        rows = list(csv.reader(file))[1:]
    numeric = [text[0].isdigit() for text in rows[0]]
    typed = [
        [float(text) if number else text for text, number in zip(row, numeric, strict=True)]
        for row in rows
    ]
    book["Upload"].write_rows(typed, start_row=2)
    book.save(output)


def jetxl_write(source: str, output: str) -> None:
    import jetxl
    import pyarrow

    jetxl.write_sheet_arrow(pyarrow.ipc.open_file(pyarrow.memory_map(source)).read_all(), output)


def rustpy_write(source: str, output: str) -> None:
    import pyarrow
    from rustpy_xlsxwriter import write_worksheet

    write_worksheet(
        pyarrow.ipc.open_file(pyarrow.memory_map(source)).read_all(), output, autofit=False
    )


def formualizer_calc(source: str, output: str) -> None:
    import formualizer

    # Its recalculate_xlsx_file refuses this many formulas.
    formualizer.recalculate_file(source, output)


def ironcalc_calc(source: str, output: str) -> None:
    import os

    import ironcalc

    model = ironcalc.load_from_xlsx(source, "en", "UTC", "en")
    model.evaluate()
    if os.path.exists(output):
        os.remove(output)
    model.save_to_xlsx(output)


def mcp_client(messages: str, *server: str) -> None:
    """Sends each message once the last is answered, and prints the seconds that the calls took."""
    import json
    import subprocess
    import time

    pipe = subprocess.PIPE
    with (
        open(messages) as file,
        subprocess.Popen(server, stdin=pipe, stdout=pipe, text=True) as process,
    ):
        assert process.stdin and process.stdout
        for line in file:
            print(line, end="", file=process.stdin, flush=True)
            if "id" in json.loads(line):
                answer = json.loads(process.stdout.readline())
                assert not answer["result"].get("isError"), answer
            else:
                start = time.perf_counter()
        print(time.perf_counter() - start)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
