// The files of the next message. Each is uploaded as soon as it is chosen, dropped or pasted.

import { csrfHeaders } from "./csrf.js";

const FAILED = "The upload failed. Check the connection, and attach it again.";

class MessageFiles extends HTMLElement {
  connectedCallback() {
    this.list = this.querySelector(".attached");
    const [chat, input] = [this.closest("live-chat"), this.querySelector("input")];
    this.querySelector("[data-choose]").addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      this.add(input.files);
      input.value = "";
    });
    this.list.addEventListener("click", ({ target }) => this.discard(target.closest("[data-remove]")?.closest("li")));
    chat.addEventListener("paste", (event) => {
      // Office programs copy a picture of the selection along with its text.
      if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
      event.preventDefault();
      this.add(event.clipboardData.files);
    });
    for (const type of ["dragover", "dragleave", "drop"]) {
      chat.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        chat.classList.toggle("takes-files", type === "dragover");
        if (type === "drop") this.add(event.dataTransfer.files);
      });
    }
  }

  get ids() {
    return [...this.list.querySelectorAll("[data-id]")].map((chip) => chip.dataset.id);
  }

  get uploading() {
    return this.list.querySelector("progress") !== null;
  }

  // Those that the server now shows in a message, and the refusals that stood beside them.
  forget(message) {
    for (const chip of [...this.list.children]) {
      if (chip.matches(".refused") || message.querySelector(`[data-id="${chip.dataset.id}"]`)) chip.remove();
    }
  }

  add(files) {
    for (const file of files) {
      const chip = this.querySelector("template").content.firstElementChild.cloneNode(true);
      chip.querySelector("b").textContent = file.name;
      chip.querySelector("button").ariaLabel = `Remove ${file.name}`;
      const full = this.list.querySelectorAll("li:not(.refused)").length >= this.dataset.most;
      this.list.append(chip);
      if (full) this.refuse(chip, `${file.name} is left out: a message takes at most ${this.dataset.most} files.`);
      else if (file.size > this.dataset.largest) this.refuse(chip, `${file.name} is larger than ${this.dataset.largest / 1e6} MB.`);
      else this.upload(chip, file);
    }
    this.list.scrollTop = this.list.scrollHeight;
    this.closest("form").querySelector("textarea").focus();
  }

  upload(chip, file) {
    const [body, progress] = [new FormData(), chip.querySelector("progress")];
    const request = (chip.request = this.request("POST", this.dataset.address));
    body.append("file", file);
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.upload.onload = () => {
      // From here the server keeps the file whatever we do, so the answer is needed to remove it.
      chip.request = null;
      progress.removeAttribute("value");
      chip.querySelector("small").textContent = "Reading…";
    };
    request.onloadend = () => {
      if (!request.response?.html) return this.refuse(chip, request.response?.detail ?? `${file.name}: ${FAILED}`);
      const ready = document.createRange().createContextualFragment(request.response.html).firstElementChild;
      if (!chip.isConnected) return this.discard(ready);
      chip.replaceWith(ready);
      this.dispatchEvent(new Event("uploaded"));
    };
    request.send(body);
  }

  refuse(chip, reason) {
    chip.classList.add("refused");
    chip.firstElementChild.replaceWith(Object.assign(document.createElement("span"), { role: "alert", textContent: reason }));
    this.dispatchEvent(new Event("interrupted"));
  }

  discard(chip) {
    if (!chip) return;
    chip.remove();
    chip.request?.abort();
    if (chip.dataset.id) this.request("DELETE", this.dataset.address + chip.dataset.id).send();
    this.dispatchEvent(new Event("interrupted"));
  }

  request(method, address) {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open(method, address);
    for (const header of Object.entries(csrfHeaders)) request.setRequestHeader(...header);
    return request;
  }
}

customElements.define("message-files", MessageFiles);
