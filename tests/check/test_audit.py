"""`check --audit` on a monthly model: quiet while it is sound, and it finds what is planted."""

import datetime
import json

import openpyxl
import pytest

MONTHS = "BCDEFGHIJKLM"
INPUTS = [
    ("Price (€)", 40, "0.00"),
    ("Unit cost (€)", 22, "0.00"),
    ("Tax rate", 0.25, "0.0%"),
    ("Annual interest rate", 0.06, "0.0%"),
    ("Loan (€)", 9000, "0"),
    ("Monthly rent (€)", 700, "0"),
    ("Annual insurance (€)", 1200, "0"),
]
LINES = {
    4: ("Revenue", "={c}2*Inputs!$B$1"),
    5: ("Cost of sales", "={c}2*Inputs!$B$2"),
    6: ("Gross profit", "={c}4-{c}5"),
    7: ("Overheads", "=Inputs!$B$6+Inputs!$B$7/12"),
    8: ("Interest", "=Inputs!$B$5*Inputs!$B$4/12"),
    9: ("Profit before tax", "={c}6-{c}7-{c}8-{c}3"),
    10: ("Tax", "=ROUND(MAX(0,{c}9)*Inputs!$B$3,2)"),
    11: ("Net profit", "={c}9-{c}10"),
    12: ("Check", '=IF(ABS({c}11+{c}10-{c}9)<0.01,"OK","Off")'),
    13: ("Capex", "=Inputs!$B$6"),
    14: ("Net cash flow", "={c}11-{c}13"),
    15: ("Cash flow before capex", "={c}14+{c}13"),
    16: ("Opening debt", "=Inputs!$B$5"),
    17: ("Repayment", "={c}16/12"),
    18: ("Closing debt", "={c}16-{c}17"),
    19: ("Debt service", "={c}8+{c}17"),
    21: ("Rent", "=-Inputs!$B$6"),
    22: ("Laundry", "=-{c}2"),
    23: ("Freight", "=-{c}5/12"),
    24: ("Advertising", "=-{c}3"),
    25: ("Total costs", "=SUM({c}21:{c}24)"),
    27: ("Net profit (€m)", "={c}11/1000000"),
}


def fill(book, row, formula, columns=MONTHS):
    for column in columns:
        book["Plan"][f"{column}{row}"] = formula.format(c=column)


def model():
    book = openpyxl.Workbook()
    plan, inputs = book.active, book.create_sheet("Inputs")
    plan.title = "Plan"
    for row, (label, value, code) in enumerate(INPUTS, 1):
        inputs.cell(row, 1, label)
        inputs.cell(row, 2, value).number_format = code
    plan.append(["Line", *(datetime.date(2027, month, 1) for month in range(1, 13))])
    plan.append(["Units", *range(100, 160, 5)])
    plan.append(["Marketing", *range(200, 320, 10)])
    for row, (label, formula) in LINES.items():
        plan.cell(row, 1, label)
        fill(book, row, formula)
    for sheet in book:
        for column in "A" + MONTHS:
            sheet.column_dimensions[column].width = 26
    return book


def audit(xlmason, book, *options):
    book.save(xlmason.folder / "model.xlsx")
    done = xlmason("check", "model.xlsx", "--json", *options, status=(0, 1))
    return {(f["code"], f["cell"].split(":")[0]) for f in json.loads(done.stdout)["findings"]}


def put(sheet, **cells):
    def plant(book):
        for at, value in cells.items():
            book[sheet][at] = value

    return plant


def refill(row, formula, columns=MONTHS):
    return lambda book: fill(book, row, formula, columns)


def hide_marketing(book):
    book["Plan"].row_dimensions[3].hidden = True


def test_a_sound_model_passes(xlmason):
    assert audit(xlmason, model(), "--audit") == set()


