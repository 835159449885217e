// The Evals tab. Its unsaved work is a text of the whole file, plus what the form has changed since.
// The server writes those changes into the text, so switching between the form and the YAML loses nothing.

import { CaseRow } from "./case-row.js";
import { CHANGED, UNREACHED, YamlText, request } from "./editor.js";

const EXAMPLE = "evals:\n  - name: greets\n    input: Hello\n    expect: {type: contains, value: Hello}";
const MOST_OPENED = 5;

function contentOf({ fields, expect, stubs, kept }) {
  return JSON.stringify([fields, expect, stubs, kept]);
}

class EvalCases extends HTMLElement {
  rows = [];
  removed = [];
  queue = Promise.resolve();

  connectedCallback() {
    this.templates = new Map([...this.querySelectorAll(":scope > template")].map(({ dataset, content }) => [dataset.part, content]));
    this.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-do], button[data-mode]")?.dataset;
      if (button) this.inTurn(() => (button.mode ? this.send(this.work, button.mode) : this[button.do]()));
    });
    this.part("file").addEventListener("change", () => this.inTurn(() => this.importFile()));
    this.addEventListener("htmx:afterSettle", ({ target }) => {
      this.showResults();
      // The results follow a colleague's save by themselves, and must not stand beside older cases.
      const newer = target.id === "eval-summary" && Number(target.dataset.version) > this.state?.version;
      if (newer && !this.behind) htmx.trigger(document.body, "agent-changed");
    });
    document.body.addEventListener("agent-changed", (event) => event.target !== this && this.follow());
    document.getElementById("panel-evals").addEventListener("shown", () => this.behind && this.follow());
    this.follow();
  }

  part(name) {
    return this.querySelector(`[data-part=${name}]`);
  }

  copyOf(name) {
    return this.templates.get(name).firstElementChild.cloneNode(true);
  }

  get edited() {
    return this.hasAttribute("data-edited");
  }

  // One step at a time, so that an answer never meets a page that has moved on.
  inTurn(step) {
    this.queue = this.queue.then(step).catch((error) => {
      this.note(UNREACHED);
      console.error(error);
    });
  }

  follow() {
    this.behind = Boolean(this.closest("[hidden]"));
    if (!this.behind) this.inTurn(() => this.reload());
  }

  async reload() {
    const latest = await request(this.dataset.cases);
    if (latest.version === this.state?.version) return;
    if (this.edited) this.note(CHANGED);
    else await this.show(latest, false);
  }

  async discard() {
    await this.show(await request(this.dataset.cases), false);
  }

  get work() {
    const source = this.typedYaml ? this.text.source : this.state.parts.join("");
    const changed = this.rows.filter((row) => row.edited).map(({ data: { index, fields, expect, stubs } }) => ({ index, fields, expect, stubs }));
    return { source, version: this.state.version, changed, removed: this.removed.map((row) => row.data.index) };
  }

  // Nothing can be typed meanwhile, as the answer replaces what is shown.
  async send(work, mode) {
    const body = this.querySelector(".cases-body");
    const focused = document.activeElement;
    body.inert = true;
    try {
      const answer = await request(this.dataset.cases, work);
      if (answer.parts) await this.show(answer, work.save ? !answer.ok : this.edited, mode);
      else this.note(answer.note + this.putBack());
      return answer.ok;
    } finally {
      body.inert = false;
      if (body.contains(focused)) focused.focus();
    }
  }

  // With `storeAt`, the keys in the text first go to the person's secrets, and their names take their place.
  async save(storeAt) {
    if (!this.edited) return true;
    const work = { ...this.work, save: true };
    if (storeAt) {
      const { ok, source, note } = await request(storeAt, work);
      if (!ok) return this.note(note);
      work.source = source;
    }
    const saved = await this.send(work);
    if (saved) htmx.trigger(this, "agent-changed");
    return saved;
  }

  runAll() {
    return this.run();
  }

  async run(name) {
    if (!(await this.save())) return;
    const values = name === undefined ? {} : { case: name };
    await htmx.ajax("POST", this.dataset.run, { source: this, values, target: "#eval-bar", swap: "outerHTML" });
    this.querySelector("#eval-notice > *")?.scrollIntoView({ block: "nearest" });
  }

  async importFile() {
    const [file] = this.part("file").files;
    if (!file) return;
    const upload = new FormData();
    // One byte more than the limit is enough for the server to refuse it.
    upload.append("file", new Blob([await file.slice(0, Number(this.dataset.largest) + 1).arrayBuffer()]), file.name);
    this.part("file").value = "";
    if (!(await this.save())) return;
    const { ok, note } = await request(this.dataset.import, upload);
    if (ok) await this.reload();
    if (ok) htmx.trigger(this, "agent-changed");
    this.note(note, ok ? "success" : "error");
  }

  add() {
    const names = new Set(this.rows.map((row) => row.name));
    let number = this.rows.length + 1;
    while (names.has(`Case ${number}`)) number += 1;
    const expect = [{ index: null, fields: { type: "contains" } }];
    const row = new CaseRow(this, { index: null, fields: { name: `Case ${number}` }, expect, stubs: [], kept: [], several: false });
    this.rows.push(row);
    this.part("list").append(row.element);
    row.open();
    row.find("[name=name]").select();
    this.setEdited(true);
  }

  removeRow(row) {
    if (row.data.index !== null) this.removed.push(row);
    this.rows.splice(this.rows.indexOf(row), 1);
    row.element.remove();
    this.setEdited(true);
  }

  // A removal that the server cannot write would block saving and the way to the YAML, and leave only Discard.
  putBack() {
    if (!this.removed.length) return "";
    const place = (row) => row.data.index ?? Number.MAX_SAFE_INTEGER;
    this.rows = [...this.rows, ...this.removed.splice(0)].sort((one, other) => place(one) - place(other));
    this.part("list").append(...this.rows.map((row) => row.element));
    this.setEdited(true);
    return " The cases that you removed are back in the list.";
  }

  async show(state, edited, wanted = this.dataset.mode) {
    const mode = state.cases || !state.version ? wanted : "yaml";
    if (mode === "yaml") await (this.started ??= this.startYaml());
    Object.assign(this, { state, removed: [], typedYaml: false });
    this.dataset.mode = mode;
    this.part("converts").hidden = !state.converts;
    for (const button of this.querySelectorAll(".switch button")) button.setAttribute("aria-pressed", button.dataset.mode === mode);
    const elsewhere = this.showRows(state.cases ?? [], state.problems);
    const notes = [state.note || (wanted === "form" && state.why_no_form), ...(mode === "form" ? elsewhere : [])];
    this.note(notes.filter(Boolean).join(" "));
    this.setEdited(edited);
    if (mode === "yaml") {
      const parts = this.partsOf(state);
      const replaced = parts[1] !== this.text.editor.getValue();
      this.text.show(parts, state.problems);
      // Undo must not bring back a part that was cut from another text.
      if (replaced) this.text.editor.session.getUndoManager().reset();
    }
  }

  // The editor keeps its bounds where it can, so a comment typed at its edge stays in sight, and a slip does not bring in the whole file.
  partsOf({ parts, cases }) {
    const source = parts.join("");
    const { before, after } = this.text;
    const fits = before && source.startsWith(before) && source.slice(before.length).endsWith(after);
    const holdsTheBlock = !cases || (before.length <= parts[0].length && after.length <= parts[2].length);
    return fits && holdsTheBlock ? [before, source.slice(before.length, source.length - after.length), after] : parts;
  }

  async startYaml() {
    const onEdit = () => {
      this.typedYaml = true;
      this.setEdited(true);
    };
    this.text = new YamlText(this.querySelector("yaml-editor"), { onEdit, onSave: (storeAt) => this.inTurn(() => this.save(storeAt)) });
    await this.text.start({ label: "The evals", placeholder: EXAMPLE });
  }

  // A case that has not changed keeps its element, and with it the cursor. Returns the errors that are in no case.
  showRows(cases, problems) {
    const old = new Map(this.rows.map((row) => [row.name, row]));
    this.rows = cases.map((data) => {
      const was = old.get(data.fields.name ?? "");
      old.delete(was?.name);
      if (was && !was.edited && contentOf(was.data) === contentOf(data)) {
        was.data.index = data.index;
        return was;
      }
      const row = new CaseRow(this, data);
      if (was?.element.open) row.open();
      if (was?.find(".fold[open] > .pair")) row.find(".fold")?.toggleAttribute("open", true);
      return row;
    });
    const list = this.part("list");
    const wanted = new Set(this.rows.map((row) => row.element));
    for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
    let next = list.firstElementChild;
    for (const element of wanted) {
      if (element === next) next = next.nextElementSibling;
      else list.insertBefore(element, next);
    }

    const byCase = Object.groupBy(problems, ({ path }) => path.match(/^evals\[(\d+)\]/)?.[1] ?? "elsewhere");
    for (const [index, row] of this.rows.entries()) row.showProblems(byCase[index] ?? []);
    const faulty = this.rows.filter((row) => row.element.hasAttribute("data-faulty"));
    for (const row of faulty.slice(0, MOST_OPENED)) row.open();
    faulty[0]?.element.scrollIntoView({ block: "nearest" });
    this.showResults();
    const errors = (byCase.elsewhere ?? []).filter(({ severity }) => severity === "error");
    return errors.map(({ line, message }) => `Line ${line} of the YAML: ${message}`);
  }

  showResults() {
    const results = new Map([...this.querySelectorAll("#eval-results > [data-case]")].map((result) => [result.dataset.case, result]));
    for (const row of this.rows) row.showResult(results.get(row.name));
  }

  setEdited(edited) {
    const { version, cases } = this.state;
    const button = (action) => this.querySelector(`[data-do=${action}]`);
    this.toggleAttribute("data-edited", edited);
    button("save").disabled = button("discard").disabled = !edited;
    button("runAll").disabled = !this.rows.length && !edited;
    this.querySelector("button[data-mode=yaml]").disabled = !version;
    this.part("empty").hidden = this.rows.length > 0;
    this.part("adding").hidden = !cases;
    const count = `${this.rows.length} ${this.rows.length === 1 ? "case" : "cases"}`;
    this.part("status").textContent = edited ? "Not saved yet" : version ? `${count} in version ${version}` : "";
  }

  note(text, kind = "warning") {
    Object.assign(this.part("note"), { textContent: text, hidden: !text, className: `note ${kind}` });
  }
}

customElements.define("eval-cases", EvalCases);
