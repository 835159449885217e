// The earlier parts of a conversation, which load as the reader scrolls up or presses their button.

import { parse } from "./html.js";

const NEAR_THE_TOP = 600;

const seqOf = (row) => Number(row.id.split("-")[1]);
const rowsIn = (row) => row.querySelector(":scope > .events");

// A call whose work spans two parts is in both.
function merge(list, arrived) {
  const present = [...list.children];
  for (const row of [...arrived.children]) {
    const same = document.getElementById(row.id);
    if (!same) list.insertBefore(row, present.find((other) => seqOf(other) > seqOf(row)) ?? null);
    else if (rowsIn(same)) merge(rowsIn(same), rowsIn(row));
    if (!same && row.matches("[data-saved]")) htmx.process(row);
  }
}

export class Earlier {
  // Outcomes that arrive during a load may be for rows that it brings.
  missed = [];

  constructor(chat, row) {
    Object.assign(this, { chat, row });
    const { scroller } = chat;
    let top = 0;
    row.querySelector("button").addEventListener("click", () => this.load());
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop < Math.min(top, NEAR_THE_TOP) && !chat.following.on) this.load();
      top = scroller.scrollTop;
    });
  }

  note(patch) {
    if (this.loading && "replace" in patch) this.missed.push(patch);
  }

  load() {
    if (!this.row.isConnected) return;
    return (this.loading ??= this.fetch()
      .catch(() => htmx.trigger(document.body, "toast", { text: "Earlier messages could not be loaded. Try again." }))
      .finally(() => Object.assign(this, { loading: null, missed: [] })));
  }

  async fetch() {
    const response = await fetch(`${this.chat.dataset.page}before/${this.row.dataset.before}/`, { redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    const { html, before, turn } = await response.json();
    this.keepingPlace(() => {
      merge(this.chat.events, parse(html));
      for (const patch of this.missed.splice(0)) this.chat.apply(patch);
      Object.assign(this.row.dataset, { before, turn });
      if (!before && this.row.contains(document.activeElement)) this.chat.scroller.focus({ preventScroll: true });
      if (!before) this.row.remove();
      this.chat.offerActions();
    });
  }

  keepingPlace(change) {
    const { scroller, events } = this.chat;
    const { top } = scroller.getBoundingClientRect();
    // A row with others in view inside it may grow at its top.
    const isSteady = (row) => row.checkVisibility() && !(row.open && rowsIn(row)?.firstElementChild);
    const rows = [...events.parentElement.querySelectorAll(".events > [id]")];
    const anchor = rows.find((row) => isSteady(row) && row.getBoundingClientRect().bottom > top) ?? events;
    const was = anchor.getBoundingClientRect().bottom;
    change();
    scroller.scrollTop += anchor.getBoundingClientRect().bottom - was;
  }
}
