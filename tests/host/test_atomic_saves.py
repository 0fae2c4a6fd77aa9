"""Whatever happens, a path holds the old file or the whole new one."""

import os
import resource
import subprocess
import time
import zipfile

import pytest
from conftest import BINARY

WRITE = """local b = xlmason.new(); local s = b:add_sheet(arg[1])
for row = 1, 5000 do s:append{row / 7, arg[1] .. row} end
for _ = 1, tonumber(arg[2] or 1) do
  local saved, cause = pcall(b.save, b, "out.xlsx")
  if saved then io.write("saved\\n"); io.flush()
  -- A writer that lost the race may save again once it has seen the other's file.
  elseif tostring(cause):find("has changed") then xlmason.open("out.xlsx")
  else error(cause, 0) end
end"""


@pytest.fixture
def old(xlmason, tmp_path):
    xlmason.lua(WRITE, "Old")
    return (tmp_path / "out.xlsx").read_bytes()


def start(folder, name, times):
    command = [BINARY, "run", "script.lua", name, str(times)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)


def assert_whole(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None


def test_no_room(xlmason, tmp_path, old):
    """A file size limit fails a write part way, as a full disk does."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert "cannot write" in xlmason("run", "script.lua", "New", status=1, preexec_fn=limit).stderr
    assert (tmp_path / "out.xlsx").read_bytes() == old
    assert sorted(os.listdir(tmp_path)) == ["out.xlsx", "script.lua"]


def test_a_full_device_is_reported(xlmason, old):
    assert "No space" in xlmason("calc", "out.xlsx", "-o", "/dev/full", status=1).stderr


def test_unwritable_folder(tmp_path, old):
    # The superuser writes anywhere, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    tmp_path.chmod(0o555)
    command = [*plain, BINARY, "run", "script.lua", "New"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    tmp_path.chmod(0o755)
    assert done.returncode == 1 and "Permission denied" in done.stderr
    assert (tmp_path / "out.xlsx").read_bytes() == old


def test_killed_at_any_moment(tmp_path, old):
    for moment in range(20):
        with start(tmp_path, "New", 10_000) as writer:
            writer.stdout.readline()
            time.sleep(moment / 3000)
            writer.kill()
        assert_whole(tmp_path / "out.xlsx")


def test_two_writers(xlmason, tmp_path, old):
    with start(tmp_path, "One", 40) as one, start(tmp_path, "Two", 40) as two:
        while one.poll() is None or two.poll() is None:
            assert_whole(tmp_path / "out.xlsx")
    assert (one.returncode, two.returncode) == (0, 0)
    assert xlmason.rows("out.xlsx")[-1][1] in ("One5000", "Two5000")


def test_a_private_file_stays_private_and_a_link_stays_a_link(xlmason, tmp_path, old):
    (tmp_path / "out.xlsx").rename(tmp_path / "real.xlsx")
    (tmp_path / "out.xlsx").symlink_to("real.xlsx")
    (tmp_path / "real.xlsx").chmod(0o600)
    xlmason("run", "script.lua", "New")
    assert (tmp_path / "out.xlsx").is_symlink()
    assert (tmp_path / "real.xlsx").stat().st_mode & 0o777 == 0o600
    assert xlmason.rows("real.xlsx")[0][1] == "New1"
