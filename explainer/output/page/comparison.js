// Two versions of a plan, side by side. Each operator is a row, tied to its partner in the other pane.

const SIGNS = { added: "+", removed: "\u2212", moved: ">", changed: "~" };
const TRENDS = { worse: "\u25b2", better: "\u25bc" };
const HEADINGS = { READS: "Reads", ROWS: "Rows", ACTUAL: "Actual", RUNS: "Runs", "OWN COST": "Cost", SHARE: "Share" };
const DEEPEST_INDENT = 20;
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
  for (const side of ["old", "new"]) drawPane(side, entry);
  add(byId("panes"), "small", { class: "legend quiet" }, "Reads and cost are an operator's own, for all runs. Rows are for one run. \u25b2 clearly more, \u25bc clearly less.");
}

function drawPane(side, { plans, columns }) {
  const overview = overviews[plans[side]];
  const pane = add(byId("panes"), "div", { class: `pane ${side}` });
  const heading = add(pane, "h3", {}, `${side === "old" ? "Old" : "New"} `);
  add(heading, "span", {}, overview.dataset.source);
  add(heading, "small", { class: "quiet" }, [overview.dataset.title, overview.querySelector(".footnote")?.textContent].filter(Boolean).join("; "));
  const head = add(pane, "div", { class: "head", "aria-hidden": true });
  add(head, "span", { class: "name" }, "Operator");
  for (const name of columns) add(head, "span", { class: "figure" }, HEADINGS[name]);
  const list = add(pane, "div", { class: "rows", role: "listbox", tabindex: 0, "aria-label": `The ${side} plan`, "data-side": side });
  for (const node of panes[side]) node.row = drawRow(list, node, columns);
}

function drawRow(list, node, columns) {
  const { operator, mark, depth, repeat } = node;
  const status = mark.status === "same" && mark.spans ? "changed" : mark.status;
  const row = add(list, "div", { class: `step is-${status}`, role: "option", id: `${node.side}-${node.at}`, "data-at": node.at });
  add(row, "span", { class: "sign", "aria-hidden": true }, SIGNS[status]);
  const what = add(row, "div", { class: "what" });
  what.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  const name = add(what, "span", { class: "name" }, depth > DEEPEST_INDENT ? `[${depth}] ` : "");
  add(name, "b", {}, `${operator.name} ${node.id}`);
  name.append(` ${repeat ? "shared, shown above" : operator.detail} `);
  const words = [mark.status !== "same" && mark.status, mark.spans && (operator.remote ? "remote text differs" : "predicates differ")];
  for (const word of words.filter(Boolean)) name.append(add(name, "em", {}, word), " ");
  if (node.partner && node.partner.id !== node.id) add(name, "small", { class: "quiet" }, `\u2194\u00a0${node.partner.side}\u00a0${node.partner.id}`);
  for (const column of columns) {
    const [text, trend] = [repeat ? "" : operator.cells[column] ?? "", mark.trends?.[column]];
    add(what, "span", { class: `figure ${(text && trend) || ""}`, title: HEADINGS[column] }, text && `${TRENDS[trend] ?? ""}${text}`);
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
function bringPartner({ row, partner }) {
  if (!partner) return;
  const list = partner.row.parentElement;
  const level = row.offsetTop - row.parentElement.scrollTop;
  list.scrollTop = partner.row.offsetTop - Math.max(0, Math.min(level, list.clientHeight - partner.row.offsetHeight));
}

function bringRowIntoView(node) {
  node.row.scrollIntoView({ block: "nearest" });
  bringPartner(node);
}

function pointAt(node) {
  if (node === panes.pointed[0]) return;
  for (const { row } of panes.pointed) row.classList.remove("pointed");
  panes.pointed = withPartner(node);
  for (const { row } of panes.pointed) row.classList.add("pointed");
  // A selection holds both lists still, so that the pointer can reach the partner.
  if (node && !state.selected) bringPartner(node);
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
  uncover(byId("panes"));
  bringRowIntoView(node);
}

// A pair that changed is one stop, on the new side.
const isStop = ({ status, spans, trends }, side) => (side === "old" ? status === "removed" : Boolean(status !== "same" || spans || trends));
const hasStops = ({ marks = {} }) => Object.entries(marks).some(([side, some]) => some.some((mark) => isStop(mark, side)));
const stops = () => [...panes.old, ...panes.new].filter(({ mark, side }) => isStop(mark, side));

// From the selected row, or else within the open plan. Past its last change comes the first of the next in the list.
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

const SIDE_BY_SIDE = {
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
