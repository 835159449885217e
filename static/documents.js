// Documents that are dropped or chosen. Each is sent on its own, so that each shows how it went as soon as it is read.

import { csrfHeaders } from "./csrf.js";
import { parse } from "./html.js";

const AGENTS_FILE = /\.(ya?ml|json|py|zip|t?gz)$/i;
const MARKDOWN = /\.(md|markdown)$/i;
const onHome = document.querySelector(".home [data-shelf]");
let queue = Promise.resolve();
let pending = 0;

function fromTemplate(name, file, reason = "") {
  const row = document.getElementById(`document-${name}`).content.firstElementChild.cloneNode(true);
  row.querySelector("b").textContent = file.name;
  row.querySelector("p")?.append(reason);
  return row;
}

async function outcomeOf(zone, file, replaces) {
  const largest = Number(zone.dataset.largest);
  if (file.size > largest) return fromTemplate("failed", file, `It is larger than ${largest / 1e6} MB. Split it.`);
  const body = new FormData();
  body.append("file", file);
  const address = `${zone.dataset.shelf}add/?${new URLSearchParams({ replaces })}`;
  const response = await fetch(address, { method: "POST", body, headers: csrfHeaders, redirect: "error" }).catch(() => null);
  if (!response?.ok) return fromTemplate("failed", file, "It could not be sent. If it is a folder, drop its files. Otherwise reload the page and try again.");
  return parse(await response.text()).firstElementChild;
}

function add(zone, files, replaces = "") {
  const arrivals = zone.querySelector("[data-part=arrivals]");
  for (const file of files) {
    const row = arrivals.appendChild(fromTemplate("reading", file));
    row.scrollIntoView({ block: "nearest" });
    pending += 1;
    queue = queue.then(async () => {
      const outcome = await outcomeOf(zone, file, replaces);
      const ready = outcome.matches(".document");
      // Where all of them are listed, a ready one moves up into that list.
      if (ready && zone.querySelector("[data-part=listed]")) row.remove();
      else row.replaceWith(outcome), htmx.process(outcome);
      if (ready) htmx.trigger(document.body, "agent-changed");
      pending -= 1;
    });
  }
}

// Home also imports agents. A Markdown file can be either, so it is a document only when it lands on the box.
function zoneOf({ target, dataTransfer }) {
  const zone = target.closest("[data-shelf]");
  if (!onHome) return zone;
  const isFolder = [...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  const isAgent = [...dataTransfer.files].some(({ name }) => AGENTS_FILE.test(name) || (!zone && MARKDOWN.test(name)));
  return isFolder || isAgent ? null : onHome;
}

function mark(zone) {
  for (const each of document.querySelectorAll("[data-shelf]")) each.classList.toggle("takes-files", each === zone);
}

document.addEventListener("dragover", (event) => {
  const zone = event.dataTransfer.types.includes("Files") && event.target.closest("[data-shelf]");
  if (zone) event.preventDefault();
  mark(zone);
});

document.addEventListener("dragleave", (event) => event.relatedTarget || mark(null));

document.addEventListener("drop", (event) => {
  mark(null);
  const zone = event.dataTransfer.files.length && zoneOf(event);
  if (!zone) return;
  event.preventDefault();
  add(zone, [...event.dataTransfer.files]);
}, true);

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-documents]")) return;
  add(target.closest("[data-shelf]"), [...target.files], target.dataset.documents);
  target.value = "";
});

document.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.parentElement.remove());

// The list is asked for after every change to the agent. If it is the same, an open preview stays open.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.target.matches("[data-part=listed]")) return;
  detail.shouldSwap &&= detail.serverResponse !== detail.target.shown;
  detail.target.shown = detail.serverResponse;
});

// A message to the builder waits for the documents that it may speak of, and stays in its box if one fails.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  const zone = form.matches(".composer") && form.closest("[data-shelf]");
  if (!zone || !pending) return;
  event.preventDefault();
  event.stopPropagation();
  const failures = () => zone.querySelectorAll("[data-part=arrivals] > .error").length;
  const before = failures();
  await queue;
  if (failures() <= before) form.requestSubmit();
}, true);

document.addEventListener("turn-began", ({ target }) => {
  for (const row of target.querySelectorAll("[data-part=arrivals] > :not(.reading)")) row.remove();
}, true);

addEventListener("beforeunload", (event) => pending && event.preventDefault());
