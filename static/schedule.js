// A new schedule starts in the browser's time zone, and a webhook's deliveries queue so that none is dropped.

const form = document.getElementById("schedule-form");
const { time_zone: zone, repeat, overlap } = form.elements;
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;

if ("new" in form.dataset) {
  if ([...zone.options].some((option) => option.value === here)) zone.value = here;
  addEventListener("load", () => zone.dispatchEvent(new Event("input", { bubbles: true })));
  let chosen = false;
  overlap.addEventListener("change", () => (chosen = true));
  repeat.addEventListener("change", () => chosen || (overlap.value = repeat.value === "webhook" ? "queue" : "skip"));
}
