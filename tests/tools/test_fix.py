"""xlmason fix: by flags, on a terminal and with a model; and what its plan learns."""

import json
from datetime import datetime

import pytest
from model_server import ModelServer, Turn
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from tools.test_interview import assert_flags_do_the_same, converse, given, stored

FIX = ("fix", "up.xlsx", "--report", "r.csv", "-o", "out.xlsx")
PLANNED = (*FIX, "--plan", "plan.json")
REPLAY = ("fill", "t.xlsx", "--from", "p.csv", "--plan", "plan.json", "-o", "next.xlsx")
SHOP = """SKU,Parent SKU,Title,Colour,Price,Made of
A-1,,Mug,Navy,5,Clay
A-2,P-1,Small cup,Red,6,Clay
A-3,P-1,Large cup,Navy,7,Clay
A-4,,A tall jug of oak with a lid,Red,8,Oak
A-5,,Pot,Red,9,Iron
"""
NAVY = ["A-1;The value 'Navy' is not valid", "A-3;The value 'Navy' is not valid"]
TOO_LONG = "A-4;Title is too long: 28 characters, but at most 20"


def sell(xlmason, text):
    (xlmason.folder / "p.csv").write_text(text)


def reject(xlmason, *lines, header="SKU;Error"):
    (xlmason.folder / "r.csv").write_text("\n".join([header, *lines]) + "\n")


@pytest.fixture
def upload(xlmason):
    labels = ["SKU*", "Parent SKU", "Title*", "Colour", "Price", "Material"]
    given(xlmason, [labels], SHOP, {"D": "Red,Navy,Blue"})
    flags = ["--yes", "--map", "Material=", "--save-plan", "plan.json", "-o", "up.xlsx"]
    xlmason("fill", "t.xlsx", "--from", "p.csv", *flags)


def said(done):
    return " ".join((done.stdout + done.stderr).split())


def test_only_the_rejected_products_and_their_families_are_written(xlmason, upload):
    reject(xlmason, *NAVY)
    assert "--translate Colour:Navy=Blue" in xlmason(*FIX, status=1).stderr
    xlmason(*FIX, "--translate", "Colour:Navy=Blue")
    assert stored(xlmason) == [
        ["A-1", None, "Mug", "Blue", 5, None],
        ["A-2", "P-1", "Small cup", "Red", 6, None],
        ["A-3", "P-1", "Large cup", "Blue", 7, None],
    ]
    xlmason(*FIX, "--translate", "Colour:Navy=Blue", "--all")
    assert [row[3] for row in stored(xlmason)] == ["Blue", "Red", "Blue", "Red", "Red"]


def test_a_mend_must_pass_the_gate(xlmason, upload):
    reject(xlmason, *NAVY)
    assert "not in the list" in said(xlmason(*FIX, "--mend", "1=Teal", status=1))
    assert "is required" in said(xlmason(*FIX, "--mend", "1=Red", "--correct", "C:A-1=", status=1))
    assert not (xlmason.folder / "out.xlsx").exists()


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (("--correct", "D:Z-9=Red"), "no product 'Z-9'"),
        (("--translate", "D:Pink=Red"), "no product has 'Pink'"),
        (("--leave", "7"), "causes 1 to 1"),
        (("-o", "r.csv"), "would replace an input"),
    ],
)
def test_an_answer_that_suits_nothing_is_refused(xlmason, upload, flags, complaint):
    reject(xlmason, *NAVY)
    assert complaint in said(xlmason(*FIX[:4], *flags, status=2))


def test_a_report_about_another_upload_is_refused(xlmason, upload):
    reject(xlmason, "Z-9;Price is too low")
    assert "none of the products" in said(xlmason(*FIX, status=2))


def test_it_says_what_no_edit_can_mend(xlmason, upload):
    reject(xlmason, "A-5;You are not authorized to sell this brand")
    assert "No edit can mend this: the marketplace must approve" in said(xlmason(*FIX, status=1))
    reject(xlmason, "A-5;The picture's download timed out")
    xlmason(*FIX)
    assert [row[0] for row in stored(xlmason)] == ["A-5"]


def test_a_warned_product_goes_again_only_if_it_was_mended(xlmason, upload):
    lines = ["A-1;Price is too low;", "A-4;;Material is missing", "A-5;;Material is missing"]
    reject(xlmason, *lines, header="SKU;Error;Warning")
    xlmason(*FIX, "--correct", "Price:A-1=5.50", "--correct", "Material:A-5=Iron")
    assert [(row[0], *row[4:]) for row in stored(xlmason)] == [
        ("A-1", 5.5, None),
        ("A-5", 9, "Iron"),
    ]


