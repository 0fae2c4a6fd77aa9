"""The store gate: what blocks, and what lets it through."""

import json

import pytest
from model_server import BUILD, ModelServer, call, play
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from test_jobs import on_terminal


@pytest.fixture(autouse=True)
def template(xlmason):
    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Items", "A3"
    sheet.append(["SKU", "Colour"])
    sheet.append(["Required", None])
    sheet.add_data_validation(DataValidation("list", formula1="Lists!$A$1:$B$1", sqref="B3:B99"))
    book.create_sheet("Videos").append(["SKU", "Link"])
    lists = book.create_sheet("Lists")
    lists.append(["Red", "Blue", "=1/0"])
    lists.sheet_state = "hidden"
    book.save(xlmason.folder / "t.xlsx")


def fill(xlmason, *rows, **more):
    fixed = {"template_path": "t.xlsx", "output_path": "d.xlsx", "sheet_name": "Items"}
    return xlmason.tool("fill_xlsx_template", **fixed | more, columns=["A", "B"], rows=rows)


def store(xlmason, *accepted, **more):
    accept = [{"code": code, "reason": "It is meant."} for code in accepted]
    fixed = {"path": "d.xlsx", "output_path": "o.xlsx", "accept": accept}
    answer = xlmason.tool("store_workbook", **fixed | more)
    assert answer["stored"] == (xlmason.folder / "o.xlsx").exists() != bool(answer["blockers"])
    return answer


def codes(answer):
    return {blocker["code"] for blocker in answer["blockers"]}


def by_hand(xlmason, change, row=("a", "Red")):
    book = load_workbook(xlmason.folder / "t.xlsx")
    book["Items"].append(row)
    change(book)
    book.save(xlmason.folder / "d.xlsx")
    return store(xlmason, template_path="t.xlsx")


def test_a_clean_draft_is_stored_despite_the_templates_own_faults(xlmason):
    fill(xlmason, ["a", "red"])
    assert "written by the model" in str(store(xlmason)["report"])
    assert load_workbook(xlmason.folder / "o.xlsx")["Items"]["B3"].value == "Red"


def test_a_warning_is_accepted_only_after_a_refusal_showed_it(xlmason):
    fill(xlmason, ["a", "Pink"])
    assert codes(store(xlmason, "not_in_list")) == {"not_in_list"}
    assert not store(xlmason, accept=[{"code": "not_in_list", "reason": " "}])["stored"]
    assert "Reason: It is meant." in str(store(xlmason, "not_in_list")["report"])


def test_a_warning_that_changed_must_be_shown_again(xlmason):
    by_hand(xlmason, lambda book: None, ("a", "Pink"))
    book = load_workbook(xlmason.folder / "d.xlsx")
    book["Items"].append(["b", "Teal"])
    book.save(xlmason.folder / "d.xlsx")
    assert not store(xlmason, "not_in_list", template_path="t.xlsx")["stored"]


def test_only_the_user_moves_the_data_start(xlmason):
    fill(xlmason, ["Required", "Red"], data_start_row=2)
    for _ in range(2):
        assert codes(store(xlmason, "in_header_band")) == {"in_header_band"}
    store(xlmason, data_start_row=2)
    assert store(xlmason, "examples_left", data_start_row=2)["stored"]


def test_declarations_reach_a_later_process_and_a_second_sheet(xlmason):
    fill(xlmason, ["a", ""], required=["Colour"])
    fill(xlmason, ["a", "https://v.test/1"], template_path="d.xlsx", sheet_name="Videos")
    assert codes(store(xlmason)) == {"missing_required"}
    store(xlmason, "missing_required")
    book = load_workbook(xlmason.folder / "o.xlsx")
    assert (book["Items"]["A3"].value, book["Videos"]["B2"].value) == ("a", "https://v.test/1")


def test_a_draft_made_another_way_meets_the_same_checks(xlmason):
    assert codes(by_hand(xlmason, lambda book: None, ("a", "Pink"))) == {"not_in_list"}
    assert by_hand(xlmason, lambda book: None)["stored"]


