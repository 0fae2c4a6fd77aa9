"""A marker is planted wherever a file can repeat a cell. However it is deleted, no part has it."""

import datetime
import io
import json
import random
import re
import zipfile

import pytest
from edit_books import FIRST, attempt, before, edit, link_parts, op, patch, plain
from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from PIL import Image as Bitmap
from raw import LINKS, MAIN, PACKAGE, STRINGS, TYPE, links, part

NAME, PAY = "Quillon", 86427531
PEOPLE = [("Al", 100), ("Bo", 200), ("Cy", 300), ("Di", 400)]
OFFICE = "http://schemas.microsoft.com/office"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
CHART = "xl/charts/chart1.xml"
CACHE = "xl/pivotCache/pivotCacheDefinition1.xml"


def png(words):
    """A picture in whose bytes the words can be found."""
    out = io.BytesIO()
    Bitmap.new("RGB", (4, 4)).save(out, "png")
    return out.getvalue() + words.encode()


def points(values):
    items = "".join(f'<pt idx="{i}"><v>{value}</v></pt>' for i, value in enumerate(values))
    return f'<ptCount val="{len(values)}"/>{items}'


def chart_parts(people, row):
    names, pay = zip(*people, strict=True)
    count, levels = '<ptCount val="5"/>', (points(v).split("/>", 1)[1] for v in (pay, names))
    chart = f"""<chartSpace xmlns="{DRAWING}/chart"><chart><title><tx><strRef><f>Staff!$A${row}</f>
        <strCache>{points([NAME])}</strCache></strRef></tx></title><plotArea><barChart>
        <barDir val="col"/><ser><idx val="0"/><order val="0"/>
        <cat><strRef><f>(Staff!$A$2:$A$3,Staff!$A$4:$A$6)</f><strCache>{points(names)}</strCache>
        </strRef></cat><val><numRef><f>[0]!Pay</f><numCache>{points(pay)}</numCache></numRef></val>
        </ser><ser><idx val="1"/><order val="1"/><cat><multiLvlStrRef><f>Staff!$A$2:$B$6</f>
        <multiLvlStrCache>{count}{"".join(f"<lvl>{level}</lvl>" for level in levels)}
        </multiLvlStrCache></multiLvlStrRef></cat><val><numRef><f>Board!$B$1</f>
        <numCache>{points([PAY])}</numCache></numRef></val></ser>
        </barChart></plotArea></chart></chartSpace>"""
    place = '<absoluteAnchor><pos x="0" y="0"/><ext cx="9" cy="9"/>'
    drawing = f"""<wsDr xmlns="{DRAWING}/spreadsheetDrawing" xmlns:a="{DRAWING}/main">{place}
        <graphicFrame><a:graphic><a:graphicData uri="{DRAWING}/chart">
        <chart xmlns="{DRAWING}/chart" xmlns:r="{LINKS}" r:id="rId1"/></a:graphicData></a:graphic>
        </graphicFrame><clientData/></absoluteAnchor>{place}<sp textlink="Staff!$A${row}"><txBody>
        <a:p><a:fld type="TxLink"><a:t>{NAME}</a:t></a:fld></a:p></txBody></sp><clientData/>
        </absoluteAnchor></wsDr>"""
    return {
        CHART: chart,
        "xl/drawings/board.xml": drawing,
        "xl/drawings/_rels/board.xml.rels": links(("chart", "../charts/chart1.xml")),
    }


