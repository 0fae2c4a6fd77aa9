"""The evaluation's graders tell right results from wrong ones, and its runner resumes."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import BINARY, PROJECT
from model_server import BUILD, STORE, ModelServer, call
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference

sys.path.insert(0, str(PROJECT / "eval"))
import edit_cases  # noqa: E402
import fill_cases  # noqa: E402
import make_cases  # noqa: E402
from run import faults_of  # noqa: E402


def quarter_sales(path, total="=SUM(B2:D2)", chart=True):
    book = Workbook()
    sheet = book.active
    sheet.append(["Region", "Jan", "Feb", "Mar", "Total"])
    sheet.append(["North", 120, 135, 150, total])
    sheet.append(["South", 90, 95, 110, "=SUM(B3:D3)"])
    sheet.append(["Total", *(f"=SUM({c}2:{c}3)" for c in "BCDE")])
    if chart:
        bars = BarChart()
        bars.add_data(Reference(sheet, 2, 1, 4, 3))
        sheet.add_chart(bars, "G2")
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("changes", "faults"),
    [
        ({}, []),
        ({"total": 405}, ["no formula gives 405"]),
        ({"total": "=SUM(B2:C2)"}, ["no formula gives 405"]),
        ({"chart": False}, ["there is no barChart"]),
    ],
)
def test_make_grader(tmp_path, changes, faults):
    assert faults_of(make_cases.cases()[0], quarter_sales(tmp_path / "a.xlsx", **changes)) == faults


def test_the_answer_to_one_request_passes_no_other(tmp_path):
    path = quarter_sales(tmp_path / "a.xlsx")
    assert all(faults_of(case, path) for case in make_cases.cases()[1:])
    path.write_text("no workbook")
    assert "unreadable" in faults_of(make_cases.cases()[0], path)[0]


@pytest.mark.parametrize("number", [0, 2, 3, 8, 9])
def test_fill_grader(xlmason, corpus, number):
    fill = fill_cases.fills(corpus / "templates")[number]
    (xlmason.folder / "products.csv").write_text(fill.source())
    shutil.copy(fill.template, xlmason.folder)
    draft = xlmason.folder / f"draft{fill.template.suffix}"
    weights = {"kilograms": "weight_kg", "grams": {"field": "weight_kg", "from": "kg", "to": "g"}}

    def faults(row, more=None, **wrong):
        fields = {**weights, **wrong}
        answer = xlmason.tool(
            "fill_xlsx_template",
            template_path=fill.template.name,
            output_path=draft.name,
            sheet_name=fill.sheet,
            data_start_row=row,
            source="products.csv",
            mapping={columns[0]: fields.get(name, name) for name, columns in fill.columns.items()},
            **(more or {}),
        )
        assert "error" not in answer, answer
        return faults_of(fill.case(), draft)

    if fill.example_rows:
        assert "is left" in faults(fill.first_row)[0]
    assert faults(fill.first_row, {"existing": "replace"} if fill.example_rows else None) == []
    if number == 0:
        assert faults(fill.first_row - 1) and faults(fill.first_row + 1)
        assert "not the sku" in faults(fill.first_row, sku={"lua": "tonumber(sku)"})[0]


def test_edit_grader(corpus, tmp_path):
    cases = edit_cases.cases(corpus / "tasks")
    for case in cases:
        for name, passes in (("golden.xlsx", True), ("input.xlsx", False)):
            shutil.copyfile(corpus / "tasks" / case.name / name, tmp_path / name)
            assert (faults_of(case, tmp_path / name) == []) == passes, case.name
    book = load_workbook(corpus / "tasks" / cases[0].name / "golden.xlsx")
    book.active["B5"] = "=A1"
    book.save(tmp_path / "damaged.xlsx")
    assert faults_of(cases[0], tmp_path / "damaged.xlsx")


def test_the_runner_grades_both_arms_and_resumes(tmp_path):
    command = [sys.executable, PROJECT / "eval" / "run.py", "--out", tmp_path, "--only", "budget"]
    with ModelServer(BUILD, STORE, call("Read", file_path="none")) as server:
        env = {"PATH": os.environ["PATH"], "XLMASON": str(BINARY), **server.env}
        for _ in range(2):
            subprocess.run(command, env=env, check=True, capture_output=True)
    ours, baseline = map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
    assert ours["delivered"] and not ours["passed"] and baseline["faults"] == ["no result"]
    assert len(server.requests) == 4 and len(server.requests[-1]["tools"]) == 4
    assert "| make | tuning | xlmason | 0/1 | 1 | 0 | 220 |" in (tmp_path / "table.md").read_text()
