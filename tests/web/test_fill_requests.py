"""The requests behind the page's fill, without a browser."""

import io
import json

import pytest
from model_server import ModelServer, Raw
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl import Workbook, load_workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def template(*labels, entries=()):
    book = Workbook()
    book.active.append(labels)
    if entries:
        lists = book.create_sheet("Lists")
        lists.sheet_state = "hidden"
        for entry in entries:
            lists.append([entry])
        rule = DataValidation("list", f"Lists!$A$1:$A${len(entries)}", sqref="B2:B99")
        rule.showErrorMessage = True
        book.active.add_data_validation(rule)
    return saved(book)


class Fill:
    def __init__(self, web, form, products=None, name="t.xlsx"):
        self.web, self.id = web, web.json("POST", "/api/fills")["id"]
        self.path = f"/api/fills/{self.id}"
        self.give("template", form, name)
        if products:
            self.give("catalogue", products.encode(), "p.csv")

    def give(self, place, content, name):
        self.web.json("POST", f"{self.path}/{place}?name={name}", content)
        self.state = self.web.json("GET", self.path)

    def get(self, request):
        return self.web.json("GET", f"{self.path}/{request}")

    def change(self, request, **body):
        body = {"revision": self.state["revision"], **body}
        self.state = self.web.json("POST", f"{self.path}/{request}", body)

    def refusal(self, request, **body):
        body = {"revision": self.state["revision"], **body}
        response = self.web.send("POST", f"{self.path}/{request}", body)
        assert 400 <= response.status < 500
        return json.loads(response.content)["error"]

    def column(self, letters):
        rows = self.get("rows?count=99")["rows"]
        return [row["cells"].get(letters, {}).get("text", "") for row in rows]

    def download(self):
        self.change("answers", answers=[{"answer": "confirm"}])
        self.change("store")
        self.change("keep")
        return self.web.send("GET", f"{self.path}/upload").content


def test_one_fix_reaches_just_the_cells_that_it_counted(web):
    fill = Fill(web, template("SKU", "Brand", "Note"), "SKU,Brand\nA,Kiln\nA,Elm\n,Kiln\nD,Oak\n")
    fill.change("cells", row=3, column=2, text="Kiln")
    assert fill.get("cell?row=2&column=2")["like"] == 3
    fill.change("cells", row=2, column=2, text="Ash", all_like=True)
    assert fill.column("B") == ["Ash", "Ash", "Ash", "Oak"]
    fill.change("cells", row=4, column=3, text="own")
    fill.change("cells", row=2, column=3, text="usual", all_like=True)
    assert fill.column("C") == ["usual", "usual", "own", "usual"]
    for _ in range(3):
        fill.change("undo")
    assert fill.column("B") == ["Kiln", "Kiln", "Kiln", "Oak"]


def test_one_fix_leaves_cells_that_only_had_its_value_or_spell_it_otherwise(web):
    products = "SKU,Brand\nA,Kiln\nB,Kiln\nC,Oak\nD,Oak\nE,OAK\n"
    fill = Fill(web, template("SKU", "Brand"), products)
    fill.change("cells", row=4, column=2, text="Elm", all_like=True)
    assert fill.column("B") == ["Kiln", "Kiln", "Elm", "Elm", "OAK"]
    fill.change("cells", row=2, column=2, text="Ash", all_like=True)
    for row in (4, 5):
        fill.change("cells", row=row, column=2, text="Kiln")
    fill.change("cells", row=4, column=2, text="Fir", all_like=True)
    assert fill.column("B") == ["Ash", "Ash", "Fir", "Fir", "OAK"]


def test_a_fix_of_like_amounts_does_not_reach_other_products_next_week(web):
    form = template("SKU", "Stock")
    fill = Fill(web, form, "SKU,Stock\nA,7\nB,7\nC,9\n")
    fill.change("cells", row=2, column=2, text="0", all_like=True)
    fill.download()
    assert Fill(web, form, "SKU,Stock\nA,7\nB,7\nC,7\nD,7\n").column("B") == ["0", "0", "7", "7"]


