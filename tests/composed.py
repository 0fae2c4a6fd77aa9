"""Helpers for the tests of composing: sound files, and LibreOffice as an independent engine."""

import json
import shutil
import subprocess
import zipfile

import pytest
from conftest import SHARED
from lxml import etree
from openpyxl import load_workbook

SCHEMAS = {
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main": "sml.xsd",
    "http://schemas.openxmlformats.org/drawingml/2006/main": "dml-main.xsd",
    "http://schemas.openxmlformats.org/drawingml/2006/chart": "dml-chart.xsd",
    "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing": (
        "dml-spreadsheetDrawing.xsd"
    ),
}
COMPILED = {}


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def schema_errors(path):
    """Violations of ECMA-376, where its schemas are at hand. Every part must be well-formed."""
    errors = []
    for name, content in parts(path).items():
        if not name.endswith((".xml", ".rels", ".vml")):
            continue
        root = etree.fromstring(content)
        file = SHARED / "corpus" / "schemas" / SCHEMAS.get(etree.QName(root).namespace, "none")
        if not file.exists():
            continue
        if file not in COMPILED:
            COMPILED[file] = etree.XMLSchema(etree.parse(file))
        # The schemas describe what is left for a reader that knows no extensions.
        for alternatives in root.findall(".//{*}AlternateContent"):
            alternatives.getparent().replace(alternatives, alternatives[-1][0])
        etree.strip_elements(root, "{*}extLst", with_tail=False)
        etree.strip_attributes(root, "{http://www.w3.org/XML/1998/namespace}space")
        COMPILED[file].validate(root)
        errors += [f"{name}: {error.message}" for error in COMPILED[file].error_log]
    return errors


def findings(xlmason, name):
    return json.loads(xlmason("check", name, "--json", status=(0, 1)).stdout)["findings"]


def recalculated(folder, paths):
    """The workbooks as LibreOffice saves them, from copies without stored results."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is absent")
    (folder / "bare").mkdir()
    for path in paths:
        with zipfile.ZipFile(folder / "bare" / path.name, "w") as copy:
            for name, content in parts(path).items():
                root = etree.fromstring(content) if "worksheets/sheet" in name else None
                for value in [] if root is None else root.findall(".//{*}c[{*}f]/{*}v"):
                    value.getparent().remove(value)
                copy.writestr(name, content if root is None else etree.tostring(root))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "again",
    ]
    subprocess.run([*command, *(folder / "bare").iterdir()], check=True, capture_output=True)
    return [folder / "again" / path.name for path in paths]


def assert_libreoffice_agrees(folder, paths):
    for path, again in zip(paths, recalculated(folder, paths), strict=True):
        theirs = load_workbook(again, data_only=True)
        for sheet in load_workbook(path, data_only=True):
            for cell in (cell for row in sheet for cell in row):
                own = pytest.approx(cell.value) if isinstance(cell.value, float) else cell.value
                assert theirs[sheet.title][cell.coordinate].value == own, (path.name, cell)
