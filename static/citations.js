// A citation opens its passage, and the row of a search opens those that it found. Both are fetched when wanted.

import { parse } from "./html.js";

async function fetchPassages(inChat, search) {
  const address = `${inChat.closest("live-chat")?.dataset.page}passages/${search}/`;
  const response = await fetch(address, { redirect: "error" }).catch(() => null);
  return response?.ok ? parse(await response.text()) : null;
}

// Each time that it comes into view, since a later reply may have cited more of them.
const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) target.load();
});

class FoundPassages extends HTMLElement {
  connectedCallback() {
    inView.observe(this);
  }

  disconnectedCallback() {
    inView.unobserve(this);
  }

  async load() {
    const found = await fetchPassages(this, this.dataset.search);
    if (found?.firstElementChild.isEqualNode(this.firstElementChild)) return;
    this.replaceChildren(found ?? "These passages could not be loaded.");
  }
}

customElements.define("found-passages", FoundPassages);

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a.citation, .sources a");
  if (!link) return;
  event.preventDefault();
  const id = link.hash.slice(1);
  const passage = document.getElementById(id) ?? (await fetchPassages(link, id.split("-")[1]))?.getElementById(id);
  if (!passage) return htmx.trigger(document.body, "toast", { text: "That source could not be loaded. Try again." });
  const dialog = Object.assign(document.createElement("dialog"), { className: "panel source", ariaLabel: "Source" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close", onclick: () => dialog.close() });
  const copy = passage.cloneNode(true);
  copy.removeAttribute("id");
  dialog.append(copy, close);
  // Only the backdrop reports the dialog itself as what was clicked.
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
});