def test_edits_stay_with_their_products_when_the_keys_change(web):
    fill = Fill(web, template("SKU", "Price"), "SKU,xq,Price\n1,2,10\n2,3,20\n3,1,30\n")
    fill.change("cells", row=2, column=2, text="11")
    for source, first in (("xq", "2"), ("K-{SKU}", "K-1"), ("", "")):
        fill.change("answers", answers=[{"answer": "field", "column": "A", "text": source}])
        assert (fill.column("A")[0], fill.column("B")) == (first, ["11", "20", "30"])
    for request in ("undo", "undo", "redo"):
        fill.change(request)
        assert fill.column("B") == ["11", "20", "30"]
    web.stop()
    rows = list(load_workbook(io.BytesIO(fill.download())).active.values)
    assert rows[1:] == [("K-1", 11), ("K-2", 20), ("K-3", 30)]


def test_an_edit_follows_its_product_through_new_keys_in_a_second_export(web):
    fill = Fill(web, template("SKU", "Price"), "SKU,xq,Price\n1,2,10\n2,1,20\n")
    fill.change("cells", row=2, column=2, text="11")
    fill.change("answers", answers=[{"answer": "field", "column": "A", "text": "xq"}])
    fill.give("catalogue", b"SKU,xq,Price\n1,3,10\n2,2,20\n", "q.csv")
    assert fill.column("B") == ["11", "20"]


def edited_fill(web):
    book = Workbook()
    for row in (["SKU", "Price", "Brand"], ["Your own code", "In euros", "The maker"]):
        book.active.append(row)
    book.create_sheet("Other").append(["Code", "Note"])
    fill = Fill(web, saved(book), "SKU,Price\nA,5\n")
    fill.change("place", sheet="Sheet", header_row=1, data_start_row=3)
    fill.change("answers", answers=[{"answer": "constant", "column": "Brand", "text": "Kiln"}])
    fill.change("cells", row=3, column=2, text="6")
    return fill


def test_undo_takes_back_wrong_files(web):
    fill = edited_fill(web)
    for places in (["template"], ["catalogue"], ["catalogue", "template", "catalogue"]):
        for place in places:
            fill.give(place, b"%PDF-1.4\n", "invoice.pdf")
        web.stop()
        fill.change("undo")
        assert (fill.state["template"], fill.state["catalogue"]) == ("t.xlsx", ["p.csv"])
        assert (fill.column("B"), fill.column("C")) == (["6"], ["Kiln"])
    fill.change("undo")
    assert fill.column("B") == ["5"]


def test_moving_the_header_or_the_sheet_and_back_costs_no_answer(web):
    fill = edited_fill(web)
    for wrong in ({"sheet": "Sheet", "header_row": 2, "data_start_row": 3}, {"sheet": "Other"}):
        fill.change("place", **wrong)
        assert fill.state["can_go_back"]
        fill.change("place", sheet="Sheet", header_row=1, data_start_row=3)
        assert (fill.column("B"), fill.column("C")) == (["6"], ["Kiln"])
        assert not fill.state["can_go_back"]


def test_a_change_from_a_stale_tab_or_a_wrong_one_changes_nothing(web):
    fill = Fill(web, template("SKU", "Weight"), "SKU,Weight\nA,250\n")
    stale = fill.state["revision"]
    grams = {"answer": "unit", "column": "B", "text": "g", "subject": "kg"}
    fill.change("answers", answers=[grams])
    assert "another tab" in fill.refusal("cells", row=2, column=2, text="1", revision=stale)
    twice = {"answer": "rate", "column": "B", "text": "2"}
    assert "cm" in fill.refusal("answers", answers=[twice, {**grams, "subject": "cm"}])
    assert "lacks" in fill.refusal("answers", answers=[{"answer": "entry", "column": "B"}])
    assert "row 9" in fill.refusal("cells", row=9, column=1, text="x")
    assert "below" in fill.refusal("place", sheet="Sheet", header_row=3, data_start_row=2)
    assert fill.column("B") == ["0.25"]


@pytest.mark.optimised_only
def test_a_list_of_100000_is_searched(web):
    entries = [f"Garden > Tools > Rake {number}" for number in range(100_000)]
    form = template("SKU", "Category", entries=[*entries, "Home > Kitchen > Mugs"])
    fill = Fill(web, form, "SKU,Category\nA,Mugs\nB,Mugs\n")
    found = fill.get("entries?column=2&terms=kitchen+mug")
    assert found == {"size": 100_001, "entries": ["Home > Kitchen > Mugs"]}
    entry = {"answer": "entry", "column": "B", "subject": "Mugs", "text": found["entries"][0]}
    fill.change("answers", answers=[{"answer": "field", "column": "B", "text": "Category"}, entry])
    [value] = fill.get("values?column=2")["values"]
    assert (value["count"], value["written"], value["is_open"]) == (2, entry["text"], False)


