"""These test whichever xlmason can be imported. tests/project/test_wheel.py runs them on the wheel.

To run them on a build with -DXLMASON_PYTHON=ON: PYTHONPATH=build/python pytest python/tests
"""

import os

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """It is also home, so that no settings of the developer's name a model."""
    for name in os.environ.keys() - {"PATH", "PYTHONPATH"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
