// The YAML editor. Ace loads when its tab is first opened, and the server checks the text as it is typed.

import { csrfHeaders } from "./csrf.js";

const CHECK_AFTER_MS = 150;
const MARKS = { error: "error", needs: "warning", warning: "info" };
const MODES = { md: "markdown", markdown: "markdown", py: "python" };

let aceLoaded;

function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.prepend(Object.assign(document.createElement(tag), properties, { onload, onerror })),
  );
}

export async function request(address, body) {
  const options = body ? { method: "POST", headers: csrfHeaders, body: body instanceof FormData ? body : JSON.stringify(body) } : {};
  const response = await fetch(address, { ...options, redirect: "error" });
  return { ok: response.ok, status: response.status, ...(await response.json()) };
}

export const UNREACHED = "Not saved: Greenroom did not answer, or you have been signed out. Your text is still here.";
export const CHANGED = "The agent has changed since you began. Saving keeps both edits.";

// Ace with the problems of an agent's file. It may show only the part between `before` and `after`.
export class YamlText {
  markers = [];
  before = "";
  after = "";

  constructor(element, { onEdit, onSave }) {
    Object.assign(this, { element, onEdit, onSave });
  }

  part(name) {
    return this.element.querySelector(`[data-part=${name}]`);
  }

  get source() {
    const text = this.editor.getValue();
    const newline = this.editor.session.doc.getNewLineCharacter();
    const ended = (part, rest) => (part && rest && !part.endsWith("\n") ? part + newline : part) + rest;
    return ended(this.before, ended(text, this.after));
  }

  async start({ label, placeholder }) {
    const folder = this.element.dataset.ace;
    await (aceLoaded ??= Promise.all([load("script", { src: `${folder}/ace.js` }), load("link", { rel: "stylesheet", href: `${folder}/css/ace.css` })]));
    ace.config.set("useStrictCSP", true);
    ace.config.set("basePath", folder);
    this.editor = ace.edit(this.part("text"), {
      useWorker: false, // Before the mode, which starts its worker at once if another editor has loaded it.
      mode: "ace/mode/yaml",
      tabSize: 2,
      wrap: true,
      showPrintMargin: false,
      showFoldWidgets: false,
      enableKeyboardAccessibility: true,
      textInputAriaLabel: label,
      placeholder,
    });
    // The stylesheet colours the text, in light and in dark.
    this.editor.setTheme({ cssClass: "ace-greenroom" });
    this.editor.renderer.setScrollMargin(12, 12);
    this.editor.commands.addCommand({ name: "save", bindKey: { win: "Ctrl-S", mac: "Cmd-S" }, exec: () => this.onSave() });
    this.editor.on("change", () => this.replacing || this.typed());
  }

  typed() {
    this.onEdit();
    clearTimeout(this.timer);
    this.timer = setTimeout(async () => {
      const source = this.source;
      const { problems } = await request(this.element.dataset.check, { source });
      if (source === this.source) this.mark(problems);
    }, CHECK_AFTER_MS);
  }

  show([before, text, after], problems) {
    Object.assign(this, { before, after });
    this.editor.setOption("firstLineNumber", before.split("\n").length);
    if (text !== this.editor.getValue()) {
      const cursor = this.editor.getCursorPosition();
      this.replacing = true;
      this.editor.setValue(text, -1);
      this.editor.moveCursorToPosition(cursor);
      this.replacing = false;
    }
    this.editor.session.setNewLineMode((before + text + after).includes("\r\n") ? "windows" : "unix");
    this.mark(problems);
    // It stays hidden until its text is drawn, since its margin widens with the line numbers.
    this.element.toggleAttribute("data-filled", true);
  }

