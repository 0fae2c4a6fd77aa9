"""What a fill's model is sent: enough to decide on, and nothing twice."""

import json

from model_server import Turn, call, play
from openpyxl import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

FILL = ("fill", "t.xlsx", "--from", "p.csv", "-o", "out.xlsx")
DRAFT = call(
    "fill_xlsx_template",
    template_path="t.xlsx",
    output_path="d.xlsx",
    source="p.csv",
    proposal=True,
)
GIVES_UP = [Turn(text="No.")] * 3


def write_inputs(folder, *labels, entries=None, source="SKU,Title\nA-1,Cup\n"):
    book = Workbook()
    book.active.append(["SKU *", "Title *", *labels])
    if entries:
        rule = DataValidation(type="list", formula1=f'"{",".join(entries)}"', showErrorMessage=True)
        rule.add("C2:C99")
        book.active.add_data_validation(rule)
    book.save(folder / "t.xlsx")
    (folder / "p.csv").write_text(source)


def store(*columns):
    accept = [{"code": "missing_required", "column": c, "reason": "Unknown."} for c in columns]
    return call("store_workbook", path="d.xlsx", accept=accept)


def together(*turns):
    return Turn([one for turn in turns for one in turn.calls])


def answers(played):
    return [json.loads(result["text"]) for result in played.named("result")]


def first_request(xlmason, command=FILL):
    played = play(xlmason, *GIVES_UP, command=command, env={"GUIDED": "off"}, status=1)
    return played.named("task")[0]["text"]


def test_dozens_of_empty_columns_are_said_once_and_accepted_by_name(xlmason):
    write_inputs(xlmason.folder, *(f"Trait {n} *" for n in range(60)))
    letters = [cell.column_letter for cell in Workbook().active["C1:BJ1"][0]]
    steps = together(DRAFT, store()), store(",".join(letters[1:])), store(", ".join(letters))
    filled, refused, partly, stored = answers(play(xlmason, *steps, command=FILL, status=0))
    assert filled["rows_written"] == 1 and "warnings" not in filled
    [blocker] = refused["blockers"]
    assert blocker["column"].split(",") == letters
    assert "C (Trait 0 *)" in blocker["message"] and "BJ (Trait 59 *)" in blocker["message"]
    assert [left["column"] for left in partly["blockers"]] == ["C"]
    [accepted] = [line for line in stored["report"] if "Reason: Unknown." in line]
    assert "in 60 columns" in accepted and ", ".join(letters) in accepted


def test_columns_that_lack_different_products_stay_apart(xlmason):
    source = "SKU,Title,Brand,Material\nA-1,Cup,,Clay\nA-2,Mug,Acme,\n"
    write_inputs(xlmason.folder, "Brand *", "Material *", source=source)
    played = play(xlmason, DRAFT, store(), store("C,D"), command=FILL, status=0)
    assert [warning["cell"] for warning in answers(played)[0]["warnings"]] == ["C2", "D3"]


def test_the_first_request_is_no_refusal(xlmason):
    write_inputs(xlmason.folder, "Brand *")
    played = play(xlmason, together(DRAFT, store("C")), store("C"), command=FILL, status=0)
    assert "only after a refusal" in answers(played)[1]["next"]


def test_a_short_list_is_shown_whole_and_once(xlmason):
    entries = [f"Glaze {letter}" for letter in "ABCDEFGHIJKL"]
    source = "SKU,Title,Finish\nA-1,Cup,dull\nA-2,Mug,shiny\n"
    write_inputs(xlmason.folder, "Finish", "Shelf", entries=entries, source=source)
    task = first_request(xlmason)
    assert task.count(" | ".join(entries)) == 1
    assert "'dull'" in task and "'shiny'" in task
    assert "Other columns: D Shelf\n" in task


def test_a_series_of_pictures_takes_two_lines(xlmason):
    images = " ".join(f"https://example.com/{n}.jpg," for n in range(4)).rstrip(",")
    source = f'SKU,Title,Images\nA-1,Cup,"{images}"\n'
    write_inputs(xlmason.folder, *(f"Image {n}" for n in range(1, 5)), source=source)
    task = first_request(xlmason)
    assert "C Image 1 <- Images, item 1" in task and "\nD to F <- its next items\n" in task


def test_a_page_shows_its_options(xlmason):
    write_inputs(xlmason.folder)
    product = {"@type": "Product", "name": "Cup", "sku": "A-1"}
    (xlmason.folder / "p.html").write_text(
        f'<html><script type="application/ld+json">{json.dumps(product)}</script><h1>Cup</h1>'
        '<select name="Size"><option>Small</option><option>Large</option></select></html>'
    )
    task = first_request(xlmason, ("fill", "t.xlsx", "--from", "p.html", "-o", "out.xlsx"))
    assert '"expand":"Size"' in task and '["Small","Large"]' in task
