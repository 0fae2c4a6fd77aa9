"""`ask` answers with figures that the engine calculates, and a job ends with the model's word."""

import datetime
import json

import pytest
from model_server import BUILD, STORE, ModelServer, Turn, call, play
from openpyxl import Workbook

ASK = ("ask", "b.xlsx", "Why did margin fall below 30% in March?")
GOOD = "It fell to {='P&L'!C4}."


@pytest.fixture(autouse=True)
def book(xlmason):
    book = Workbook()
    sheet = book.active
    sheet.title = "P&L"
    sheet.append(["FY26 line", datetime.date(2026, 2, 1), datetime.date(2026, 3, 1)])
    sheet.append(["Revenue", 1000, 1100])
    sheet.append(["Freight for Depot 7", 600, 1825.5])
    sheet.append(["Margin", "=1-B3/B2", "=1-825/C2"])
    sheet["B4"].number_format = sheet["C4"].number_format = "0.0%"
    book.create_sheet("数据").append(["a|b}", 3])
    book.save(xlmason.folder / "b.xlsx")
    return xlmason.folder / "b.xlsx"


def ask(xlmason, *script, status=0):
    steps = [Turn(text=step) if isinstance(step, str) else step for step in script]
    return play(xlmason, *steps, command=ASK, status=status)


def test_the_answer_lists_its_formulas_and_changes_nothing(xlmason, book):
    before = book.read_bytes()
    rise = "='P&L'!C3-'P&L'!B3"
    answer = f"Margin fell to {{='P&L'!C4}}: freight ('P&L'!C3) rose by {{{rise}|$#,##0.00}}."
    steps = call("calculate", path="b.xlsx", formulas=[rise]), Turn(text=answer)
    with ModelServer(*steps) as server:
        done = xlmason(*ASK, env=server.env)
    assert done.stdout.splitlines() == [
        "Margin fell to 25.0%: freight ('P&L'!C3) rose by $1,225.50.",
        "",
        "      25.0%  ='P&L'!C4",
        f"  $1,225.50  {rise}",
    ]
    assert "Margin fell" not in done.stderr
    assert book.read_bytes() == before
    assert [path.name for path in xlmason.folder.glob("[!.]*")] == ["b.xlsx"]
    [transcript] = xlmason.folder.glob(".local/state/xlmason/jobs/*/*")
    assert "Margin" not in transcript.read_text()


@pytest.mark.parametrize(
    ("answer", "objection"),
    [
        ("It fell to 25% ('P&L'!C4).", "typed the figure 25;"),
        ("'P&L'!C3 rose by $1,225.50.", "typed the figure $1,225.50;"),
        ("'P&L'!C3 rose by USD1200, or 1.2k.", "typed the figure 1.2k;"),
        ("'P&L'!C3 rose in 2019.", "typed the figure 2019;"),
        ("'P&L'!C3 rose 3 times, by 7.", "typed the figure 7;"),
        ("数据!B1 是２５。", "typed the figure ２５;"),
        ("It rose by {=1825.5-600}.", "does not depend on the workbook"),
        ("It rose by {=42+0*'P&L'!B2}.", "does not depend on the workbook"),
        ("It rose by {='P&L'!B2|\"42\"}.", "no digit but 0"),
        ("It is {=C4}.", "name the sheet of C4"),
        ("It is {='P&L'!B2/0}.", "gives #DIV/0!"),
        ("It is {='P&L'!B2:C2}.", "several values"),
        ("It is {='P&L'!F9}.", "gives nothing"),
        ("It is {='P&L'!C4.", "closing }"),
        ("See Costs!B2.", "names no sheet"),
        ("See 'P&L'!Z99.", "outside the cells"),
        ("Let me look.", "cites no cell"),
        ("It rose by {='P&L'!B2-'P&L'!C2}.", "It rose by -100."),
    ],
)
def test_an_answer_that_the_workbook_does_not_bear_out_is_sent_back(xlmason, answer, objection):
    played = ask(xlmason, answer, GOOD)
    assert objection in played.named("reminder")[0]["text"]
    assert played.events[-1]["answer"]["text"] == "It fell to 25.0%."


@pytest.mark.parametrize(
    "answer",
    [
        "1. Depot 7 ('P&L'!A3) is why.\n2. It's below 30% in FY26, in March 2026: see B4:C4.",
        "请看数据!B1。",
        "It fell in Q1, and so in H1 ('P&L'!C4).",
    ],
)
def test_labels_years_addresses_and_the_questions_numbers_may_be_typed(xlmason, answer):
    assert ask(xlmason, answer).events[-1]["answer"]["text"] == answer


def test_a_formula_may_hold_braces_and_bars(xlmason):
    formula = '=SUM(COUNTIF(数据!A1:A2,{"a|b}","c"}))'
    answer = f"There is {{{formula}|0.0}}."
    done = ask(xlmason, answer, answer).events[-1]
    assert done["answer"]["parts"][1] == {"text": "1.0", "formula": formula, "value": 1}
    assert not done["stored"]


def test_it_may_say_that_the_workbook_has_no_answer(xlmason):
    answer = "The workbook has no March."
    assert ask(xlmason, answer, answer).events[-1]["answer"]["text"] == answer


def test_a_model_that_keeps_typing_figures_gives_no_answer(xlmason):
    played = ask(xlmason, *["It fell by 15 points."] * 5, status=1)
    assert "answer" not in played.events[-1] and "15 points" not in played.stderr


def test_no_tool_that_writes_can_be_offered(xlmason):
    played = ask(xlmason, call("store_workbook", path="b.xlsx"), GOOD)
    offered = {tool["function"]["name"] for tool in played.server.requests[0]["tools"]}
    assert offered == {"inspect_workbook", "calculate", "check_workbook", "help"}
    assert (
        "store_workbook"
        in xlmason(*ASK, "--tools", "store_workbook", env=played.server.env, status=2).stderr
    )


def test_calculate_gives_values_dates_arrays_and_errors(xlmason):
    formulas = ["=SUM('P&L'!B2:C2)", "='P&L'!B1", "='P&L'!B2:C2*2", "=SUM(", "='P&L'!A:A"]
    results = xlmason.tool("calculate", path="b.xlsx", formulas=formulas)["results"]
    assert results[:3] == [2100, "2026-02-01", [[2000, 2200]]]
    assert "error" in results[3]
    assert results[4][-1] == ["cut short, of 1048576 by 1"] and len(json.dumps(results)) < 16000


def test_a_job_ends_with_what_the_model_assumed_and_left_out(xlmason):
    store = call("store_workbook", **STORE.calls[0][1], assumed="Euros.", not_done=["No\x1b map."])
    with ModelServer(BUILD, store) as server:
        done = xlmason("make", "A total", env=server.env)
    assumed, not_done = done.stdout.splitlines()[-2:]
    assert assumed == "The model assumed: Euros."
    assert not_done.startswith("Not done: No") and "\x1b" not in not_done
    assert len(server.requests) == 2
    schemas = {t["function"]["name"]: t["function"] for t in server.requests[0]["tools"]}
    assert {"assumed", "not_done"} < set(schemas["store_workbook"]["parameters"]["required"])


def test_the_word_outlasts_a_refusal_and_plain_words_serve_too(xlmason):
    refused = call("store_workbook", path="d.xlsx", not_done="No map.")
    done = play(xlmason, BUILD, refused, STORE, status=0).events[-1]
    assert done["closing"] == {"not_done": "No map."}
    done = play(xlmason, BUILD, Turn(STORE.calls, text="I chose euros."), status=0).events[-1]
    assert done["closing"] == {"text": "I chose euros."}
