"""Seeded inputs. They are written as XML here, so that no contestant writes another's input."""

import csv
import json
import random
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from measure import WORK
from openpyxl import Workbook
from openpyxl.utils import get_column_letter as letters

Value = str | float | None
Rows = Iterable[list[Value]]

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
WORDS = ["canvas", "leather", "cotton", "steel", "oak", "wool", "linen", "glass", "copper"]
WORDS += ["slate", "amber", "coral", "ivory", "olive"]
COLOURS = [word.title() for word in WORDS]


def links(entries: list[tuple[str, str]]) -> str:
    items = (
        f'<Relationship Id="rId{i}" Type="{LINKS}/{kind}" Target="{to}"/>'
        for i, (kind, to) in enumerate(entries, 1)
    )
    return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(items)}</Relationships>'


def style_sheet(count: int) -> str:
    fonts = "".join(
        f'<font><sz val="11"/><color rgb="FF0000{i % 128:02X}"/><name val="Calibri"/></font>'
        for i in range(count)
    )
    formats = "".join(
        f'<xf numFmtId="0" fontId="{i}" fillId="0" borderId="0" xfId="0"/>' for i in range(count)
    )
    return (
        f'<styleSheet xmlns="{MAIN}"><fonts count="{count}">{fonts}</fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border/></borders>'
        f'<cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="{count}">{formats}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>'
        "</cellStyles></styleSheet>"
    )


class Writer:
    def __init__(self, inline: bool = False, styles: int = 1) -> None:
        self.inline, self.styles = inline, styles
        self.strings: dict[str, int] = {}

    def cell(self, row: int, column: int, value: str | float) -> str:
        start = f'<c r="{letters(column)}{row}"'
        if self.styles > 1:
            start += f' s="{(row * 31 + column) % self.styles}"'
        if not isinstance(value, str):
            return f"{start}><v>{value}</v></c>"
        if value.startswith("{="):
            array = f'<f t="array" ref="{letters(column)}{row}">'
            return f"{start}>{array}{escape(value[2:-1])}</f></c>"
        if value.startswith("="):
            return f"{start}><f>{escape(value[1:])}</f></c>"
        if self.inline:
            return f'{start} t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'{start} t="s"><v>{self.strings.setdefault(value, len(self.strings))}</v></c>'

    def sheet(self, rows: Rows, after: str) -> Iterator[str]:
        written, width = [], 0
        for number, row in enumerate(rows, 1):
            cells = (
                self.cell(number, i, value) for i, value in enumerate(row, 1) if value is not None
            )
            written.append(f'<row r="{number}">{"".join(cells)}</row>')
            width = max(width, len(row))
        # Without the size, openpyxl would read the whole sheet for it.
        yield f'<worksheet xmlns="{MAIN}"><dimension ref="A1:{letters(width)}{len(written)}"/>'
        yield '<sheetFormatPr defaultColWidth="24" defaultRowHeight="15"/><sheetData>'
        yield from written
        yield f"</sheetData>{after}</worksheet>"

    def write(self, path: Path, sheets: dict[str, Rows], after_first: str = "") -> None:
        parts = [("worksheet", f"worksheets/sheet{i + 1}.xml") for i in range(len(sheets))]
        parts += [("styles", "styles.xml"), ("sharedStrings", "sharedStrings.xml")]
        types = "".join(
            f'<Override PartName="/xl/{to}" ContentType="{TYPE}.{kind}+xml"/>'
            for kind, to in [*parts, ("sheet.main", "workbook.xml")]
        )
        names = "".join(
            f'<sheet name="{name}" sheetId="{i}" r:id="rId{i}"/>'
            for i, name in enumerate(sheets, 1)
        )
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "[Content_Types].xml",
                f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
                f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
            )
            archive.writestr("_rels/.rels", links([("officeDocument", "xl/workbook.xml")]))
            archive.writestr(
                "xl/workbook.xml",
                f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{names}</sheets></workbook>',
            )
            archive.writestr("xl/_rels/workbook.xml.rels", links(parts))
            for i, rows in enumerate(sheets.values()):
                with archive.open(f"xl/{parts[i][1]}", "w") as entry:
                    for piece in self.sheet(rows, "" if i else after_first):
                        entry.write(piece.encode())
            archive.writestr("xl/styles.xml", style_sheet(self.styles))
            items = "".join(f"<si><t>{escape(text)}</t></si>" for text in self.strings)
            archive.writestr("xl/sharedStrings.xml", f'<sst xmlns="{MAIN}">{items}</sst>')


