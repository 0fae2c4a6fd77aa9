"""A plan's life from week to week: what is new is asked, and what changed is told."""

import json

import pytest
from model_server import ModelServer, Turn, call, play
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.datavalidation import DataValidation
from test_interview import FILL, converse, given, stored

SAVE = (*FILL, "--yes", "--save-plan", "plan.json")
REPLAY = (*FILL, "--plan", "plan.json")
LABELS = [["SKU", "Price", "Stock", "Finish"]]
LISTS = {"D": "Matt,Gloss"}
SHOP = "SKU,Price,Stock,Finish\nA,10,1,Matt\nB,20,2,Gloss\nC,30,3,Matt\nD,40,4,Matt\n"


def source(xlmason, text, name="p.csv"):
    (xlmason.folder / name).write_text(text)


def plan_text(xlmason):
    return (xlmason.folder / "plan.json").read_text()


def write_plan(xlmason, **step):
    plan = {"format": "xlmason-plan", "version": 2, "sheets": [{"source": "p.csv", **step}]}
    (xlmason.folder / "plan.json").write_text(json.dumps(plan))


def changes(xlmason, *flags):
    done = json.loads(xlmason(*REPLAY, "--json", *flags).stdout.splitlines()[-1])
    return [(c["kind"], c["key"]) for c in done["report"]["changes"][0]["list"]]


def says(*answers):
    numbered = {f"answer_{n}": text for n, text in enumerate(answers, 1)}
    return Turn(text=json.dumps({"meaning": "Something.", **numbered}))


@pytest.fixture
def shop(xlmason):
    given(xlmason, LABELS, SHOP, LISTS)
    xlmason(*SAVE)


def test_a_new_value_is_asked_once(xlmason, shop):
    source(xlmason, SHOP + "E,50,5,shiny\n")
    before = plan_text(xlmason)
    assert "Finish:shiny=Gloss" in xlmason(*REPLAY, status=1).stderr
    assert plan_text(xlmason) == before
    assert converse(xlmason, "Gloss", command=REPLAY).count("What should stand") == 1
    xlmason(*REPLAY)
    assert stored(xlmason)[-1] == ["E", 50, 5, "Gloss"]


def test_yes_takes_an_entry_that_the_matcher_is_sure_of(xlmason):
    given(xlmason, [["SKU", "Farbe"]], "SKU,colour\nA,black\n", {"B": "Schwarz,Rot,Blau"})
    xlmason(*SAVE)
    source(xlmason, "SKU,colour\nA,black\nB,red\n")
    assert "Farbe:red=Rot" in xlmason(*REPLAY, status=1).stderr
    xlmason(*REPLAY, "--yes")
    assert stored(xlmason) == [["A", "Schwarz"], ["B", "Rot"]]


@pytest.mark.parametrize("more", [{}, {"default": "Tassen"}])
def test_a_table_that_translates_stops_at_a_new_value(xlmason, more):
    given(xlmason, [["SKU", "Art"]], "SKU,kind\nA,Mug\nB,Plate\nC,Wok\n")
    rule = {"field": "kind", "table": {"Mug": "Tassen", "Plate": "Teller"}, **more}
    write_plan(xlmason, mapping={"A": "SKU", "B": rule})
    xlmason(*REPLAY)
    source(xlmason, "SKU,kind\nA,Mug\nC,Wok\nD,Knife\n")
    said = xlmason(*REPLAY, status=1).stderr
    assert "'Knife' is new" in said and "'Wok'" not in said
    xlmason(*REPLAY, "--ready-only")
    assert [row[0] for row in stored(xlmason)] == ["A", "C"]
    converse(xlmason, "Messer", command=REPLAY)
    assert stored(xlmason)[-1] == ["D", "Messer"]


def test_a_table_that_mends_one_value_asks_about_no_other(xlmason):
    given(xlmason, [["SKU", "Title"]], "SKU,Title\nA,Mgu\nB,Cup\nC,Jug\n")
    xlmason(*SAVE, "--translate", "Title:Mgu=Mug")
    source(xlmason, "SKU,Title\nA,Mgu\nB,Cup\nD,Pot\n")
    xlmason(*REPLAY)
    assert [row[1] for row in stored(xlmason)] == ["Mug", "Cup", "Pot"]


