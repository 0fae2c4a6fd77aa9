"""A fill without a model: its questions on a terminal, their flags, and what is remembered."""

import json
import os
import pty
import shlex
import subprocess

import pytest
from conftest import BINARY, PROJECT
from model_server import call, play
from openpyxl import Workbook, load_workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

FILL = ("fill", "t.xlsx", "--from", "p.csv", "-o", "out.xlsx")


def given(xlmason, rows, products, lists=None, longest=None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.active.freeze_panes = f"A{len(rows) + 1}"
    rules = [("list", None, f'"{entries}"', column) for column, entries in (lists or {}).items()]
    rules += [("textLength", "lessThanOrEqual", str(n), c) for c, n in (longest or {}).items()]
    for kind, operator, formula, column in rules:
        cells = f"{column}{len(rows) + 1}:{column}99"
        rule = DataValidation(kind, formula, operator=operator, sqref=cells, showErrorMessage=True)
        book.active.add_data_validation(rule)
    book.save(xlmason.folder / "t.xlsx")
    (xlmason.folder / "p.csv").write_text(products)


def stored(xlmason, name="out.xlsx", top=2):
    sheet = load_workbook(xlmason.folder / name).active
    return [list(row) for row in sheet.iter_rows(min_row=top, values_only=True) if any(row)]


def converse(xlmason, *lines, command=FILL, status=0):
    """Types the lines and then the end of input, so that one question too many stops the job."""
    ours, theirs = pty.openpty()
    kept = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}
    env = {**kept, "HOME": str(xlmason.folder), "TERM": "dumb", "LANG": "C.UTF-8"}
    process = subprocess.Popen(
        [BINARY, *command], cwd=xlmason.folder, env=env, preexec_fn=lambda: os.login_tty(theirs)
    )
    os.close(theirs)
    os.write(ours, "".join(f"{line}\n" for line in lines).encode() + b"\x04")
    shown = b""
    with pytest.raises(OSError), open(ours, "rb", buffering=0) as terminal:
        while data := terminal.read(4096):
            shown += data
        raise OSError
    assert process.wait() == status, shown.decode()
    return shown.decode().replace("\r\n", "\n")


def printed_command(said):
    [line] = [
        line for line in said.splitlines() if line.startswith(("  xlmason fill", "  xlmason fix"))
    ]
    return shlex.split(line)[1:]


def assert_flags_do_the_same(xlmason, said, top=2):
    expected = stored(xlmason, top=top)
    (xlmason.folder / "out.xlsx").unlink()
    xlmason("matches", "--forget-all")
    xlmason(*printed_command(said))
    assert stored(xlmason, top=top) == expected


@pytest.fixture
def shop(xlmason):
    products = "Artikelnummer,Bezeichnung,Lagerbestand,xq\nA1,Tasse,4,Kiln\n"
    given(xlmason, [["Seller SKU", "Product name", "Stock", "Brand"]], products)


def test_off_a_terminal_a_guess_is_shown_and_not_stored(xlmason, shop):
    said = xlmason(*FILL, status=1).stderr
    assert "Bezeichnung" in said and "Tasse" in said
    assert not (xlmason.folder / "out.xlsx").exists()
    xlmason(*printed_command(said))
    assert stored(xlmason) == [["A1", "Tasse", 4, None]]


def test_a_program_gets_the_questions_as_an_event(xlmason, shop):
    events = [json.loads(line) for line in xlmason(*FILL, "--json", status=1).stdout.splitlines()]
    assert [question["kind"] for question in events[0]["questions"]] == ["proposals"]
    assert events[0]["columns"][1]["rule"] == "Bezeichnung" and not events[-1]["stored"]


def test_going_by_names_leaves_the_proposals_out_and_says_so(xlmason, shop):
    said = xlmason(*FILL, "--no-model", "--map", "A=Artikelnummer", "--set", "Brand=a=b").stdout
    assert stored(xlmason) == [["A1", None, None, "a=b"]] and "B ← Bezeichnung" in said


