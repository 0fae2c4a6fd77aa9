"""The server lets in only the user's own page, and keeps to its limits."""

import json
import os
import socket
import stat
from urllib.parse import quote, urlsplit

import pytest
from model_server import KEY, ModelServer, call, failure
from web_page import wait_for

REQUESTS = [("GET", "/"), ("GET", "/app.js"), ("GET", "/api/chats"), ("POST", "/api/chats")]


def statuses(web, **headers):
    return {web.send(method, path, **headers).status for method, path in REQUESTS}


def work_folder(web):
    return web.folder / ".local/state/xlmason/web"


def new_chat(web):
    return "/api/chats/" + web.json("POST", "/api/chats")["id"]


def test_the_token_is_traded_for_a_cookie_that_scripts_cannot_read(web):
    web.start()
    query = urlsplit(web.address).query
    response = web.send("GET", f"/?{query}", Cookie=None, Origin=None)
    assert (response.status, response.getheader("Location")) == (303, "/")
    cookie, *attributes = response.getheader("Set-Cookie").split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert query.removeprefix("token=") not in cookie
    assert statuses(web) == {200}


def test_without_the_token_all_is_forbidden(web):
    web.start()
    name = web.cookie.split("=")[0]
    for cookie in (None, f"{name}=", f"{name}={'0' * 32}", web.cookie[:-1]):
        assert statuses(web, Cookie=cookie) == {403}
    for path in ("/?token=", f"/?token={'0' * 32}", "/?token=../..", "/nothing"):
        response = web.send("GET", path, Cookie=None)
        assert response.status == 403 and not response.getheader("Set-Cookie")
    assert not list(work_folder(web).glob("*"))


def test_a_foreign_host_or_origin_is_forbidden_even_with_the_token(web):
    web.start()
    for host in (f"shop.example:{web.port}", f"127.0.0.1.shop.example:{web.port}", "127.0.0.1"):
        assert statuses(web, Host=host, Origin=f"http://{host}") == {403}
        path = "/?" + urlsplit(web.address).query
        assert web.send("GET", path, Host=host, Origin=None).status == 403
    for origin in ("http://shop.example", "null", "http://127.0.0.1:1", web.origin + ".example"):
        assert statuses(web, Origin=origin) == {403}
    assert statuses(web, Origin=None, Sec_Fetch_Site="same-site") == {403}
    assert web.send("POST", "/api/chats", Origin=None).status == 403
    assert not list(work_folder(web).glob("*"))
    by_name = f"localhost:{web.port}"
    assert statuses(web, Host=by_name, Origin=f"http://{by_name}") == {200}


def test_it_listens_on_loopback_only(web):
    web.start()
    with open("/proc/net/tcp") as table:
        sockets = [line.split() for line in table]
    listening = [s[1] for s in sockets if s[1].endswith(f":{web.port:04X}") and s[3] == "0A"]
    assert listening == [f"0100007F:{web.port:04X}"]


def test_every_answer_carries_the_policy(web):
    for response in (web.send("GET", "/"), web.send("GET", "/no"), web.send("GET", "/", Cookie="")):
        policy = response.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "http" not in policy
        assert response.getheader("X-Content-Type-Options") == "nosniff"


def test_only_the_pages_own_files_and_work_are_served(web):
    chat = new_chat(web)
    for path in ("/../prompts/ask.md", "/..%2fprompts%2fask.md", "/api/chats/..", "/tsconfig.json"):
        assert web.send("GET", path).status == 404
    assert web.send("DELETE", "/api/chats/..").status == 404
    for path in ("turns/0/result", "turns/-1/picture", "turns/x/diff"):
        assert web.send("GET", f"{chat}/{path}").status == 404
    assert web.send("POST", f"{chat}/take-back").status == 409
    for body in ("{", "[]", '{"kind": "fill"}', '{"files": ["../chat.json"]}'):
        assert web.send("POST", f"{chat}/draft", body).status in (400, 422)
    request = {"kind": "ask", "text": "What?"}
    assert "add the workbook" in web.json("POST", f"{chat}/turns?book=../x", request, 400)["error"]


def test_uploads_stay_in_a_private_folder_under_safe_names(web):
    chat = new_chat(web)
    given = ["../../a.csv", "a.csv", ".env", "b\n\\.csv", "é" * 300 + ".csv", "<b>&.csv"]
    for name in given:
        files = web.json("POST", f"{chat}/files?name={quote(name)}", b"x" * 10**6)["draft"]["files"]
    assert files == ["a.csv", "a-2.csv", "env", "b__.csv", "é" * 90 + ".csv", "<b>&.csv"]
    assert web.send("POST", f"{chat}/files?name=..", b"x").status == 400
    wait_for(lambda: not list(work_folder(web).glob("upload-*")))
    [folder] = work_folder(web).iterdir()
    assert {path.name: path.stat().st_size for path in folder.glob("given/*")} == dict.fromkeys(
        files, 10**6
    )
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, folder.parent)} == {0o700}
    web.json("DELETE", chat)
    assert not folder.exists()