DAMAGE = {
    "a list": lambda book: book["Lists"].cell(1, 2, "Pink"),
    "a validation": lambda book: book["Items"].data_validations.dataValidation.clear(),
    "a sheet": lambda book: book.remove(book["Videos"]),
    "the pane": lambda book: setattr(book["Items"], "freeze_panes", None),
    "a header's look": lambda book: setattr(book["Items"]["A1"], "font", Font(bold=True)),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_outside_the_rows(xlmason, name):
    assert "template_damaged" in codes(by_hand(xlmason, DAMAGE[name]))


def test_the_template_itself_is_no_result_and_no_destination(xlmason):
    assert codes(store(xlmason, path="t.xlsx", template_path="t.xlsx")) == {"no_change"}
    fill(xlmason, ["a", "Red"])
    answer = xlmason.tool("store_workbook", path="d.xlsx", output_path="t.xlsx")
    assert "template itself" in answer["error"]


def test_an_expectation_shows_both_sides(xlmason):
    fill(xlmason, ["a", "Red"])
    [blocker] = store(xlmason, expect=['A3="a"', "COUNTA(Items!A3:A9)=2"])["blockers"]
    assert blocker["code"] == "expect_failed" and "left side is 1" in blocker["message"]
    assert codes(store(xlmason, expect=["SUM("])) == {"expect_failed"}


@pytest.mark.parametrize("command", ["echo OK; exit 1", "echo BROKEN", "echo NOT OK"])
def test_a_validator_must_succeed_and_say_ok(xlmason, command):
    fill(xlmason, ["a", "Red"])
    assert codes(store(xlmason, "validator_failed", validator=command)) == {"validator_failed"}
    assert store(xlmason, validator="test -f d.xlsx && echo OK")["stored"]


def test_an_edit_reports_its_differences(xlmason):
    book = load_workbook(xlmason.folder / "t.xlsx")
    book["Videos"]["C1"] = "Length"
    book.save(xlmason.folder / "d.xlsx")
    assert "Videos!C1" in str(store(xlmason, original_path="t.xlsx")["report"])


def last_answer(played, turn):
    return json.loads(played.server.history(turn)[-1]["content"])


@pytest.mark.parametrize(
    "proof",
    [{}, {"expect": ["1=1"]}, {"expect": ["SUM(S!A1:A2)=S!A3"]}, {"validator": "echo OK"}],
)
def test_a_make_job_needs_a_proof_that_an_empty_workbook_fails(xlmason, proof):
    played = play(xlmason, BUILD, call("store_workbook", path="d.xlsx", **proof))
    assert "unproven" in codes(last_answer(played, 2))


FILL = ("fill", "t.xlsx", "--from", "p.csv", "-o", "o.xlsx")
TOO_HIGH = call(
    "fill_xlsx_template",
    template_path="t.xlsx",
    output_path="d.xlsx",
    sheet_name="Items",
    data_start_row=2,
    columns=["B"],
    rows=[["Red"]],
)


def test_a_model_cannot_move_the_start_or_choose_the_template(xlmason):
    (xlmason.folder / "p.csv").write_text("colour\nRed\n")
    cheat = call("store_workbook", path="d.xlsx", template_path="d.xlsx", data_start_row=2)
    assert "in_header_band" in codes(last_answer(play(xlmason, TOO_HIGH, cheat, command=FILL), 2))
    moved = play(xlmason, TOO_HIGH, cheat, command=(*FILL, "--data-start-row", "2"))
    assert "in_header_band" not in codes(last_answer(moved, 2))


@pytest.mark.parametrize(("typed", "blocked"), [(b"2\n", False), (b"\n", True)])
def test_the_user_is_asked_about_the_start_on_a_terminal(xlmason, typed, blocked):
    (xlmason.folder / "p.csv").write_text("colour\nRed\n")
    with ModelServer(TOO_HIGH, call("store_workbook", path="d.xlsx")) as server:
        _, shown = on_terminal(xlmason, server, *FILL, typed=typed)
    assert "seems to be part of its header" in " ".join(shown.split())
    assert ("in_header_band" in server.history(2)[-1]["content"]) == blocked
