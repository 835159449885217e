// What every page does: toasts, confirmations and small form comforts.

import "./copying.js";

let hiding;
function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.textContent = ""), 5000);
}

document.addEventListener("toast", (event) => toast(event.detail.text));
document.addEventListener("htmx:sendError", () => toast("Greenroom cannot be reached. Try again in a moment."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type") === "application/json" && [413, 429, 503].includes(xhr.status);
  toast(explained ? JSON.parse(xhr.responseText).detail : "That did not work. Reload the page and try again.");
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (sends && event.target.matches(".composer textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (menu) (menu.open = false), menu.querySelector("summary").focus();
  const typing = event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "?" && !typing) document.getElementById("keys")?.togglePopover();
  if (event.key === "/" && !typing) {
    const boxes = [...document.querySelectorAll(".composer textarea, input[type=search]")];
    const box = boxes.findLast((each) => each.offsetParent);
    if (box) event.preventDefault(), box.focus();
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(event.target) && !event.target.closest("[popovertarget]");
  }
  const example = event.target.dataset.example;
  if (!example) return;
  const box = document.getElementById("description");
  box.value = example;
  box.focus();
});

document.addEventListener("change", ({ target }) => {
  const field = target.dataset.suggests;
  if (field) target.form.elements[field].value = target.selectedOptions[0].dataset.suggestion;
});
