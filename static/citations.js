// A citation opens its passage, which is folded away in the row of the search that found it.

import { parse } from "./html.js";

// That row may be in a part of the conversation that has not been loaded.
async function fetchPassage(link, id) {
  const address = `${link.closest("live-chat")?.dataset.page}passages/${id.split("-")[1]}/`;
  const response = await fetch(address, { redirect: "error" });
  return parse(await response.text()).getElementById(id);
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a.citation, .sources a");
  if (!link) return;
  event.preventDefault();
  const id = link.hash.slice(1);
  const passage = document.getElementById(id) ?? (await fetchPassage(link, id).catch(() => null));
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
