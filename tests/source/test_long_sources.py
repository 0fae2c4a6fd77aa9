"""Long sources are read on two threads, in batches."""

import csv
import io

ROWS = [[f"Item {i}", str(i), "Oak, oiled" if i % 7 else "", f"{i % 90}.5"] for i in range(20_000)]
HEADER = ["Name", "Units", "Finish", "Price"]


def test_every_row_arrives_in_order(xlmason, tmp_path):
    with (tmp_path / "long.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *ROWS])
    xlmason.lua("""
        local book = xlmason.new()
        local sheet = book:add_sheet("Data")
        sheet:append{"Name", "Units", "Finish", "Price"}
        for i = 0, 19999 do
            sheet:append{"Item " .. i, i, i % 7 > 0 and "Oak, oiled" or "", i % 90 + 0.5}
        end
        book:save("long.xlsx")""")
    for name in ("long.csv", "long.xlsx"):
        printed = xlmason("read", name, "--format", "csv").stdout
        assert list(csv.reader(io.StringIO(printed))) == [HEADER, *ROWS]