def pivot_parts(people):
    names = "".join(f'<s v="{name}"/>' for name, _ in people)
    records = "".join(f'<r><x v="{i}"/><n v="{pay}"/></r>' for i, (_, pay) in enumerate(people))
    items = "".join(f'<item x="{i}"/>' for i in range(len(people)))
    return {
        CACHE: f"""<pivotCacheDefinition xmlns="{MAIN}" xmlns:r="{LINKS}" r:id="rId1">
            <cacheSource type="worksheet"><worksheetSource ref="A1:B6" sheet="Staff"/></cacheSource>
            <cacheFields><cacheField name="Name"><sharedItems>{names}</sharedItems></cacheField>
            <cacheField name="Pay"><sharedItems containsNumber="1" maxValue="{PAY}"/></cacheField>
            </cacheFields></pivotCacheDefinition>""",
        "xl/pivotCache/records.xml": f'<pivotCacheRecords xmlns="{MAIN}">{records}'
        "</pivotCacheRecords>",
        "xl/pivotCache/_rels/pivotCacheDefinition1.xml.rels": links(
            ("pivotCacheRecords", "records.xml")
        ),
        "xl/pivotTables/table.xml": f"""<pivotTableDefinition xmlns="{MAIN}" name="P" cacheId="1"
            dataCaption="V"><location ref="E1:E6" firstHeaderRow="1" firstDataRow="1"
            firstDataCol="1"/><pivotFields><pivotField axis="axisRow"><items>{items}</items>
            </pivotField><pivotField/></pivotFields><rowFields><field x="0"/></rowFields>
            </pivotTableDefinition>""",
        "xl/pivotTables/_rels/table.xml.rels": links(
            ("pivotCacheDefinition", "../pivotCache/pivotCacheDefinition1.xml")
        ),
    }


def cell_picture_parts():
    """The first is the marked row's, and the second stays on Board."""
    rich = f"{OFFICE}/spreadsheetml/2017/richdata"
    blocks = "".join(f'<bk><extLst><ext><rvb i="{i}"/></ext></extLst></bk>' for i in (0, 1))
    return {
        "xl/metadata.xml": f"""<metadata xmlns="{MAIN}"><metadataTypes>
            <metadataType name="XLRICHVALUE"/></metadataTypes>
            <futureMetadata name="XLRICHVALUE">{blocks}</futureMetadata><valueMetadata>
            <bk><rc t="1" v="0"/></bk><bk><rc t="1" v="1"/></bk></valueMetadata></metadata>""",
        "xl/rich/values.xml": f"""<rvData xmlns="{rich}"><rv s="0"><v>0</v><v>{NAME}</v></rv>
            <rv s="0"><v>1</v><v>Logo</v></rv></rvData>""",
        "xl/rich/structures.xml": f"""<rvStructures xmlns="{rich}"><s t="_localImage">
            <k n="_rvRel:LocalImageIdentifier" t="i"/><k n="Text" t="s"/></s></rvStructures>""",
        "xl/rich/list.xml": f"""<richValueRels xmlns:r="{LINKS}"><rel r:id="rId1"/>
            <rel r:id="rId2"/></richValueRels>""",
        "xl/rich/_rels/list.xml.rels": links(("image", "face.png"), ("image", "logo.png")),
        "xl/rich/face.png": png(NAME),
        "xl/rich/logo.png": png("the logo"),
    }


def thread_parts(row):
    space = f"{OFFICE}/spreadsheetml/2018/threadedcomments"
    return {
        "xl/threads.xml": f"""<ThreadedComments xmlns="{space}">
            <threadedComment ref="B{row}" personId="p1" id="t1"><text>{NAME}</text>
            </threadedComment></ThreadedComments>""",
        "xl/persons.xml": f'<personList xmlns="{space}"><person displayName="{NAME}" id="p1"/>'
        "</personList>",
    }


def add_links(parts, name, *entries):
    old = parts.get(name, f'<Relationships xmlns="{PACKAGE}/relationships"></Relationships>')
    new = "".join(
        f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in entries
    )
    parts[name] = old.replace("</Relationships>", new + "</Relationships>")


def share_strings(parts):
    texts = {}
    for name in (name for name in parts if re.fullmatch(r"xl/worksheets/\w+\.xml", name)):
        parts[name] = re.sub(
            r't="inlineStr"><is>(.*?)</is>',
            lambda found: f't="s"><v>{texts.setdefault(found[1], len(texts))}</v>',
            parts[name],
        )
    if texts:
        parts[STRINGS] = f'<sst xmlns="{MAIN}">{"".join(f"<si>{t}</si>" for t in texts)}</sst>'