def test_what_is_too_large_is_refused_and_what_breaks_off_is_removed(web):
    chat = new_chat(web)
    response = web.send("POST", f"{chat}/files?name=a.csv", Content_Length=str(2**31 + 1))
    assert response.status == 413 and b"2 GiB" in response.content
    unannounced = iter([b" " * 2**20] * 17)
    assert web.send("POST", f"{chat}/draft", unannounced).status == 413
    with socket.create_connection(("127.0.0.1", web.port)) as connection:
        headers = f"Host: 127.0.0.1:{web.port}\r\nOrigin: {web.origin}\r\nCookie: {web.cookie}"
        start = f"POST {chat}/files?name=a.csv HTTP/1.1\r\n{headers}\r\nContent-Length: 9\r\n\r\nab"
        connection.sendall(start.encode())
        wait_for(lambda: list(work_folder(web).glob("upload-*")))
    wait_for(lambda: not list(work_folder(web).glob("upload-*")))
    assert web.json("GET", chat)["draft"]["files"] == []


def test_a_second_start_opens_the_first_and_quit_ends_it(web, xlmason):
    web.start()
    assert xlmason("web", "--no-browser").stdout == web.address + "\n"
    assert "running already" in xlmason("web", "--no-browser", "--port", "1", status=1).stderr
    web.json("POST", "/api/quit")
    assert web.process.wait(60) == 0


def test_the_browsers_command_line_holds_only_a_ticket_for_one_use(web):
    opener = web.folder / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" >opening && mv opening opened\n')
    opener.chmod(0o755)
    web.env = {"PATH": f"{web.folder}:{os.environ['PATH']}"}
    web.start("--port", "0")
    wait_for((web.folder / "opened").exists)
    address = (web.folder / "opened").read_text().strip()
    assert address.startswith(web.origin) and address != web.address
    path = "/?" + urlsplit(address).query
    assert [web.send("GET", path, Cookie=None).status for _ in range(2)] == [303, 403]


def run_chat(web, server):
    web.env = server.env
    chat = new_chat(web)
    web.json("POST", f"{chat}/files?name=p.csv", b"Private,4\n")
    web.json("POST", f"{chat}/turns", {"kind": "make", "text": "A total"})
    web.events(chat.split("/")[-1])
    return chat


def test_deleting_a_chat_removes_what_its_failed_jobs_kept(web):
    with ModelServer() as server:
        chat = run_chat(web, server)
    assert len(list(web.folder.rglob("p.csv"))) == 2
    web.json("POST", f"{chat}/take-back")
    web.json("DELETE", chat)
    assert not [*web.folder.rglob("p.csv"), *web.folder.rglob("transcript.jsonl")]


def test_a_models_command_gets_none_of_the_servers_files(web):
    look = f"cat {web.folder}/.local/share/xlmason/web/address; for n in 3 4 5 6 7 8 9; do "
    look += "(: <&$n) 2>/dev/null && echo open $n; done; echo end"
    with ModelServer(call("Bash", command=look)) as server:
        run_chat(web, server)
    said = server.history(1)[-1]["content"]
    if "no tool named" in said:
        pytest.skip("commands cannot be confined here")
    assert "end" in said and "token=" not in said and "open " not in said


def save(web, server, status=200, **changes):
    chosen = {"provider": "openai", "model": "scripted", "base_url": server.url + "/v1"}
    return web.json("POST", "/api/settings", chosen | changes, status)


def try_model(web):
    web.json("POST", "/api/settings/test")
    return web.events("settings")


def test_a_saved_key_is_used_but_never_sent_back(web, xlmason):
    with ModelServer(failure(401, f"{KEY} is wrong"), call("answer", sum=5)) as server:
        answers = [save(web, server, key=KEY), save(web, server, model="other"), try_model(web)]
        assert server.headers["Authorization"] == f"Bearer {KEY}"
        assert "✓ tools" in xlmason("doctor", status=(0, 1)).stdout
    answers.append(web.json("GET", "/api/settings"))
    assert answers[-1]["saved"]["has_key"] and answers[-1]["in_use"]["model"] == "other"
    assert "is wrong" in json.dumps(answers) and KEY not in json.dumps(answers)
    path = web.folder / ".config/xlmason/model.json"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not web.json("DELETE", "/api/settings")["ready"] and not path.exists()


def test_no_key_is_sent_on_to_a_changed_address(web, xlmason):
    web.env = {"OPENAI_API_KEY": "a-key-of-the-environment"}
    with ModelServer() as first, ModelServer() as second:
        save(web, first, key=KEY)
        xlmason("doctor", "--base-url", second.url + "/v1", "--model", "m", status=1)
        env = {"OPENAI_BASE_URL": second.url + "/v1"}
        xlmason("doctor", env=env | {"OPENAI_MODEL": "m"}, status=1)
        xlmason("doctor", env=env, status=1)
        assert not save(web, second)["saved"]["has_key"]
        try_model(web)
        assert second.requests and "Authorization" not in second.headers
        assert second.visits and not any("Authorization" in sent for _, sent in second.visits)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"base_url": "ftp://a"}, "the address must be"),
        ({"base_url": "http://me:secret@127.0.0.1/v1"}, "no password"),
        ({"base_url": ""}, "needs a key"),
        ({"model": " "}, "name a model"),
        ({"provider": "opneai"}, "openai"),
        ({"key": "a\r\nb"}, "line break"),
    ],
)
def test_wrong_settings_are_refused_and_change_nothing(web, change, said):
    with ModelServer() as server:
        before = save(web, server)
        assert said in save(web, server, 400, **change)["error"]
    assert web.json("GET", "/api/settings") == before


def test_a_model_that_the_environment_names_overrules_the_page(web):
    with ModelServer() as server:
        web.env = server.env
        assert "PROVIDER" in save(web, server, 409)["error"]
    settings = web.json("GET", "/api/settings")
    assert settings["ready"] and KEY not in json.dumps(settings)
