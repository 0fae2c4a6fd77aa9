"""Makes a small workbook, and prints what its formulas give."""

import datetime

import xlmason

book = xlmason.new("Sales")
sheet = book["Sales"]
sheet.append(["Day", "Revenue", "Profit"])
sheet.append([datetime.date(2027, 1, 4), 200, 50])
sheet.append([datetime.date(2027, 1, 5), 0, 0])
sheet.add_column("Margin", "=[Profit]/[Revenue]", format="0%")
sheet.style("A1:D1", bold=True, align="right")
sheet.fit()
book.save("margins.xlsx")

for day, _, _, margin in sheet.rows("A2:D3"):
    print(f"{day:%d %B}:", "no sales" if margin is xlmason.CellError.DIV0 else f"{margin:.0%}")
