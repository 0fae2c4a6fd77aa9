"""No operation tears a record apart, or misses one."""

import random
import re

import openpyxl
import pytest
from edit_books import attempt, column, edit, grid, op, plain
from openpyxl.worksheet.table import Table

GROUPED = [
    ["Name", "Net"],
    ["Bo", 90],
    ["Al", 50],
    ["Nord Summe", 140],
    ["Di", 2],
    ["Cy", 1],
    ["Zwischensumme", 3],
    ["Gesamt", 143],
]


def changed(path, change):
    book = openpyxl.load_workbook(path)
    change(book.active)
    book.save(path)
    return path


def records(rows):
    return [tuple(row) for row in rows if any(value is not None for value in row)]


def random_list(dice):
    """A header and records in which every cell names its record, with gaps both ways."""
    width, only_text = dice.randint(2, 6), dice.random() < 0.3
    kinds = [str] + [str if only_text else dice.choice([str, int]) for _ in range(width - 1)]
    rows = [["Key", *(f"Field {letter}" for letter in "uvwxy"[: width - 1])]]
    for n in dice.sample(range(100, 999), dice.randint(4, 14)):
        name = "".join(chr(ord("k") + int(digit)) for digit in str(n))
        rows.append([n * 10 + i if kind is int else name + "z" * i for i, kind in enumerate(kinds)])
    if width > 2 and dice.random() < 0.5:
        at, gap = dice.randint(1, width - 1), [None] * dice.randint(1, 2)
        rows = [row[:at] + gap + row[at:] for row in rows]
    for _ in range(dice.choice([0, 0, 1, 2])):
        rows.insert(dice.randint(2, len(rows) - 1), [None] * len(rows[0]))
    return rows


@pytest.mark.parametrize("seed", range(60))
def test_every_record_survives_whole(xlmason, tmp_path, seed):
    dice = random.Random(seed)
    rows = random_list(dice)
    header, *given = records(rows)
    whole = f"A1:{'ABCDEFGH'[len(header) - 1]}{len(rows)}"
    path = plain(tmp_path / "in.xlsx", *rows)
    is_filtered = dice.random() < 0.4
    if is_filtered:
        changed(path, lambda sheet: setattr(sheet.auto_filter, "ref", whole))
    key = dice.choice([i for i, name in enumerate(header) if name])
    victim = dice.choice(given)
    operation, expected = dice.choice(
        [
            (op("sort", by="ABCDEFGH"[key]), sorted(given, key=lambda record: record[key])),
            (op("sort", by="Key desc"), sorted(given, reverse=True)),
            (
                op("delete_where", formula=f'=[Key]="{victim[0]}"'),
                [r for r in given if r != victim],
            ),
            (op("remove_duplicates"), given),
        ]
    )
    answer = attempt(xlmason, path, operation)
    if "error" in answer:
        assert not is_filtered and "give range" in answer["error"], answer
        edit(xlmason, path, {**operation, "range": whole})
    assert records(grid(tmp_path / "out.xlsx")) == [header, *expected]


def test_a_doubtful_extent_names_both_readings(xlmason, tmp_path):
    rows = [
        ["Name", "Net", "City", None, "Note"],
        *([n, 9 - i, "X"] for i, n in enumerate("abcde")),
    ]
    rows[2] += [None, "call back"]
    path = plain(tmp_path / "in.xlsx", *rows)
    refusal = attempt(xlmason, path, op("sort", by="Net"))["error"]
    assert re.findall(r"A1:\w+", refusal) == ["A1:E6", "A1:C6"]


def test_a_neighbour_of_its_own_raises_no_doubt(xlmason, tmp_path):
    rows = [["Name", "Net", None, "Rate"], *([n, 9 - i] for i, n in enumerate("abcdef"))]
    rows[1] += [None, 0.2]
    path = plain(tmp_path / "in.xlsx", *rows, [], ["Checked by Al"])
    assert column(edit(xlmason, path, op("sort", by="Net")), 1)[1:7] == list("fedcba")


def test_a_table_holds_together_over_an_empty_row(xlmason, tmp_path):
    rows = [["Name", "Net"], ["c", 3], ["e", 5], [], ["b", 2], ["a", 1], ["d", 4]]
    path = plain(tmp_path / "in.xlsx", *rows)
    changed(path, lambda sheet: sheet.add_table(Table(displayName="People", ref="A1:B7")))
    assert column(edit(xlmason, path, op("sort", by="Net")), 2)[1:6] == [1, 2, 3, 4, 5]


def test_subtotals_stay_with_their_groups(xlmason, tmp_path):
    path = plain(tmp_path / "in.xlsx", *GROUPED)
    for operation in (op("sort", by="Net"), op("add_rows", rows=[["Ed", 1]])):
        assert "A2:B3" in attempt(xlmason, path, operation)["error"]
    done = edit(xlmason, path, op("sort", by="B", range="A2:B3"))
    assert column(done, 2)[1:4] == [50, 90, 140]
    done = edit(xlmason, path, op("delete_where", formula="=[Net]>60"))
    assert column(done, 1)[1:] == [row[0] for row in GROUPED[2:]]
    assert column(done, 2)[1:] == [50, 50, 2, 1, 3, 53]


def test_a_total_of_plus_signs_takes_new_rows_in(xlmason, tmp_path):
    rows = [["Name", "Net"], ["a", 1], ["b", 2], ["c", 4]]
    adding = op("add_rows", rows=[["d", 8], ["e", 16]])
    path = plain(tmp_path / "in.xlsx", *rows, ["Total", "=B2+B3+B4"])
    assert grid(edit(xlmason, path, adding), values=True)[-1] == ["Total", 31]
    path = plain(tmp_path / "in.xlsx", *rows, ["Total", "=(B2+B3+B4)/3"])
    assert "B2:B4" in attempt(xlmason, path, adding)["error"]


def test_copy_takes_the_rows_that_a_filter_shows(xlmason, tmp_path):
    rows = [["Name", "Net", "Twice"], *([n, i, f"=B{i}*2"] for i, n in enumerate("abab", 2))]
    path = plain(tmp_path / "in.xlsx", *rows, Extract=[])

    def show_a(sheet):
        sheet.auto_filter.ref = "A1:C5"
        sheet.auto_filter.add_filter_column(0, ["a"])
        sheet.row_dimensions[3].hidden = sheet.row_dimensions[5].hidden = True

    copying = op("copy", sheet="Data", range="A1:C5", to="Extract!A1")
    done = edit(xlmason, changed(path, show_a), copying)
    assert grid(done, "Extract")[1:] == [["a", 2, "=B2*2"], ["a", 4, "=B3*2"]]
    assert len(grid(edit(xlmason, path, {**copying, "hidden_rows": True}), "Extract")) == 5