def test_corrections_and_going_back(xlmason, shop):
    said = converse(xlmason, "d=nope", "Stock=", "/back", "Brand=xq", 'B="It\'s: a=b"', "")
    assert "no source field named 'nope'" in said
    assert stored(xlmason) == [["A1", "It's: a=b", 4, "Kiln"]]
    assert_flags_do_the_same(xlmason, said)


def test_matches_are_remembered_only_after_a_stored_result(xlmason, shop):
    said = converse(xlmason, "Brand=xq", status=1)
    assert "Brand=xq" in printed_command(said) and xlmason("matches").stdout == ""
    converse(xlmason, "Brand=xq", "Stock=", "")
    assert {"Brand ← xq", "Stock ← not Lagerbestand"} < {*xlmason("matches").stdout.splitlines()}
    assert "xq (remembered)" in xlmason(*FILL, status=1).stderr
    xlmason(*FILL, "--yes")
    assert stored(xlmason) == [["A1", "Tasse", None, "Kiln"]]
    xlmason("matches", "--forget", "brand", "stock")
    xlmason(*FILL, "--yes")
    assert stored(xlmason) == [["A1", "Tasse", 4, None]]


def test_a_required_column_is_searched_and_each_value_is_asked_once(xlmason):
    shelves = ",".join([*(f"Shelf {n}" for n in range(12)), "Kitchen mugs"])
    lists = {"B": shelves, "C": "Matt,Gloss"}
    products = "SKU,Finish\nA1,x=y\nA2,x=y\nA3,shiny\nA4,Matt\n"
    given(
        xlmason, [["SKU", "Aisle", "Finish"], ["Optional", "Required", "Optional"]], products, lists
    )
    said = converse(xlmason, "mug", "a", "a", "gloss")
    assert said.count("is not in its list") == 2
    assert [row[1:] for row in stored(xlmason, top=3)] == [
        ["Kitchen mugs", finish] for finish in ("Matt", "Matt", "Gloss", "Matt")
    ]
    assert "shiny → Gloss" in xlmason("matches").stdout
    assert_flags_do_the_same(xlmason, said, top=3)


def test_a_price_in_another_currency_is_never_passed_on_unasked(xlmason):
    given(xlmason, [["SKU", "Price (EUR)"]], "SKU,Price (USD)\nA1,10.50\n")
    assert "--rate" in xlmason(*FILL, "--yes", status=1).stderr
    said = converse(xlmason, "lots", "0,9", "")
    assert stored(xlmason) == [["A1", 9.45]]
    assert_flags_do_the_same(xlmason, said)


def test_a_unit_a_decimal_mark_and_a_default_are_asked_for(xlmason):
    rows = [["SKU", "Weight (g)", "Brand"], ["Optional", "Required", "Required"]]
    given(xlmason, rows, "SKU;Gewicht;Brand\nA1;1,250;Kiln\nA2;2;\n")
    said = converse(xlmason, "kg", "", "b", "Own make")
    assert stored(xlmason, top=3) == [["A1", 1250, "Kiln"], ["A2", 2000, "Own make"]]
    assert_flags_do_the_same(xlmason, said, top=3)


def test_a_pattern_feeds_a_column_from_several_fields(xlmason):
    given(xlmason, [["SKU", "Title"]], "SKU,Maker,Name\nA1,Kiln,Mug\n")
    assert "'Nmae'" in xlmason(*FILL, "--map", "Title={Maker} {Nmae}", status=2).stderr
    xlmason(*FILL, "--map", "Title={Maker} {Name}")
    assert stored(xlmason) == [["A1", "Kiln Mug"]]
    xlmason(*FILL, "--map", "Title={Name}!")
    assert stored(xlmason) == [["A1", "Mug!"]]


def test_codes_that_a_spreadsheet_has_cut_hold_back_only_their_products(xlmason):
    given(xlmason, [["SKU", "EAN"]], "SKU,EAN\nA1,4006381333931\nA2,4.00638E+12\n")
    said = converse(xlmason, "a", "a")
    assert "cut the digits" in said and "--read-as EAN=text" in said
    assert stored(xlmason) == [["A1", "4006381333931"]]


