"""Encrypted workbooks, and those that LibreOffice converts."""

import io
import os
import pty
import subprocess

import msoffcrypto
import openpyxl
import pytest
from conftest import BINARY, PROJECT
from edit_books import grid, plain
from model_server import call, play
from msoffcrypto.format.ooxml import OOXMLFile

PASSWORD = "pässword 1"
KNOWN = {"XLMASON_PASSWORD": PASSWORD}
ROWS = [["Item", "Pay"], ["Secret-Ada", 10], ["Bo", 32]]


def locked(path):
    clear = plain(path.with_name("clear.xlsx"), *ROWS, *([f"Row {n * n}", n] for n in range(300)))
    with clear.open("rb") as source, path.open("wb") as out:
        OOXMLFile(source).encrypt(PASSWORD, out)
    clear.unlink()
    return path


def unlocked(path):
    with path.open("rb") as source:
        file, clear = msoffcrypto.OfficeFile(source), io.BytesIO()
        file.load_key(password=PASSWORD, verify_password=True)
        file.decrypt(clear, verify_integrity=True)
    return openpyxl.load_workbook(clear, data_only=True)


def files_with(folder, text):
    return [p.name for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def test_an_edit_is_encrypted_again(xlmason):
    locked(xlmason.folder / "pay.xlsx")
    (xlmason.folder / ".env").write_text(f'XLMASON_PASSWORD="{PASSWORD}"\n')
    xlmason.lua('local b = xlmason.open("pay.xlsx") b:sheet():set("C2", "=B2+B3") b:save("o.xlsx")')
    assert unlocked(xlmason.folder / "o.xlsx").active["C2"].value == 42


@pytest.mark.parametrize(
    "env, said", [({}, "is encrypted"), ({"XLMASON_PASSWORD": "x"}, "not open")]
)
def test_without_its_password_it_is_refused(xlmason, env, said):
    locked(xlmason.folder / "pay.xlsx")
    assert said in xlmason("read", "pay.xlsx", env=env, status=2).stderr


def test_a_damaged_one_is_refused_in_one_line(xlmason):
    path = locked(xlmason.folder / "pay.xlsx")
    whole = path.read_bytes()
    for damaged in (whole[:2000], whole[:-3000] + bytes(3000), whole.replace(b"SHA512", b"MD2   ")):
        path.write_bytes(damaged)
        assert len(xlmason("read", "pay.xlsx", env=KNOWN, status=2).stderr.splitlines()) == 1


def test_a_terminal_is_asked_without_an_echo(xlmason):
    locked(xlmason.folder / "pay.xlsx")
    child, terminal = pty.fork()
    if not child:
        os.chdir(xlmason.folder)
        os.execv(BINARY, [BINARY, "read", "pay.xlsx", "--range", "A2"])
    shown = b""
    for asked, typed in enumerate(("wrong", PASSWORD), 1):
        while shown.count(b"The password of") < asked:
            shown += os.read(terminal, 1000)
        os.write(terminal, f"{typed}\n".encode())
    while b"Secret-Ada" not in shown:
        shown += os.read(terminal, 1000)
    assert os.waitpid(child, 0)[1] == 0
    assert b"does not open" in shown and b"wrong" not in shown and PASSWORD.encode() not in shown


def test_a_make_from_one_is_encrypted_and_leaves_nothing(xlmason):
    locked(xlmason.folder / "pay.xlsx")
    spec = '{"sheets": [{"name": "Pay", "tables": [{"source": "pay.xlsx"}]}]}'
    (xlmason.folder / "spec.json").write_text(spec)
    xlmason("make", "--spec", "spec.json", "--from", "pay.xlsx", "-o", "o.xlsx", env=KNOWN)
    assert any("Secret-Ada" in row for row in unlocked(xlmason.folder / "o.xlsx").active.values)
    assert [p for p in (xlmason.folder / ".local").rglob("*") if p.is_file()] == []


@pytest.mark.parametrize("source", ["in/pay.xlsx", "in"])
def test_a_build_from_one_is_encrypted_outside_a_job_too(xlmason, source):
    (xlmason.folder / "in").mkdir()
    locked(xlmason.folder / "in" / "pay.xlsx")
    (xlmason.folder / ".env").write_text(f'XLMASON_PASSWORD="{PASSWORD}"\n')
    xlmason.tool("build_workbook", path="tool.xlsx", sheets=[{"source": source}])
    xlmason.lua(
        f'local b = xlmason.new() b:build{{sheets={{{{source="{source}"}}}}}} b:save("lua.xlsx")'
    )
    for name in ("tool.xlsx", "lua.xlsx"):
        assert any("Secret-Ada" in row for row in unlocked(xlmason.folder / name).active.values)


def test_a_failed_job_keeps_no_clear_text(xlmason):
    locked(xlmason.folder / "pay.xlsx")
    look = call("inspect_workbook", path="pay.xlsx", range="A1:B3")
    play(xlmason, look, command=("edit", "pay.xlsx", "Tidy"), env={**KNOWN, "MAX_TURNS": "1"})
    assert files_with(xlmason.folder, "Secret-Ada") == []


def test_an_old_format_would_lose_the_password(xlmason):
    locked(xlmason.folder / "pay.xlsx")
    assert "would lose" in xlmason("calc", "pay.xlsx", "-o", "o.xls", env=KNOWN, status=1).stderr


def test_without_libreoffice_it_says_what_to_install(xlmason):
    plain(xlmason.folder / "a.xlsx", *ROWS)
    done = xlmason("calc", "a.xlsx", "-o", "a.ods", env={"PATH": "/nowhere"}, status=2)
    assert "apt install libreoffice-calc" in done.stderr


def test_xls_has_fewer_rows(xlmason):
    script = 'local b = xlmason.new() b:add_sheet("S"):set("A70000", 1) b:save("a.xls")'
    assert "65,536 rows" in xlmason.lua(script, status=(1, 2)).stderr


@pytest.mark.optimised_only
def test_an_xls_template_is_filled_and_given_back_as_xls(xlmason):
    examples = PROJECT / "examples"
    fill = ["--from", examples / "products.csv", "--no-model", "--yes"]
    xlmason("calc", examples / "template.xlsx", "-o", "template.xls")
    done = xlmason("fill", "template.xls", *fill, "-o", "upload.xls")
    assert "converted it from .xls" in done.stdout + done.stderr
    assert (xlmason.folder / "upload.xls").read_bytes().startswith(b"\xd0\xcf\x11\xe0")
    xlmason("fill", examples / "template.xlsx", *fill, "-o", "direct.xlsx")
    profile = f"-env:UserInstallation={(xlmason.folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "upload.xls"]
    subprocess.run(convert, cwd=xlmason.folder, check=True, capture_output=True)

    def cells(name):
        book = openpyxl.load_workbook(xlmason.folder / name, data_only=True)
        return [[v for v in row if v is not None] for s in book for row in s.values if any(row)]

    assert cells("upload.xlsx") == cells("direct.xlsx")
    assert len(grid(xlmason.folder / "direct.xlsx")) > 1


@pytest.mark.optimised_only
def test_excel_2003_xml_is_read_by_its_content(xlmason):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    (xlmason.folder / "shop.xls").write_text(
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        '<Worksheet ss:Name="S"><Table><Row><Cell><Data ss:Type="String">007</Data></Cell>'
        '<Cell><Data ss:Type="Number">1.5</Data></Cell></Row></Table></Worksheet></Workbook>'
    )
    assert xlmason.rows("shop.xls") == [["007", 1.5]]
    (xlmason.folder / "spec.json").write_text('{"sheets": [{"source": "shop.xls"}]}')
    made = xlmason("make", "--spec", "spec.json", "--from", "shop.xls", "--source-header-row", "0")
    assert "LibreOffice converted it" in made.stdout
