"""The wheel works in a clean environment, away from the checkout and the system's libraries."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from conftest import BINARY, PROJECT

TOOLS = Path(sys.executable).parent
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test"}}


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def build_wheel(folder):
    """As scripts/wheel, but with the engine that is already compiled."""
    engine = f"-Ccmake.define.XLMASON_ENGINE={BINARY.parent}/libengine.a"
    run(TOOLS / "pip", "wheel", "--no-build-isolation", engine, "-w", folder / "raw", PROJECT)
    [raw] = folder.glob("raw/*.whl")
    env = {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    run(sys.executable, PROJECT / "python/repair_wheel.py", raw, "-z1", "-w", folder, env=env)
    [wheel] = folder.glob("*-cp310-abi3-manylinux*.whl")
    return wheel


def assert_brings_its_libraries(site):
    code = "".join(path.read_text() for path in (PROJECT / "src").rglob("*.c"))
    links = list(site.glob("xlmason/xlmason-links/*.so"))
    assert {link.stem for link in links} == set(re.findall(r'library_load\w*\("(.+?)"', code))
    linked = run("ldd", site / "xlmason/xlmason", site / "xlmason/_core.abi3.so", *links)
    outside = re.findall(rf"lib([\w+]+)\S* => (?!{re.escape(str(site))})", linked)
    assert set(outside) <= {"c", "m", "resolv", "z", "gcc_s", "stdc++"}
    [licences] = site.glob("xlmason-*.dist-info/licenses/libraries")
    assert "LGPL" in next(licences.glob("libglib*")).read_text()
    assert "apt-get source curl=" in (licences / "SOURCES").read_text()


def assert_server_answers(command, folder):
    inspect = {"name": "inspect_workbook", "arguments": {"path": "margins.xlsx"}}
    requests = [("initialize", HELLO), ("tools/call", inspect)]
    lines = "".join(
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        for number, (method, params) in enumerate(requests)
    )
    answer = run(*command, "mcp", "--root", folder, input=lines).splitlines()[-1]
    assert "Revenue" in json.loads(answer)["result"]["content"][0]["text"]


def assert_types_hold(python, folder):
    (folder / "wrong.py").write_text('import xlmason\nxlmason.new()[0].style("A1", align="up")\n')
    mypy = [TOOLS / "mypy", "--strict", "--python-executable", python]
    run(*mypy, "-p", "xlmason", cwd=folder)
    found = run(*mypy, PROJECT / "examples/margins.py", "wrong.py", cwd=folder, status=1)
    assert re.findall(r"(\S+): error", found) == ["wrong.py:2"]


@pytest.mark.optimised_only
def test_the_wheel(tmp_path):
    wheel = build_wheel(tmp_path)
    venv.create(tmp_path / "clean")
    python = tmp_path / "clean/bin/python"
    run(TOOLS / "pip", "--python", python, "install", "--no-index", wheel)
    [site] = tmp_path.glob("clean/lib/python*/site-packages")
    assert_brings_its_libraries(site)

    printed = run(python, PROJECT / "examples/margins.py", cwd=tmp_path)
    assert printed == "04 January: 25%\n05 January: no sales\n"
    assert "0.25" in run(python.with_name("xlmason"), "inspect", "margins.xlsx", cwd=tmp_path)
    uvx = [TOOLS / "uvx", "--offline", "--no-cache", "--python", python, "--from", wheel]
    assert_server_answers([*uvx, "xlmason"], tmp_path)
    assert_types_hold(python, tmp_path)

    # Only now does it get pytest and the data frames, from the environment that runs this.
    (site / "testing.pth").write_text(sysconfig.get_path("purelib"))
    run(python, "-B", "-m", "pytest", "-qx", PROJECT / "python/tests", cwd=tmp_path)


def test_the_registrys_description_is_current(xlmason):
    server = json.loads((PROJECT / "server.json").read_text())
    version = xlmason("--version").stdout.split()[-1]
    assert server["version"] == server["packages"][0]["version"] == version
    assert len(server["description"]) <= 100
    assert f"mcp-name: {server['name']} " in (PROJECT / "README.md").read_text()