@pytest.mark.parametrize(
    "plant, code, cell",
    [
        (refill(10, "={c}9*0.25"), "typed_constant", "B10"),
        (refill(10, "={c}9*0.25"), "unused_input", "B3"),
        (refill(4, "={c}2*Inputs!$B$1+1000"), "typed_constant", "B4"),
        (put("Plan", D4=4400, G4=5000, J4=5600), "inconsistent_formula", "G4"),
        (refill(5, "={c}2*Inputs!$B$1", "HIJKLM"), "inconsistent_formula", "H5"),
        (hide_marketing, "hidden_figure", "B3"),
        (refill(6, "={c}4+{c}5"), "sign_slip", "B6"),
        (refill(11, "={c}9+{c}10"), "sign_slip", "B11"),
        (refill(14, "={c}11+{c}13"), "sign_slip", "B14"),
        (refill(18, "={c}16+{c}17"), "sign_slip", "B18"),
        (refill(22, "={c}2"), "sign_slip", "B25"),
        (put("Plan", A1="In €k", B27="=B11"), "unit_slip", "B27"),
        (put("Plan", B5=2000), "inconsistent_formula", "B5"),
        (refill(5, "={c}2*Inputs!$B$2*1000"), "unit_slip", "B6"),
        (refill(5, "={c}2*Inputs!$B$2/1000"), "unit_slip", "B6"),
        (put("Plan", A4="Revenue (€k)"), "unit_slip", "B4"),
        (put("Plan", F3=-240), "sign_slip", "F3"),
        (put("Plan", F3=240000), "unit_slip", "F3"),
        (put("Inputs", B3=25), "unit_slip", "B10"),
        (refill(10, "={c}9*Inputs!$B$3/100"), "unit_slip", "B10"),
        (refill(8, "=Inputs!$B$5*Inputs!$B$4"), "unit_slip", "B8"),
        (put("Plan", A3="Marketing (€k)", A7="Overheads (€)"), "unit_slip", "B9"),
    ],
)
def test_a_planted_fault_is_found_by_the_audit_alone(xlmason, plant, code, cell):
    book = model()
    plant(book)
    assert (code, cell) in audit(xlmason, book, "--audit")
    assert (code, cell) not in audit(xlmason, book)


@pytest.mark.parametrize(
    "heading, are_periods, are_months",
    [
        (lambda i: f"{datetime.date(2027, i + 1, 1):%b %y}", True, True),
        (lambda i: f"2027-{i + 1:02}", True, True),
        (lambda i: f"93年{i + 1}月", True, True),
        (lambda i: f"Month {i + 1}", True, True),
        (lambda i: f"Dec {2027 + i}", True, False),
        (lambda i: f"FY{40 - i}", True, False),
        (lambda i: f"Shop {i + 1}", False, False),
    ],
)
def test_headings_say_whether_columns_are_periods(xlmason, heading, are_periods, are_months):
    book = model()
    put("Plan", F3=-240, **{f"{c}1": heading(i) for i, c in enumerate(MONTHS)})(book)
    fill(book, 7, "=Inputs!$B$7")
    found = audit(xlmason, book, "--audit")
    assert (("sign_slip", "F3") in found) == are_periods
    assert (("unit_slip", "B7") in found) == are_months


def test_the_tool_audits_too(xlmason):
    book = model()
    hide_marketing(book)
    book.save(xlmason.folder / "model.xlsx")
    answer = xlmason.tool("check_workbook", path="model.xlsx", audit=True)
    assert [finding["code"] for finding in answer["findings"]] == ["hidden_figure"]


def test_an_outline_reads_a_model_by_its_rows(xlmason):
    model().save(xlmason.folder / "model.xlsx")
    xlmason("calc", "model.xlsx", "-o", "done.xlsx")
    answer = xlmason.tool("inspect_workbook", path="done.xlsx")
    rows = answer["sheets"][0]["blocks"][0]["rows"]
    assert rows[1] == "2 'Units': B2:M2 100 … 155"
    assert rows[5] == "6 'Gross profit': B6:M6 =B4-B5 → 1800 … 2790"