  mark(problems) {
    const session = this.editor.session;
    const placed = problems.map((problem) => ({ ...problem, row: problem.elsewhere ? -1 : problem.line - this.editor.getOption("firstLineNumber") }));
    const here = placed.filter(({ row }) => row >= 0 && row < session.getLength());
    session.setAnnotations(here.map(({ row, message, severity }) => ({ row, text: message, type: MARKS[severity] })));
    for (const marker of this.markers) session.removeMarker(marker);
    this.markers = here.map(({ row, severity }) => session.addMarker(new ace.Range(row, 0, row, Infinity), `problem-line ${severity}`, "fullLine"));
    this.part("problems").replaceChildren(...placed.map((problem) => this.listed(problem)));
    const storeAt = problems.find((problem) => problem.store_at)?.store_at;
    if (storeAt) this.part("problems").prepend(this.offer(storeAt));
    const typing = this.editor.isFocused() && this.editor.isRowVisible(this.editor.getCursorPosition().row);
    this.editor.resize(true);
    if (typing) this.editor.renderer.scrollCursorIntoView();
  }

  offer(storeAt) {
    const button = Object.assign(document.createElement("button"), { className: "offer", textContent: "Store the key as my secret, and put its name here" });
    button.addEventListener("click", () => this.onSave(storeAt));
    const item = document.createElement("li");
    item.append(button);
    return item;
  }

  listed({ file, elsewhere, line, row, message, severity }) {
    const button = Object.assign(document.createElement("button"), { className: severity, textContent: `${elsewhere ? `${file}, line` : "Line"} ${line}: ${message}` });
    button.addEventListener("click", () => (this.editor.gotoLine(row + 1), this.editor.focus()));
    const item = document.createElement("li");
    item.append(button);
    return item;
  }
}

class YamlEditor extends HTMLElement {
  part(name) {
    return this.querySelector(`[data-part=${name}]`);
  }

  get edited() {
    return this.hasAttribute("data-edited");
  }

  async open() {
    await (this.started ??= this.start());
    this.editor.resize();
  }

  async start() {
    this.text = new YamlText(this, { onEdit: () => this.setEdited(true), onSave: (storeAt) => this.save(storeAt) });
    await this.text.start({ label: "The agent file", placeholder: "name: my_agent\nprompt: You are…" });
    this.editor = this.text.editor;
    this.part("save").addEventListener("click", () => this.save());
    this.part("discard").addEventListener("click", () => this.reload({ discard: true }));
    document.body.addEventListener("agent-changed", () => this.reload());
    await this.reload();
    this.editor.session.getUndoManager().reset();
  }

  async reload({ discard = false } = {}) {
    const latest = await request(this.dataset.source);
    if (discard || !this.edited) this.show(latest, false);
    else if (latest.version !== this.version) this.note(CHANGED);
  }

  // With `storeAt`, the keys in the text first go to the person's secrets, and their names take their place.
  async save(storeAt) {
    if (!(this.edited || storeAt) || this.editor.getReadOnly()) return;
    this.editor.setReadOnly(true);
    const post = (address) => request(address, { source: this.editor.getValue(), version: this.version });
    try {
      if (storeAt) {
        const stored = await post(storeAt);
        this.show(stored, true);
        if (!stored.ok) return;
        htmx.trigger(document.body, "toast", { text: "Stored in your secrets." });
      }
      const answer = await post(this.dataset.source);
      this.show(answer, !answer.ok);
      if (answer.ok) htmx.trigger(document.body, "agent-changed");
    } catch {
      this.note(UNREACHED);
    } finally {
      this.editor.setReadOnly(false);
    }
  }

  show({ source, version, problems, note, filename }, edited) {
    this.editor.session.setMode(`ace/mode/${MODES[filename.split(".").pop()] ?? "yaml"}`);
    this.version = version;
    this.setEdited(edited);
    this.note(note);
    this.text.show(["", source, ""], problems);
  }

  setEdited(edited) {
    this.toggleAttribute("data-edited", edited);
    this.part("save").disabled = this.part("discard").disabled = !edited;
    this.part("status").textContent = edited ? "Not saved yet" : this.version ? `Saved as version ${this.version}` : "Paste or type a file";
  }

  note(text) {
    Object.assign(this.part("note"), { textContent: text, hidden: !text });
  }
}

customElements.define("yaml-editor", YamlEditor);