def test_on_a_terminal_each_cause_is_asked_about_once(xlmason, upload):
    missing = [f"A-{n};Material is required" for n in (1, 2, 3)]
    reject(xlmason, *missing, *NAVY, TOO_LONG, "A-5;That is a steal")
    lines = ["Clay", "a", '"Teal"', "Blue", "a", "price", "a", "19.90"]
    assert_flags_do_the_same(xlmason, converse(xlmason, *lines, command=FIX))
    assert [row[2:] for row in stored(xlmason)] == [
        ["Mug", "Blue", 5, "Clay"],
        ["Small cup", "Red", 6, "Clay"],
        ["Large cup", "Blue", 7, "Clay"],
        ["A tall jug of oak", "Red", 8, None],
        ["Pot", "Red", 19.9, None],
    ]


def test_a_column_that_was_misread_can_be_named(xlmason, upload):
    reject(xlmason, "A-5;For such a title it is too cheap")
    converse(xlmason, "It is about another column", "price", "a", "20", command=FIX)
    assert stored(xlmason) == [["A-5", None, "Pot", "Red", 20, None]]


def test_a_value_that_was_accepted_elsewhere_is_not_replaced_for_all(xlmason, upload):
    reject(xlmason, NAVY[0])
    converse(xlmason, "Blue", command=PLANNED)
    xlmason(*REPLAY)
    assert [row[3] for row in stored(xlmason, "next.xlsx")] == ["Blue", "Red", "Navy", "Red", "Red"]


def test_the_plan_learns_rules_that_reach_new_products(xlmason, upload):
    reject(xlmason, *NAVY, TOO_LONG)
    xlmason(*PLANNED, "--translate", "D:Navy=Blue", "--shorten", "C=20")
    sell(xlmason, SHOP + "A-6,,A wide bowl of clay for fruit,Navy,4,Clay\n")
    xlmason(*REPLAY)
    assert stored(xlmason, "next.xlsx")[-1][2:4] == ["A wide bowl of clay", "Blue"]


def test_the_plan_learns_checks_that_stop_new_products(xlmason, upload):
    reject(xlmason, *(f"A-{n};Material is required" for n in range(1, 6)), TOO_LONG)
    xlmason(*PLANNED, "--mend", "1=Clay", "--correct", "C:A-4=Oak jug")
    xlmason(*REPLAY)
    sell(xlmason, SHOP + "A-6,,A wide bowl of clay for fruit,Red,4,Clay\n")
    asked = said(xlmason(*REPLAY, status=1))
    assert "(Material)" in asked and "20 characters" in asked


def test_a_second_mend_of_a_cell_or_of_a_key_holds_too(xlmason, upload):
    for old, key, price in [("A-5", "B-5", "10"), ("B-5", "C-5", "11")]:
        reject(xlmason, f"{old};Price is too low", f"{old};SKU is taken")
        xlmason(*PLANNED, "--correct", f"E:{old}={price}", "--correct", f"A:{old}={key}")
        xlmason(*REPLAY[:-1], "up.xlsx")
    assert stored(xlmason, "up.xlsx")[-1][::4] == ["C-5", 11]


def test_what_was_mended_in_the_shop_is_taken_from_there(xlmason, upload):
    reject(xlmason, "A-5;Price is too low")
    sell(xlmason, SHOP.replace(",9,", ",12,").replace(",5,", ",6,"))
    assert "[from the source]" in said(xlmason(*PLANNED, "--from", "p.csv"))
    assert stored(xlmason) == [["A-5", None, "Pot", "Red", 12, None]]


@pytest.mark.parametrize("command", [FIX, PLANNED])
def test_a_missing_column_is_taken_from_a_field(xlmason, upload, command):
    reject(xlmason, "A-4;Material is required")
    xlmason(*command, "--from", "p.csv", "--map", "Material=Made of")
    assert [row[5] for row in stored(xlmason)] == ["Oak"]
    xlmason(*REPLAY)
    assert stored(xlmason, "next.xlsx")[0][5] == ("Clay" if command is PLANNED else None)


