// The studio's tabs, and keeping its panels in step with the agent.

import "./editor.js";

const studio = document.querySelector(".studio");
const tabs = [...studio.querySelectorAll("[role=tab]")];
const narrow = matchMedia("(max-width: 860px)");

function select(name) {
  const known = tabs.some((tab) => tab.dataset.tab === name) && (name !== "builder" || narrow.matches);
  studio.dataset.tab = name = known ? name : narrow.matches ? "builder" : "overview";
  for (const tab of tabs) {
    const selected = tab.dataset.tab === name;
    tab.setAttribute("aria-selected", selected);
    tab.tabIndex = selected ? 0 : -1;
    if (tab.dataset.tab !== "builder") document.getElementById(`panel-${tab.dataset.tab}`).hidden = !selected;
  }
  return name;
}

function show(wanted) {
  const name = select(wanted);
  history.replaceState(null, "", `#${name}`);
  if (name === "yaml") studio.querySelector("yaml-editor").open();
  if (name === "evals") import("./cases.js");
  htmx.trigger(`#panel-${name}`, "shown");
}

function markOutdatedTest() {
  const note = document.getElementById("outdated");
  if (note) note.hidden = note.dataset.version === document.getElementById("agent-head").dataset.version;
}

studio.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-tab], button[data-show]");
  if (button) show(button.dataset.tab ?? button.dataset.show);
});

studio.querySelector("[role=tablist]").addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step) return;
  const visible = tabs.filter((tab) => tab.offsetParent);
  const next = visible.at((visible.indexOf(event.target) + step) % visible.length);
  show(next.dataset.tab);
  next.focus();
});

// A form that someone is typing in stays as it is. Saving it merges with what has changed.
studio.addEventListener("input", ({ target }) => target.closest("#agent-form")?.toggleAttribute("data-edited", true));
document.body.addEventListener("agent-changed", async () => {
  const html = await (await fetch(document.getElementById("agent-form").dataset.url, { redirect: "error" })).text();
  const form = document.getElementById("agent-form");
  if (!form.hasAttribute("data-edited")) htmx.swap(form, html, { swapStyle: "outerHTML" });
});

addEventListener("beforeunload", (event) => studio.querySelector("[data-edited]") && event.preventDefault());
document.body.addEventListener("htmx:afterSettle", markOutdatedTest);
document.body.addEventListener("builder-asked", () => {
  if (narrow.matches) show("builder");
  studio.querySelector("#panel-builder live-chat").following.resume();
});
// The builder may have run the evals without saving anything, and the head shows how they went.
const refresh = () => htmx.trigger(document.body, "agent-changed");
for (const ending of ["turn-done", "turn-stopped"]) studio.querySelector("#panel-builder live-chat").addEventListener(ending, refresh);

narrow.addEventListener("change", () => show(studio.dataset.tab));
// The right tab is painted first, and loaded once htmx is ready.
select(location.hash.slice(1));
addEventListener("DOMContentLoaded", () => show(location.hash.slice(1)));
markOutdatedTest();