def test_long_text_is_shortened_when_asked(xlmason):
    rows = [["SKU", "Title"], ["Your own code for this product.", "At most 12 characters."]]
    given(xlmason, rows, "SKU,Title\nA1,A large blue mug\n")
    assert "--shorten Title=12" in xlmason(*FILL, status=1).stderr
    converse(xlmason, "a")
    assert stored(xlmason, top=3) == [["A1", "A large blue"]]


def test_the_example_export_needs_three_answers(xlmason):
    files = [PROJECT / "examples" / name for name in ("template.xlsx", "shop-export.csv")]
    converse(
        xlmason, "", "a", "a", command=("fill", files[0], "--from", files[1], "-o", "out.xlsx")
    )
    rows = stored(xlmason, top=7)
    assert len(rows) == 9 and rows[6][:5] == [
        "AC-KN-207", "Fellside wool jumper", "Aldercroft", "Clothing", "Knitwear"
    ]  # fmt: skip
    assert rows[6][6:12] == ["Grey", "M", "New", 74, 19, 460]


def test_a_second_languages_labels_count_as_names(xlmason):
    rows = [["Code", "Zork", "Quux"], ["Código", "Zorco", "Cuux"], ["Required"] + ["Optional"] * 2]
    given(xlmason, rows, "Código,Cuux\nA1,b\n")
    xlmason(*FILL)
    assert stored(xlmason, top=4) == [["A1", None, "b"]]


def test_an_acceptance_covers_one_column(xlmason):
    lists = dict.fromkeys("BC", "Matt,Gloss")
    given(xlmason, [["SKU", "Top", "Base"]], "SKU,Top,Base\nA1,odd,odder\n", lists)
    xlmason(*FILL, "--accept", "not_in_list", status=1)
    assert "odder" in xlmason(*FILL, "--accept", "not_in_list:Top", status=1).stderr
    xlmason(*FILL, "--accept", "not_in_list:Top", "not_in_list:C")

    xlmason.tool(
        "fill_xlsx_template",
        template_path="t.xlsx",
        output_path="d.xlsx",
        source="p.csv",
        proposal=True,
    )
    accept = {"code": "not_in_list", "reason": "It is new."}

    def blocked(*entries):
        answer = xlmason.tool("store_workbook", path="d.xlsx", accept=entries)
        return [blocker["column"] for blocker in answer["blockers"]]

    assert blocked() == blocked(accept) == ["B", "C"]
    assert blocked({**accept, "column": "B"}) == ["C"]
    assert blocked(accept, accept) == []


@pytest.fixture
def families(xlmason):
    products = (
        "Parent SKU,SKU,Title,Finish\nP,P-1,Mug,Matt\nQ,007,Jug,Matt\nP,P-2,Mug,odd\nR,R-1,,Gloss\n"
    )
    rows = [["SKU", "Title", "Finish"], ["Required", "Required", "Optional"]]
    given(xlmason, rows, products, {"C": "Matt,Gloss"})


def test_ready_only_holds_back_whole_families_and_takes_them_back(xlmason, families):
    report = xlmason(*FILL, "--ready-only").stdout
    assert "out-todo.xlsx" in report and "'Jug'" in report and "'Mug'" not in report
    assert stored(xlmason, top=3) == [["007", "Jug", "Matt"]]
    book = load_workbook(xlmason.folder / "out-todo.xlsx")
    sheet = book.active
    assert [cell.value for cell in sheet["A"][2:]] == ["P-1", "P-2", "R-1"]
    marked = [c for row in sheet["A3:C5"] for c in row if c.fill.fgColor.rgb.endswith("FFC7CE")]
    assert [cell.coordinate for cell in marked] == ["C4", "B5"] and all(c.comment for c in marked)
    assert "Finish" in sheet["D4"].value and "variant" in sheet["D3"].value
    assert sheet.data_validations.dataValidation[0].formula1 == '"Matt,Gloss"'

    again = ("fill", "t.xlsx", "--from", "out-todo.xlsx", "-o", "rest.xlsx")
    sheet["B5"] = "Bowl"
    book.save(xlmason.folder / "out-todo.xlsx")
    xlmason(*again, "--ready-only")
    assert stored(xlmason, "rest.xlsx", top=3) == [["R-1", "Bowl", "Gloss"]]
    sheet["C4"] = "Gloss"
    book.save(xlmason.folder / "out-todo.xlsx")
    xlmason(*again)
    assert stored(xlmason, "rest.xlsx", top=3) == [
        ["P-1", "Mug", "Matt"], ["P-2", "Mug", "Gloss"], ["R-1", "Bowl", "Gloss"]
    ]  # fmt: skip


