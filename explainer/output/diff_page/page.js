"use strict";

// A pair that changed is one stop, on the new side.
const STOPS = ".row.removed, .new .row:not(.same)";

function linkPanes(section) {
  const lists = [...section.querySelectorAll(".rows")];
  const partners = new Map();
  const firsts = new Map();
  for (const row of section.querySelectorAll("[data-link]")) {
    const first = firsts.get(row.dataset.link);
    if (first) partners.set(row, first).set(first, row);
    else firsts.set(row.dataset.link, row);
  }
  const stops = [...section.querySelectorAll(STOPS)];
  const marked = { pointed: [], selected: [] };

  function mark(name, row) {
    for (const old of marked[name]) old.classList.remove(name);
    marked[name] = [row, partners.get(row)].filter(Boolean);
    for (const each of marked[name]) each.classList.add(name);
  }

  // Only the partner's list scrolls, so that nothing moves under the pointer.
  function bringPartner(row) {
    const partner = partners.get(row);
    if (!partner) return;
    const list = partner.parentElement;
    const level = row.offsetTop - row.parentElement.scrollTop;
    list.scrollTop = partner.offsetTop - Math.max(0, Math.min(level, list.clientHeight - partner.offsetHeight));
  }

  function select(row) {
    marked.selected[0]?.removeAttribute("aria-selected");
    marked.selected[0]?.parentElement.removeAttribute("aria-activedescendant");
    mark("pointed", null);
    mark("selected", row);
    if (!row) return;
    row.setAttribute("aria-selected", "true");
    row.parentElement.setAttribute("aria-activedescendant", row.id);
    row.parentElement.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
    bringPartner(row);
  }

  function step(direction) {
    const at = stops.findIndex((row) => marked.selected.includes(row));
    const row = at < 0 ? stops.at(Math.min(direction, 0)) : stops[at + direction];
    if (row) return select(row);
    // Past its last change comes the next plan's first.
    const changed = [...steppers.keys()].filter((other) => other === section || other.querySelector(STOPS));
    const next = changed.at((changed.indexOf(section) + direction) % changed.length);
    for (const each of marked.selected) each.removeAttribute("aria-selected");
    mark("selected", null);
    if (next.querySelector(STOPS)) steppers.get(next)(direction);
  }

  function onKey(event, list) {
    const row = marked.selected.find((each) => each.parentElement === list);
    const move = (target) => select(target ?? row ?? list.firstElementChild);
    const cross = (other) => (other && other !== list ? select(partners.get(row) ?? nearestPartner(row, other)) : null);
    const action = {
      ArrowDown: () => move(row?.nextElementSibling),
      ArrowUp: () => move(row?.previousElementSibling),
      Home: () => move(list.firstElementChild),
      End: () => move(list.lastElementChild),
      ArrowLeft: () => cross(lists[0]),
      ArrowRight: () => cross(lists[1]),
      Escape: () => select(null),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  function nearestPartner(row, other) {
    while (row && !partners.has(row)) row = row.previousElementSibling;
    return partners.get(row) ?? other.firstElementChild;
  }

  for (const list of lists) {
    list.addEventListener("keydown", (event) => onKey(event, list));
    list.addEventListener("click", (event) => select(event.target.closest(".row")));
    list.addEventListener("pointerleave", () => mark("pointed", null));
    list.addEventListener("pointermove", (event) => {
      const row = event.target.closest(".row");
      if (event.pointerType === "touch" || row === marked.pointed[0]) return;
      mark("pointed", row);
      // A selection holds both lists still, so that the pointer can reach the partner.
      if (!marked.selected.length) bringPartner(row);
    });
  }
  for (const button of section.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => step(Number(button.dataset.step)));
  }
  return step;
}

const steppers = new Map([...document.querySelectorAll("section")].map((section) => [section, linkPanes(section)]));

document.addEventListener("keydown", (event) => {
  const direction = { n: 1, p: -1 }[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
  const isShown = (section) => {
    const { top, bottom } = section.getBoundingClientRect();
    return bottom > 40 && top < innerHeight;
  };
  const focused = event.target.closest("section");
  steppers.get(focused && isShown(focused) ? focused : [...steppers.keys()].find(isShown) ?? document.querySelector("section"))?.(direction);
});
