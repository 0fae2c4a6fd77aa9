"""Workbooks written byte for byte, for what no library would produce."""

import zipfile

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"


def links(*entries):
    types = (kind if "/" in kind else f"{LINKS}/{kind}" for kind, _ in entries)
    items = "".join(
        f'<Relationship Id="rId{i}" Type="{kind}" Target="{entries[i - 1][1]}"/>'
        for i, kind in enumerate(types, 1)
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{items}</Relationships>'


def worksheet(rows, before="", after=""):
    return f'<worksheet xmlns="{MAIN}">{before}<sheetData>{rows}</sheetData>{after}</worksheet>'


def write_raw(path, sheet, strings="", macros=False):
    """`macros` may be the type of their link, for another kind than VBA."""
    main = "application/vnd.ms-excel.sheet.macroEnabled" if macros else f"{TYPE}.sheet"
    linked = [("worksheet", "worksheets/sheet1.xml"), ("sharedStrings", "sharedStrings.xml")]
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{main}.main+xml"/>'
        f'<Override PartName="/{SHEET}" ContentType="{TYPE}.worksheet+xml"/>'
        f'<Override PartName="/{STRINGS}" ContentType="{TYPE}.sharedStrings+xml"/></Types>',
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>'
        '<sheet name="Data" sheetId="1" r:id="rId1"/></sheets></workbook>',
        SHEET: sheet,
        STRINGS: f'<sst xmlns="{MAIN}">{strings}</sst>',
    }
    if macros:
        parts["xl/vbaProject.bin"] = b"\xd0\xcf\x11\xe0 not really macros"
        kind = "http://schemas.microsoft.com/office/2006/relationships/vbaProject"
        linked.append((kind if macros is True else macros, "vbaProject.bin"))
    parts["xl/_rels/workbook.xml.rels"] = links(*linked)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def part(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)