def test_product_pages_take_the_place_of_a_catalogue(web):
    def page(sku):
        product = {"@type": "Product", "name": f"Mug {sku}", "sku": sku}
        script = f'<script type="application/ld+json">{json.dumps(product)}</script>'
        return Raw(f"<!doctype html><html><head>{script}</head><body>Mug</body></html>")

    fill = Fill(web, template("SKU", "Name"), "SKU,Name\nOLD,Jug\n")
    assert "no web address" in fill.refusal("pages", urls=["shop.csv"])
    with ModelServer(pages={"/a": page("A"), "/b": page("B")}) as shop:
        fill.change("pages", urls=[f"{shop.url}/a", f"{shop.url}/gone"])
        assert "404" in web.events(fill.id)[-1]["error"]
        assert fill.column("A") == ["OLD"]
        web.json("POST", f"{fill.path}/pages", {"urls": [f"{shop.url}/a", f"{shop.url}/b"]})
        assert "error" not in web.events(fill.id)[-1]
    assert fill.column("B") == ["Mug A", "Mug B"]


def test_a_file_that_cannot_be_read_is_named_without_its_folder(web):
    fill = Fill(web, b"PK\x03\x04 cut off")
    assert "t.xlsx" in fill.state["template_error"] and "/" not in fill.state["template_error"]


def test_a_correction_does_not_override_another_catalogue(web):
    fill = Fill(web, template("SKU", "Price", "Brand"), "SKU,Price\nA,5\n")
    fill.change("answers", answers=[{"answer": "constant", "column": "C", "text": "Kiln"}])
    fill.change("cells", row=2, column=2, text="6")
    fill.give("catalogue", b"SKU,Price\nA,7\n", "q.csv")
    assert (fill.column("B"), fill.column("C")) == (["7"], ["Kiln"])
    assert fill.state["dropped_answers"] == 1


def test_edits_outlast_a_second_export_where_their_cells_are_the_same(web):
    fill = Fill(web, template("SKU", "Price"), "SKU,Price\nA,5\nB,5\nC,8\n,9\n")
    fill.change("cells", row=2, column=2, text="6", all_like=True)
    fill.change("cells", row=2, column=2, text="7")
    fill.change("cells", row=4, column=2, text="80")
    fill.change("cells", row=5, column=2, text="90")
    fill.give("catalogue", b"%PDF-1.4\n", "invoice.pdf")
    fill.give("catalogue", b"SKU,Price\n,9\nD,5\nC,8\nB,4\nA,5\n", "q.csv")
    assert fill.column("B") == ["9", "5", "80", "4", "7"]
    assert fill.state["dropped_answers"] == 2


def test_the_same_template_finds_its_plan_and_asks_about_a_renamed_field(web):
    form = template("SKU", "Brand")
    first = Fill(web, form, "SKU,xq\nA,Kiln\n")
    first.change("answers", answers=[{"answer": "field", "column": "B", "text": "xq"}])
    first.download()
    second = Fill(web, form, "SKU,zz\nA,Kiln\nB,Elm\n")
    [question] = second.state["preview"]["questions"]
    assert (question["kind"], question["blocks_all"]) == ("renamed", True)
    assert second.get("entries?question=1")["entries"] == ["zz"]
    second.change("answers", answers=[{**question["typed"], "text": "zz"}])
    assert second.state["preview"]["counts"]["added"] == 1
    assert load_workbook(io.BytesIO(second.download())).active["B3"].value == "Elm"
    [plan] = web.json("GET", "/api/fills")["plans"]
    assert plan["rows"] == 2
    web.json("DELETE", f"/api/plans/{plan['id']}")
    web.json("DELETE", second.path)
    kept = web.json("GET", "/api/fills")
    assert (kept["plans"], [fill["id"] for fill in kept["fills"]]) == ([], [first.id])


