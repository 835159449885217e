// One case in the form. Its fields are made when it is first opened, so that a long list stays quick.

const LABELS = { name: "Name", input: "Message", timeout: "Most seconds", tags: "Tags", live_tools: "Outside tools", working_dir: "Folder" };
const PARTS = { expect: "Expectation", stubs: "Stub" };
const PLAINER = [
  [/give either "input" or "messages"/i, "Write the message."],
  [/^"name" is missing/, "Give it a name."],
  [/^"tool" is missing/, "Name the tool, or remove it."],
  [/^\w+ needs "\w+"\.?/i, "Fill it in, or remove it."],
];

function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

export class CaseRow {
  constructor(tab, data) {
    Object.assign(this, { tab, data, problems: [], edited: data.index === null });
    this.element = tab.copyOf("row");
    this.element.addEventListener("toggle", () => this.element.open && this.open());
    this.element.addEventListener("click", ({ target }) => this.act(target.closest("[data-row]")));
    this.summarise();
  }

  get name() {
    return this.data.fields.name ?? "";
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  summarise() {
    const { input, disabled } = this.data.fields;
    this.find("b").textContent = this.name || "No name";
    const said = this.data.several ? "Several messages" : input === this.name ? "" : (input ?? "").slice(0, 200);
    this.find(".subject").textContent = disabled ? `Off · ${said}` : said;
    this.element.toggleAttribute("data-off", Boolean(disabled));
  }

  open() {
    this.element.open = true;
    if (!this.body) {
      this.body = this.element.appendChild(this.tab.copyOf("case"));
      this.bind(this.body, this.data.fields);
      this.find(".message").hidden = this.data.several;
      this.find(".kept").hidden = !this.data.kept.length;
      this.find(".kept ul").append(...this.data.kept.map((words) => element("li", "", words)));
      for (const expectation of this.data.expect) this.showExpectation(expectation);
      for (const stub of this.data.stubs) this.showStub(stub);
      this.showProblems(this.problems);
    }
    this.loadOutcome();
  }

  // Only a field that is typed in is read back, because a browser alters line breaks in the others.
  bind(part, fields) {
    for (const field of part.querySelectorAll("[name]")) {
      const isSwitch = field.type === "checkbox";
      if (isSwitch) field.checked = !fields.disabled;
      else if (field.name in fields) field.value = fields[field.name];
      field.addEventListener("input", () => {
        fields[field.name] = isSwitch ? (field.checked ? "" : "true") : field.value;
        this.changed();
      });
    }
  }

  showExpectation(expectation) {
    const part = this.find(".expectations").appendChild(this.tab.copyOf("expectation"));
    const grader = part.querySelector("[name=type]");
    const showFields = () => {
      const keys = grader.selectedOptions[0].dataset.keys.split(" ");
      for (const field of part.querySelectorAll(":scope > div > [name]")) field.hidden = !keys.includes(field.name);
    };
    this.bind(part, expectation.fields);
    grader.addEventListener("input", showFields);
    showFields();
    return grader;
  }

  showStub(stub) {
    const part = this.find(".stubs").appendChild(this.tab.copyOf("stub"));
    this.bind(part, stub.fields);
    return part.querySelector("[name=tool]");
  }

  changed() {
    this.edited = true;
    this.summarise();
    this.tab.setEdited(true);
  }

  act(button) {
    const action = button?.dataset.row;
    if (action === "run") this.tab.inTurn(() => this.tab.run(this.name));
    if (action === "remove") this.tab.removeRow(this);
    if (action === "expect") {
      this.data.expect.push({ index: null, fields: { type: "contains" } });
      this.showExpectation(this.data.expect.at(-1)).focus();
      this.changed();
    }
    if (action === "stub") {
      this.data.stubs.push({ index: null, fields: { result: "Done." } });
      this.showStub(this.data.stubs.at(-1)).focus();
      this.changed();
    }
    if (action === "drop") {
      const part = button.parentElement;
      this.data[part.dataset.key].splice([...part.parentElement.children].indexOf(part), 1);
      part.remove();
      this.changed();
    }
  }

  showProblems(problems) {
    this.problems = problems;
    this.element.toggleAttribute("data-faulty", problems.some(({ severity }) => severity === "error"));
    this.body?.querySelector(".faults").replaceChildren(
      ...problems.map(({ path, message, severity }) => {
        const [, key, index] = path.match(/^evals\[\d+\]\.(\w+)(?:\[(\d+)\])?/) ?? [];
        const label = key in PARTS ? `${PARTS[key]} ${Number(index ?? 0) + 1}` : (LABELS[key] ?? key);
        const words = PLAINER.find(([pattern]) => pattern.test(message))?.[1] ?? message;
        return element("p", `note ${severity === "error" ? "error" : "warning"}`, label ? `${label}: ${words}` : words);
      }),
    );
  }

  showResult(result) {
    if (result?.outerHTML === this.result?.outerHTML) return;
    this.result = result;
    this.find(".result").replaceChildren(...(result?.cloneNode(true).childNodes ?? []));
    if (this.element.open) this.loadOutcome();
  }

  loadOutcome() {
    const slot = this.find(".outcome");
    if (!slot || this.loaded === this.result?.outerHTML) return;
    this.loaded = this.result?.outerHTML;
    const address = this.result?.dataset.url;
    if (address) htmx.ajax("GET", address, { source: slot, target: slot, swap: "innerHTML" });
    else slot.replaceChildren();
  }
}
