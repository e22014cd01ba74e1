import re
import subprocess
import sys
from urllib.parse import urlsplit

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect
from reviewing import BIOPSIES, isolated_cache, trials  # noqa: F401

MARKUP = "😀 </script><img src=x onerror=alert(1)><b>fresh</b> biopsy"


class Server:
    """`beacon review` in a subprocess."""

    def __init__(self, directory, *options):
        command = ["review", "trials.csv", "--question=<i>biopsy", "--about=biopsy", *options]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "beacon", *command, "--encoder=none", "--no-browser"],
            cwd=directory,
            stderr=subprocess.PIPE,
            text=True,
        )
        stderr = ""
        while not (found := re.search(r"http://\S+", stderr)):
            line = self.process.stderr.readline()
            assert line, stderr
            stderr += line
        self.url = found[0]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def start_server(tmp_path):
    servers = []

    def start(criteria, *options):
        criteria.to_csv(tmp_path / "trials.csv", index=False)
        servers.append(Server(tmp_path, *options))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.kill()


def get_statement(page):
    page.wait_for_selector("#card[aria-busy=false]")
    return page.inner_text("#statement")


def answer_statement(page):
    text = get_statement(page)
    page.keyboard.press("y" if text in BIOPSIES else "n")
    get_statement(page)
    return text


def test_page_resumes_keyboard_review_after_server_kill(start_server, page):
    server = start_server(trials(), "--recall=0.7")
    page.goto(server.url)
    first = get_statement(page)
    assert first in BIOPSIES and "Aged 18 or older" in page.inner_text("#context")
    for key in "ns":
        page.keyboard.press(key)
        assert get_statement(page) != first
        page.keyboard.press("u")
        assert get_statement(page) == first
    reviewed = [answer_statement(page) for _ in range(4)]

    server.kill()
    unsaved = answer_statement(page)
    expect(page.get_by_role("alert")).to_contain_text("earlier answers are saved")
    assert get_statement(page) == unsaved
    page.goto(start_server(trials(), "--recall=0.7").url)
    expect(page.locator("#count")).to_have_text("4 found in 4 reviews")

    while "You can stop" not in page.inner_text("#stop"):
        reviewed.append(answer_statement(page))
    assert set(BIOPSIES) <= set(reviewed) and len(set(reviewed)) == len(reviewed) < 67
    assert page.get_attribute("#finds", "d").count("L") == len(reviewed)
    page.get_by_role("link", name="Results").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="trials as CSV").press("Enter")
    found = pd.read_csv(download.value.path()).query("answer == 'yes'")
    assert found["answered_by"].tolist() == ["person"] * 6


def test_page_handles_markup_history_second_tab_and_narrow_screen(start_server, page, tmp_path):
    criteria = trials().replace(BIOPSIES, MARKUP).assign(title=MARKUP, url="javascript:alert(1)")
    (tmp_path / "ann.csv").write_text(
        "section,text,label\nexclusion,Known gout,yes\nexclusion,Known gout,no\n"
    )
    server = start_server(criteria, "--import-labels=ann.csv")
    page.set_viewport_size({"width": 390, "height": 660})
    page.goto(server.url)
    while get_statement(page) != MARKUP:
        page.keyboard.press("s")
    assert page.locator("img, #statement b, h1 i, [href^=javascript]").count() == 0
    assert page.locator("#statement mark").all_inner_texts() == ["biopsy"]
    assert "The same in 6 trials" in page.inner_text("#where")
    for selector in ("#statement", "#yes", "#undo"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    second = page.context.new_page()
    second.goto(server.url)
    assert get_statement(second) == MARKUP
    page.keyboard.press("y")
    next_statement = get_statement(page)
    second.keyboard.press("y")  # its statement is answered already, and must not count twice
    assert get_statement(second) == next_statement
    expect(second.locator("#count")).to_have_text("2 found in 2 reviews")

    page.get_by_role("link", name="Answers (1 conflict)").click()
    expect(page.locator("#list li").first).to_contain_text(MARKUP)
    page.keyboard.press("n")  # ignored, since no statement is displayed
    page.get_by_label("Show").select_option("conflict")
    expect(page.locator("#list li")).to_have_count(1)
    page.wait_for_selector("#card[aria-busy=false]", state="attached")
    page.locator("#list").get_by_role("button", name="No").click()
    expect(page.get_by_role("link", name="Answers", exact=True)).to_be_visible()
    page.go_back()
    expect(page.locator("#statement")).to_be_visible()
    expect(page.locator("#count")).to_have_text("1 found in 2 reviews")


def test_server_rejects_invalid_token_host_origin_and_body(start_server):
    url = urlsplit(start_server(trials()).url)
    assert url.hostname == "127.0.0.1"
    http = requests.Session()
    http.trust_env = False
    valid_body = {"section": "inclusion", "text": BIOPSIES[0], "answer": "yes"}

    def post_answer(query=url.query, body=valid_body, **headers):
        return http.post(
            f"http://{url.netloc}/answer?{query}", json=body, headers=headers
        ).status_code

    assert post_answer("") == post_answer("token=wröng") == 403
    assert post_answer(Host="elsewhere.invalid") == post_answer(Origin="null") == 403
    assert post_answer(Origin="http://127.0.0.1:1") == 403
    assert post_answer(body=valid_body | {"answer": "maybe"}) == 422
    assert post_answer(body=valid_body | {"text": "Not in the files"}) == 409
    assert http.get(f"http://{url.netloc}/answers?{url.query}").json() == []
    assert post_answer(Origin=f"http://{url.netloc}") == 200
