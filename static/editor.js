// The YAML editor. Ace loads when its tab is first opened, and the server checks the text as it is typed.

const CHECK_AFTER_MS = 150;
const MARKS = { error: "error", needs: "warning", warning: "info" };

function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.prepend(Object.assign(document.createElement(tag), properties, { onload, onerror })),
  );
}

async function request(address, body) {
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await fetch(address, { ...options, redirect: "error" });
  return { ok: response.ok, status: response.status, ...(await response.json()) };
}

class YamlEditor extends HTMLElement {
  markers = [];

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
    const folder = this.dataset.ace;
    await Promise.all([load("script", { src: `${folder}/ace.js` }), load("link", { rel: "stylesheet", href: `${folder}/css/ace.css` })]);
    ace.config.set("useStrictCSP", true);
    ace.config.set("basePath", folder);
    this.editor = ace.edit(this.part("text"), {
      mode: "ace/mode/yaml",
      useWorker: false,
      tabSize: 2,
      wrap: true,
      showPrintMargin: false,
      showFoldWidgets: false,
      enableKeyboardAccessibility: true,
      textInputAriaLabel: "The agent file",
      placeholder: "name: my_agent\nprompt: You are…",
    });
    // The stylesheet colours the text, in light and in dark.
    this.editor.setTheme({ cssClass: "ace-greenroom" });
    this.editor.renderer.setScrollMargin(12, 12);
    this.editor.commands.addCommand({ name: "save", bindKey: { win: "Ctrl-S", mac: "Cmd-S" }, exec: () => this.save() });
    this.editor.on("change", () => this.replacing || this.typed());
    this.part("save").addEventListener("click", () => this.save());
    this.part("discard").addEventListener("click", () => this.reload({ discard: true }));
    document.body.addEventListener("agent-changed", () => this.reload());
    await this.reload();
    this.editor.session.getUndoManager().reset();
  }

  async reload({ discard = false } = {}) {
    const latest = await request(this.dataset.source);
    if (discard || !this.edited) this.show(latest, false);
    else if (latest.version !== this.version) this.note("The agent has changed since you began. Saving keeps both edits.");
  }

  typed() {
    this.setEdited(true);
    clearTimeout(this.timer);
    this.timer = setTimeout(async () => {
      const source = this.editor.getValue();
      const { problems } = await request(this.dataset.check, { source });
      if (source === this.editor.getValue()) this.mark(problems);
    }, CHECK_AFTER_MS);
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
      this.note("Not saved: Greenroom did not answer, or you have been signed out. Your text is still here.");
    } finally {
      this.editor.setReadOnly(false);
    }
  }

  show({ source, version, problems, note }, edited) {
    if (source !== this.editor.getValue()) {
      const cursor = this.editor.getCursorPosition();
      this.replacing = true;
      this.editor.setValue(source, -1);
      this.editor.moveCursorToPosition(cursor);
      this.replacing = false;
    }
    this.version = version;
    this.setEdited(edited);
    this.note(note);
    this.mark(problems);
  }

  setEdited(edited) {
    this.toggleAttribute("data-edited", edited);
    this.part("save").disabled = this.part("discard").disabled = !edited;
    this.part("status").textContent = edited ? "Not saved yet" : this.version ? `Saved as version ${this.version}` : "Paste or type a file";
  }

  note(text) {
    Object.assign(this.part("note"), { textContent: text, hidden: !text });
  }

  mark(problems) {
    const session = this.editor.session;
    session.setAnnotations(problems.map(({ line, message, severity }) => ({ row: line - 1, text: message, type: MARKS[severity] })));
    for (const marker of this.markers) session.removeMarker(marker);
    this.markers = problems.map(({ line, severity }) =>
      session.addMarker(new ace.Range(line - 1, 0, line - 1, Infinity), `problem-line ${severity}`, "fullLine"),
    );
    this.part("problems").replaceChildren(...problems.map((problem) => this.listed(problem)));
    const storeAt = problems.find((problem) => problem.store_at)?.store_at;
    if (storeAt) this.part("problems").prepend(this.offer(storeAt));
    this.editor.resize();
  }

  offer(storeAt) {
    const button = Object.assign(document.createElement("button"), { className: "offer", textContent: "Store the key as my secret, and put its name here" });
    button.addEventListener("click", () => this.save(storeAt));
    const item = document.createElement("li");
    item.append(button);
    return item;
  }

  listed({ line, message, severity }) {
    const button = Object.assign(document.createElement("button"), { className: severity, textContent: `Line ${line}: ${message}` });
    button.addEventListener("click", () => (this.editor.gotoLine(line), this.editor.focus()));
    const item = document.createElement("li");
    item.append(button);
    return item;
  }
}

customElements.define("yaml-editor", YamlEditor);