def plant(path, row, attached, source='ref="A1:B6" sheet="Staff"'):
    """With `attached`, the marked row also has what belongs to it without repeating its cells."""
    people = [*PEOPLE[: row - 2], (NAME, PAY), *PEOPLE[row - 2 :]]
    book = Workbook()
    book.calculation.fullCalcOnLoad = None
    staff, board = book.active, book.create_sheet("Board")
    staff.title = "Staff"
    for number, line in enumerate([("Name", "Pay"), *people], 1):
        staff.append(line)
        board.cell(number, 5, line[0])
    board["A1"], board["B1"], board["C1"] = f"=Staff!A{row}", f"=Staff!B{row}", "#VALUE!"
    staff.auto_filter.ref = "A1:B6"
    staff.auto_filter.add_filter_column(0, ["Al", NAME])
    staff.auto_filter.add_filter_column(1, ["100", str(PAY)])
    staff.cell(row, 1).hyperlink = f"https://example.com/staff/{NAME}"
    staff.cell(row, 1).hyperlink.display = NAME
    staff["B1"].comment = Comment("Gross", "Zed")
    if attached:
        staff["A1"].comment = Comment("Given name", "Office")
        staff.cell(row, 1).comment = Comment(f"Ask {NAME}", f"{NAME}'s counsel")
        staff.cell(row, 3, "#VALUE!")
        staff["C1"] = "Face"
        staff.add_image(Image(io.BytesIO(png(NAME))), f"B{row}")
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {n: archive.read(n) for n in archive.namelist()}
    parts = {n: data if n.endswith(".png") else data.decode() for n, data in parts.items()}
    share_strings(parts)
    parts |= chart_parts(people, row) | pivot_parts(people) | {"preview.png": png(NAME)}

    def change(name, old, new):
        parts[name], count = re.subn(old, new, parts[name], count=1)
        assert count, old

    first, second = "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"
    change(second, r'<c r="A1".*?</c>', f'<c r="A1" t="str"><f>Staff!A{row}</f><v>{NAME}</v></c>')
    change(second, r'<c r="B1".*?</c>', f'<c r="B1"><f>Staff!B{row}</f><v>{PAY}</v></c>')
    change(second, "</worksheet>", f'<drawing xmlns:r="{LINKS}" r:id="drawing"/></worksheet>')
    change(CACHE, 'ref="A1:B6" sheet="Staff"', source)
    cache = f'<pivotCache xmlns:r="{LINKS}" cacheId="1" r:id="pivotCacheDefinition"/>'
    change("xl/workbook.xml", "</workbook>", f"<pivotCaches>{cache}</pivotCaches></workbook>")
    name = '<definedName name="Pay">Staff!$B$2:$B$6</definedName>'
    change("xl/workbook.xml", "</definedNames>", name + "</definedNames>")
    kind = TYPE.replace("spreadsheetml", "drawingml.chart+xml")
    change(
        "[Content_Types].xml",
        "</Types>",
        f'<Override PartName="/{CHART}" ContentType="{kind}"/></Types>',
    )
    main = "xl/_rels/workbook.xml.rels"
    add_links(parts, main, ("pivotCacheDefinition", f"/{CACHE}"))
    if "sharedStrings" not in parts[main]:
        add_links(parts, main, ("sharedStrings", f"/{STRINGS}"))
    add_links(parts, "_rels/.rels", ("thumbnail", "preview.png"))
    on_board = ("drawing", "/xl/drawings/board.xml"), ("pivotTable", "/xl/pivotTables/table.xml")
    add_links(parts, "xl/worksheets/_rels/sheet2.xml.rels", *on_board)
    if attached:
        parts |= cell_picture_parts() | thread_parts(row)
        change(first, f'<c r="C{row}"', f'<c r="C{row}" vm="1"')
        change(second, '<c r="C1"', '<c r="C1" vm="2"')
        add_links(
            parts, "xl/worksheets/_rels/sheet1.xml.rels", ("threadedComment", "/xl/threads.xml")
        )
        rich = {
            "rdRichValue": "values",
            "rdRichValueStructure": "structures",
            "richValueRel": "list",
        }
        add_links(parts, main, *((kind, f"rich/{to}.xml") for kind, to in rich.items()))
        add_links(parts, main, ("sheetMetadata", "metadata.xml"), ("person", "persons.xml"))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def holding(path, *words):
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return [n for n in names if any(str(word).encode() in archive.read(n) for word in words)]


