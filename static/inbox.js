// The count beside Inbox follows this page's chat at once, and everything else while the page is in view.

const EVERY_MS = 20_000;
const badge = document.getElementById("inbox-count");
let latest = 0;

async function refresh() {
  if (document.hidden) return;
  const mine = ++latest;
  const response = await fetch(badge.dataset.source, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) return;
  const { count } = await response.json();
  if (mine === latest) Object.assign(badge, { textContent: count, hidden: !count });
}

setInterval(refresh, EVERY_MS);
for (const name of ["visibilitychange", "questions-changed"]) document.addEventListener(name, refresh);
