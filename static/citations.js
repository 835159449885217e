// A citation opens its passage, which is already on the page, folded away in the row of the search that found it.

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.citation, .sources a");
  const passage = link && document.getElementById(link.hash.slice(1));
  if (!passage) return;
  event.preventDefault();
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