def assert_links_lead_somewhere(path):
    with zipfile.ZipFile(path) as archive:
        names = {name.rsplit("/", 1)[-1] for name in archive.namelist()}
        for name in (name for name in archive.namelist() if name.endswith(".rels")):
            for link in etree.fromstring(archive.read(name)):
                assert link.get("TargetMode") or link.get("Target").rsplit("/", 1)[-1] in names


def write_over(row):
    cells = f"A{row}:B{row}"
    return {
        "set": [{"op": "set", "range": f"A{row}", "rows": [["Ed", 5]]}],
        "formula": [{"op": "set", "range": cells, "value": "=1"}],
        "clear": [{"op": "clear", "range": cells}],
        "copy": [{"op": "copy", "range": "A1:B1", "to": f"A{row}"}],
        "move": [{"op": "move_range", "range": "H1:I1", "to": f"A{row}"}],
        "replace": [
            {"op": "replace", "find": NAME, "with": "Ed"},
            {"op": "replace", "find": PAY, "with": 5},
        ],
        "delete_cells": [{"op": "delete_cells", "range": cells, "shift": "up"}],
    }


def take_away(row):
    return {
        "delete_rows": [{"op": "delete_rows", "row": row}],
        "delete_where": [{"op": "delete_where", "formula": "=[Pay]>1000"}],
        "clear_all": [
            {"op": "clear", "range": f"A{row}:C{row}", "what": "all"},
            {"op": "remove", "what": "image"},
        ],
    }


