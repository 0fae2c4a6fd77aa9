"""What is taken for HTML on its way into a column of plain text."""

import pytest
from openpyxl import Workbook


@pytest.mark.parametrize(
    "given, written",
    [
        ("Blue <mug> set", "Blue <mug> set"),
        ("Tee, size <S>", "Tee, size <S>"),
        ("1 < 2 and b = 3 > 2", "1 < 2 and b = 3 > 2"),
        ("A <b>bold</b> mug", "A bold mug"),
        ("Mug <img src=a.png>", "Mug"),
        ("<p>Mug", "Mug"),
    ],
)
def test_only_real_tags_are_taken_off(xlmason, given, written):
    book = Workbook()
    book.active.append(["SKU", "Description"])
    book.save(xlmason.folder / "t.xlsx")
    (xlmason.folder / "p.csv").write_text(f'sku,body\nA1,"{given}"\n')
    xlmason("fill", "t.xlsx", "--from", "p.csv", "--map", "Description=body", "-o", "out.xlsx")
    assert xlmason.rows("out.xlsx")[1] == ["A1", written]