def test_a_hand_filled_upload_keeps_its_values_and_leaks_no_other_product(xlmason):
    book = Workbook()
    book.active.append(["SKU", "Title", "Price", "Code", "From"])
    for n in range(1, 6):
        book.active.append([f"A-{n}", f"Secret {n}", 10 * n, "0012", datetime(2027, 1, n)])
    book.active["C5"], book.active["C6"] = "=C2+1", "=2*3"
    book.active["B2"].comment = Comment("of the first", "")
    book.save(xlmason.folder / "up.xlsx")
    reject(xlmason, "A-4;Title is odd")
    xlmason(*FIX, "--correct", "B:A-4=Mug")
    assert stored(xlmason) == [["A-4", "Mug", 11, "0012", datetime(2027, 1, 4)]]
    sheet = load_workbook(xlmason.folder / "out.xlsx").active
    assert not any(cell.comment for row in sheet.iter_rows() for cell in row)


def test_a_text_upload_keeps_its_dialect_and_its_thin_rows(xlmason):
    lines = [
        "SKU;Title;Price;Image",
        "A-1;Mug;5,50;a.jpg",
        "A-2;Cup;6,50;b.jpg",
        ";;;c.jpg",
        "A-3;Pot;7,50;d.jpg",
    ]
    (xlmason.folder / "up.csv").write_bytes("\r\n".join([*lines, ""]).encode())
    reject(xlmason, "A-2;Price is too low")
    xlmason("fix", "up.csv", "--report", "r.csv", "--correct", "Price:A-2=8,50")
    kept = [lines[0], "A-2;Cup;8,50;b.jpg", lines[3], ""]
    assert (xlmason.folder / "up-fixed.csv").read_bytes() == "\r\n".join(kept).encode()


def with_model(xlmason, answers, *flags, status=0):
    turns = [Turn(text=json.dumps({"meaning": "", "answer_1": answer})) for answer in answers]
    with ModelServer(*turns) as server:
        done = xlmason(*PLANNED, *flags, status=status, env=server.env)
    return said(done), server.requests


def test_a_model_chooses_and_rewrites_and_is_named_for_it(xlmason, upload):
    reject(xlmason, *NAVY, TOO_LONG, "A-4;Material is required")
    told, requests = with_model(xlmason, ["Blue", "Oak jug with a lid", "Oak"])
    assert len(requests) == 3 and told.count("[written by the model]") == 3
    assert stored(xlmason)[-1][2:] == ["Oak jug with a lid", "Red", 8, "Oak"]
    assert "[1 written by the model]" in said(xlmason(*REPLAY))


@pytest.mark.parametrize(
    "line, answers",
    [
        ("A-5;Price is too low", []),
        ("A-5;Material is required", ["Gold"]),
        ("A-5;Material is required", ["Quire"]),
        (TOO_LONG, ["Oak jug, 2 litres"]),
        (TOO_LONG, ["A tall jug of oak with lid"]),
    ],
)
def test_a_model_gives_no_price_and_invents_nothing(xlmason, upload, line, answers):
    reject(xlmason, line)
    assert len(with_model(xlmason, answers, status=1)[1]) == len(answers)


def test_a_small_model_is_led_step_by_step(xlmason, upload):
    reject(xlmason, *NAVY)
    turns = [Turn(text=json.dumps({"meaning": "", "choice": c})) for c in ("Blue", "same thing")]
    with ModelServer(*turns) as server:
        xlmason(*FIX, env={**server.env, "GUIDED": "on"})
    assert stored(xlmason)[0][3] == "Blue"


def test_a_report_without_errors_has_a_status_of_its_own(xlmason, upload):
    reject(xlmason, "A-1;Success;", header="SKU;Status;Error")
    assert json.loads(xlmason(*FIX, "--json", status=4).stdout.splitlines()[-1])["nothing_to_do"]


def test_a_price_that_a_fix_sent_and_the_shop_took_back_is_a_change(xlmason, upload):
    reject(xlmason, "A-5;Price is too low")
    sell(xlmason, SHOP.replace("Red,9", "Red,12"))
    xlmason(*PLANNED, "--from", "p.csv")
    sell(xlmason, SHOP)
    xlmason(*REPLAY, "--only-changes")
    assert stored(xlmason, "next.xlsx") == [["A-5", None, "Pot", "Red", 9, None]]
    xlmason(*REPLAY, "--only-changes", status=4)


def test_a_rejected_product_is_sent_again_though_nothing_mends_it(xlmason, upload):
    reject(xlmason, "A-5;Seller is not authorized to list this brand")
    xlmason(*PLANNED, status=1)
    assert "1 unchanged product(s) are written again" in said(xlmason(*REPLAY, "--only-changes"))