def test_a_renamed_field_keeps_its_rules_under_either_name(xlmason):
    given(xlmason, LABELS, "sku,net,qty\nA,10,1\nB,20,0\n")
    mapping = {"A": "sku", "B": {"field": "net", "times": 2}, "C": {"lua": "qty + 1"}}
    write_plan(xlmason, mapping=mapping, where="qty > 0")
    xlmason(*REPLAY)
    source(xlmason, "sku,amount,left\nA,11,5\nB,20,0\n")
    assert "--renamed-field net=amount" in xlmason(*REPLAY, status=1).stderr
    assert "misses no field" in xlmason(*REPLAY, "--renamed-field", "x=left", status=2).stderr
    converse(xlmason, "left", "/back", "a", "left", command=REPLAY)
    assert stored(xlmason) == [["A", 22, 6, None]]
    source(xlmason, "sku,net,left\nA,12,7\n")
    xlmason(*REPLAY)
    assert stored(xlmason) == [["A", 24, 8, None]]


def test_a_renamed_column_is_asked_and_a_gone_one_dropped(xlmason, shop):
    given(xlmason, [["SKU", "Amount", "Finish"]], SHOP.replace("A,10", "A,100"))
    flags = "--renamed-column", "Price=Finish", "--renamed-column", "Stock="
    assert "fills that column already" in xlmason(*REPLAY, *flags, status=2).stderr
    source(xlmason, SHOP)
    converse(xlmason, "Amount", "a", command=REPLAY)
    xlmason(*REPLAY)
    assert stored(xlmason)[0] == ["A", 10, "Matt"]


def test_a_new_column_stays_new_until_it_is_answered(xlmason):
    products = "SKU,Brand,Material\nA,Kiln,Clay\n"
    given(xlmason, [["SKU", "Material"]], products)
    xlmason(*SAVE, "--map", "Material=")
    given(xlmason, [["Brand", "SKU", "Material"]], products)
    assert "new column A (Brand) is left empty" in xlmason(*REPLAY).stdout
    assert "new in the template" in converse(xlmason, "a", command=REPLAY)
    assert "new" not in xlmason(*REPLAY).stdout
    assert stored(xlmason) == [["Kiln", "A", None]]


def test_an_accepted_value_covers_no_other(xlmason, shop):
    source(xlmason, SHOP + "E,50,5,Raw\n")
    xlmason(*REPLAY, "--accept", "not_in_list")
    source(xlmason, SHOP + "E,50,5,Raw\nF,60,6,Silk\n")
    said = xlmason(*REPLAY, status=1).stderr
    assert "'Silk'" in said and "'Raw'" not in said
    source(xlmason, SHOP)
    xlmason(*REPLAY)
    source(xlmason, SHOP + "E,50,5,Raw\n")
    xlmason(*REPLAY)


def test_an_accepted_share_does_not_creep(xlmason):
    def products(empty):
        return "SKU,Brand\n" + "".join(f"P{n},{'' if n < empty else 'Kiln'}\n" for n in range(50))

    given(xlmason, [["SKU *", "Brand *"]], products(8))
    xlmason(*SAVE, "--accept", "missing_required")
    source(xlmason, products(10))
    xlmason(*REPLAY)
    source(xlmason, products(12))
    assert "12 of 50" in xlmason(*REPLAY, status=1).stderr


def test_one_free_product_does_not_cover_a_catalogue_of_them(xlmason):
    given(xlmason, [["SKU", "Price"]], "SKU,Price\nA,0\nB,5\nC,5\n")
    xlmason(*SAVE, "--accept", "invalid_value")
    xlmason(*REPLAY)
    source(xlmason, "SKU,Price\nA,0\nB,0\nC,0\n")
    assert "in about 33.3% of the rows" in xlmason(*REPLAY, status=1).stderr


def test_changes_are_told_and_written_alone(xlmason, shop):
    source(xlmason, "SKU,Price,Stock,Finish\nA,10,1,Matt\nB,21,0,Gloss\nC,30,3,Gloss\nE,5,5,Matt\n")
    assert changes(xlmason, "--only-changes") == [
        ("price", "B"),
        ("stock", "B"),
        ("other", "C"),
        ("added", "E"),
        ("gone", "D"),
    ]
    assert [row[0] for row in stored(xlmason)] == ["B", "C", "E"]
    assert "no product is new or changed" in xlmason(*REPLAY, "--only-changes", status=4).stderr


