// The server holds every conversation. This only sends messages and swaps in the HTML that comes back.
"use strict";

function conversation(turns) {
  const composer = document.getElementById("composer");
  const box = document.getElementById("message");
  const status = document.getElementById("status");
  const waiting = document.getElementById("waiting");
  const pause = document.getElementById("pause");
  const state = () => document.getElementById("state").dataset;
  const post = (action, fields) =>
    fetch(`${turns.dataset.address}/${action}`, { method: "POST", body: new URLSearchParams(fields) });
  let isBusy = false;
  let typing;
  const watches = () => state().goesOn && pause.getAttribute("aria-pressed") === "false";

  async function act(action, fields = {}) {
    if (isBusy) return;
    isBusy = true;
    waiting.textContent = "Thinking…";
    const isAtTheEnd = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 80;
    let returned = fields.message;
    let hasFailed = true;
    try {
      const response = await post(action, fields);
      if (!response.ok) throw new Error(response.statusText);
      turns.innerHTML = await response.text();
      ({ refused: returned, failed: hasFailed } = state());
      waiting.textContent = "";
      status.textContent = [...turns.querySelectorAll("[data-news]")].map((news) => news.textContent).join(" ");
    } catch {
      turns.querySelector(".sending")?.remove();
      status.textContent = waiting.textContent = "That didn't go through. Check that offline-mi is running, then reload.";
    }
    if (returned) box.value = `${returned} ${box.value}`.trim();
    isBusy = false;
    if (isAtTheEnd || action !== "on") turns.scrollTop = turns.scrollHeight;
    if (!hasFailed && watches()) act("on");
  }

  pause?.addEventListener("click", () => {
    pause.setAttribute("aria-pressed", pause.getAttribute("aria-pressed") === "false");
    if (watches()) act("on");
  });
  composer?.addEventListener("submit", (event) => {
    event.preventDefault();
    const message = box.value.trim();
    if (!message || isBusy) return;
    const turn = document.getElementById("sending").content.cloneNode(true);
    turn.querySelector(".said").textContent = message;
    turns.querySelector("ol").append(turn);
    turns.scrollTop = turns.scrollHeight;
    box.value = "";
    clearTimeout(typing);
    act("say", { message, seen: state().seen });
  });
  box?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      composer.requestSubmit();
    }
  });
  const keepDraft = () => navigator.sendBeacon(`${turns.dataset.address}/draft`, new URLSearchParams({ message: box.value }));
  box?.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(keepDraft, 300);
  });
  addEventListener("pagehide", () => typing && keepDraft());
  for (const button of document.querySelectorAll("[data-act]")) button.addEventListener("click", () => act(button.dataset.act));

  turns.scrollTop = turns.scrollHeight;
  if (state().busy) act("wait");
  else if (watches()) act("on");
}

function dropZone(zone) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.querySelector("input").files = event.dataTransfer.files;
    zone.closest("form").requestSubmit();
  });
}

// Some pages take a while to make.
for (const slow of document.querySelectorAll("[data-wait]")) {
  const label = slow.textContent;
  (slow.form ?? slow).addEventListener(slow.form ? "submit" : "click", () => (slow.textContent = slow.dataset.wait));
  addEventListener("pageshow", () => (slow.textContent = label));
}
document.querySelectorAll("#turns").forEach(conversation);
document.querySelectorAll(".drop").forEach(dropZone);
