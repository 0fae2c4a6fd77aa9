"""Runs the C unit tests that were built beside the program."""

import subprocess

import pytest
from conftest import BINARY, PROJECT


@pytest.mark.parametrize("name", sorted(p.stem for p in (PROJECT / "tests/unit").glob("test_*.c")))
def test_unit(name, tmp_path):
    done = subprocess.run([BINARY.parent / name], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
