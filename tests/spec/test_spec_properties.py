"""Random specs come to what plain arithmetic does."""

import csv
import itertools
import random

import pytest
from openpyxl import load_workbook
from test_spec import table as table_of

# Keys that SUMIFS would take for a wildcard, an operator, a boolean or an error.
KEYS = [
    "North",
    "Northern",
    "a*",
    "a?c",
    "abc",
    "~x",
    ">5 km",
    "<>",
    "TRUE",
    "TRUE x",
    "#N/A",
    "Öl",
]
NAMES = ["Units", "Unit price", "Q1", "Mass [kg]", "Größe", "数量", "P&L", "Owners'"]


def expression(chance, names, depth=3):
    """A spec's formula, and the same as a function of the row's index and the columns."""
    name, constant = chance.choice(names), chance.randint(1, 9)
    leaves = [
        (f"[{name}]", lambda i, c: c[name][i]),
        (f"[@{name}]", lambda i, c: c[name][i]),
        (f"{constant}", lambda i, c: constant),
        ("[Factor]", lambda i, c: 7),
        ("[#]", lambda i, c: i + 1),
        (f"SUM([{name}])", lambda i, c: sum(c[name])),
        (f"MAX([{name}])", lambda i, c: max(c[name])),
        (f"MAX([{name}],{constant})", lambda i, c: max(c[name][i], constant)),
        (f"LAST([{name}])", lambda i, c: c[name][-1]),
        (f"RUNNING([{name}])", lambda i, c: sum(c[name][: i + 1])),
        (f"PREV([{name}],1+{constant})", lambda i, c: c[name][i - 1] if i else 1 + constant),
        (f"SUM([{names[0]}]:[{names[-1]}])", lambda i, c: sum(c[n][i] for n in names)),
        (f'COUNTIF([{names[0]}]:[{names[-1]}],">9")', lambda i, c: sum(c[n][i] > 9 for n in names)),
        (f'COUNTIF([{name}],">"&[{name}])', lambda i, c: sum(v > c[name][i] for v in c[name])),
    ]
    if not depth or chance.random() < 0.2:
        return chance.choice(leaves)
    (a, f), (b, g) = (expression(chance, names, depth - 1) for _ in range(2))
    return chance.choice(
        [
            (f"({a} + {b})", lambda i, c: f(i, c) + g(i, c)),
            (f"({a}-{b})", lambda i, c: f(i, c) - g(i, c)),
            (f"{a}*{b}", lambda i, c: f(i, c) * g(i, c)),
            (f"({a})/(1+ABS({b}))", lambda i, c: f(i, c) / (1 + abs(g(i, c)))),
            (f"IF([{name}]>9,{a},{b})", lambda i, c: f(i, c) if c[name][i] > 9 else g(i, c)),
        ]
    )


def data_of(xlmason, chance, names):
    """The columns, and a table that has them as its rows or from a file."""
    count = chance.randint(2, 25)
    columns = {"Key": chance.choices(chance.sample(KEYS, chance.randint(2, 8)), k=count)}
    columns |= {name: [chance.randint(-20, 120) / 4 for _ in range(count)] for name in names}
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    with open(xlmason.folder / "data.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *rows])
    given = chance.choice([{"rows": rows}, {"source": "data.csv"}])
    return columns, {"name": "My data", "columns": list(columns), **given}


def built(xlmason, sheets, count):
    answer = xlmason.tool("build_workbook", sheets=sheets)
    assert "error" not in answer, (answer, sheets)
    assert "short_summary" not in str(answer["findings"])
    sheet = load_workbook(xlmason.folder / "draft.xlsx", data_only=True).worksheets[0]
    rows = table_of(sheet)
    assert len(rows) == count + 1
    return rows[:-1], rows[-1]


@pytest.mark.parametrize("seed", range(40))
def test_formulas_agree_with_arithmetic(xlmason, seed):
    chance = random.Random(seed)
    names = chance.sample(NAMES, 3)
    columns, table = data_of(xlmason, chance, names)
    formulas = [expression(chance, names) for _ in range(4)]
    for number, (text, _) in enumerate(formulas):
        table["columns"].append({"name": f"Result {number}", "formula": text, "total": "sum"})
    sheets = [table, {"name": "Inputs", "assumptions": {"Factor": 7}}]
    rows, total = built(xlmason, sheets, len(columns["Key"]))
    for place, (text, function) in enumerate(formulas, 4):
        expected = [function(i, columns) for i in range(len(rows))]
        assert [row[place] for row in rows] == pytest.approx(expected), text
        assert total[place] == pytest.approx(sum(expected), abs=1e-6), text


@pytest.mark.parametrize("seed", range(40))
def test_summaries_agree_with_arithmetic(xlmason, seed):
    chance = random.Random(seed)
    a, b = chance.sample(NAMES, 2)
    columns, table = data_of(xlmason, chance, [a, b])
    records = sorted(zip(*columns.values(), strict=True))
    groups = {
        key: [record[1:] for record in found]
        for key, found in itertools.groupby(records, key=lambda record: record[0])
    }
    measures = {
        f"=SUM([{a}])": lambda pairs: sum(x for x, _ in pairs),
        "=COUNT()": len,
        f"=AVERAGE([{b}])": lambda pairs: sum(y for _, y in pairs) / len(pairs),
        f"=MAX([{a}])-MIN([{b}])": lambda ps: max(x for x, _ in ps) - min(y for _, y in ps),
        f"=[{a}]*[{b}]": lambda pairs: sum(x * y for x, y in pairs),
    }
    count = chance.choice([len(groups), chance.randint(1, len(groups))])
    summary = {"name": "Groups", "group_by": "Key", "sort": "M0", "count": count, "totals": True}
    summary["columns"] = [{"name": f"M{i}", "formula": text} for i, text in enumerate(measures)]
    rows, _ = built(xlmason, [summary, table], count)
    for key, *results in rows:
        assert results == pytest.approx([measure(groups[key]) for measure in measures.values()])
    sums = sorted((sum(x for x, _ in pairs) for pairs in groups.values()), reverse=True)
    assert [row[1] for row in rows] == pytest.approx(sums[:count])
    assert len({row[0] for row in rows}) == count