def test_setting_products_aside_settles_only_its_own_question(xlmason, families):
    said = converse(xlmason, "a", "Gloss")
    assert "1 of 4 row(s) then go to a to-do workbook" in said
    assert [row[0] for row in stored(xlmason, top=3)] == ["P-1", "007", "P-2"]
    assert "The faults: B (Title) in 1 row(s)." in " ".join(said.split())
    assert_flags_do_the_same(xlmason, said, top=3)


def test_one_value_is_set_aside_and_the_next_is_still_asked_for(xlmason):
    given(xlmason, [["SKU", "Finish"]], "SKU,Finish\nA1,odd\nA2,queer\n", {"B": "Matt,Gloss"})
    said = converse(xlmason, "Set aside the products with this value", "Matt")
    assert stored(xlmason) == [["A2", "Matt"]] and "such as 'A2'" in said


def test_answers_outlive_a_fill_in_which_no_product_passes(xlmason):
    given(xlmason, [["SKU", "Title", "Brand"]], "SKU,Title\nA1,Teapot\n", longest={"B": 3})
    said = converse(xlmason, 'Brand="Kiln"', "Set those products aside", status=1)
    assert "no product passes" in said and printed_command(said)[-2:] == ["--set", "Brand=Kiln"]


def test_a_wrong_value_is_typed_anew_in_the_sources_unit(xlmason):
    rows = [["SKU", "Weight (kg)"], ["Required", "Must be greater than 0"]]
    given(xlmason, rows, "SKU,Weight (g)\nA1,0.0\nA2,1500\n")
    said = converse(xlmason, "", "250")
    assert stored(xlmason, top=3) == [["A1", 0.25], ["A2", 1.5]]
    assert_flags_do_the_same(xlmason, said, top=3)


def test_earlier_products_can_be_updated_from_the_terminal(xlmason):
    given(xlmason, [["SKU", "Title", "Stock"]], "SKU,Title,Stock\nK-17,Mug,1\nK-23,Jug,2\n")
    xlmason(*FILL)
    (xlmason.folder / "out.xlsx").replace(xlmason.folder / "t.xlsx")
    (xlmason.folder / "p.csv").write_text("SKU,Stock\nK-23,9\n")
    said = converse(xlmason, "c", "/back", "Update them")
    assert stored(xlmason) == [["K-17", "Mug", 1], ["K-23", "Jug", 9]]
    assert_flags_do_the_same(xlmason, said)


def test_an_update_goes_by_the_sku_that_names_one_product(xlmason):
    labels = ["Supplier SKU", "SKU", "Stock"]
    given(xlmason, [labels], "Supplier SKU,SKU,Stock\nS-17,K-17,1\nS-23,K-23,2\n")
    xlmason(*FILL, "--yes")
    (xlmason.folder / "out.xlsx").replace(xlmason.folder / "t.xlsx")
    (xlmason.folder / "p.csv").write_text("Supplier SKU,SKU,Stock\nS-17,K-23,9\n")
    converse(xlmason, "Update them")
    assert stored(xlmason) == [["S-17", "K-17", 1], ["S-17", "K-23", 9]]


def test_each_value_is_offered_the_list_of_its_own_row(xlmason):
    given(xlmason, [["SKU", "Finish"]], "SKU,Finish\nA,Matt\nB,Oak\n")
    book = load_workbook(xlmason.folder / "t.xlsx")
    for cells, entries in (("B2", '"Matt,Gloss"'), ("B3:B99", '"Oak,Teak"')):
        rule = DataValidation("list", entries, sqref=cells, showErrorMessage=True)
        book.active.add_data_validation(rule)
    book.save(xlmason.folder / "t.xlsx")
    xlmason(*FILL, "--yes", "--save-plan", "plan.json")
    (xlmason.folder / "p.csv").write_text("SKU,Finish\nA,shiny\nB,wood\n")
    [question] = play(xlmason, command=(*FILL, "--plan", "plan.json")).named("question")
    assert "Oak | Teak" in question["text"].split("'wood'")[1]


