"""Corrections for one product, and replacements for all like cells."""

import json

import openpyxl
import pytest

SHOP = "SKU,Title,Price,Colour\nA-1,Mug,0,Navy\nA-2,Cup,5,Navy\nA-3,Jug,7,Red\n"


@pytest.fixture
def fill(xlmason):
    book = openpyxl.Workbook()
    book.active.append(["SKU", "Title", "Price", "Colour", "Warranty"])
    book.save(xlmason.folder / "form.xlsx")

    def run(shop, *flags, status=0):
        (xlmason.folder / "shop.csv").write_text(shop)
        done = xlmason(
            "fill", "form.xlsx", "--from", "shop.csv", "-o", "out.xlsx", *flags, status=status
        )
        if status:
            return done.stderr
        rows = openpyxl.load_workbook(xlmason.folder / "out.xlsx").active
        return [list(row) for row in rows.iter_rows(min_row=2, values_only=True)]

    return run


def planned(xlmason):
    return json.loads((xlmason.folder / "plan.json").read_text())["sheets"][0]


def test_a_correction_is_for_one_product_and_a_replacement_for_all(fill):
    flags = ["--correct", "Price:A-1=4.50", "--correct", "Warranty:A-3=2", "--correct", "B:A-2="]
    assert fill(SHOP, "--yes", *flags, "--replace", "Colour:Navy=Blue") == [
        ["A-1", "Mug", 4.5, "Blue", None],
        ["A-2", None, 5, "Blue", None],
        ["A-3", "Jug", 7, "Red", 2],
    ]


def test_a_correction_for_no_product_is_refused(fill):
    said = fill(SHOP, "--yes", "--correct", "C:A-1=4", "--correct", "C:A-9=4", status=1)
    assert "no row has: 'A-9'" in said


def test_empty_and_repeated_keys_are_counted(fill):
    shop = "SKU,Title,Price\nA,Mug,1\nA,Cup,2\n,Jug,3\n"
    flags = ["--correct", "SKU:A#2=B", "--correct", "SKU:#1=C", "--correct", "Price:A#2=9"]
    rows = fill(shop, "--yes", "--save-plan", "plan.json", *flags)
    assert [row[:3] for row in rows] == [["A", "Mug", 1], ["B", "Cup", 9], ["C", "Jug", 3]]
    said = fill(shop.replace("Jug", "Vase"), "--plan", "plan.json", status=1)
    assert "may now be another product" in said


def test_a_plan_keeps_them_while_the_source_stays_the_same(fill, xlmason):
    flags = ["--correct", "Price:A-1=4.50", "--replace", "Colour:Navy=Blue"]
    fill(SHOP, "--yes", "--save-plan", "plan.json", *flags)
    fill(SHOP.replace("A-1,Mug,0,Navy\n", ""), "--plan", "plan.json")
    rows = fill(SHOP + "A-4,Pot,8,Navy\n", "--plan", "plan.json")
    assert (rows[0][2], rows[3][3]) == (4.5, "Blue")
    assert fill(SHOP.replace(",0,", ",4.50,"), "--plan", "plan.json")[0][2] == 4.5
    assert "corrections" not in planned(xlmason)


def test_a_stale_price_is_never_stored_unasked(fill, xlmason):
    fill(SHOP, "--yes", "--save-plan", "plan.json", "--correct", "Price:A-1=4.50")
    said = fill(SHOP.replace(",0,", ",6,"), "--plan", "plan.json", status=1)
    assert "'A-1' was corrected from '0' to '4.50', and the source now gives '6'" in " ".join(
        said.split()
    )
    again = ["--plan", "plan.json", "--correct", "Price:A-1=6.5"]
    assert fill(SHOP.replace(",0,", ",6,"), *again)[0][2] == 6.5
    accepting = ["--plan", "plan.json", "--accept", "stale_correction"]
    assert fill(SHOP.replace(",0,", ",8,"), *accepting)[0][2] == 8
    assert not {"corrections", "accept"} & set(planned(xlmason))
