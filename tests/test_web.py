"""The practice room, in a real browser and over plain HTTP, with a scripted writer."""

import asyncio
import os
import shutil
import tempfile
import threading
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from scripted import ScriptedModel, saved_ids

from offline_mi.web.server import Server

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
TRANSCRIPT = b"Dana: What brings you here?\nLee: I smoke <b>too</b> much.\nDana: You want to stop.\nLee: Yes.\n"


class Held(ScriptedModel):
    """Doesn't answer a message with "slowly" in it until it is let go."""

    def __init__(self):
        super().__init__("It's about the same as it has been.", clause=["To you, it's nothing new."])
        self.is_writing, self.let_go = threading.Event(), threading.Event()

    async def write(self, prompt, grammar, sampling):
        if "slowly" in "".join(prompt.history[-1:]):
            self.is_writing.set()
            await asyncio.to_thread(self.let_go.wait, 30)
        return await super().write(prompt, grammar, sampling)


@pytest.fixture
def model():
    return Held()


@pytest.fixture
def address(model):
    server = Server(0, {"seed": 1}, lambda *_: model)
    (thread := threading.Thread(target=server.run)).start()
    yield server.address
    model.let_go.set()
    server.stop()
    thread.join()


@pytest.fixture
def web(address):
    with httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def page(address):
    """Fails the test if the page has a script error, or asks anything of another origin."""
    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=program).new_context()
        asked, errors = [], []
        context.on("request", lambda request: asked.append(request.url))
        context.on("weberror", errors.append)
        expect.set_options(timeout=30_000)
        tab = context.new_page()
        tab.goto(address)
        yield tab
    assert not errors and asked and all(url.startswith(address) for url in asked)


def send(page, message):
    page.get_by_label("Your message").wait_for()
    page.wait_for_load_state("load")
    page.get_by_label("Your message").fill(message)
    page.keyboard.press("Enter")


def test_practice_through_to_the_debrief_with_markup_staying_text(page):
    page.get_by_label("Your name, to keep").fill("Ana <i>")
    page.get_by_role("button", name="Counsel Sam").click()
    send(page, "What brings you here?")
    expect(page.get_by_role("status")).to_contain_text("open question")
    send(page, f"You should stop drinking. {MARKUP}")
    expect(page.locator("#turns .said")).to_have_count(4)
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#turns")).to_contain_text("CAMI would say")
    expect(page.locator("#turns")).to_contain_text(MARKUP)
    expect(page.locator("#turns img, #turns b")).to_have_count(0)
    page.get_by_role("link", name="Debrief").click()
    expect(page.get_by_role("main")).to_contain_text("bedtime stories")
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save as one file").click()
    assert "Debrief for Ana &lt;i&gt;" in saving.value.path().read_text("utf-8")
    page.get_by_role("button", name="Redo message 2").click()
    expect(page.locator("#turns .said")).to_have_count(2)
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("link", name="Continue")).to_have_count(1)


def test_a_reload_loses_nothing_and_another_tab_is_not_held_up(page, model, address):
    page.get_by_role("button", name="Counsel Sam").click()
    send(page, "Tell me slowly.")
    assert model.is_writing.wait(30)
    page.reload()
    expect(page.locator("#turns")).to_contain_text("Tell me slowly.")
    (other := page.context.new_page()).goto(address)
    other.get_by_role("button", name="Counsel Ingrid").click()
    send(other, "Hello.")
    expect(other.locator("#turns")).to_contain_text("about the same")
    expect(other.locator("#turns")).not_to_contain_text("slowly")
    model.let_go.set()
    expect(page.locator("#turns")).to_contain_text("about the same")
    with page.expect_response("**/draft"):
        page.get_by_label("Your message").fill("Half a thou")
    page.reload()
    expect(page.get_by_label("Your message")).to_have_value("Half a thou")


def test_scoring_an_upload_and_correcting_it(page, home):
    page.get_by_role("link", name="Score a transcript").click()
    page.locator("input[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": TRANSCRIPT})
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("alert")).to_contain_text("Dana, Lee")
    page.get_by_label("The counselor's name").fill("dana")
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("main")).to_contain_text("I smoke <b>too</b> much.")
    page.get_by_role("link", name="Correct volley 1").click()
    page.get_by_label("Confront").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("main")).to_contain_text("MI-non-adherent 1")
    assert not home.exists()


def test_other_pages_and_accounts_are_refused(web, address):
    origin = f"http://{urlsplit(address).netloc}"
    assert web.get("", headers={"Origin": origin}).status_code == 200
    refused = [
        web.get(f"{origin}/"),
        web.get(f"{origin}/wrong-token/history"),
        web.get("", headers={"Host": f"rebound.invalid:{urlsplit(address).port}"}),
        web.post("sessions", data={"profile": "p12"}, headers={"Origin": "http://127.0.0.1:1"}),
        web.post("sessions", data={"profile": "p12"}, headers={"Origin": "null"}),
    ]
    assert [response.status_code for response in refused] == [403] * 5
    assert web.post("sessions", data={"profile": __file__}).status_code == 400


def test_a_stale_tab_cannot_send_into_a_conversation_that_has_moved_on(web):
    room = web.post("sessions", data={"profile": "p12"}).url
    first, second = (web.post(f"{room}/say", data={"message": text, "seen": 0}).text for text in ("Hello.", "Late."))
    assert "Hello." in first and "another tab" in second and 'data-seen="1"' in second


def test_a_real_persons_talk_is_screened_and_kept_in_memory_only(web):
    opened = web.post("sessions", data={"role": "client", "behavior": "smoking", "learner": "Ana"})
    assert "not a clinician" in opened.text
    assert "988" in web.post(f"{opened.url}/say", data={"message": "I want to kill myself.", "seen": 1}).text
    assert not saved_ids() and opened.url.path not in web.get("").text + web.get("?learner=Ana").text
    web.post(f"{opened.url}/end")
    assert web.get(opened.url).status_code == 400


def test_an_upload_reaches_no_temporary_file_and_has_a_limit(web, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/nowhere")
    padded = TRANSCRIPT + b" " * 2_000_000
    scored = web.post("score", data={"counselor": "Dana"}, files={"file": ("a.txt", padded)})
    assert web.get(f"{scored.url}".removesuffix("1") + "codes.xlsx").content.startswith(b"PK")
    assert web.post("score", files={"file": ("a.txt", b" " * 31_000_000)}).status_code == 413


def test_a_case_is_kept_shared_and_watched(web):
    fields = {
        "name": "Dana",
        "behavior": "smoking",
        "goal": "quitting",
        "persona": "You drive a bus.",
        "receptivity": 2,
    }
    refused = web.post("cases", data=fields)
    assert refused.status_code == 400 and "You drive a bus." in refused.text
    web.post("cases", data=fields | {"motivation": "You fear lung cancer."})
    web.post("cases", data=fields | {"motivation": "You fear a stroke.", "replacing": "dana"})
    assert "You fear a stroke." in web.get("cases/dana").text
    shared = web.get("cases/dana/file").content
    web.post("cases/import", files={"files": ("x.toml", shared.replace(b'"dana"', b'"copy"'))})
    room = web.post("sessions", data={"watch": "copy"}).url
    assert "about your smoking" in web.post(f"{room}/on").text
