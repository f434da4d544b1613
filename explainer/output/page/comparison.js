// Two versions of a plan, side by side. Each operator is a row. Its partner is the corresponding operator in the other pane.

const SIGNS = { added: "+", removed: "\u2212", moved: ">", changed: "~" };
const TRENDS = { worse: "\u25b2", better: "\u25bc" };
const HEADINGS = { READS: "Reads", ROWS: "Rows", ACTUAL: "Actual", RUNS: "Runs", "OWN COST": "Cost", SHARE: "% cost" };
const MAX_INDENT_DEPTH = 20;
const COLUMN_GAP = 0.9; // In em.
const panes = { old: [], new: [], pointed: [] };
const otherSide = (side) => (side === "old" ? "new" : "old");
const withPartner = (node) => [node, node?.partner].filter(Boolean);

function openPanes(entry) {
  byId("panes").replaceChildren();
  const linked = new Map();
  for (const side of ["old", "new"]) {
    panes[side] = buildNodes(drawings[entry.plans[side]]);
    panes[side].forEach((node, at) => {
      Object.assign(node, { side, at, plan: entry.plans[side], mark: entry.marks[side][at] });
      if (side === "old") return node.mark.link === null || linked.set(node.mark.link, node);
      node.partner = linked.get(node.mark.link);
      if (node.partner) node.partner.partner = node;
    });
  }
  sizeColumns(entry.columns);
  for (const side of ["old", "new"]) drawPane(side, entry);
  add(byId("panes"), "small", { class: "legend quiet" }, "Reads and Cost: the operator's own, over all runs. Rows: cardinality per run. \u25b2\u25bc: a large change.");
}

function figureOf({ operator, mark, repeat }, column) {
  const value = repeat ? "" : operator.cells[column] ?? "";
  const trend = (value && mark.trends?.[column]) || "";
  return { trend, text: `${TRENDS[trend] ?? ""}${value}` };
}

// Each column is as wide as its widest figure in either plan. The widths are in em, so that they scale with the type.
function sizeColumns(columns) {
  const ruler = document.createElement("canvas").getContext("2d");
  const widthOf = ({ text, trend }) => {
    ruler.font = `${trend ? 700 : 400} 100px system-ui, sans-serif`;
    return ruler.measureText(text.replace(/\d/g, "0")).width / 100; // On the page, all digits have one width.
  };
  const widths = columns.map((column) => {
    const figures = [...panes.old, ...panes.new].map((node) => figureOf(node, column));
    return COLUMN_GAP + figures.reduce((widest, figure) => Math.max(widest, widthOf(figure)), widthOf({ text: HEADINGS[column] }));
  });
  byId("panes").style.setProperty("--columns", widths.map((width) => `${width}em`).join(" "));
  byId("panes").style.setProperty("--columns-width", widths.reduce((sum, width) => sum + width, 0));
}

function drawPane(side, { plans, columns }) {
  const overview = overviews[plans[side]];
  const pane = add(byId("panes"), "div", { class: `pane ${side}` });
  const heading = add(pane, "h3", {}, `${side === "old" ? "Old" : "New"} `);
  add(heading, "span", {}, overview.dataset.source);
  add(heading, "small", { class: "quiet" }, [overview.dataset.title, overview.querySelector(".footnote")?.textContent].filter(Boolean).join("; "));
  const head = add(add(pane, "div", { class: "head", "aria-hidden": true }), "span", { class: "columns" });
  for (const name of columns) add(head, "span", { class: "figure" }, HEADINGS[name]);
  const list = add(pane, "div", { class: "rows", role: "listbox", tabindex: 0, "aria-label": `The ${side} plan`, "data-side": side });
  for (const node of panes[side]) node.row = drawRow(list, node, columns);
}

// A qualified name stays on one line if it can, and otherwise breaks after its schema.
function appendWords(parent, text) {
  for (const word of text.split(" ")) {
    const [schema, ...rest] = word.split(/(?<=\.)(?=\D)/);
    parent.append(" ");
    const holder = rest.length ? add(parent, "span", { class: "qualified" }) : parent;
    holder.append(schema);
    for (const part of rest) holder.append(add(holder, "wbr"), part);
  }
  parent.append(" ");
}

function drawRow(list, node, columns) {
  const { operator, mark, depth, repeat } = node;
  const status = mark.status === "same" && mark.spans ? "changed" : mark.status;
  const row = add(list, "div", { class: `step is-${status}`, role: "option", id: `${node.side}-${node.at}`, "data-at": node.at });
  add(row, "span", { class: "sign", "aria-hidden": true }, SIGNS[status]);
  const what = add(row, "div", { class: "what" });
  what.style.setProperty("--depth", Math.min(depth, MAX_INDENT_DEPTH));
  const name = add(what, "span", { class: "name" }, depth > MAX_INDENT_DEPTH ? `[${depth}] ` : "");
  add(name, "b", {}, `${operator.name} ${node.id}`);
  appendWords(name, repeat ? "shared, shown above" : operator.detail);
  const words = [mark.status !== "same" && mark.status, mark.spans && (operator.remote ? "remote SQL differs" : "predicates differ")];
  for (const word of words.filter(Boolean)) name.append(add(name, "em", {}, word), " ");
  if (node.partner && node.partner.id !== node.id) add(name, "small", { class: "quiet" }, `\u2194\u00a0${node.partner.side}\u00a0${node.partner.id}`);
  const figures = add(what, "span", { class: "columns" });
  for (const column of columns) {
    const { text, trend } = figureOf(node, column);
    add(figures, "span", { class: `figure ${trend}`, title: HEADINGS[column] }, text);
  }
  for (const text of mark.facts ?? []) add(what, "i", {}, text);
  const texts = repeat ? [] : [...operator.conditions, operator.remote].filter(Boolean);
  for (const pieces of mark.spans ?? texts.map((text) => [text])) {
    const line = add(what, "code");
    pieces.forEach((piece, at) => (at % 2 ? add(line, "mark", {}, piece) : line.append(piece)));
  }
  for (const { level, tag } of repeat ? [] : node.findings) add(what, "span", { class: `pill ${level}` }, tag);
  return row;
}

