"""The Python module beside its peers, each in this process, after its imports. Prints Markdown."""

import argparse
import functools
import importlib
import json
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fastexcel
import inputs
import jetxl
import openpyxl
import polars
from compare import report, report_costs
from measure import BUILD, BY_PROCESSOR_TIME, WORK, Cost, duration

sys.path.insert(0, str(BUILD / "python"))
xlmason = importlib.import_module("xlmason")
clock = time.process_time if BY_PROCESSOR_TIME else time.perf_counter


def best(work: Callable[[], object], makes: str = "", budget: float = 3) -> Cost:
    """Of up to 20 runs. The file is removed before each, since replacing one waits for the disk."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < budget:
        if makes:
            Path(makes).unlink(missing_ok=True)
        start = clock()
        work()
        times.append(clock() - start)
    return Cost(min(times))


def require(is_so: bool) -> None:
    if not is_so:
        raise ValueError("the outputs differ")


def our_frame(name: str) -> Any:
    return polars.DataFrame(xlmason.open(name).sheet().table())


def their_frame(name: str) -> Any:
    return fastexcel.read_excel(name).load_sheet(0).to_polars()


def same_values(ours: Any, theirs: Any) -> bool:
    """fastexcel gives whole numbers as floats."""
    return bool(ours.cast(theirs.schema).equals(theirs))


def read() -> None:
    name = inputs.table(200_000)
    require(same_values(our_frame(name), their_frame(name)))
    ours, theirs = best(lambda: our_frame(name)), best(lambda: their_frame(name))
    report_costs("read 200,000 × 20 into a Polars frame", ours, "fastexcel", theirs)


def write() -> None:
    frame = our_frame(inputs.table(200_000))
    arrow = frame.to_arrow()
    ours = best(lambda: xlmason.write("ours.xlsx", frame), "ours.xlsx")
    theirs = best(lambda: jetxl.write_sheet_arrow(arrow, "theirs.xlsx"), "theirs.xlsx")
    require(all(same_values(frame, their_frame(f"{who}.xlsx")) for who in ("ours", "theirs")))
    report_costs("write that frame", ours, "jetxl", theirs)
    mine, other = (os.path.getsize(f"{who}.xlsx") / 1e6 for who in ("ours", "theirs"))
    change = f"{mine / other - 1:+.1%}"
    report("that file's size", f"{mine:.1f} MB", "jetxl", f"{other:.1f} MB", change)


def cells() -> None:
    """The same loops for both. openpyxl neither calculates nor checks what it is given."""
    places = [(row, column) for row in range(1, 10_001) for column in range(1, 21)]
    names = [f"{chr(64 + column)}{row}" for row, column in places]

    def ours_by_number() -> int:
        sheet = xlmason.new("Data").sheet()
        for row, column in places:
            sheet[row, column] = row if column % 2 else "text"
        return sum(sheet[row, column] == row for row, column in places)

    def theirs_by_number() -> int:
        sheet = openpyxl.Workbook().active
        for row, column in places:
            sheet.cell(row, column, row if column % 2 else "text")
        return sum(sheet.cell(row, column).value == row for row, column in places)

    def by_name(sheet: Any, value_of: Callable[[Any], Any]) -> int:
        for number, name in enumerate(names):
            sheet[name] = number
        return sum(value_of(sheet[name]) for name in names)

    races: dict[str, tuple[Callable[[], int], Callable[[], int]]] = {
        "row and column": (ours_by_number, theirs_by_number),
        "name": (
            lambda: by_name(xlmason.new("Data").sheet(), lambda value: value),
            lambda: by_name(openpyxl.Workbook().active, lambda cell: cell.value),
        ),
    }
    for how, (ours, theirs) in races.items():
        require(ours() == theirs())
        job = f"set and read 200,000 cells one by one, by {how}"
        report_costs(job, best(ours, budget=1), "openpyxl", best(theirs))


def set_cells(load: Callable[[str], Any], path: Path, entry: dict[str, Any], output: str) -> None:
    book = load(str(path))
    sheet = book[entry["sheet"]]
    for number in range(50):
        sheet[f"{'AB'[number % 2]}{entry['first_free_row'] + number // 2}"] = f"Value {number}"
    book.save(output)


def templates(folder: Path) -> None:
    import wolfxl

    loaders: dict[str, Callable[[str], Any]] = {
        "openpyxl": lambda name: openpyxl.load_workbook(name, keep_vba=name.endswith("m")),
        "wolfxl": lambda name: wolfxl.load_workbook(name, modify=True),
    }
    listed = json.loads((folder / "manifest.json").read_text())
    entries = [entry for entry in listed if entry["sheet"] and "columns" in entry]
    pairs: dict[str, list[tuple[float, float]]] = {peer: [] for peer in loaders}
    for entry in entries:
        path = folder / entry["file"]
        output = f"set{path.suffix}"

        def race(load: Callable[[str], Any], entry: Any = entry, output: str = output) -> float:
            work = functools.partial(set_cells, load, folder / entry["file"], entry, output)
            seconds = best(work, output, budget=0.3).seconds
            sheet = xlmason.open(output)[entry["sheet"]]
            require(sheet[entry["first_free_row"] + 24, 2] == "Value 49")
            return seconds

        ours = race(xlmason.open)
        for peer, load in loaders.items():
            try:
                pairs[peer].append((ours, race(load)))
            except Exception as error:
                print(f"{path.name}: {peer} failed: {error!r:.100}", file=sys.stderr)
    for peer, times in pairs.items():
        ratios = [theirs / ours for ours, theirs in times]
        mine, other = (f"median {duration(statistics.median(t))}" for t in zip(*times, strict=True))
        ratio = f"median {statistics.median(ratios):.1f}×, least {min(ratios):.1f}×"
        job = "open a real template, set 50 cells, save"
        report(job, mine, f"{peer} (reads {len(times)} of {len(entries)})", other, ratio)


def main() -> None:
    jobs = [read, write, cells]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[job.__name__ for job in jobs])
    parser.add_argument(
        "--templates",
        type=lambda name: Path(name).resolve(),
        help="a folder of real templates, with its manifest.json",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    WORK.mkdir(parents=True, exist_ok=True)
    os.chdir(WORK)
    print("| job | xlmason | peer | its cost | ratio |\n|---|---|---|---|---|")
    for job in jobs:
        if options.only is None or job.__name__ in options.only:
            job()
    if options.templates:
        templates(options.templates)


if __name__ == "__main__":
    main()
