#!/usr/bin/env python3
"""Has the model that is set up choose 50 products' categories, and compares them with labels."""

import argparse
import csv
import json
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

TEMPLATE, CATALOGUE = "facebook-marketplace.xlsx", "woocommerce-es-plumbing.csv"
FIELDS = ["Nombre", "Descripción corta"]

# The places of the catalogue's first 50 products, and how a right entry ends. They are
# model-labelled, from the titles and the whole list, before any answer was seen. The first is the
# best entry; a seller would also accept the others.
FITTINGS, PIPES, DRAINS = "Valves, Fittings & Clamps", "Fixtures//Pipes", "Fixtures//Drains"
TOILET, HEADS = "Toilet Parts & Accessories", "Shower Heads"
SOAP = "Soap Dishes & Dispensers"
LABELS: list[tuple[Sequence[int], list[str | None]]] = [
    ([0, 14], [FITTINGS, DRAINS, PIPES]),
    ([1], ["Bath Caddies"]),
    ([2], [None, TOILET]),
    ([3], [None, SOAP]),
    ([4, 5, 6], [None]),
    ([7, 8, 15], [TOILET]),
    ([9, 10, 11, 12], [HEADS, FITTINGS, PIPES]),
    ([13], [None, "Ranges & Ovens"]),
    ([16, 17, 18], [HEADS, "Faucets"]),
    ([19], ["Faucets"]),
    (range(20, 30), [DRAINS]),
    ([30, 31, 35], [SOAP]),
    ([32], [SOAP, "Paper Towel Holders"]),
    ([33, 34], ["Paper Towel Holders", "Toilet Paper Holders", "Towel Racks & Holders"]),
    (range(36, 46), ["Bath Accessories//Mirrors", "Decorative Accents//Mirrors"]),
    ([46, 48, 49], [PIPES, FITTINGS]),
    ([47], [HEADS, PIPES, FITTINGS]),
]
RIGHT = {place: endings for places, endings in LABELS for place in places}


def read_products(xlmason: str, catalogue: Path) -> list[list[str]]:
    done = subprocess.run(
        [xlmason, "read", catalogue, "--format", "json"], capture_output=True, check=True
    )
    header, *rows = json.loads(done.stdout)["rows"]
    return [[row[header.index(field)] for field in FIELDS] for row in rows[: len(RIGHT)]]


def fill(xlmason: str, template: Path, products: list[list[str]], out: Path) -> Any:
    """Gives the job's last event. The other columns get whatever lets the result be stored."""
    with open(out / "products.csv", "w", newline="") as file:
        csv.writer(file).writerows([FIELDS, *products])
    command = [xlmason, "fill", str(template.resolve()), "--from", "products.csv"]
    command += ["-o", "result.xlsx", "--accept", "unconfirmed_choice", "--json"]
    command += ["--yes", "--existing", "replace", "--map", f"A={FIELDS[0]}", "--set", "B=1"]
    command += ["--set", "C=New", "--map", "D=", "--ask", "E:" + ",".join(FIELDS)]
    with open(out / "events.jsonl", "w") as events:
        subprocess.run(command, cwd=out, stdout=events, check=True)
    return json.loads((out / "events.jsonl").read_text().splitlines()[-1])


def read_answers(xlmason: str, out: Path) -> list[str | None]:
    command = [xlmason, "read", str(out / "result.xlsx"), "--sheet", "Bulk Upload Template"]
    command += ["--range", f"A5:E{4 + len(RIGHT)}", "--format", "json"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"]
    return [row[4] if len(row) > 4 else None for row in rows]


def verdict(answer: str | None, endings: list[str | None]) -> str:
    """None among the endings means that the list has no good entry, so that unknown is right."""
    suits = [answer.endswith(end) if answer and end else answer == end for end in endings]
    if any(suits):
        return "best" if suits[0] else "acceptable"
    return "wrong" if answer else "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", type=Path, required=True, help=f"holds {TEMPLATE}")
    parser.add_argument("--catalogues", type=Path, required=True, help=f"holds {CATALOGUE}")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--xlmason", default=str(Path(__file__).parents[1] / "build/xlmason"))
    options = parser.parse_args()
    xlmason = str(Path(options.xlmason).resolve())
    options.out.mkdir(parents=True, exist_ok=True)
    products = read_products(xlmason, options.catalogues / CATALOGUE)
    done = fill(xlmason, options.templates / TEMPLATE, products, options.out)
    verdicts: Counter[str] = Counter()
    for place, answer in enumerate(read_answers(xlmason, options.out)):
        judged = verdict(answer, RIGHT[place])
        verdicts[judged] += 1
        print(f"{judged:10} {products[place][0]}: {answer}")
    print(dict(verdicts))
    print({key: done[key] for key in done if key.endswith(("turns", "tokens", "milliseconds"))})


if __name__ == "__main__":
    main()
