"""Rules that ask: decisions for each product by a model, by a person, and by an assistant."""

import json
import re
import subprocess

import pytest
from conftest import BINARY
from model_server import ModelServer, Played, Turn, call, failure
from openpyxl import Workbook, load_workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from tools.test_interview import assert_flags_do_the_same, converse

FILL = ("fill", "t.xlsx", "--from", "p.csv", "-o", "out.xlsx")
ASK = (*FILL, "--yes", "--ask", "Category")
TREE = [
    *(f"Garden > Tools > Rake model {n}" for n in range(30)),
    *(f"Home > Textiles > Cloth weave {n}" for n in range(30)),
    "Home > Kitchen > Mugs",
    "Home > Kitchen > Kettles",
    "Home > Lighting > Table Lamps",
    "Home > Lighting > Lamp Repair Kits",
]


def write(xlmason, labels, products, lists=None, sheets=None, names=None, longest=None):
    book = Workbook()
    book.active.title = "Upload"
    book.active.append(labels)
    for column, source in (lists or {}).items():
        rule = DataValidation("list", source, sqref=f"{column}2:{column}999", showErrorMessage=True)
        book.active.add_data_validation(rule)
    for column, most in (longest or {}).items():
        cells = f"{column}2:{column}999"
        rule = DataValidation("textLength", str(most), operator="lessThanOrEqual", sqref=cells)
        book.active.add_data_validation(rule)
    for name, rows in (sheets or {}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for name, cells in (names or {}).items():
        book.defined_names[name] = DefinedName(name, attr_text=cells)
    book.save(xlmason.folder / "t.xlsx")
    sell(xlmason, *products)


def sell(xlmason, *titles):
    lines = [f'A-{n},"{title}"' for n, title in enumerate(titles)]
    (xlmason.folder / "p.csv").write_text("\n".join(["SKU,Title", *lines]) + "\n")


def short_list(xlmason, *titles):
    write(xlmason, ["SKU", "Title", "Category *"], titles, {"C": '"Mugs,Lamps"'})


def long_list(xlmason, *titles):
    lists, sheets = {"C": f"Lists!$A$1:$A${len(TREE)}"}, {"Lists": [[path] for path in TREE]}
    write(xlmason, ["SKU", "Title", "Category *"], titles, lists, sheets)


def column(xlmason, letter):
    return [cell.value for cell in load_workbook(xlmason.folder / "out.xlsx").active[letter][1:]]


class Mind(ModelServer):
    """Answers each product of a request by `think(title, {property: its options or None})`."""

    def __init__(self, think, before=(), after=(), protocol="chat"):
        super().__init__(*before, *[self.reply] * (1 if after else 99), *after, protocol=protocol)
        self.think, self.seen = think, []

    def reply(self):
        request = self.requests[-1]
        wanted = request["response_format"]["json_schema"]["schema"]["properties"]
        parts = re.split(r"\nProduct \d+\n", request["messages"][-1]["content"])[1:]
        answer = {}
        for number, part in enumerate(parts, 1):
            own = {
                k[: k.rindex("_")]: v.get("enum")
                for k, v in wanted.items()
                if k.endswith(f"_{number}")
            }
            title = part.splitlines()[0].split(": ", 1)[1]
            self.seen.append((title, own))
            answer |= {
                f"{k}_{number}": v
                for k, v in (dict.fromkeys(own, "") | self.think(title, own)).items()
            }
        return Turn(text=json.dumps(answer))


def run(xlmason, think, *command, status=0, env=None, **script):
    with Mind(think, **script) as server:
        done = xlmason(*command, "--json", status=status, env={**server.env, **(env or {})})
    return Played(server, [json.loads(line) for line in done.stdout.splitlines()], done.stderr)


def report(played):
    return "\n".join(played.named("done")[0]["report"]["lines"])


def by_word(title, own):
    return {"answer": "Mugs" if "cup" in title else "Lamps" if "light" in title else "unknown"}


def test_each_distinct_input_is_asked_once_in_batches_after_an_estimate(xlmason):
    titles = [f"{'cup' if n % 2 else 'light'} {n}" for n in range(45)]
    short_list(xlmason, *titles, *titles)
    played = run(xlmason, by_word, *ASK)
    assert column(xlmason, "C") == ["Mugs" if "cup" in title else "Lamps" for title in titles] * 2
    assert len(played.server.requests) == 3 and len(played.server.seen) == 45
    assert played.server.seen[0][1]["answer"] == ["Mugs", "Lamps", "unknown"]
    order = [event["event"] for event in played.events]
    assert order.index("notice") < order.index("reply")
    assert re.search(
        r"45 product\(s\), which takes about \d+ tokens", played.named("notice")[0]["message"]
    )
    assert [event["done"] for event in played.named("deciding")] == [0, 20, 40, 45]
    assert "[45 decided by a model]\n    'light 0' → 'Lamps'" in report(played)


def test_a_replay_asks_only_about_new_products_and_a_correction_stands(xlmason):
    short_list(xlmason)
    products = xlmason.folder / "p.csv"
    products.write_text("SKU,Title,Description\nA,cup light,Glows\nB,cup,White\n")
    run(xlmason, by_word, *ASK, "--answer", "Category:Cup light=Lamps", "--save-plan", "plan.json")
    products.write_text("SKU,Title,Description\nA,cup light,Shines\nB,cup,White\nC,light,Tall\n")
    played = run(xlmason, by_word, *FILL, "--plan", "plan.json")
    assert [title for title, _ in played.server.seen] == ["light"]
    assert column(xlmason, "C") == ["Lamps", "Mugs", "Lamps"]
    assert "1 decided by a model, 1 decided by a model earlier, 1 decided by you" in report(played)


def test_a_correction_in_a_replay_is_kept_and_needs_no_model(xlmason):
    short_list(xlmason, "cup", "cup light")
    run(xlmason, by_word, *ASK, "--save-plan", "plan.json")
    xlmason(*FILL, "--plan", "plan.json", "--answer", "C:cup light=lamps")
    played = run(xlmason, by_word, *FILL, "--plan", "plan.json", "--ask", "Category")
    assert column(xlmason, "C") == ["Mugs", "Lamps"] and not played.server.requests
    played = run(xlmason, by_word, *FILL, "--plan", "plan.json", "--ask", "C=Think again")
    assert [title for title, _ in played.server.seen] == ["cup"]
    sell(xlmason, "cup", "cup light", "jug")
    assert (
        "--answer 'Category *:jug=Mugs'" in xlmason(*FILL, "--plan", "plan.json", status=1).stderr
    )


def test_a_small_models_choice_counts_only_once_it_calls_it_right(xlmason):
    long_list(xlmason, "Leuchte")
    steps = ["Lamp Repair Kits", "wrong", "Home", "Lighting", "Table Lamps", "right"]

    def think(title, own):
        return {"is": "lamp"} if "is" in own else {"answer": steps.pop(0)}

    run(xlmason, think, *ASK, "--accept", "unconfirmed_choice", protocol="ollama")
    assert column(xlmason, "C") == ["Home > Lighting > Table Lamps"] and not steps


def test_a_list_of_facts_is_not_left_to_judgement(xlmason):
    write(xlmason, ["SKU", "Title", "Dishwasher safe"], ["Cup, no lid"], {"C": '"Yes,No"'})
    run(xlmason, lambda title, own: {"answer": "No"}, *FILL, "--yes", "--ask", "C")
    assert column(xlmason, "C") == [None]


def test_a_correction_for_no_product_is_refused(xlmason):
    short_list(xlmason, "cup")
    played = run(xlmason, by_word, *ASK, "--answer", "Category:cop=Lamps", status=2)
    assert "no product has 'cop' as its Title" in played.stderr


def test_a_long_list_is_searched_by_what_the_model_says_the_product_is(xlmason):
    long_list(xlmason, "Leuchte Aurora")

    def think(title, own):
        return {"is": "lamp"} if "is" in own else {"answer": own["answer"][0]}

    played = run(xlmason, think, *ASK)
    assert played.server.seen[1][1]["answer"] == ["Table Lamps", "Lamp Repair Kits", "unknown"]
    assert column(xlmason, "C") == ["Home > Lighting > Table Lamps"]


def test_a_shortlist_that_is_turned_down_leads_into_the_tree(xlmason):
    long_list(xlmason, "Wasserkocher")

    def think(title, own):
        if "is" in own:
            return {"is": "lamp"}
        return {
            "answer": next(
                (o for o in ("Home", "Kitchen", "Kettles") if o in own["answer"]), "unknown"
            )
        }

    played = run(xlmason, think, *ASK)
    assert played.server.seen[3][1]["answer"] == ["Textiles", "Kitchen", "Lighting", "unknown"]
    assert column(xlmason, "C") == ["Home > Kitchen > Kettles"]


CODES = [
    ["Group", "Name", "Code"],
    ["Home", "Mugs", 101],
    [None, "Lamps", 102],
    ["Garden", "Rakes", 203],
]


@pytest.mark.parametrize("found_by", ["dropdown", "help"])
def test_a_list_of_codes_is_offered_by_the_names_on_another_sheet(xlmason, found_by):
    lists = {"C": '"101,102,203"'} if found_by == "dropdown" else None
    write(xlmason, ["SKU", "Title", "Category ID *"], ["light"], lists, {"Taxonomy": CODES})
    book = load_workbook(xlmason.folder / "t.xlsx")
    if found_by == "help":
        hint = DataValidation(sqref="C2:C99", prompt="Take a code from the sheet Taxonomy.")
        hint.showInputMessage = True
        book.active.add_data_validation(hint)
    book.save(xlmason.folder / "t.xlsx")
    played = run(xlmason, by_word, *FILL, "--yes", "--ask", "C")
    assert column(xlmason, "C") == [102]
    assert "'light' → 'Home > Lamps (102)'" in report(played)


def test_a_dependent_list_waits_for_its_column_wherever_that_stands(xlmason):
    lists = {"C": "INDIRECT(D2)", "D": '"Kitchen,Lighting"'}
    names = {"Kitchen": "Lists!$A$1:$A$2", "Lighting": "Lists!$B$1:$B$2"}
    sheets = {"Lists": [["Mugs", "Lamps"], ["Pans", "Bulbs"]]}
    write(
        xlmason,
        ["SKU", "Title", "Subcategory", "Category"],
        ["cup", "light", "x"],
        lists,
        sheets,
        names,
    )

    def think(title, own):
        wide = {"cup": "Kitchen", "light": "Lighting"}.get(title, "unknown")
        return {"answer": wide} if "Kitchen" in own["answer"] else by_word(title, own)

    played = run(xlmason, think, *ASK, "--ask", "Subcategory")
    assert [own["answer"][:2] for _, own in played.server.seen[3:]] == [
        ["Mugs", "Pans"],
        ["Lamps", "Bulbs"],
    ]
    assert column(xlmason, "C") == ["Mugs", "Lamps", None]


@pytest.mark.parametrize(
    "label", ["Barcode", "Price", "Quantity", "Gewicht (kg)", "Parent SKU", "MPN"]
)
def test_what_only_the_seller_knows_is_never_asked(xlmason, label):
    write(xlmason, ["SKU", "Title", "Category", label], ["cup"], {"C": '"Mugs,Lamps"'})
    played = run(xlmason, by_word, *ASK, "--ask", "D", status=2)
    assert "never asked of a model" in played.stderr and not played.server.requests


@pytest.mark.parametrize("listed", [True, False])
def test_an_extracted_value_needs_support_in_the_text(xlmason, listed):
    said = {
        "Blue cup": ("Blue", "Blue", "Blue"),
        "Tasse, rot": ("rot", "Red", "Red"),
        "Plain cup": ("white", "White", None),
        "Snowy cup": ("Snowy", "White", "White"),
        "Big cup": ("Big", "Red", None),
        "Redwood cup": ("Red", "Red", None),
    }
    write(xlmason, ["SKU", "Title", "Colour"], said, {"C": '"Blue,Red,White"'} if listed else None)

    def think(title, own):
        if "meaning" in own:
            return {"answer": "same thing" if title == "Snowy" else "different thing"}
        return {"quote": said[title][0], "answer": said[title][1]}

    played = run(xlmason, think, *FILL, "--yes", "--ask", "Colour")
    assert column(xlmason, "C") == [stays for _, _, stays in said.values()]
    assert "3 that the model could not tell" in report(played)


def test_a_translation_with_a_number_of_its_own_is_left_out(xlmason):
    write(xlmason, ["SKU", "Title"], ["Cup 0.5 l", "Jug 2 l"])
    french = {"Cup 0.5 l": "Tasse 0,5 l", "Jug 2 l": "Pichet 3 l"}
    ask = ("--yes", "--ask", "Title=Translate: into French")
    played = run(xlmason, lambda title, own: {"answer": french[title]}, *FILL, *ask)
    assert "instruction: Translate: into French" in json.dumps(played.server.requests)
    assert column(xlmason, "B") == ["Tasse 0,5 l", None]


def test_only_long_titles_are_reworded_and_what_fails_is_cut(xlmason):
    tries = {
        "A really lovely blue cup": ["A really lovely cup", "Blue cup"],
        "Very tall floor lamp": ["Luxury lamp"],
    }
    write(xlmason, ["SKU", "Title"], ["Jug", *tries], longest={"B": 12})
    said = xlmason(*FILL, "--yes", status=1).stderr
    assert "--reword Title=12" in said
    run(
        xlmason,
        lambda title, own: {"answer": tries[title].pop(0)},
        *FILL,
        "--yes",
        "--reword",
        "B=12",
    )
    assert column(xlmason, "B") == ["Jug", "Blue cup", "Very tall"]


def test_a_budget_that_is_too_small_stops_the_job_before_it_spends(xlmason):
    short_list(xlmason, *(f"cup {n}" for n in range(50)))
    played = run(xlmason, by_word, *ASK, "--max-job-tokens", "500", status=1)
    assert "raise MAX_JOB_TOKENS" in played.stderr and not played.server.requests


def test_answers_outlast_a_job_that_fails(xlmason):
    short_list(xlmason, *(f"cup {n}" for n in range(25)))
    played = run(xlmason, by_word, *ASK, status=3, after=[failure(400)])
    assert "20 answer(s) are kept" in json.dumps(played.named("notice"))
    assert len(run(xlmason, by_word, *ASK).server.seen) == 5
    assert column(xlmason, "C") == ["Mugs"] * 25
    assert not list(xlmason.folder.glob(".local/state/xlmason/answers/*"))


def test_an_answer_outside_the_list_leaves_the_product_undecided(xlmason):
    write(xlmason, ["SKU", "Title", "Category"], ["cup"], {"C": '"Mugs,Lamps"'})
    played = run(xlmason, lambda title, own: {"answer": "Cups"}, *ASK, status=1)
    [question] = played.named("questions")[0]["questions"]
    assert question["kind"] == "decision" and len(played.server.requests) == 1


def test_a_models_own_rule_is_asked_outside_its_conversation_and_turns(xlmason):
    short_list(xlmason, "cup", "light")
    mapping = {"C": {"ask": "Choose the category", "read": ["Title"]}}
    paths = {"template_path": "t.xlsx", "output_path": "d.xlsx", "source": "p.csv"}
    fill = call("fill_xlsx_template", **paths, proposal=True, mapping=mapping)
    script = {"before": [fill], "after": [call("store_workbook", path="d.xlsx")]}
    played = run(xlmason, by_word, *FILL, env={"MAX_TURNS": "2"}, **script)
    assert column(xlmason, "C") == ["Mugs", "Lamps"]
    assert "tools" not in played.server.requests[1]
    assert "Product 1" not in json.dumps(played.server.requests[2])


def test_without_a_model_the_terminal_is_asked(xlmason):
    long_list(xlmason, "Blue mug", "Wasserkocher", "Blue mug")
    said = converse(xlmason, "a", "a", "kettle", "a")
    assert "a) Decide it for each product" in said and "For 'Blue mug' (2 left to decide)" in said
    mugs = "Home > Kitchen > Mugs"
    assert column(xlmason, "C") == [mugs, "Home > Kitchen > Kettles", mugs]
    assert_flags_do_the_same(xlmason, said)


def test_products_that_the_model_cannot_tell_can_be_held_back(xlmason):
    short_list(xlmason, "cup", "thing")
    played = run(xlmason, by_word, *ASK, "--ready-only")
    assert column(xlmason, "C") == ["Mugs"] and len(played.server.requests) == 1


def test_an_assistant_gets_the_questions_and_its_replies_are_checked(xlmason):
    long_list(xlmason, "Blue mug", "Leuchte")
    command = [BINARY, "mcp", "--root", xlmason.folder]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def fill(**more):
            paths = {"template_path": "t.xlsx", "output_path": "out.xlsx", "source": "p.csv"}
            arguments = {**paths, "mapping": {"A": "SKU", "C": {"ask": True, **more}}}
            params = {"name": "fill_xlsx_template", "arguments": arguments}
            request = {"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            result = json.loads(server.stdout.readline())["result"]
            return json.loads(result["content"][0]["text"]).get("questions")

        mug, lamp = fill()[0]["products"]
        assert mug["some_choices"] == ["Home > Kitchen > Mugs"]
        [again] = fill(replies={mug["id"]: mug["some_choices"][0], lamp["id"]: "lamp"})[0][
            "products"
        ]
        assert not fill(replies={again["id"]: again["some_choices"][0]})
    assert column(xlmason, "C") == ["Home > Kitchen > Mugs", "Home > Lighting > Table Lamps"]


def test_a_small_models_choices_wait_for_a_person_each_week(xlmason):
    def small(*command, status=0):
        def think(title, own):
            yes = {key: options[0] for key, options in own.items() if options}
            return yes | (by_word(title, own) if "Mugs" in (own.get("answer") or ()) else {})

        return run(xlmason, think, *command, status=status, protocol="ollama")

    short_list(xlmason, "cup", "light")
    small(*ASK, status=1)
    small(*ASK, "--answer", "Category:cup=Lamps", status=1)
    assert not (xlmason.folder / "out.xlsx").exists()
    seen = "--answer", "Category:cup=Lamps", "--accept", "unconfirmed_choice"
    assert small(*ASK, *seen, "--save-plan", "plan.json").server.seen == []
    assert column(xlmason, "C") == ["Lamps", "Lamps"]
    small(*FILL, "--plan", "plan.json")
    sell(xlmason, "cup", "light", "big cup")
    small(*FILL, "--plan", "plan.json", status=1)