def made(name: str, make: Callable[[Path], object]) -> str:
    """The name of an input, which is made once."""
    WORK.mkdir(parents=True, exist_ok=True)
    if not (WORK / name).exists():
        make(WORK / "unfinished")
        (WORK / "unfinished").rename(WORK / name)
    return name


def validations(*rules: tuple[str, str, str]) -> str:
    items = (
        f'<dataValidation type="{kind}" allowBlank="1" showErrorMessage="1" sqref="{cells}">'
        f"{formulas}</dataValidation>"
        for kind, cells, formulas in rules
    )
    return f"<dataValidations>{''.join(items)}</dataValidations>"


def bounds(low: int, high: int) -> str:
    return f"<formula1>{low}</formula1><formula2>{high}</formula2>"


def phrase(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def mixed_rows(count: int, width: int = 20) -> Iterator[list[Value]]:
    """An id, then whole numbers, prices and repeated text in turn."""
    chance = random.Random(1)
    yield [f"Field {i + 1}" for i in range(width)]
    kinds: list[Callable[[], Value]] = [
        lambda: phrase(chance, 3),
        lambda: chance.randrange(100_000),
        lambda: chance.randrange(1_000_000) / 100,
    ]
    for row in range(count):
        yield [f"ID-{row:07}", *(kinds[i % 3]() for i in range(1, width))]


def table(count: int) -> str:
    rule = validations(("whole", f"B2:B{count + 1}", bounds(0, 100_000)))
    return made(
        f"table-{count}.xlsx", lambda path: Writer().write(path, {"Data": mixed_rows(count)}, rule)
    )


def table_by_openpyxl(count: int, width: int = 30, distinct: int = 30_000) -> str:
    """Texts from a large pool, whole numbers and prices in turn."""
    chance = random.Random(4)
    texts = [f"{phrase(chance, 3)} {i}" for i in range(distinct)]
    kinds: list[Callable[[], Value]] = [
        lambda: chance.choice(texts),
        lambda: chance.randrange(100_000),
        lambda: chance.randrange(1_000_000) / 100,
    ]

    def write(path: Path) -> None:
        book = Workbook(write_only=True)
        sheet = book.create_sheet("Data")
        sheet.append([f"Field {i + 1}" for i in range(width)])
        for _ in range(count):
            sheet.append([kinds[i % 3]() for i in range(width)])
        book.save(path)

    return made(f"openpyxl-{count}.xlsx", write)


# For each row {r} of a list of deliveries. {A} to {E} are the whole of its code, supplier, day,
# weight and depot. Braces around a formula make it an array formula.
PATTERNS = {
    "XLOOKUP of two joined keys": "{{=_xlfn.XLOOKUP(B{r}&E{r},{B}&{E},{D})}}",
    "MATCH of two conditions": "{{=INDEX({A},MATCH(1,({B}=B{r})*({E}=E{r}),0))}}",
    "AGGREGATE of one range": "=D{r}-AGGREGATE(15,6,{D},2)",
    "TEXTJOIN of IF": '{{=_xlfn.TEXTJOIN(";",TRUE,IF({B}=B{r},{E},""))}}',
    "MAX of IF": "{{=MAX(IF({B}=B{r},{C}))}}",
    "SUM of FILTER": "{{=SUM(_xlfn._xlws.FILTER({D},{B}=B{r}))}}",
    "LOOKUP of the last match": "=LOOKUP(2,1/({B}=B{r}),{C})",
    "VLOOKUP of a part of a text": '=VLOOKUP("*"&MID(A{r},3,9)&"*",A:C,3,FALSE)',
    "COUNTIFS as a rank in a group": '=1+COUNTIFS(E:E,E{r},C:C,"<"&C{r})',
    "COUNTIF of smaller values so far": '=COUNTIF(D$2:D{r},"<"&D{r})',
    "COUNTIF of a prefix": '=COUNTIF(A:A,LEFT(A{r},6)&"*")',
    "SUMIF up to a bound": '=SUMIF(C:C,"<="&C{r},D:D)',
    "SUMPRODUCT of an equality": "=SUMPRODUCT(({B}=B{r})*{D})",
    "SUMPRODUCT of whole columns": "=SUMPRODUCT(--(B:B=B{r}),D:D)",
    "INDIRECT": '=INDIRECT("D"&ROW())*2',
}


def pattern(name: str, count: int) -> str:
    chance = random.Random(5)
    columns = {letter: f"${letter}$2:${letter}${count + 1}" for letter in "ABCDE"}

    def deliveries() -> Iterator[list[Value]]:
        yield ["Code", "Supplier", "Day", "Weight", "Depot", "Result"]
        for r, code in enumerate(chance.sample(range(10**6), count), 2):
            yield [
                f"DL{code:06}",
                f"Supplier {chance.randrange(count // 8)}",
                46_000 + chance.randrange(700),
                chance.randint(1, 5000),
                chance.choice(COLOURS),
                PATTERNS[name].format(r=r, **columns),
            ]

    return made(
        f"{name.lower().replace(' ', '-')}-{count}.xlsx",
        lambda path: Writer().write(path, {"Deliveries": deliveries()}),
    )


def lookups(count: int) -> str:
    """Orders that look up their price, and totals by product."""
    chance = random.Random(2)
    products = count // 10

    def orders() -> Iterator[list[Value]]:
        yield ["Product", "Units", "Price", "Net", "Gross"]
        for r in range(2, count + 2):
            price = f"=VLOOKUP(A{r},Prices!$A$1:$B${products},2,FALSE)"
            yield [
                f"P{chance.randrange(products):06}",
                chance.randint(1, 50),
                price,
                f"=B{r}*C{r}",
                f"=D{r}*1.2+1",
            ]

    prices: Rows = ([f"P{i:06}", chance.randrange(100, 20_000) / 100] for i in range(products))
    total = f"=SUMIFS(Orders!$D$2:$D${count + 1},Orders!$A$2:$A${count + 1},A{{}})"
    totals: Rows = ([f"P{i:06}", total.format(i + 1)] for i in range(count // 100))
    sheets = {"Orders": orders(), "Prices": prices, "Totals": totals}
    return made(f"lookups-{count}.xlsx", lambda path: Writer().write(path, sheets))


PRODUCT_FIELDS: list[Value] = [
    "SKU",
    "Title",
    "Colour",
    "Price",
    *(f"Attribute {i}" for i in range(5, 41)),
]


def product_rows(count: int) -> Iterator[list[Value]]:
    chance = random.Random(3)
    for row in range(count):
        attributes = (phrase(chance, 2) if i % 2 else chance.randrange(1, 5000) for i in range(36))
        yield [
            f"SKU-{row:07}",
            f"{phrase(chance, 6)} {row}",
            chance.choice(COLOURS),
            chance.randrange(100, 99_999) / 100,
            *attributes,
        ]


def products(count: int) -> str:
    def write(path: Path) -> None:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([PRODUCT_FIELDS, *product_rows(count)])

    return made(f"products-{count}.csv", write)


def template(choices: int = 0) -> str:
    """For those products, with a dropdown of this many more entries."""
    entries = [*COLOURS, *(f"Shade {i}" for i in range(choices))]
    rules = validations(
        ("textLength", "B2:B1048576", bounds(1, 200)),
        ("list", "C2:C1048576", f"<formula1>Lists!$A$1:$A${len(entries)}</formula1>"),
        ("decimal", "D2:D1048576", bounds(0, 10_000)),
    )
    sheets: dict[str, Rows] = {"Upload": [PRODUCT_FIELDS], "Lists": ([entry] for entry in entries)}
    return made(f"template-{choices}.xlsx", lambda path: Writer().write(path, sheets, rules))


def products_as_json(count: int) -> str:
    records = (dict(zip(map(str, PRODUCT_FIELDS), row, strict=True)) for row in product_rows(count))
    return made(f"products-{count}.json", lambda path: path.write_text(json.dumps(list(records))))


def products_as_book(count: int) -> str:
    def write(path: Path) -> None:
        Writer().write(path, {"Data": [PRODUCT_FIELDS, *product_rows(count)]})

    return made(f"products-{count}.xlsx", write)


def page(variants: int) -> str:
    """A product page that declares its variants, and shows a row and a review for each."""

    def write(path: Path) -> None:
        rows = list(product_rows(variants))
        declared = [
            {
                "@type": "Product",
                "sku": sku,
                "name": title,
                "color": colour,
                "offers": {"@type": "Offer", "price": price, "priceCurrency": "USD"},
            }
            for sku, title, colour, price, *_ in rows
        ]
        group = {
            "@context": "https://schema.org",
            "@type": "ProductGroup",
            "name": "Tote",
            "hasVariant": declared,
        }
        table = "".join(f"<tr><td>{row[0]}</td><td>${row[3]}</td></tr>" for row in rows)
        reviews = "".join(f"<div><h3>{row[1]}</h3><p>{row[5::2]}</p></div>" for row in rows)
        path.write_text(
            f'<!doctype html><title>Tote</title><script type="application/ld+json">'
            f"{json.dumps(group)}</script><h1>Tote</h1><table>{table}</table>{reviews}"
        )

    return made(f"page-{variants}.html", write)


def text_rows(cells: int) -> Iterator[list[Value]]:
    """Long, distinct descriptions, with accents and characters that need escaping."""
    chance = random.Random(4)
    yield ["Id", "Rank", "Title", "Description", "Notes"]
    for row in range(cells // 20):
        texts = (f"{phrase(chance, words)} & café <{row}>" for words in (5, 60, 20))
        yield [f"ID-{row}", chance.randrange(100_000), *texts]


def sparse_rows(cells: int) -> Iterator[list[Value]]:
    """Beside two full columns, a few cells anywhere among 500."""
    chance = random.Random(5)
    yield [f"Field {i + 1}" for i in range(500)]
    for row in range(cells // 20):
        values: list[Value] = [f"ID-{row}", chance.randrange(100_000), *[None] * 498]
        for column in chance.sample(range(2, 500), 3):
            values[column] = chance.randrange(1000)
        yield values


def running_rows(cells: int) -> Iterator[list[Value]]:
    """Ranges that grow by a row in each row, with no stored results."""
    chance = random.Random(6)
    totals = {name: f"={name}($B$2:B{{0}})" for name in ("SUM", "AVERAGE", "MAX", "STDEVP")}
    totals |= {"COUNTIF": "=COUNTIF($A$2:A{0},A{0})", "SUMIF": "=SUMIF($A$2:A{0},A{0},$B$2:B{0})"}
    yield ["Group", "Amount", *totals]
    for row in range(2, cells // 20 + 2):
        yield [
            chance.choice(WORDS),
            chance.randrange(1000),
            *(text.format(row) for text in totals.values()),
        ]


SHAPES: dict[str, Callable[[int], tuple[Writer, Rows]]] = {
    "text-heavy": lambda cells: (Writer(), text_rows(cells)),
    "wide": lambda cells: (Writer(), mixed_rows(100, cells // 100)),
    "sparse": lambda cells: (Writer(), sparse_rows(cells)),
    "inline strings": lambda cells: (Writer(inline=True), mixed_rows(cells // 10, 10)),
    "many styles": lambda cells: (Writer(styles=cells // 25), mixed_rows(cells // 10, 10)),
    "running totals": lambda cells: (Writer(), running_rows(cells)),
}


def shaped(shape: str, size: int) -> str:
    """A sheet named Data, with numbers in column B, of up to `size` cells."""
    writer, rows = SHAPES[shape](size)
    name = f"{shape.replace(' ', '-')}-{size}.xlsx"
    return made(name, lambda path: writer.write(path, {"Data": rows}))


def narrow(count: int) -> str:
    rows: Rows = ([row, WORDS[row % len(WORDS)], row / 4] for row in range(count))
    return made(f"narrow-{count}.xlsx", lambda path: Writer().write(path, {"Data": rows}))
