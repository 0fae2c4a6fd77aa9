"""The source keeps to the layout of docs/architecture.md."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from conftest import PROJECT

SOURCE = PROJECT / "src"
FILES = sorted(SOURCE.rglob("*.[ch]"))


def includes(path):
    return re.findall(r'^#include "(\w+/[^"]+)"', path.read_text(), re.M)


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)


def test_includes_point_down():
    order = re.findall(r"^\| `(\w+)/`", (PROJECT / "docs/architecture.md").read_text(), re.M)
    assert sorted(order) == sorted(folder.name for folder in SOURCE.iterdir())
    for path in FILES:
        allowed = order[: order.index(path.relative_to(SOURCE).parts[0]) + 1]
        assert [name for name in includes(path) if name.split("/")[0] not in allowed] == [], path


def test_includes_point_down_among_rooms():
    table = re.findall(r"^\| `(\w+)/` \|(.*)", (PROJECT / "docs/architecture.md").read_text(), re.M)
    for folder, job in table:
        rooms = re.findall(r"`(\w+)/`", job)
        assert sorted(rooms) == sorted(p.name for p in (SOURCE / folder).iterdir() if p.is_dir())
        for place, room in enumerate(rooms):
            later = tuple(f"{folder}/{name}/" for name in rooms[place + 1 :])
            for path in (SOURCE / folder / room).iterdir():
                assert [name for name in includes(path) if name.startswith(later)] == [], path


def test_a_type_in_a_header_has_its_name_to_itself():
    definition = re.compile(r"^(?:typedef \w+ (?:\w+ )?\{.*)?\} (\w+);|^struct (\w+) \{", re.M)
    homes = defaultdict(set)
    for path in FILES:
        for alias, tag in definition.findall(code_of(path)):
            homes[alias or tag].add(path)
    shared = {name for name, paths in homes.items() if len(paths) > 1}
    assert {name for name in shared if any(path.suffix == ".h" for path in homes[name])} == set()


def test_headers_form_no_circle():
    graph = {str(path.relative_to(SOURCE)): includes(path) for path in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def test_no_tool_knows_a_marketplace():
    names = "amazon|ebay|etsy|flipkart|jumia|lazada|mercado|mirakl|ozon|shopee|shopify|squarespace"
    names += "|tiktok|tokopedia|walmart|woocommerce|yandex"
    assert [path for path in FILES if re.search(names, path.read_text(), re.I)] == []


def test_every_save_refreshes_pivot_tables():
    """Call edit_to_bytes, in edit/save.h."""
    callers = {path.name for path in FILES if "calc_to_bytes(" in code_of(path)}
    assert callers == {"calc.c", "calc.h", "save.c"}


def test_only_the_command_line_prints():
    prints = re.compile(r"\b(printf|puts|g_print|g_printerr|perror|exit)\(|\b(stdout|stderr)\b[,)]")
    assert [p for p in FILES if p.parent.name != "cli" and prints.search(code_of(p))] == []


# The files in book/ that alone may spell these XML names.
FEATURES = {
    "merge.c": "mergeCells?",
    "hyperlink.c": "hyperlinks",
    "filter.c": "autoFilter|filterColumn|sortCondition",
    "validation.c": "dataValidations?",
    "conditional.c": "conditionalFormattings?|cfRule",
    "view.c": "sheetViews?|pane",
    "layout.c": "cols",
    "sparkline.c": "sparklineGroups?",
    "pivot.c": "worksheetSource|cacheSource",
    "table*.c": "tableParts?|tableColumns?|calculatedColumnFormula|totalsRow[A-Z][a-z]+",
}


@pytest.mark.parametrize("owner", FEATURES)
def test_a_features_xml_is_known_to_its_own_file(owner):
    name = re.compile(rf'["</](?:{FEATURES[owner]})(?:["/>]| \w+=)')
    naming = {path for path in FILES if name.search(code_of(path))}
    assert naming == set((SOURCE / "book").glob(owner))


def test_only_the_command_line_spells_flags():
    """Other programs' flags are not ours, and our own all have an entry in a table of options."""
    tables = "".join(path.read_text() for path in FILES if path.parent.name == "cli")
    ours = set(re.findall(r'\{"([a-z-]+)",\s+(?:NULL|")', tables)) - {"port", "host"}
    assert {"decimal", "existing", "map"} <= ours
    for path in FILES:
        texts = re.findall(r'"(?:[^"\\\n]|\\.)*"', code_of(path))
        spelled = set(re.findall(r"--([a-z][a-z-]+)", "".join(texts)))
        assert path.parent.name == "cli" or not spelled & ours, path