def test_a_product_that_is_held_back_keeps_its_change(xlmason, shop):
    week = SHOP.replace("A,10,1", "A,11,1").replace("B,20,2,Gloss", "B,22,2,Raw")
    source(xlmason, week)
    xlmason(*REPLAY, "--ready-only", "--only-changes")
    assert stored(xlmason) == [["A", 11, 1, "Matt"]]
    assert changes(xlmason, "--translate", "Finish:Raw=Gloss") == [("price", "B")]


def test_a_changed_variant_brings_its_family(xlmason):
    products = "SKU,Parent SKU,Price\nA1,A,5\nA2,A,5\nB1,B,5\n"
    given(xlmason, [["SKU", "Parent SKU", "Price"]], products)
    xlmason(*SAVE)
    source(xlmason, products.replace("A2,A,5", "A2,A,6"))
    xlmason(*REPLAY, "--only-changes")
    assert [row[0] for row in stored(xlmason)] == ["A1", "A2"]


def test_rows_without_a_key_of_their_own_lose_no_change(xlmason):
    products = "Title,Price,Note\nMug,5,a\nCup,5,b\nMug,6,c\nJug,1,d\nCup,,e\n"
    given(xlmason, [["Title", "Price", "Note"]], products)
    xlmason(*SAVE)
    source(xlmason, products.replace("Mug,6", "Mug,7").replace(",e", ",f"))
    assert changes(xlmason, "--only-changes") == [("other", "Cup"), ("price", "Mug (2)")]
    assert [row[2] for row in stored(xlmason)] == ["b", "c", "f"]


def test_an_amount_that_is_spelled_anew_is_no_change(xlmason):
    source(xlmason, "SKU,Price\n", "t.csv")
    source(xlmason, "SKU,Price\nA,9.5\n")
    fill = "fill", "t.csv", "--from", "p.csv", "-o", "out.csv"
    xlmason(*fill, "--save-plan", "plan.json")
    source(xlmason, "SKU,Price\nA,9.50\n")
    assert "no product has changed" in xlmason(*fill, "--plan", "plan.json").stdout


def test_a_tenfold_price_and_a_halved_catalogue_block_each_time(xlmason, shop):
    source(xlmason, SHOP.replace("B,20", "B,2000"))
    assert "B from 20 to 2000" in xlmason(*REPLAY, status=1).stderr
    xlmason(*REPLAY, "--ready-only")
    assert [row[0] for row in stored(xlmason)] == ["A", "C", "D"]
    xlmason(*REPLAY, "--accept", "price_jump")
    source(xlmason, SHOP)
    assert "price_jump" in xlmason(*REPLAY, status=1).stderr
    source(xlmason, SHOP[: SHOP.index("B,")])
    assert "where the last run had 4" in xlmason(*REPLAY, status=1).stderr


def test_a_trial_and_a_passing_option_leave_the_plan_alone(xlmason, shop):
    before = plan_text(xlmason)
    xlmason(*REPLAY, "--set", "Stock=0", "--save-plan", "trial.json")
    assert plan_text(xlmason) == before
    xlmason(*REPLAY, "--existing", "replace", "--decimal", "comma")
    assert json.loads(plan_text(xlmason))["sheets"] == json.loads(before)["sheets"]


def test_a_damaged_record_is_named(xlmason, shop):
    plan = json.loads(plan_text(xlmason))
    plan["last_run"]["Sheet"]["packed"] = "AAAA"
    (xlmason.folder / "plan.json").write_text(json.dumps(plan))
    assert '"last_run" is damaged' in xlmason(*REPLAY, status=2).stderr


def test_the_choice_to_replace_examples_is_kept_but_covers_no_products(xlmason):
    source(xlmason, "SKU,Title\nA,Mug\n")
    source(xlmason, "SKU,Title\nexample-1,Example shirt\n", "t.csv")
    fill = "fill", "t.csv", "--from", "p.csv", "-o", "out.csv"
    xlmason(*fill, "--yes", "--existing", "replace", "--save-plan", "plan.json")
    xlmason(*fill, "--plan", "plan.json", "--existing", "keep")
    xlmason(*fill, "--plan", "plan.json")
    assert (xlmason.folder / "out.csv").read_text().splitlines() == ["SKU,Title", "A,Mug"]
    source(xlmason, "SKU,Title\n" + "".join(f"P{n},Cup {n}\n" for n in range(30)), "t.csv")
    assert "earlier products" in xlmason(*fill, "--plan", "plan.json", status=1).stderr