def test_a_list_of_options_is_not_stored_as_one_unasked(xlmason):
    given(xlmason, [["Title", "Size"]], 'Title,Size\nCap,"S,M"\nHat,"M, L"\nBag,XL\n')
    assert "--expand Size" in xlmason(*FILL, "--yes", status=1).stderr
    xlmason(*FILL, "--keep-whole", "Size")
    assert stored(xlmason)[0] == ["Cap", "S,M"]
    said = converse(xlmason, "a", command=(*FILL, "--save-plan", "plan.json"))
    rows = [["Cap", "S"], ["Cap", "M"], ["Hat", "M"], ["Hat", "L"], ["Bag", "XL"]]
    assert stored(xlmason) == rows
    assert_flags_do_the_same(xlmason, said)
    xlmason(*FILL, "--plan", "plan.json")
    assert stored(xlmason) == rows


@pytest.mark.parametrize(("size", "status"), [("2,5x3,6", 0), ("Big, wide", 0), ("38,39,40", 1)])
def test_not_every_comma_parts_options(xlmason, size, status):
    given(xlmason, [["Title", "Size"]], f'Title,Size\nCap,"{size}"\nHat,M\nBag,XL\n')
    xlmason(*FILL, "--yes", status=status)


def test_line_breaks_that_an_export_spells_out_are_not_written(xlmason):
    products = "SKU,Description\nA1,<p>Soft.</p>\\n<p>Warm.</p>\nA2,<p>See C:\\new</p>\n"
    given(xlmason, [["SKU", "Description"]], products)
    xlmason(*FILL, "--yes")
    assert [row[1].split() for row in stored(xlmason)] == [["Soft.", "Warm."], ["See", "C:\\new"]]


def test_a_warning_that_was_cut_off_is_not_accepted_unseen(xlmason):
    labels = [f"Trait {n}*" for n in range(150)]
    given(xlmason, [["SKU", *labels]], "SKU\nA1\n")
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx"}
    xlmason.tool("fill_xlsx_template", **paths, source="p.csv", mapping={"A": "SKU"})
    letters = [get_column_letter(n + 2) for n in range(len(labels))]
    accept = [{"code": "missing_required", "column": c, "reason": "Unknown."} for c in letters]
    seen = []
    while not (answer := xlmason.tool("store_workbook", path="d.xlsx", accept=accept))["stored"]:
        seen += [blocker["column"] for blocker in answer["blockers"] if "column" in blocker]
        assert len(seen) <= len(letters)
    assert seen == letters


def test_a_search_that_finds_nothing_shows_the_list(xlmason):
    shelves = ",".join(f"Shelf {n}" for n in range(20))
    given(xlmason, [["SKU", "Aisle"], ["Optional", "Required"]], "SKU\nA1\n", {"B": shelves})
    assert "The list begins" in converse(xlmason, "crockery", "b")
    assert stored(xlmason, top=3) == [["A1", "Shelf 1"]]


def test_the_column_that_decides_what_is_required_is_asked_for_first(xlmason):
    labels = ["SKU", "Voltage", "Fabric", "Kind"]
    given(xlmason, [labels], "SKU\nA1\n", {"D": "Lamp,Shirt"})
    book = load_workbook(xlmason.folder / "t.xlsx")
    red, grey = (PatternFill("solid", bgColor=colour) for colour in ("FF0000", "BBBBBB"))
    for column, kind, other in ("B", "Lamp", "Shirt"), ("C", "Shirt", "Lamp"):
        for formula, fill in (f'AND($D2="{kind}",{column}2="")', red), (f'$D2="{other}"', grey):
            rule = FormulaRule([formula], fill=fill)
            book.active.conditional_formatting.add(f"{column}2:{column}99", rule)
    guide = book.create_sheet("Fields")
    for row in [["Field", "Required"], *([label, "Yes"] for label in labels)]:
        guide.append(row)
    book.save(xlmason.folder / "t.xlsx")

    def asked(*flags):
        event = json.loads(xlmason(*FILL, "--json", *flags, status=1).stdout.splitlines()[0])
        return [question["column"] for question in event["questions"]]

    assert asked() == ["D"]
    assert asked("--set", "Kind=Shirt") == ["C"]
    assert asked("--accept", "missing_required:Kind") == ["B", "C"]


