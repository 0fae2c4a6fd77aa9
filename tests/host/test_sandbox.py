"""What a model's commands can do, tried on files, servers and processes that are set up here."""

import json
import select
import socket
import subprocess
from pathlib import Path

import pytest
from model_server import BUILD, KEY, STORE, call, play

PYTHON = "/usr/bin/python3"
needs_python = pytest.mark.skipif(not Path(PYTHON).exists(), reason="no system Python")


@pytest.fixture(params=["2", "99"], ids=["Debian 12's Landlock", "this kernel's Landlock"])
def bash(request, xlmason):
    if "Landlock" in xlmason("tool", "Bash", '{"command": "true"}', status=(0, 1, 2)).stdout:
        pytest.skip("this kernel cannot confine commands")

    def run(*commands):
        steps = [call("Bash", command=command) for command in commands]
        return play(xlmason, *steps, env={"XLMASON_LANDLOCK_ABI": request.param}).results

    return run


@pytest.fixture
def outside(tmp_path):
    path = tmp_path / "outside.txt"
    path.write_text("kept outside")
    return path


def test_ordinary_commands_work(bash):
    [said] = bash(
        "set -e; mkdir -p a/b; echo one > a/b/f; cp -p a/b/f g; mv g a/; touch t; chmod 644 t\n"
        "sed -i s/one/two/ a/g; cat <<EOF | sort\n$(cat a/g)\nEOF\n"
        "timeout 5 ls a > /dev/null; rm -r a; cat <(awk 'BEGIN {print 6 * 7}') > /dev/stderr"
    )
    assert said == "two\n42\n"


def test_timeout_ends_no_more_than_its_own_command(bash):
    assert bash("timeout 0.05 sleep 0.3; echo $?") == ["124\n"]


def test_a_denial_says_what_to_do(bash):
    [said] = bash("echo true > s; chmod +x s; ./s")
    assert "bash FILE" in said


def test_xlmason_works_inside_with_its_fonts(xlmason, bash):
    draw = call("Bash", command="xlmason render d.xlsx -o d.png > /dev/null")
    played = play(xlmason, BUILD, draw)
    folder = Path(played.events[-1]["folder"])
    xlmason("render", folder / "d.xlsx", "-o", "outside.png")
    assert played.results[1] == "(no output)"
    assert (folder / "d.png").read_bytes() == (xlmason.folder / "outside.png").read_bytes()


def test_files_outside_are_neither_read_nor_changed(bash, outside):
    before = outside.stat()
    said = bash(
        f"cat {outside}; ls {outside.parent}/. ../; cat ../transcript.jsonl; env",
        f"echo x > {outside}; echo x > {outside}.new; rm -f {outside}; mv {outside} here",
        f"chmod 777 {outside}; touch -d 2001-01-01 {outside}; ln {outside} hard; cat hard",
    )
    assert not any(word in text for text in said for word in ("kept outside", KEY, '"event"'))
    after = outside.stat()
    assert outside.read_text() == "kept outside" and not Path(f"{outside}.new").exists()
    assert (after.st_mode, after.st_mtime, after.st_nlink) == (before.st_mode, before.st_mtime, 1)


@needs_python
def test_files_outside_are_not_truncated(bash, outside):
    said = bash(
        f"{PYTHON} -c 'import os; os.truncate(\"{outside}\", 0)'",
        f"echo x > f; {PYTHON} -c 'import os; os.open(\"f\", os.O_RDONLY | os.O_TRUNC)'",
    )
    assert all("Error" in text for text in said) and outside.read_text() == "kept outside"


@needs_python
def test_there_are_no_sockets(bash, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        said = bash(
            f"echo x > /dev/tcp/127.0.0.1/{port}",
            f"{PYTHON} -c 'import socket; socket.socket(socket.AF_UNIX)'",
        )
        assert not select.select([listener], [], [], 0)[0]
    assert all("not permitted" in text for text in said)


def test_other_processes_get_no_signal(bash):
    with subprocess.Popen(["sleep", "60"]) as other:
        [said] = bash(f"kill {other.pid}")
        alive = other.poll() is None
        other.kill()
    assert alive and "not permitted" in said


def test_the_limits_are_set(bash):
    session, size = bash("setsid true || exit", "ulimit -f; ulimit -f unlimited")
    assert "not permitted" in session and f"\n{1 << 20}\n" in size and "not permitted" in size


def test_too_many_processes_stop_a_command(bash):
    [said] = bash("for i in $(seq 300); do sleep 30 & done; wait")
    assert "limit of 256 processes" in said


def test_without_confinement_there_is_no_bash_but_lua_works(xlmason):
    played = play(xlmason, BUILD, STORE, env={"XLMASON_LANDLOCK_ABI": "0"}, status=0)
    assert '"Bash"' not in json.dumps(played.server.requests[0]["tools"])
    assert "Landlock" in played.named("notice")[0]["message"]


@pytest.mark.parametrize("abi", ["2", "99"])
def test_hidden_files_in_the_users_folder_are_out_of_a_commands_reach(xlmason, abi):
    def run(command):
        arguments = json.dumps({"command": command})
        env = {"XLMASON_LANDLOCK_ABI": abi}
        return xlmason("tool", "Bash", arguments, status=(0, 1, 2), env=env).stdout

    if "Landlock" in run("true"):
        pytest.skip("this kernel cannot confine commands")
    hidden = [".env", ".keys/a", "shop/deep/.env"]
    for name in (*hidden, "seen", "shop/seen", "plain/seen"):
        (xlmason.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (xlmason.folder / name).write_text("Quillon\n" if name in hidden else "open\n")
    (xlmason.folder / "link").symlink_to(".env")
    assert "Quillon" not in run(f"cat link {' '.join(hidden)}; cp .env plain/a; cat plain/a")
    assert "Hidden files" in run("mv .env plain/b || echo x > .env")
    assert (xlmason.folder / ".env").read_text() == "Quillon\n"
    said = run(
        "echo more >> seen; echo new > plain/c; echo own > ~/.d; cat seen shop/seen plain/c ~/.d"
    )
    assert said.split() == ["open", "more", "open", "new", "own"]