def test_a_correction_is_asked_about_when_its_product_gets_another_sku(xlmason, upload):
    reject(xlmason, "A-5;Price is too low")
    xlmason(*PLANNED, "--mend", "1=12")
    for key in ("B-5", "C-5"):
        sell(xlmason, SHOP.replace("A-5", key))
        assert f"--correct Price:{key}=12" in said(xlmason(*REPLAY, status=1))
        xlmason(*REPLAY, "--correct", f"Price:{key}=12")
        xlmason(*REPLAY)
        assert stored(xlmason, "next.xlsx")[-1][4] == 12


@pytest.mark.parametrize(
    "typed, advice",
    [("12.500", "12500 or 12.50"), ("1,255", "1255 or 1.2550"), ("9,90", "as 9.90")],
)
def test_an_amount_that_could_be_misread_is_refused(xlmason, upload, typed, advice):
    reject(xlmason, "A-5;Price is too low")
    assert advice in said(xlmason(*FIX, "--mend", f"1={typed}", status=2))
    assert advice in said(xlmason(*REPLAY, "--correct", f"Price:A-5={typed}", status=2))


def test_a_models_text_takes_no_number_from_a_price_or_a_code(xlmason, upload):
    reject(xlmason, "A-5;Title is too short")
    told, _ = with_model(xlmason, ["Pot with 5 years of warranty"], status=1)
    assert "is not used" in told


@pytest.mark.parametrize("trouble", ["rule", "formula"])
def test_the_rows_that_are_left_are_checked_where_they_end_up(xlmason, upload, trouble):
    book = load_workbook(xlmason.folder / "up.xlsx")
    if trouble == "rule":
        for cells, most in (("E2", "5"), ("E3:E99", "50")):
            rule = DataValidation("whole", most, operator="lessThanOrEqual", sqref=cells)
            book.active.add_data_validation(rule)
    else:
        book.create_sheet("Notes")["A1"] = '=VLOOKUP("A-1",Sheet!A:C,3,FALSE)'
    book.save(xlmason.folder / "up.xlsx")
    reject(xlmason, "A-5;Title is too short")
    mend = (*FIX, "--mend", "1=Iron pot")
    assert "cannot be taken out (--all keeps them)" in said(xlmason(*mend, status=1))
    xlmason(*mend, "--all")


def test_a_message_in_another_language_finds_its_column(xlmason, upload):
    reject(xlmason, "A-5;Il prezzo è troppo basso", "A-1;Preis und Farbe passen nicht zusammen")
    told = said(xlmason(*FIX, status=1))
    assert "Error in E (Price), for A-5" in told and "Error, for A-1" in told


def test_a_tenfold_price_from_the_source_is_a_warning(xlmason, upload):
    reject(xlmason, "A-5;Price is too low")
    sell(xlmason, SHOP.replace("Red,9", "Red,950"))
    assert "--accept price_jump" in said(xlmason(*PLANNED, "--from", "p.csv", status=1))
    xlmason(*PLANNED, "--from", "p.csv", "--accept", "price_jump")


@pytest.mark.parametrize("shared", ["Handle", "Title"])
def test_variants_without_a_parent_column_stay_together(xlmason, shared):
    given(xlmason, [["SKU", shared, "Price"]], f"SKU,{shared},Price\nA,mug,1\nB,mug,2\nC,cup,3\n")
    xlmason("fill", "t.xlsx", "--from", "p.csv", "--yes", "-o", "up.xlsx")
    reject(xlmason, "B;Price is too low")
    xlmason(*FIX, "--mend", "1=4")
    assert stored(xlmason) == [["A", "mug", 1], ["B", "mug", 4]]


def test_a_source_in_another_currency_gives_no_mend(xlmason):
    given(xlmason, [["Vendor SKU", "Price EUR"]], "Vendor SKU,Price\nA,10\n")
    xlmason(
        "fill", "t.xlsx", "--from", "p.csv", "--yes", "--save-plan", "plan.json", "-o", "up.xlsx"
    )
    xlmason(*REPLAY, "--only-changes", status=4)
    reject(xlmason, "A;Price is too low")
    sell(xlmason, "Vendor SKU,Price\nA,$12\n")
    assert "is in $ now" in said(xlmason(*PLANNED, "--from", "p.csv", status=1))