def test_the_report_folds_what_repeats(xlmason):
    labels = ["SKU", "Image 1", "Image 2", "Image 3", "Hue*", "Grain*", "Glaze", "Rim"]
    urls = ",".join(f"https://shop.test/{n}.jpg" for n in range(3))
    given(xlmason, [labels], f'SKU,Images\nA1,"{urls}"\n')
    flags = ["--set", "Glaze=", "--set", "Rim=", "--save-plan", "plan.json"]
    flags += ["--accept", "missing_required:E", "--accept", "missing_required:F"]
    said = xlmason(*FILL, "--yes", *flags).stdout
    assert "B (Image 1) to D ← Images, items 1 to 3" in said
    assert "Always empty: G (Glaze), H (Rim)" in said
    assert said.count("Accepted") == 1 and "empty in 2 columns: E, F" in said


def test_a_replay_credits_no_model(xlmason, shop):
    xlmason(*FILL, "--yes", "--set", "Brand=Kiln", "--save-plan", "plan.json")
    said = xlmason(*FILL, "--plan", "plan.json").stdout
    assert "a constant: 'Kiln' [from the plan]" in said and "model" not in said


def test_a_text_template_gets_a_to_do_workbook_too(xlmason):
    (xlmason.folder / "t.csv").write_text("SKU,Price\n")
    (xlmason.folder / "p.csv").write_text("SKU,Price\nA1,9.50\nA2,ask\nA3,4\n")
    xlmason("fill", "t.csv", "--from", "p.csv", "--ready-only", "-o", "out.csv")
    assert (xlmason.folder / "out.csv").read_text() == "SKU,Price\nA1,9.50\nA3,4\n"
    xlmason("fill", "t.csv", "--from", "out-todo.xlsx", "--translate", "Price:ask=7", "-o", "b.csv")
    assert (xlmason.folder / "b.csv").read_text() == "SKU,Price\nA2,7\n"


def test_the_users_word_holds_against_a_model(xlmason, families):
    mapping = {"A": "SKU", "Title": {"value": "Made up"}, "C": "Finish"}
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx"}
    by_hand = call("fill_xlsx_template", **paths, columns=["A"], rows=[["x"]])
    mapped = call("fill_xlsx_template", **paths, source="p.csv", mapping=mapping)
    store = call("store_workbook", path="d.xlsx")
    command = (*FILL, "--map", "B=Title", "--set", "Finish=Gloss", "--ready-only")
    played = play(xlmason, by_hand, mapped, store, store, command=command, status=0)
    assert "the user chose" in played.named("result")[0]["text"]
    assert [row[1:] for row in stored(xlmason, top=3)] == [
        [t, "Gloss"] for t in ("Mug", "Jug", "Mug")
    ]


def test_a_call_gives_only_its_differences_from_the_proposal(xlmason, shop):
    mapping = {"Stock": None, "D": "xq", "B": {"table": {"Tasse": "Mug"}}}
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx", "source": "p.csv"}
    xlmason.tool("fill_xlsx_template", **paths, proposal=True, mapping=mapping)
    assert stored(xlmason, "d.xlsx") == [["A1", "Mug", None, "Kiln"]]


def test_dropped_records_are_counted(xlmason):
    given(xlmason, [["SKU", "Stock"]], "sku,live\nA1,1\nA2,0\nA3,1\n")
    (xlmason.folder / "s.csv").write_text("sku,qty\nA1,5\nZ9,1\n")
    answer = xlmason.tool(
        "fill_xlsx_template",
        template_path="t.xlsx",
        output_path="d.xlsx",
        source="p.csv",
        mapping={"A": "sku", "B": "qty"},
        where="live == 1",
        join=[{"source": "s.csv", "key": "sku"}],
    )
    counts = ("records_dropped_by_where", "records_without_a_join", "records_dropped_by_join")
    assert [answer[name] for name in ("records_read", *counts)] == [3, 1, 1, 1]