def test_the_users_first_row_is_kept(xlmason):
    given(xlmason, [["SKU", "Title"], ["Required", "Optional"]], "SKU,Title\nA,Mug\n")
    xlmason(*SAVE, "--data-start-row", "5")
    first = stored(xlmason, top=5)
    xlmason(*REPLAY)
    assert stored(xlmason, top=5) == first == [["A", "Mug"]]


@pytest.mark.parametrize("names", [("stock-2.csv", "shop-2.csv"), ("b.csv", "a.csv")])
def test_sources_are_known_by_role_in_any_order(xlmason, names):
    given(xlmason, LABELS, "")
    files = ["sku,qty,bay\nA,7,x\n", "sku,price,name\nA,5,Mug\nB,6,Cup\n"]
    for name, text in zip(("stock-1.csv", "shop-1.csv", *names), files * 2, strict=True):
        source(xlmason, text, name)
    join = [{"source": "stock-1.csv", "key": "sku"}]
    write_plan(xlmason, source="shop-1.csv", join=join, mapping={"A": "sku", "C": "qty"})
    fill = "fill", "t.xlsx", "--plan", "plan.json", "-o", "out.xlsx", "--from"
    xlmason(*fill, "shop-1.csv", "stock-1.csv", "--accept", "source_gap")
    xlmason(*fill, *names)
    assert stored(xlmason) == [["A", None, 7, None], ["B", None, None, None]]


def test_a_model_is_asked_only_what_is_new_and_gets_the_credit(xlmason, shop):
    assert not play(xlmason, command=REPLAY, status=0).named("start")
    source(xlmason, SHOP + "E,50,5,shiny\nF,60,6,dull\n")
    played = play(xlmason, says("Gloss", "Matt"), command=REPLAY, status=0)
    [question] = played.named("question")
    assert "'shiny'" in question["text"] and "'dull'" in question["text"]
    assert [row[3] for row in stored(xlmason)[-2:]] == ["Gloss", "Matt"]
    [line] = [line for line in xlmason(*REPLAY).stdout.splitlines() if "the model" in line]
    assert "Finish" in line


def test_a_small_model_answers_in_guided_steps(xlmason, shop):
    source(xlmason, SHOP.replace("Stock", "On hand") + "E,50,5,shiny\n")
    choices = "On hand", "same thing", "Gloss", "same thing"
    turns = [Turn(text=json.dumps({"meaning": "Something.", "choice": c})) for c in choices]
    play(xlmason, *turns, command=REPLAY, status=0, env={"GUIDED": "on"})
    assert stored(xlmason)[-1] == ["E", 50, 5, "Gloss"]


@pytest.mark.parametrize("label", ["Price", "Image URL"])
def test_a_model_translates_no_price_or_address(xlmason, label):
    given(xlmason, [["SKU", label]], "SKU,kind\nA,Mug\nB,Plate\n")
    written = "5" if label == "Price" else "https://shop.example/mug.jpg"
    rule = {"field": "kind", "table": {"Mug": written}, "known": []}
    write_plan(xlmason, mapping={"A": "SKU", "B": rule})
    assert not play(xlmason, says(written), command=REPLAY).named("question")


def test_a_small_model_chooses_no_weight_beside_a_finish(xlmason):
    products = "SKU,Weight,Finish\nA,1 kg,Matt\n"
    given(xlmason, [["SKU", "Weight", "Finish"]], products, {"B": "1 kg,2 kg", "C": "Matt,Gloss"})
    write_plan(xlmason, mapping={"A": "SKU", "B": "Weight", "C": "Finish"})
    source(xlmason, products + "B,heavy,shiny\n")
    asked = str(play(xlmason, command=REPLAY, env={"GUIDED": "on"}).named("question"))
    assert "shiny" in asked and "heavy" not in asked


