// The map of data movement between partitions. Pointing at a join or a table highlights its arcs; a click lists only its joins.

const trafficMap = byId("map");
const MAP_PAPER = { height: 840, minZoom: 0.67 };

function showMap(isOpen) {
  if (!trafficMap || isOpen === trafficMap.open) return;
  if (isOpen) trafficMap.showModal();
  else trafficMap.close();
}

const joinRows = (section) => [...section.querySelectorAll("tr[data-pair]")];
const tablesOf = (row) => row.dataset.tables.split(" ");

// The rows of the list that an arc, a table or a row stands for.
function joinsOf(part) {
  if (part.matches("tr")) return [part];
  const { pair, table } = part.dataset;
  return joinRows(part.closest(".traffic")).filter((row) => row.dataset.pair === pair || tablesOf(row).includes(table));
}

// With nothing pointed at, the joins that were clicked stay lit.
function lightJoins(section, part) {
  const chosen = section.querySelector(".all-joins").hidden ? [] : joinRows(section).filter((row) => !row.hidden);
  const rows = part ? joinsOf(part) : chosen;
  const [pairs, tables] = [new Set(rows.map((row) => row.dataset.pair)), new Set(rows.flatMap(tablesOf))];
  for (const each of section.querySelectorAll("[data-pair], [data-table]")) {
    const isLit = each.matches("tr") ? rows.includes(each) : pairs.has(each.dataset.pair) || tables.has(each.dataset.table);
    each.classList.toggle("lit", isLit);
  }
}

function listJoins(section, part) {
  const listed = new Set(part ? joinsOf(part) : joinRows(section));
  for (const row of joinRows(section)) row.hidden = !listed.has(row);
  for (const table of section.querySelectorAll(".table")) table.setAttribute("aria-pressed", table === part);
  section.querySelector(".all-joins").hidden = !part;
  lightJoins(section);
  // The next Tab then reaches the plans, past the other tables.
  const list = section.querySelector(".joins");
  list.focus({ preventScroll: true });
  list.scrollIntoView({ block: "nearest" });
}

const MAP_CLICKS = {
  ".arcs [data-pair]": (arc) => listJoins(arc.closest(".traffic"), arc),
  ".table": (table) => listJoins(table.closest(".traffic"), table.matches("[aria-pressed='true']") ? null : table),
  ".all-joins": (button) => listJoins(button.closest(".traffic"), null),
};

for (const section of document.querySelectorAll(".traffic")) {
  // In fractions, the rows keep their proportions if a long name needs more lines, and so still meet their arcs.
  const tables = section.querySelector(".tables");
  const heights = tables.dataset.heights.split(" ").map(Number);
  const height = heights.reduce((sum, each) => sum + each);
  tables.style.gridTemplateRows = heights.map((each) => `${each}fr`).join(" ");
  tables.style.minHeight = `${height}px`;
  section.style.setProperty("--map-zoom", Math.min(1, Math.max(MAP_PAPER.minZoom, MAP_PAPER.height / height)));
  for (const type of ["pointerover", "focusin"]) {
    section.addEventListener(type, ({ target }) => lightJoins(section, target.closest("[data-pair], [data-table]")));
  }
  section.addEventListener("pointerleave", () => lightJoins(section));
}