def test_an_update_adds_only_whole_products(xlmason):
    (xlmason.folder / "t.csv").write_text("SKU,Title,Price\nP1,Lamp,10\nP2,Shade,20\n")
    (xlmason.folder / "p.csv").write_text(
        "SKU,Title,Price\nP1,,11\np2,Shade,21\nP8,Bulb,2\nP9,,5\n"
    )
    update = ("fill", "t.csv", "--from", "p.csv", "--key", "SKU", "-o", "out.csv")
    assert "'p2', 'P9'" in xlmason(*update, status=1).stderr
    assert "'P8'" in xlmason(*update, "--accept", "source_gap").stdout
    rows = (xlmason.folder / "out.csv").read_text().split()
    assert rows[1:] == ["P1,Lamp,11", "P2,Shade,20", "P8,Bulb,2"]


def test_a_first_version_plan_sees_the_rows_as_they_are(xlmason):
    products = "Handle,Title,SKU,Image\nmug,Mug,A1,a.jpg\nmug,,A2,b.jpg\nmug,,,c.jpg\n"
    given(xlmason, [["First", "Second"]], products)
    sheets = [{"source": "p.csv", "mapping": {"A": "Title", "B": "Image"}}]
    for version, count in ((1, 3), (2, 2)):
        plan = {"format": "xlmason-plan", "version": version, "sheets": sheets}
        (xlmason.folder / "plan.json").write_text(json.dumps(plan))
        xlmason(*FILL, "--plan", "plan.json")
        assert len(stored(xlmason)) == count


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--yes --max-turns 3", "--max-turns"),
        ("--note Hello", "no model is set up"),
        ("--map Nowhere=xq", "Nowhere"),
        ("--map Brand=xq --set D=x", "twice"),
        ("--translate Brand:a=b", "no field feeds"),
        ("--unit Stock=kg", "no unit"),
        ("--accept nonsense", "nonsense"),
        ("--sheet Sheet --sheet Other", "twice"),
        ("--key A --existing keep", "--existing"),
    ],
)
def test_an_option_is_never_ignored(xlmason, shop, flags, named):
    assert named in xlmason(*FILL, *flags.split(), status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        {"columns": ["A"], "rows": [["x"]], "where": "true"},
        {"source": "p.csv", "mapping": {"A": "xq"}, "columns": ["B"]},
        {"source": "p.csv", "mapping": {"A": "xq"}, "key": "A", "existing": "keep"},
        {"source": "p.csv", "mapping": {"A": "xq"}, "group": {"skip": 1}},
    ],
)
def test_an_argument_is_never_ignored(xlmason, shop, arguments):
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx"}
    assert list(arguments)[-1] in xlmason.tool("fill_xlsx_template", **paths, **arguments)["error"]


def test_a_default_that_is_only_a_prompt_is_an_empty_cell(xlmason):
    lists = dict.fromkeys("BCD", "Matt,Gloss")
    given(xlmason, [["SKU", "Top*", "Base", "Rim"]], "SKU\nA1\n", lists)
    book = load_workbook(xlmason.folder / "t.xlsx")
    for _ in range(30):
        book.active.append([None, "Bitte wählen", "Bitte wählen", "Matt"])
    book.save(xlmason.folder / "t.xlsx")
    events = xlmason(*FILL, "--json", status=1).stdout.splitlines()
    asked = [(q["kind"], q["column"]) for q in json.loads(events[0])["questions"]]
    assert asked == [("required", "B"), ("default", "D")]
    converse(xlmason, "gloss", "a")
    assert stored(xlmason)[0] == ["A1", "Gloss", "Bitte wählen", "Matt"]


