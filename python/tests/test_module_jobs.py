import re
import shutil
from pathlib import Path

import polars
import pytest
import xlmason
from model_server import BUILD, STORE, ModelServer, call

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = PROJECT / "examples"
SHOP = polars.DataFrame({"Variant SKU": ["007", "=B2"], "Variant Price": [1.5, 1234.0]})


@pytest.fixture
def template():
    xlmason.write("template.xlsx", [["SKU", "Price", "Condition"]])
    return "template.xlsx"


def rows_of(done):
    return xlmason.open(done["report"]["path"])[0]["2:3"]


def test_a_frame_fills_a_template_and_again_by_its_plan(template):
    first = xlmason.fill(template, SHOP, yes=True, set={"Condition": "New"}, save_plan="shop.json")
    assert rows_of(first) == [["007", 1.5, "New"], ["=B2", 1234, "New"]]
    again = xlmason.fill(template, source=SHOP.reverse(), plan="shop.json", output="upload.xlsx")
    assert rows_of(again) == rows_of(first)[::-1]


def test_open_questions_come_with_the_exception_or_are_asked(template):
    with pytest.raises(xlmason.RefusedError) as refusal:
        xlmason.fill(template, SHOP)
    assert refusal.value.questions[0]["text"] in str(refusal.value)
    events = []
    done = xlmason.fill(
        template, SHOP, on_question=lambda asked: asked["choices"][0], on_event=events.append
    )
    assert rows_of(done)[0][:2] == ["007", 1.5] and events[-1] == done


def test_a_wrong_answer_or_a_callbacks_exception_ends_the_job(template):
    with pytest.raises(xlmason.UsageError, match="no kind of answer"):
        xlmason.fill(template, SHOP, on_question=lambda asked: {"answer": "maybe"})
    with pytest.raises(ZeroDivisionError):
        xlmason.fill(template, SHOP, on_question=lambda asked: 1 / 0)
    with pytest.raises(xlmason.UsageError, match="did you mean 'output'"):
        xlmason.fill(template, SHOP, outptu="a.xlsx")
    assert not Path("template-filled.xlsx").exists()


def test_a_model_makes_a_workbook_and_its_shell_has_the_program(monkeypatch):
    events = []
    with ModelServer(call("Bash", command="xlmason --version"), BUILD, STORE) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        xlmason.make("A total", output="made.xlsx", on_event=events.append)
    assert xlmason.open("made.xlsx")[0]["A3"] == 42
    assert f"xlmason {xlmason.__version__}" in str(events)


def test_tools():
    xlmason.make(spec=EXAMPLES / "invoice.json", output="invoice.xlsx")
    tools = xlmason.Tools(".")
    assert tools.call("inspect_workbook", path="invoice.xlsx")["sheets"]
    with pytest.raises(xlmason.Error, match="outside"):
        tools.call("inspect_workbook", path="../invoice.xlsx")


def test_the_manuals_examples_run():
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    blocks = re.findall(
        r"^```python\n(.*?)^```", (PROJECT / "docs/python.md").read_text(), re.M | re.S
    )
    names = {}
    for block in blocks:
        exec(block, names)
    assert len(blocks) > 4 and Path("upload.xlsx").exists()
