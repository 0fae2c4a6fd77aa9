"""Either install gives a program that works away from the checkout, for an ordinary user."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BINARY, PROJECT
from model_server import BUILD, STORE, ModelServer, call
from openpyxl import load_workbook

pytestmark = pytest.mark.optimised_only
NOBODY = 65534
AS_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture
def folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


def assert_jobs_work(prefix, folder):
    examples = prefix / "share/xlmason/examples"

    def job(*arguments, script=()):
        with ModelServer(*script) as server:
            env = {"PATH": os.environ["PATH"], "HOME": str(folder), **server.env}
            run(prefix / "bin/xlmason", *arguments, cwd=folder, env=env, input="", **AS_USER)

    job(
        "fill",
        examples / "template.xlsx",
        "--from",
        examples / "products.csv",
        "--no-model",
        "-o",
        "filled.xlsx",
    )
    job("make", "A total", "-o", "made.xlsx", script=[BUILD, STORE])
    change = {"op": "set", "range": "A1", "value": 21}
    edit = call("edit_workbook", path="made.xlsx", output_path="d.xlsx", operations=[change])
    job(
        "edit",
        "made.xlsx",
        "Add one",
        "-o",
        "edited.xlsx",
        script=[edit, call("store_workbook", path="d.xlsx")],
    )
    job("render", "filled.xlsx", "-o", "filled.png")
    assert load_workbook(folder / "edited.xlsx", data_only=True).active["A3"].value == 43
    for name in ("man/man1/xlmason.1", "xlmason/SKILL.md", "bash-completion/completions/xlmason"):
        assert "xlmason" in (prefix / "share" / name).read_text()


def assert_library_works(prefix, folder):
    library = next(prefix.rglob("libxlmason.so"))
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert exported and all(name.startswith("xm_") for name in exported)

    example = prefix / "share/xlmason/examples/c"
    env = {
        **os.environ,
        "PKG_CONFIG_PATH": f"{library.parent}/pkgconfig",
        "LD_LIBRARY_PATH": str(library.parent),
    }
    flags = run("pkg-config", "--cflags", "--libs", "xlmason", env=env).split()
    run("cc", "-std=c17", "-Wall", "-Werror", example / "totals.c", *flags, "-o", folder / "totals")
    run("cmake", "-S", example, "-B", folder / "example", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder / "example")
    for program in ("totals", "example/totals"):
        assert run(folder / program, cwd=folder, env=env) == "total: 42\n"


def test_from_a_clone(folder):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run("git", "clone", "--quiet", PROJECT.as_uri(), folder / "clone")
    run("cmake", "-B", "build", cwd=folder / "clone")
    run("cmake", "--build", "build", "--parallel", "2", cwd=folder / "clone")
    run("cmake", "--install", "build", "--prefix", folder / "prefix", cwd=folder / "clone")
    shutil.rmtree(folder / "clone")
    assert_jobs_work(folder / "prefix", folder)
    assert_library_works(folder / "prefix", folder)


def test_from_the_package(folder):
    """It is unpacked, not installed, so that the test leaves the machine as it was."""
    run("cpack", "-B", folder, cwd=BINARY.parent)
    [package] = folder.glob("*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    for needed in (
        "libglib2.0",
        "libisal",
        "liblua5.4",
        "libcurl4",
        "libpangocairo",
        "libicu",
        "libxml2",
        "libmicrohttpd",
    ):
        assert needed in depends
    run("apt-get", "install", "--simulate", "--no-install-recommends", package)
    run("dpkg-deb", "--extract", package, folder / "root")
    entry = (folder / "root/usr/share/applications/xlmason.desktop").read_text().splitlines()
    assert {"Exec=xlmason web", "Icon=xlmason"} < set(entry)
    assert (folder / "root/usr/share/icons/hicolor/scalable/apps/xlmason.svg").exists()
    assert_jobs_work(folder / "root/usr", folder)
    assert_library_works(folder / "root/usr", folder)
