// Files, folders and archives that are dropped on the page, or chosen, go to the import form with their paths.

const form = document.getElementById("dropped");
const SKIPPED = /(^|\/)(\.git|node_modules|\.venv|__pycache__|\.DS_Store|\.env(rc|[-._][^/]*)?)(\/|$)/;
const most = Number(form.dataset.most);
const say = (text) => htmx.trigger(document.body, "toast", { text });

function send(found) {
  const kept = found.filter(([path]) => !SKIPPED.test(path));
  const size = kept.reduce((sum, [, file]) => sum + file.size, 0);
  if (!kept.length) return say("There is no file in that to import.");
  if (kept.length > most) return say(`That is more than ${most} files. Import a smaller folder, or a zip of it.`);
  if (size > form.dataset.largest) return say(`An import holds at most ${form.dataset.largest / 1e6} MB.`);
  const files = new DataTransfer();
  for (const old of form.querySelectorAll("[name=paths]")) old.remove();
  for (const [path, file] of kept) {
    files.items.add(file);
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "paths", value: path }));
  }
  form.elements.files.files = files.files;
  form.submit();
}

async function gather(entry, found) {
  const path = entry.fullPath.slice(1);
  if (SKIPPED.test(path) || found.length > most) return;
  if (entry.isFile) return found.push([path, await new Promise((done, failed) => entry.file(done, failed))]);
  const reader = entry.createReader();
  // A folder is read in batches, until one is empty.
  for (let batch; (batch = await new Promise((done, failed) => reader.readEntries(done, failed))).length; ) {
    for (const inner of batch) await gather(inner, found);
  }
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});

document.addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));

document.addEventListener("drop", async (event) => {
  document.body.classList.remove("dropping");
  // Home takes documents first.
  if (!hasFiles(event) || event.defaultPrevented) return;
  event.preventDefault();
  // The items can be read only before the first await.
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  try {
    for (const [entry, file] of items) entry ? await gather(entry, found) : found.push([file.name, file]);
  } catch {
    return say("The browser could not read that. Choose it on the import page instead.");
  }
  send(found);
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-import]")) return;
  send([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  target.value = "";
});