const rowAt = (target) => panes[target.closest(".rows")?.dataset.side]?.[target.closest(".step")?.dataset.at];

// Only the partner's list scrolls, so that nothing moves under the pointer.
function scrollToPartner({ row, partner }) {
  if (!partner) return;
  const list = partner.row.parentElement;
  const offsetInView = row.offsetTop - row.parentElement.scrollTop;
  list.scrollTop = partner.row.offsetTop - Math.max(0, Math.min(offsetInView, list.clientHeight - partner.row.offsetHeight));
}

// The id of the operator in the other plan that corresponds to the one at this position of one side's walk.
function partnerId({ plans, marks }, side, at) {
  const { link } = marks[side][at];
  const partnerAt = link === null ? -1 : marks[otherSide(side)].findIndex((mark) => mark.link === link);
  return drawings[plans[otherSide(side)]].visits[partnerAt]?.[0];
}

function bringRowIntoView(node) {
  node.row.scrollIntoView({ block: "nearest" });
  scrollToPartner(node);
}

function pointAt(node) {
  if (node === panes.pointed[0]) return;
  for (const { row } of panes.pointed) row.classList.remove("pointed");
  panes.pointed = withPartner(node);
  for (const { row } of panes.pointed) row.classList.add("pointed");
  // While a row is selected neither list scrolls, so that the pointer can reach its partner.
  if (node && !state.selected) scrollToPartner(node);
}

function selectRow(node, takeFocus = true) {
  pointAt(undefined);
  for (const { row } of withPartner(state.selected)) {
    row.removeAttribute("aria-selected");
    row.parentElement.removeAttribute("aria-activedescendant");
  }
  state.selected = node;
  for (const { row } of withPartner(node)) {
    row.setAttribute("aria-selected", true);
    row.parentElement.setAttribute("aria-activedescendant", row.id);
  }
  drawDetails(...withPartner(node).sort((a, b) => a.plan - b.plan));
  if (!node) return;
  if (takeFocus) node.row.parentElement.focus({ preventScroll: true });
  scrollAboveDetails(byId("panes"));
  bringRowIntoView(node);
}

// Where "Next change" stops. A pair of operators that changed counts once, on the new side.
const isStop = ({ status, spans, trends }, side) => (side === "old" ? status === "removed" : Boolean(status !== "same" || spans || trends));
const hasStops = ({ marks = {} }) => Object.entries(marks).some(([side, some]) => some.some((mark) => isStop(mark, side)));
const stops = () => [...panes.old, ...panes.new].filter(({ mark, side }) => isStop(mark, side));

// Goes to the next or previous change in the open plan, and after its last change to the next plan in the list.
function stepChange(step) {
  if (state.view !== "both" && hasStops(entries[state.entry])) showEntry(state.entry, "both");
  const place = ({ side, at }) => (side === "old" ? at : panes.old.length + at);
  const here = state.view === "both" ? stops() : [];
  const from = withPartner(state.selected).find((node) => here.includes(node)) ?? state.selected;
  const ahead = here.filter((node) => !from || (place(node) - place(from)) * step > 0);
  if (ahead.length) return selectRow(ahead.at(Math.min(step, 0)));
  const listed = step > 0 ? listedEntries() : listedEntries().reverse();
  const next = [...listed.slice(listed.indexOf(state.entry) + 1), ...listed].find((at) => hasStops(entries[at]));
  if (next === undefined) return;
  showEntry(next, "both");
  selectRow(stops().at(Math.min(step, 0)));
  announcePlan();
}

function moveInPane(side, pick) {
  const current = withPartner(state.selected).find((node) => node.side === side);
  selectRow(pick(panes[side], current?.at ?? -1) ?? current ?? panes[side][0]);
}

function crossTo(side) {
  const from = state.selected;
  if (from?.side === side) return;
  selectRow(panes[otherSide(side)].slice(0, (from?.at ?? 0) + 1).findLast((node) => node.partner)?.partner ?? panes[side][0]);
}

const SIDE_BY_SIDE_VIEW = {
  nodes: () => [...panes.new, ...panes.old],
  find: (id, side) => panes[side === "old" ? "old" : "new"].find((node) => node.id === id && !node.repeat),
  select: selectRow,
  bringIntoView: bringRowIntoView,
  focus: () => (state.selected ?? panes.new[0]).row.parentElement.focus({ preventScroll: true }),
  markMatches() {
    const matches = new Set(search.matches);
    for (const node of this.nodes()) node.row.classList.toggle("match", matches.has(node));
  },
};