@pytest.mark.parametrize("entries", [['10" pan', "Wok"], [f"Pan {n}" for n in range(150)]])
def test_a_schema_holds_only_the_options_that_services_take(xlmason, entries):
    book = Workbook()
    book.active.append(["SKU", "Kind"])
    lists = book.create_sheet("Lists")
    for entry in entries:
        lists.append([entry])
    cells = f"Lists!$A$1:$A${len(entries)}"
    rule = DataValidation("list", cells, sqref="B2:B99", showErrorMessage=True)
    book.active.add_data_validation(rule)
    book.save(xlmason.folder / "t.xlsx")
    write_plan(xlmason, sheet_name="Sheet", mapping={"A": "SKU", "B": "Kind"})
    source(xlmason, "SKU,Kind\n" + "".join(f"P{n},skillet {n}\n" for n in range(8)))
    with ModelServer(says(*[entries[0]] * 8)) as server:
        xlmason(*REPLAY, env=server.env)
    wanted = server.requests[0]["response_format"]["json_schema"]["schema"]["properties"]
    options = [option for each in wanted.values() for option in each.get("enum", [])]
    assert len(options) <= 500 and not any('"' in option for option in options)
    assert {row[1] for row in stored(xlmason)} == {entries[0]}


def test_a_rules_formula_follows_its_columns(xlmason):
    products = "SKU,Price,Cost\nA,10,4\n"
    given(xlmason, [["SKU", "Price", "Cost"]], products)
    xlmason(*SAVE, "--rule", "Price==B2>C2")
    given(xlmason, [["Cost", "SKU", "Price"]], products)
    xlmason(*REPLAY)
    source(xlmason, products.replace(",4", ",14"))
    assert "=C2>A2" in xlmason(*REPLAY, status=1).stderr


def test_values_that_trade_places_are_a_change(xlmason):
    rows = [(f"P{n}", n, n + 500) for n in range(100, 400)]
    head = "SKU,Width,Depth\n"
    given(
        xlmason, [["SKU", "Width", "Depth"]], head + "".join(f"{s},{a},{b}\n" for s, a, b in rows)
    )
    xlmason(*SAVE)
    source(xlmason, head + "".join(f"{sku},{b},{a}\n" for sku, a, b in rows))
    assert len(changes(xlmason)) == len(rows)


def test_what_the_model_does_not_know_is_named(xlmason, shop):
    source(xlmason, SHOP + "E,50,5,shiny\n")
    with ModelServer(says("Glossy")) as server:
        assert "Finish:shiny=" in xlmason(*REPLAY, status=1, env=server.env).stderr


def test_a_source_that_the_model_altered_costs_the_plan(xlmason):
    given(xlmason, LABELS, SHOP)
    fill = {"template_path": "t.xlsx", "output_path": "d.xlsx", "mapping": {"A": "SKU"}}
    played = play(
        xlmason,
        call("Read", file_path="p.csv"),
        call("Write", file_path="p.csv", content="SKU\nZ\n"),
        call("fill_xlsx_template", source="p.csv", **fill),
        call("store_workbook", path="d.xlsx"),
        command=(*FILL, "--save-plan", "plan.json"),
        status=0,
    )
    assert "cannot repeat a script" in played.named("task")[0]["text"]
    report = str(played.events[-1]["report"]["lines"])
    assert "'Z' [written by the model]" in report and "No plan was saved" in report
    assert not (xlmason.folder / "plan.json").exists()


def test_a_field_in_another_unit_is_asked_about(xlmason):
    given(xlmason, [["SKU", "Weight (g)"]], "SKU,Weight (kg)\nA,0.5\n")
    xlmason(*SAVE)
    source(xlmason, "SKU,Weight (g)\nA,500\n")
    renamed = (*REPLAY, "--renamed-field", "Weight (kg)=Weight (g)")
    assert "--unit 'Weight (g)=g'" in xlmason(*renamed, status=1).stderr
    xlmason(*renamed, "--unit", "B=g")
    xlmason(*REPLAY)
    assert stored(xlmason) == [["A", 500]]


def test_a_column_in_another_unit_loses_its_rounding(xlmason):
    given(xlmason, [["SKU", "Weight (g)"]], "SKU,Weight (kg)\nA,0.25\n")
    write_plan(xlmason, mapping={"B": {"field": "Weight (kg)", "times": 1000, "round": 0}})
    xlmason(*REPLAY)
    given(xlmason, [["SKU", "Weight (kg)"]], "SKU,Weight (kg)\nA,0.25\n")
    converse(xlmason, "a", "a", command=REPLAY)
    assert stored(xlmason) == [[None, 0.25]]


