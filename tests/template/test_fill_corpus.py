"""A five-size product from a saved page, in real templates of five marketplaces.

The mappings are model-written. Constants stand for what a seller would be asked: weight, stock,
category, and prices in the marketplace's currency. Valid means that the gate finds nothing that
the case does not name; nothing was uploaded.
"""

import gzip
import shutil

import pytest

SIZES = ["XS", "S", "M", "L", "XL"]
SPELLED = dict(zip(SIZES, ["X-Small", "Small", "Medium", "Large", "X-Large"], strict=True))
LIST = "dataLayer.product.detail.colors.1.sizes"
SIZE, SKU, MODEL = f"{LIST}.name", f"{LIST}.reference", "3697272"
PER_SIZE = {"source": "page.html", "expand": [LIST]}


def given(**columns):
    return {column: {"value": value} for column, value in columns.items()}


# fmt: off
SHARED = given(A="guildhome", F="handmade-cutting-boards", U="SizeName", CN="Not Applicable",
               EF="No") | {"C": "brand", "E": "name", "H": "description", "K": "image",
                           "AV": "name"} | dict.fromkeys(["AX", "AY", "AZ", "BA", "BB"], "name")
CASES = {
    "shopee-id-basic.xlsx": ("M", {
        "required": ["B", "C", "Q", "W", "AF"], "unique": ["S"],
        "mapping": {"B": "name", "C": "description", "M": SIZE, "S": SKU, "W": "image"}
        | given(K=MODEL, L="Size", Q="990000", R="3", AF="300"),
    }),
    "tiktok-us-walldecor.xlsx": ("Q", {
        "required": ["A", "C", "D", "E", "AC", "AH"], "unique": ["AL"],
        "mapping": {"C": "name", "D": "description", "E": "image", "Q": SIZE, "AL": SKU}
        | given(A="Home Decor/Posters & Prints/Posters", P="Size", AC="0.7", AD="12", AE="9",
                AF="2", AH="59", AJ="3", AK="0", AP="No", AR="No", AT="No"),
    }),
    "tokopedia-add-products.xlsx": ("R", {
        "required": ["B", "D", "E", "F", "I", "J", "S", "T", "U", "V", "W"], "unique": ["B"],
        "mapping": {"B": f"{{name}} {{{SIZE}}}", "C": "description", "J": "image", "R": SIZE}
        | given(D="1764", E="300", F="1", I="baru", S="aktif", T="3", U="990000", V="1", W="ya"),
    }),
    "yandex-market-catalog.xlsx": ("K", {
        "required": ["D", "E", "F", "G", "H", "I", "T"], "unique": ["D"], "existing": "replace",
        "mapping": {"D": SKU, "E": "name", "F": "image", "G": "description", "I": "brand",
                    "K": SIZE}
        | given(H="одежда, обувь и аксессуары / одежда для взрослых / платья / "
                  "платья для взрослых", T="5900"),
    }),
    "amazon-us-fptcustom.xlsm": ("AI", {
        "required": ["A", "B", "C", "E", "F", "H", "K"], "unique": ["B"],
        "mapping": SHARED | {"B": SKU, "AI": {"field": SIZE, "table": SPELLED}}
        | given(I="59", J="3", T="Variation", W=MODEL, Z="Child"),
        "group": {"parent": SHARED | given(B=MODEL, Z="Parent")},
    }),
}
# fmt: on
# The page's title and description are shorter than two templates ask, and it has no barcodes.
# The example is replaced; a parent has no price or stock, which that template still marks red.
EXPECTED = {
    "yandex-market-catalog.xlsx": [
        ("overwrote_cells", "D4:AQ4"),
        ("breaks_limit", "E4:E8"),
        ("missing_required", "J4:J8"),
    ],
    "tokopedia-add-products.xlsx": [("breaks_limit", "C4:C8")],
    "amazon-us-fptcustom.xlsm": [("flagged_cell", "I4"), ("flagged_cell", "J4")],
}


@pytest.mark.parametrize("name", CASES)
def test_five_sizes_land_valid(xlmason, corpus, name):
    page = gzip.decompress((corpus / "pages" / "zara-product-per-size.html.gz").read_bytes())
    (xlmason.folder / "page.html").write_bytes(page)
    shutil.copyfile(corpus / "templates" / name, xlmason.folder / name)
    size_column, arguments = CASES[name]
    paths = {"path": f"draft-{name}", "output_path": f"result-{name}"}
    filled = xlmason.tool(
        "fill_xlsx_template", template_path=name, output_path=paths["path"], **PER_SIZE, **arguments
    )
    assert filled.get("rows_written") == 5 + ("group" in arguments), filled
    blockers = xlmason.tool("store_workbook", **paths)["blockers"]
    assert [(b["code"], b["cell"]) for b in blockers] == EXPECTED.get(name, []), str(blockers)
    accept = [{"code": blocker["code"], "reason": "Expected."} for blocker in blockers]
    assert xlmason.tool("store_workbook", **paths, accept=accept)["stored"]
    cells = f"{size_column}{filled['last_row'] - 4}:{size_column}{filled['last_row']}"
    rows = xlmason.rows(paths["output_path"], "--sheet", filled["sheet_name"], "--range", cells)
    assert [size for [size] in rows] in (SIZES, list(SPELLED.values()))