# What may come before and after, and must not hide the deletion.
BEFORE = [[], [{"op": "style", "range": "A1", "bold": True}], [{"op": "add_sheet", "name": "X"}]]
AFTER = [[], [{"op": "add_sheet", "name": "Y"}], [{"op": "insert_columns", "column": "A"}]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", [*write_over(2), *take_away(2)])
def test_what_is_deleted_is_in_no_part(xlmason, way, seed):
    chance = random.Random(f"{way}{seed}")
    row = chance.randint(3, 6)
    plant(xlmason.folder / "a.xlsx", row, attached=way in take_away(row))
    if seed == 1:
        patch(xlmason.folder / "a.xlsx", {CACHE: with_calculated_item})
    assert len(holding(xlmason.folder / "a.xlsx", NAME, PAY)) >= 9
    operations = [*chance.choice(BEFORE), *(write_over(row) | take_away(row))[way], *AFTER[seed]]
    operations = [o if o["op"] == "add_sheet" else {**o, "sheet": "Staff"} for o in operations]
    if seed:
        # Each list is applied to a copy of the book.
        steps = (re.sub(r'"(\w+)":', r"\1=", json.dumps(o)) for o in operations)
        steps = (re.sub(r"\[\[(.*)\]\]", r"{{\1}}", step) for step in steps)
        lines = "\n".join(f"book:apply{{{step}}}" for step in steps)
        xlmason.lua(f'local book = xlmason.open("a.xlsx")\n{lines}\nbook:save("b.xlsx")')
    else:
        answer = xlmason.tool(
            "edit_workbook", path="a.xlsx", output_path="b.xlsx", operations=operations
        )
        assert "saved" in answer, answer
    result = xlmason.folder / "b.xlsx"
    assert holding(result, NAME, PAY) == []
    assert_links_lead_somewhere(result)
    assert b">Al<" in part(result, CHART) and b'"Al"' in part(result, CACHE)
    assert b'<filter val="Al"' in part(result, "xl/worksheets/sheet1.xml")
    assert holding(result, "Zed") and (way not in take_away(row) or holding(result, "the logo"))


def test_a_pivot_table_that_outlives_its_source_keeps_only_what_it_shows(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=True, source='name="Pay"')
    xlmason.lua("""local book = xlmason.open("a.xlsx")
        book:apply{{op = "delete_rows", sheet = "Staff", row = "2:6"}}; book:save("b.xlsx")""")
    result = xlmason.folder / "b.xlsx"
    assert holding(result, PAY) == [] and sorted(holding(result, NAME)) == [CACHE, STRINGS]
    assert xlmason.rows("b.xlsx", "--sheet", "Board")[2][4] == NAME
    assert b"refreshOnLoad" not in part(result, CACHE)


def test_a_deleted_sheet_is_gone_from_the_charts_of_others(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=True, source='ref="E1:E6" sheet="Board"')
    xlmason.lua("""local book = xlmason.open("a.xlsx")
        book:apply{{op = "delete_sheet", sheet = "Staff"}}; book:save("b.xlsx")""")
    assert all(
        "pivotCache" in n or n == STRINGS for n in holding(xlmason.folder / "b.xlsx", NAME, PAY)
    )


def test_a_replacing_fill_leaves_nothing_of_the_old_rows(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=True)
    (xlmason.folder / "new.csv").write_text("Name,Pay\nEd,5\nFlo,6\n")
    options = "--no-model --existing replace --sheet Staff -o b.xlsx"
    xlmason("fill", "a.xlsx", "--from", "new.csv", *options.split())
    assert holding(xlmason.folder / "b.xlsx", NAME, PAY) == []
    assert holding(xlmason.folder / "b.xlsx", "Given name")


def test_notes_keep_their_own_authors(xlmason):
    book = Workbook()
    for cell, author in (("A1", "Ann"), ("A2", NAME), ("A3", "Cal")):
        book.active[cell].comment = Comment("Seen", author)
    book.save(xlmason.folder / "a.xlsx")
    operations = [{"op": "remove", "what": "comment", "range": "A2"}]
    xlmason.tool("edit_workbook", path="a.xlsx", output_path="b.xlsx", operations=operations)
    sheet = load_workbook(xlmason.folder / "b.xlsx").active
    assert [sheet[cell].comment.author for cell in ("A1", "A3")] == ["Ann", "Cal"]
    assert holding(xlmason.folder / "b.xlsx", NAME) == []


def test_a_charts_cache_follows_its_cells_and_their_formulas(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=False)
    xlmason.lua('local b = xlmason.open("a.xlsx"); b:sheet("Staff"):set("B3", 7); b:save("b.xlsx")')
    chart = etree.fromstring(part(xlmason.folder / "b.xlsx", CHART))
    pay = ["100", "7", "200", "300", "400"]
    assert [v.text for v in chart.iterfind(".//{*}numCache//{*}v")] == [*pay, "7"]
    levels = [[v.text for v in level.iter("{*}v")] for level in chart.iter("{*}lvl")]
    assert levels == [pay, ["Al", NAME, "Bo", "Cy", "Di"]]


def test_an_edit_that_deletes_nothing_rewrites_only_its_sheet(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=True)
    xlmason.lua('local b = xlmason.open("a.xlsx"); b:sheet("Staff"):set("B9", 7); b:save("b.xlsx")')
    before, after = (zipfile.ZipFile(xlmason.folder / name) for name in ("a.xlsx", "b.xlsx"))
    changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml"]


def test_a_link_that_says_more_than_its_cell_stays_and_is_named(xlmason):
    book = Workbook()
    book.active["A1"] = f"Dr {NAME}"
    book.active["A1"].hyperlink = f"https://example.com/{NAME}"
    book.save(xlmason.folder / "a.xlsx")
    operations = [{"op": "replace", "find": NAME, "with": "Ed"}]
    answer = xlmason.tool(
        "edit_workbook", path="a.xlsx", output_path="b.xlsx", operations=operations
    )
    assert "1 link(s)" in str(answer["done"])
    assert load_workbook(xlmason.folder / "b.xlsx").active["A1"].hyperlink.target.endswith(NAME)


def test_a_picture_that_was_copied_from_a_formula_stays(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=True)
    xlmason.lua("""local book = xlmason.open("a.xlsx"); local board = book:sheet("Board")
        board:set("C2", "=C1"); board:copy{range = "C2", to = "C3", what = "values"}
        board:clear("C1:C2"); book:save("b.xlsx")""")
    assert holding(xlmason.folder / "b.xlsx", "the logo")


@pytest.mark.parametrize(
    ("listed", "row", "stays"),
    [("16.03.2023", 3, True), ("16.03.2023", 2, False), ("16. Mrz", 3, True)],
)
def test_a_filter_keeps_a_date_in_another_countrys_spelling(xlmason, listed, row, stays):
    book = Workbook()
    for value in ("Day", datetime.date(2023, 3, 16), datetime.date(2023, 5, 1)):
        book.active.append([value])
    book.active.auto_filter.ref = "A1:A3"
    book.active.auto_filter.add_filter_column(0, [listed])
    book.save(xlmason.folder / "a.xlsx")
    result = edit(xlmason, xlmason.folder / "a.xlsx", op("delete_rows", row=row))
    assert bool(holding(result, listed)) == stays


def test_another_workbooks_values_go_with_the_last_formula_that_reads_them(xlmason):
    rows = ["=[1]Pay!$A$1"], ["=[1]Pay!A2"], ["=SUM([1]Pay!A2:A3)"], ["=[1]Pay!A4"]
    book = plain(xlmason.folder / "a.xlsx", *rows)
    cells = "".join(f'<row r="{n}"><cell r="A{n}"><v>7700{n}</v></cell></row>' for n in range(1, 6))
    link = f"""<externalLink xmlns="{MAIN}"><externalBook><sheetNames><sheetName val="Pay"/>
        </sheetNames><sheetDataSet><sheetData sheetId="0">{cells}</sheetData></sheetDataSet>
        </externalBook></externalLink>"""
    link_parts(
        book, "xl/workbook.xml", ("xl/link.xml", "externalLink", f"{TYPE}.externalLink+xml", link)
    )
    listed = f"""<externalReferences><externalReference xmlns:r="{LINKS}" r:id="link"/>
        </externalReferences>"""
    patch(book, {"xl/workbook.xml": lambda text: text.replace("</sheets>", "</sheets>" + listed)})
    name = op("define_name", name="Rate", refers_to="=[1]Pay!$A$4")
    result = edit(xlmason, book, name, op("delete_rows", row="1:2,4"))
    # The name reads the fourth, and nothing ever read the fifth.
    assert re.findall(rb"7700(\d)", part(result, "xl/link.xml")) == [b"2", b"3", b"4", b"5"]


def test_a_task_goes_with_its_thread(xlmason):
    book = xlmason.folder / "a.xlsx"
    plant(book, 3, attached=True)
    other = '<threadedComment ref="B1" id="t2"><text>Gross</text></threadedComment>'
    tasks = "".join(
        f'<Task><Anchor><Comment id="{thread}"/></Anchor><History><Event>'
        f'<SetTitle title="{title}"/></Event></History></Task>'
        for thread, title in (("t1", NAME), ("T2", "Check the sum"))
    )
    entry = "xl/tasks.xml", "documenttask", "application/xml", f"<Tasks>{tasks}</Tasks>"
    link_parts(book, "xl/worksheets/sheet1.xml", entry)
    patch(book, {"xl/threads.xml": before("</ThreadedComments>", other)})
    xlmason.lua('local b = xlmason.open("a.xlsx"); b:sheet(1):delete_rows(3); b:save("b.xlsx")')
    assert holding(xlmason.folder / "b.xlsx", NAME) == []
    assert holding(xlmason.folder / "b.xlsx", "Check the sum")


def with_calculated_item(cache):
    item = '<calculatedItem formula="Name[Al]*2"><pivotArea/></calculatedItem>'
    return cache.replace(
        "</cacheFields>", f"</cacheFields><calculatedItems>{item}</calculatedItems>"
    )


@pytest.fixture
def summed(xlmason):
    """Its pivot table has the caption "Sum of Bonus", and only Excel can refresh it."""
    book = xlmason.folder / "a.xlsx"
    plant(book, 3, attached=False)
    sums = '<dataFields><dataField name="Sum of Bonus" fld="1"/></dataFields>'
    changes = {
        STRINGS: lambda text: text.replace(">Pay<", ">Bonus<").replace(">Di<", ">Sum of Bonus<"),
        CACHE: lambda text: with_calculated_item(text).replace('"Pay"', '"Bonus"'),
        "xl/pivotTables/table.xml": before("</pivotTableDefinition>", sums),
    }
    patch(book, changes)
    return book


@pytest.mark.parametrize(
    ("operations", "name"),
    [
        ([op("set", range="B1", value="Extra")], "Extra"),
        ([op("set", range="B1", rows=[["Age"], [1], [2], [3], [4], [5]])], "(removed column 1)"),
        ([op("delete_columns", column="B")], "(removed column 1)"),
    ],
)
def test_a_pivot_tables_field_follows_its_column(xlmason, summed, operations, name):
    xlmason.tool("edit_workbook", path="a.xlsx", output_path="b.xlsx", operations=operations)
    result = xlmason.folder / "b.xlsx"
    assert f'<cacheField name="{name}"'.encode() in part(result, CACHE)
    assert f"Sum of {name}".encode() in part(result, "xl/pivotTables/table.xml")
    assert xlmason.rows("b.xlsx", "--sheet", "Board")[5][4] == f"Sum of {name}"


@pytest.mark.parametrize(
    ("operation", "is_stale"),
    [
        (op("set", range="B2", value=5), True),
        (op("add_rows", rows=[["Ed", 5]]), True),
        (op("insert_rows", row=1), False),
        (op("set", range="B2", value=100), False),
    ],
)
def test_an_edit_of_a_pivot_tables_source_says_so(xlmason, summed, operation, is_stale):
    codes = [finding["code"] for finding in attempt(xlmason, summed, operation)["new_findings"]]
    assert ("stale_pivot" in codes) == is_stale
    assert is_stale or b"refreshOnLoad" not in part(xlmason.folder / "out.xlsx", CACHE)


@pytest.mark.parametrize(
    ("bounds", "labels", "secret", "stays"),
    [
        (f'startNum="100" endNum="{PAY}" groupInterval="1000"', "&lt;100", PAY, 'startNum="100"'),
        (
            f'startNum="{PAY}" endNum="99999999" autoEnd="0" groupInterval="1000"',
            f"&lt;{PAY}",
            PAY,
            "99999999",
        ),
        (
            'groupBy="years" startDate="1961-08-04T00:00:00"',
            "&lt;8/4/1961",
            "8/4|08-04",
            "1961-01-01",
        ),
    ],
)
def test_a_pivot_groups_bounds_do_not_keep_a_deleted_value(
    xlmason, summed, bounds, labels, secret, stays
):
    group = f"""<fieldGroup base="1"><rangePr {bounds}/><groupItems><s v="{labels}"/></groupItems>
        </fieldGroup>"""
    end = f'maxValue="{PAY}"/>'
    patch(summed, {CACHE: lambda text: text.replace(end, end + group)})
    attempt(xlmason, summed, op("delete_rows", row=3))
    cache = part(xlmason.folder / "out.xlsx", CACHE).decode()
    assert not re.search(str(secret), cache) and stays in cache


def test_a_pivot_tables_source_may_change_through_its_formulas(xlmason, summed):
    xlmason.lua("""local b = xlmason.open("a.xlsx"); b:sheet("Board"):set("H1", 100)
        b:sheet("Staff"):set("B2", "=Board!H1"); b:save("a.xlsx")""")
    assert b"refreshOnLoad" not in part(summed, CACHE)
    answer = attempt(xlmason, summed, op("set", sheet="Board", range="H1", value=7))
    assert "stale_pivot" in str(answer["new_findings"])
    assert b"refreshOnLoad" in part(xlmason.folder / "out.xlsx", CACHE)


def test_a_fill_into_a_pivot_tables_source_is_stored_and_says_so(xlmason):
    plant(xlmason.folder / "a.xlsx", 3, attached=False, source='ref="A1:B99" sheet="Staff"')
    patch(xlmason.folder / "a.xlsx", {CACHE: with_calculated_item})
    (xlmason.folder / "new.csv").write_text("Name,Pay\nEd,5\n")
    options = "--no-model --existing keep --sheet Staff -o b.xlsx"
    done = xlmason("fill", "a.xlsx", "--from", "new.csv", *options.split())
    assert "pivot table P" in done.stdout + done.stderr


def test_a_linked_value_goes_with_its_details(xlmason):
    path = plain(xlmason.folder / "in.xlsx", ["Where"], ["a"], ["b"])
    office = "http://schemas.microsoft.com/office"
    space = f'xmlns="{office}/spreadsheetml/2017/richdata"'
    blocks = "".join(
        f'<bk><extLst><ext uri="x"><rvb {space} i="{i}"/></ext></extLst></bk>' for i in (0, 1)
    )
    parts = {
        "rdRichValueStructure": f'<rvStructures {space}><s t="_entity"><k n="Name" t="s"/>'
        '<k n="Mayor" t="r"/></s><s t="_entity"><k n="Name" t="s"/><k n="Age"/></s></rvStructures>',
        "rdRichValue": f'<rvData {space}><rv s="0"><v>Oldtown</v><v>2</v></rv>'
        '<rv s="0"><v>Newtown</v><v>3</v></rv><rv s="1"><v>Ada</v><v>61</v></rv>'
        '<rv s="1"><v>Bo</v><v>47</v></rv></rvData>',
        "sheetMetadata": f'<metadata xmlns="{MAIN}"><metadataTypes>'
        '<metadataType name="XLRICHVALUE"/></metadataTypes>'
        f'<futureMetadata name="XLRICHVALUE">{blocks}</futureMetadata>'
        '<valueMetadata><bk><rc t="1" v="0"/></bk><bk><rc t="1" v="1"/></bk></valueMetadata>'
        "</metadata>",
        "volatileDependencies": f'<volTypes xmlns="{MAIN}"><tp><v>Oldtown</v></tp></volTypes>',
    }
    added = "".join(f'<Relationship Id="{k}" Type="{office}/{k}" Target="{k}.xml"/>' for k in parts)
    cell = r'<c r="A\1" t="e" vm="\1"><v>#VALUE!</v></c>'
    patch(
        path,
        {
            **{f"xl/{kind}.xml": text for kind, text in parts.items()},
            "xl/_rels/workbook.xml.rels": before("</Relationships>", added),
            FIRST: lambda text: re.sub(r'<c r="A([12])".*?</c>', cell, text),
        },
    )
    out = edit(xlmason, path, op("clear", range="A1"))
    with zipfile.ZipFile(out) as archive:
        whole = b"".join(map(archive.read, archive.namelist())).decode()
    assert [t in whole for t in ("Oldtown", ">Ada<", ">61<", "Newtown", ">Bo<", ">47<")] == [
        False
    ] * 3 + [True] * 3
