// A conversation: the server sends rendered events, and messages, answers and Stop travel back.

import { answerBefore, repliesBefore } from "./copying.js";
import { Earlier } from "./earlier.js";
import { Following } from "./following.js";
import { parse } from "./html.js";
import "./message-files.js";
import { finish, grow } from "./replies.js";

const LONGEST_RETRY_MS = 5000;
const GONE = 4004;
// The server sends a heartbeat every 15 seconds.
const LONGEST_SILENCE_MS = 40_000;
// After an outage, the server closes a new socket at once unless the outage is over.
const OUTAGE_RETRY_MS = 2000;
// Until then, htmx and the page's other scripts would miss the events that a conversation raises.
const pageReady = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

// On its own page, a conversation is named by its first message.
function entitle(title) {
  const heading = document.querySelector("h1[data-untitled]");
  if (!heading) return;
  document.title = document.title.replace(heading.textContent, () => title);
  document.querySelector(".talk-menu [name=title]")?.setAttribute("value", title);
  document.querySelector(".talk-menu summary")?.setAttribute("aria-label", `More for ${title}`);
  heading.textContent = title;
  heading.removeAttribute("data-untitled");
}

class LiveChat extends HTMLElement {
  retryMs = 250;
  queued = [];

  connectedCallback() {
    this.events = this.querySelector(".events");
    this.scroller = this.querySelector(".scroller");
    this.box = this.querySelector(".composer textarea");
    this.files = this.querySelector("#files");
    this.attached = this.querySelector("message-files");
    // A message that was sent during an upload waits for it, and stays in the box if a file is refused or removed.
    this.attached?.addEventListener("uploaded", () => this.waitsForFiles && this.box.form.requestSubmit());
    this.attached?.addEventListener("interrupted", () => (this.waitsForFiles = false));
    this.addEventListener("limit-added", () => this.act(this.querySelector("[data-action=limits]")));
    this.querySelector(".composer")?.addEventListener("submit", (event) => this.submit(event));
    this.addEventListener("click", (event) => this.act(event.target.closest("[data-action]")));
    this.addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("form").remove());
    this.offerActions();
    this.following = new Following(this.scroller, this.part("to-end"));
    const earlier = this.querySelector(".earlier");
    this.earlier = earlier && new Earlier(this, earlier);
    pageReady.then(() => this.connect());
  }

  disconnectedCallback() {
    this.socket?.close();
  }

  part(name) {
    return this.querySelector(`[data-part=${name}]`);
  }

  connect() {
    if (!this.isConnected) return;
    const address = `${location.origin.replace("http", "ws")}${this.dataset.socket}?after=${this.dataset.after}`;
    this.socket = new WebSocket(address);
    let opened = false;
    this.socket.onopen = () => {
      opened = true;
      this.hiding = setTimeout(() => this.showOutage(""), this.part("outage").textContent ? OUTAGE_RETRY_MS : 0);
      for (const command of this.queued.splice(0)) this.send(command);
    };
    this.socket.onmessage = (message) => {
      this.expectHeartbeat();
      this.receive(JSON.parse(message.data));
    };
    this.socket.onclose = async ({ code }) => {
      clearTimeout(this.silence);
      clearTimeout(this.hiding);
      this.giveBackUnsent();
      if (code === GONE || (!opened && (await this.isGone()))) return this.leave();
      this.part("offline").hidden = Boolean(this.part("outage").textContent);
      setTimeout(() => this.connect(), this.retryMs);
      this.retryMs = Math.min(this.retryMs * 2, LONGEST_RETRY_MS);
    };
    this.expectHeartbeat();
  }

  // A dead connection takes minutes to close, so its end is not waited for.
  expectHeartbeat() {
    clearTimeout(this.silence);
    this.silence = setTimeout(() => {
      const { socket } = this;
      const closed = socket.onclose;
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      closed({});
    }, LONGEST_SILENCE_MS);
  }

  showOutage(reason) {
    const error = this.part("error");
    const shown = !error.hidden && error.textContent === reason;
    Object.assign(this.part("outage"), { textContent: reason, hidden: !reason || shown });
    this.part("offline").hidden = true;
  }

  // A browser does not say why a socket was turned away, so the page's own address is asked.
  async isGone() {
    const response = await fetch(this.dataset.page).catch(() => null);
    return response?.status === 404 || response?.url.includes("/sign-in/");
  }

  // Words that were typed and not sent stay, to be copied.
  leave() {
    this.scroller.replaceChildren();
    for (const child of this.children) child.hidden = !(this.box?.value && child.contains(this.box));
    this.scroller.hidden = this.part("gone").hidden = false;
  }

  send(command) {
    this.awaitsAnswer = this.part("error").hidden = true;
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(command));
    else this.queued.push(command);
  }

  submit(event) {
    event.preventDefault();
    this.waitsForFiles = false;
    if (this.dataset.state === "waiting" && this.box.value.trim()) {
      this.following.resume();
      htmx.trigger(document.body, "toast", { text: "Answer the question above first, or press Stop." });
    }
    if (this.dataset.state !== "idle" || this.unsent != null) return;
    if ((this.waitsForFiles = this.attached?.uploading)) return;
    const attachments = this.attached?.ids ?? [];
    if (!this.box.value.trim() && !attachments.length) return;
    this.unsent = this.box.value;
    this.box.value = "";
    this.following.resume();
    this.send({ kind: "message", text: this.unsent, attachments });
  }

  giveBackUnsent() {
    if (this.unsent) this.box.value = this.unsent + this.box.value;
    this.unsent = null;
    this.queued = this.queued.filter((command) => command.kind !== "message");
    // An answer that was not stored can be given again.
    for (const choice of this.querySelectorAll("[data-approval]")) choice.disabled = false;
  }

  act(button) {
    const action = button?.dataset.action;
    if (action === "suggest") (this.box.value = button.dataset.prompt), this.box.focus();
    if (action === "report") this.draftReport(button.closest(".reply-actions"));
    if (action === "stop") this.send({ kind: "cancel" });
    // These buttons are about to go, and the keyboard's place would go with them.
    if (button?.matches(":is([data-approval], [data-action=retry]):focus-visible")) this.box?.focus();
    if (button?.dataset.approval) {
      for (const choice of button.parentElement.children) choice.disabled = true;
      const words = [button.dataset.choice, button.closest(".approval").querySelector("textarea")?.value];
      const text = words.filter(Boolean).join("\n");
      this.send({ kind: "approval", id: button.dataset.approval, allow: action !== "refuse", for_conversation: action === "always", text });
    }
    if (action === "files" || action === "limits") {
      button.setAttribute("aria-expanded", !document.getElementById(action).toggleAttribute("hidden"));
      this.refreshFiles();
    }
  }

  // Someone who may only run the agent passes a wrong answer on by themselves, so nothing else of theirs is seen.
  draftReport(actions) {
    const form = this.part("report").content.firstElementChild.cloneNode(true);
    const asked = document.getElementById(actions.id.replace("-actions", ""))?.innerText ?? "";
    form.report.value += `\n\nI asked: ${asked}\n\nIt said: ${answerBefore(actions)}\n\nIt should have said: `;
    actions.querySelector(".reply-form").replaceChildren(form);
    form.report.focus();
  }

  refreshFiles() {
    if (this.files && !this.files.hidden) htmx.trigger(this.files, "files-wanted");
  }

  receive(frame) {
    if (frame.kind === "heartbeat") return;
    if (frame.reconnect) {
      this.retryMs = OUTAGE_RETRY_MS;
      // Reading may work again at once, but what was sent has failed, and that stays in view.
      if (this.awaitsAnswer) this.receive({ kind: "error", reason: frame.reason });
      return this.showOutage(frame.reason);
    }
    this.awaitsAnswer = false;
    if (frame.kind === "error") {
      Object.assign(this.part("error"), { textContent: frame.reason, hidden: false });
      return this.giveBackUnsent();
    }
    this.retryMs = 250;
    for (const patch of frame.patches) this.apply(patch), this.earlier?.note(patch);
    if (frame.state === "idle" && this.dataset.state !== "idle") this.refreshFiles();
    // A quick turn can begin and end within one frame.
    const began = this.dataset.state === "idle" && (frame.state !== "idle" || frame.ended);
    Object.assign(this.dataset, { after: frame.after, state: frame.state, timers: frame.timers });
    this.part("spent").textContent = frame.spent;
    if (frame.title) entitle(frame.title);
    if (frame.patches.some((patch) => /class="(approval|answer)\b/.test(patch.put ?? patch.replace ?? ""))) {
      document.dispatchEvent(new Event("questions-changed"));
    }
    if (began || frame.ended) this.offerActions();
    if (began) this.dispatchEvent(new Event("turn-began"));
    if (frame.ended) this.dispatchEvent(new Event(frame.ended === "done" ? "turn-done" : "turn-stopped"));
  }

  // Each finished turn ends with buttons. A resumed turn has a new end.
  offerActions() {
    const template = this.part("reply-actions");
    if (!template) return;
    // The first turn on the page may have begun in an earlier part.
    const starts = [...this.scroller.querySelectorAll(':scope > .earlier:not([data-turn="0"]), :scope > .events > [data-turn]')];
    for (const [index, start] of starts.entries()) {
      const id = `${this.dataset.chat}-actions-${start.dataset.turn}`;
      const next = starts[index + 1] ?? null;
      let actions = document.getElementById(id);
      if (!next && this.dataset.state !== "idle") actions?.remove();
      else if (start.matches(".said, .earlier") && actions?.nextElementSibling !== next) {
        actions ??= Object.assign(template.content.firstElementChild.cloneNode(true), { id });
        actions.setAttribute("hx-vals", JSON.stringify({ seq: start.dataset.turn }));
        this.events.insertBefore(actions, next);
        htmx.process(actions);
      }
      if (actions) actions.querySelector("[data-copy]").hidden = !repliesBefore(actions).length;
    }
  }

  apply(patch) {
    if ("reply" in patch) return grow(document.getElementById(patch.reply), patch);
    for (const element of [...parse(patch.put ?? patch.replace).children]) this.place(element, patch);
  }

  place(element, patch) {
    const old = document.getElementById(element.id);
    if (old?.matches(".reply")) finish(old, element);
    else if (old) old.replaceWith(element);
    else if ("put" in patch) (document.getElementById(patch.into) ?? this.events).append(element);
    if (element.matches(".said")) {
      this.unsent = null;
      this.attached?.forget(element);
    }
    if (element.matches("[data-saved], .failure")) htmx.process(element);
    if (element.matches("[data-saved]")) htmx.trigger(document.body, "agent-changed");
  }
}

customElements.define("live-chat", LiveChat);
