// Copy buttons: one after a field, one under each answer, and one on the block of code that is pointed at.

async function copy(text, element) {
  // Without HTTPS there is only the older way, through the selection.
  const bySelection = () => {
    if (element.select) element.select();
    else getSelection().selectAllChildren(element);
    const write = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", write);
    const done = document.execCommand("copy");
    document.removeEventListener("copy", write);
    return done;
  };
  const copied = (await navigator.clipboard?.writeText(text).then(() => true, () => false)) || bySelection();
  htmx.trigger(document.body, "toast", { text: copied ? "Copied." : "It is selected. Copy it from there." });
}

export function repliesBefore(actions) {
  const replies = [];
  for (let row = actions; row && !row.matches("[data-turn]"); row = row.previousElementSibling) {
    if (row.matches(".reply")) replies.unshift(row);
  }
  return replies;
}

// Without its citations, whose numbers would join the text: "£5" and "1" would read "£51".
export function answerBefore(actions) {
  actions.parentElement.classList.add("being-copied");
  const text = repliesBefore(actions).map((reply) => reply.innerText.trim()).join("\n\n");
  actions.parentElement.classList.remove("being-copied");
  return text;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  if (button.dataset.copy === "code") {
    const code = button.nextElementSibling;
    // Pasted into a terminal, a last line end would run the command.
    copy(code.textContent.replace(/\n$/, ""), code);
  } else if (button.dataset.copy === "answer") {
    const actions = button.closest(".reply-actions");
    copy(answerBefore(actions), repliesBefore(actions).at(-1));
  } else {
    const field = button.form?.elements[button.dataset.copy] ?? button.previousElementSibling;
    copy(field.value, field);
  }
});

const onCode = Object.assign(document.createElement("button"), { type: "button", title: "Copy the code" });
onCode.dataset.copy = "code";
onCode.innerHTML = '<svg class="icon" aria-hidden="true"><use href="#i-copy"/></svg>';
for (const kind of ["pointermove", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const block = target.closest?.(".reply pre");
    if (block && onCode.parentElement !== block) block.prepend(onCode);
  });
}