def test_a_price_in_another_currency_is_asked_about_each_time(xlmason):
    given(xlmason, [["SKU", "Price EUR"]], "SKU,Price\nA,10\n")
    xlmason(*SAVE)
    source(xlmason, "SKU,Price,Currency\nA,10,USD\n")
    assert "is in USD now" in xlmason(*REPLAY, status=1).stderr
    xlmason(*REPLAY, "--rate", "B=0.9")
    xlmason(*REPLAY)
    assert stored(xlmason) == [["A", 9]]
    source(xlmason, "SKU,Price\nA,10\n")
    assert "names no currency" in xlmason(*REPLAY, status=1).stderr
    xlmason(*REPLAY, "--accept", "source_conflict")
    assert "accept" not in json.loads(plan_text(xlmason))["sheets"][0]


def test_a_field_that_lost_all_its_values_blocks_once(xlmason, shop):
    source(xlmason, SHOP.replace("Matt", "").replace("Gloss", ""))
    assert "'Finish' is empty in all 4" in xlmason(*REPLAY, status=1).stderr
    xlmason(*REPLAY, "--accept", "source_gap:Finish:emptied")
    xlmason(*REPLAY)


def test_a_product_that_nobody_has_decided_can_be_held_back(xlmason):
    given(xlmason, [["SKU", "Title", "Finish"]], "SKU,Title\nA,Mug\nB,Cup\nC,Jug\n", {"C": "Matt"})
    rule = {"ask": True, "read": ["Title"], "corrections": {"Mug": "Matt", "Cup": ""}}
    write_plan(xlmason, mapping={"A": "SKU", "B": "Title", "C": rule})
    xlmason(*REPLAY, "--ready-only")
    assert stored(xlmason) == [["A", "Mug", "Matt"], ["B", "Cup", None]]
    assert stored(xlmason, "out-todo.xlsx")[0][0] == "C"


def test_a_new_plan_does_not_replace_one_with_corrections(xlmason, shop):
    xlmason(*REPLAY, "--correct", "Price:A=11")
    assert "1 correction(s) that a new plan would forget" in xlmason(*SAVE, status=2).stderr
    xlmason(*SAVE, "--correct", "Price:A=12")


@pytest.fixture
def two_sheets(xlmason):
    book = Workbook()
    book.active.append(["SKU", "Price"])
    further = book.create_sheet("Looks")
    further.append(["SKU", "Finish"])
    further.add_data_validation(
        DataValidation("list", '"Matt,Gloss"', sqref="B2:B99", showErrorMessage=True)
    )
    book.save(xlmason.folder / "t.xlsx")
    steps = [
        {"sheet_name": sheet, "source": "p.csv", "mapping": {"A": "SKU", "B": field}}
        for sheet, field in (("Sheet", "Price"), ("Looks", "Finish"))
    ]
    plan = {"format": "xlmason-plan", "version": 2, "sheets": steps}
    (xlmason.folder / "plan.json").write_text(json.dumps(plan))
    source(xlmason, SHOP + "E,50,5,shiny\nF,60,6,dull\n")


@pytest.mark.parametrize("answerer", ["flags", "terminal", "model"])
def test_a_new_value_in_a_further_sheet_is_asked_once(xlmason, two_sheets, answerer):
    if answerer == "flags":
        assert "'Looks!Finish:shiny=Gloss'" in xlmason(*REPLAY, status=1).stderr
        xlmason(*REPLAY, "--translate", "Looks!A:x=y", "--rate", "Looks!B=2", status=2)
        xlmason(
            *REPLAY, "--translate", "Looks!Finish:shiny=Gloss", "--translate", "Looks!B:dull=Matt"
        )
    elif answerer == "terminal":
        converse(xlmason, "Gloss", "a", command=REPLAY)
    else:
        play(xlmason, says("Gloss", "Matt"), command=REPLAY, status=0)
    xlmason(*REPLAY)
    rows = list(load_workbook(xlmason.folder / "out.xlsx")["Looks"].values)
    assert rows[-2:] == [("E", "Gloss"), ("F", "Matt")]