def test_a_first_row_that_asks_more_is_named_when_a_product_moves_up(web):
    book = Workbook()
    book.active.append(["SKU", "Title *", "Note"])
    red = PatternFill("solid", bgColor="FF0000")
    book.active.conditional_formatting.add("C2", FormulaRule(["ISBLANK(C2)"], fill=red))
    fill = Fill(web, saved(book), "SKU,Title,Note\nA,,own\nB,Mug,\n")
    fill.change("answers", answers=[{"answer": "confirm"}])
    refusal = fill.refusal("store")
    assert "move up" in refusal and "C (Note)" in refusal
    fill.change("cells", row=2, column=2, text="Jug")
    assert load_workbook(io.BytesIO(fill.download())).active.max_row == 3


def test_a_text_template_comes_back_as_text(web):
    fill = Fill(web, b"SKU;Title\n", "SKU,Title\nA,Mug\n", name="t.csv")
    assert web.send("GET", f"{fill.path}/header.png").content.startswith(b"\x89PNG")
    assert fill.download() == b"SKU;Title\nA;Mug\n"
    assert fill.state["result"]["upload"] == "t-filled.csv"


def encrypted_catalogue():
    book = Workbook()
    for row in [["SKU"], *([f"A-{n * n}"] for n in range(300))]:
        book.active.append(row)
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(saved(book))).encrypt("sesame", locked)
    return locked.getvalue()


def encrypted_fill(web):
    web.json("POST", "/api/passwords", {"text": "sesame"})
    fill = Fill(web, template("SKU", "Title"))
    fill.give("catalogue", encrypted_catalogue(), "secret.xlsx")
    return fill


def test_answers_about_an_encrypted_catalogue_are_saved_sealed(web):
    fill, other = encrypted_fill(web), encrypted_fill(web)
    for each in fill, other:
        each.change("cells", row=4, column=2, text="Unreleased lamp")
    assert fill.column("B")[2] == "Unreleased lamp"
    for path in filter(lambda path: path.is_file(), web.folder.rglob("*")):
        assert b"Unreleased lamp" not in path.read_bytes(), path
    web.stop()
    web.json("DELETE", other.path)
    assert [each["catalogue"] for each in web.json("GET", "/api/fills")["fills"]] == [
        ["secret.xlsx"]
    ]
    assert json.loads(web.send("GET", fill.path).content)["password_for"] == "secret.xlsx"
    web.json("POST", "/api/passwords", {"text": "sesame"})
    assert fill.column("B")[2] == "Unreleased lamp"


def test_an_encrypted_catalogue_leaves_no_plan(web):
    fill = encrypted_fill(web)
    fill.change("answers", answers=[{"answer": "constant", "column": "Title", "text": "Kiln"}])
    assert load_workbook(io.BytesIO(fill.download())).active["A4"].value == "A-4"
    assert web.json("GET", fill.path)["result"]["has_plan"] is False
    assert web.json("GET", "/api/fills")["plans"] == []
    assert list(web.folder.rglob("plan.json")) == []
    fill.give("catalogue", encrypted_catalogue(), "next.xlsx")
    assert fill.column("B")[0] == "Kiln"


def test_an_encrypted_catalogue_is_asked_for_again_after_a_restart(web):
    fill = encrypted_fill(web)
    web.stop()
    assert json.loads(web.send("GET", fill.path).content)["password_for"] == "secret.xlsx"
    web.json("POST", "/api/passwords", {"text": "sesame"})
    assert web.json("GET", fill.path)["preview"]["counts"]["rows"] == 300


@pytest.mark.parametrize("words", [1, 4], ids=["mostly numbers", "mostly words"])
def test_a_multiplier_marks_the_cell_that_is_no_number(web, words):
    prices = ["19,50", "7,25", *["call us"] * words]
    lines = [f"A-{n};{price}" for n, price in enumerate(prices)]
    fill = Fill(web, template("SKU", "Price"), "\n".join(["SKU;Price", *lines]))
    fill.change("answers", answers=[{"answer": "rate", "column": "Price", "text": "2"}])
    assert fill.column("B") == ["39", "14.5", *["call us (not a number)"] * words]
    assert fill.state["preview"]["counts"]["ready"] == 2
    fill.change("cells", row=4, column=2, text="12")
    sheet = load_workbook(io.BytesIO(fill.download())).active
    assert [cell.value for cell in sheet["B"][1:]] == [39, 14.5, 12]