def test_answers_are_kept_in_a_plan_and_amend_one(xlmason):
    given(xlmason, [["SKU", "Finish", "Brand"]], "SKU,Finish\nA1,dull\n", {"B": "Matt,Gloss"})
    flags = "--translate Finish:dull=Matt --set Brand=Kiln --save-plan plan.json"
    xlmason(*FILL, *flags.split(), "--rule", "SKU=max 2 characters")
    (xlmason.folder / "p.csv").write_text("SKU,Finish\nB1,dull\nB2,shiny\nB333,dull\n")
    assert "shiny" in xlmason(*FILL, "--plan", "plan.json", status=1).stderr
    xlmason(*FILL, "--plan", "plan.json", "--translate", "B:shiny=Gloss", "--ready-only")
    assert stored(xlmason) == [["B1", "Matt", "Kiln"], ["B2", "Gloss", "Kiln"]]


def test_several_sources_each_take_the_answers_that_suit_them(xlmason):
    given(xlmason, [["SKU", "Zork*"]], "SKU,xq\nA1,one\nA2,\n")
    (xlmason.folder / "q.csv").write_text("SKU,zy\nB1,\nB2,two\n")
    xlmason(*FILL, "--from", "q.csv", "--map", "B=xq", "--map", "B=zy", "--ready-only")
    assert stored(xlmason) == [["A1", "one"], ["B2", "two"]]
    assert [row[0] for row in stored(xlmason, "out-todo.xlsx")] == ["A2", "B1"]


@pytest.mark.parametrize("field", ["Stock", "xq"])
def test_a_listings_stock_is_not_multiplied_unseen(xlmason, field):
    given(xlmason, [["Title", "Size", "Stock"]], f'Title,Size,{field}\nCap,"S,M",8\nHat,"M,L",0\n')
    command = (*FILL, "--expand", "Size", "--map", f"Stock={field}")
    assert "in 1 listing(s) every variant repeats" in xlmason(*command, status=1).stderr
    xlmason(*command, "--accept", "source_conflict:Stock")
    assert [row[2] for row in stored(xlmason)] == [8, 8, 0, 0]


def test_a_listings_stock_can_be_typed_for_each_variant(xlmason):
    given(xlmason, [["Title", "Size", "Stock"]], 'Title,Size,Stock\nCap,"S,M",8\n')
    converse(xlmason, "a", "4")
    assert stored(xlmason) == [["Cap", "S", 4], ["Cap", "M", 4]]


def test_a_listings_skus_go_to_the_variants_that_they_name(xlmason):
    labels = [["Size", "Colour", "SKU"]]
    command = (*FILL, "--expand", "Size", "--expand", "Colour")
    products = 'Size,Colour,SKU\n"L,XL",Red,"C-XL,C-L"\nS,"Red,Tan","h_tan,h_red"\n'
    given(xlmason, labels, products)
    xlmason(*command)
    assert [row[2] for row in stored(xlmason)] == ["C-L", "C-XL", "h_red", "h_tan"]
    given(xlmason, labels, 'Size,Colour,SKU\n"L,XL",Red,"C-7,C-8"\n')
    assert "which code is whose" in xlmason(*command, status=1).stderr


def test_the_question_says_why_a_column_is_required(xlmason):
    given(xlmason, [["SKU", "Brand*"]], "SKU\nA1\n")
    assert "required (an asterisk in the label)" in xlmason(*FILL, status=1).stderr


def test_an_update_names_its_products(xlmason):
    given(xlmason, [["SKU", "Title", "Stock"]], "SKU,Title,Stock\nK-17,Mug,1\nK-23,Jug,2\n")
    xlmason(*FILL)
    (xlmason.folder / "out.xlsx").replace(xlmason.folder / "t.xlsx")
    (xlmason.folder / "p.csv").write_text("SKU,Stock\nK-23,-9\n")
    assert "'-9' in K-23" in xlmason(*FILL, "--key", "SKU", status=1).stderr


def test_rows_past_the_validations_are_no_columns_fault(xlmason):
    products = "Finish,SKU\n" + "".join(f"Matt,K-{n}\n" for n in range(120))
    given(xlmason, [["Finish", "SKU"]], products, {"A": "Matt,Gloss"})
    event = json.loads(xlmason(*FILL, "--json", status=1).stdout.splitlines()[0])
    assert [question.get("column") for question in event["questions"]] == [None]
    xlmason(*FILL, "--accept", "beyond_rules")
