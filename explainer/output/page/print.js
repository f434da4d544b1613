// On paper a table carries the whole plan, since it can run over many pages. The drawing is printed too if its text is large enough to read.

// At the minimum zoom, the smallest type in a box is 6 pt.
const PAPER = { width: 680, height: 900, minZoom: 0.73, indent: 220, maxDepth: 44 };

function addPrintedRow(body, node, columns, step) {
  const { operator, repeat, depth } = node;
  const row = add(body, "tr");
  add(row, "td", {}, `${node.id}`);
  const label = add(row, "td", { class: "label" }, depth > PAPER.maxDepth ? `[${depth}] ` : "");
  label.style.cssText = `--step: ${step}px; --indent: ${step * Math.min(depth, PAPER.maxDepth)}px`;
  add(label, "b", {}, operator.name);
  label.append(` ${repeat ? "(see above)" : operator.detail}`);
  if (!repeat) {
    for (const text of operator.conditions) add(label, "div", {}, text);
    for (const { level, position, tag } of node.findings) add(label, "span", { class: `pill ${level}` }, `${position + 1}. ${tag}`);
  }
  for (const name of columns) {
    const cell = add(row, "td", name === "SHARE" ? { class: "share" } : {}, repeat ? "" : operator.cells[name] ?? "");
    if (name === "SHARE") cell.style.setProperty("--share", heat(repeat ? 0 : operator.share));
  }
}

function preparePrint() {
  const { columns, number } = drawings[state.plan];
  byId("printed").replaceChildren();
  runTimeDetails?.toggleAttribute("open", true);
  if (state.view === "both") return;
  const others = entries.length > 1 ? ` (the other plans are not printed)` : "";
  add(byId("printed"), "h2", {}, `Operators${!changeSummaries.length && (others || number > 1) ? ` of plan ${number}` : ""}${others}`);
  const table = add(byId("printed"), "table");
  const headings = add(add(table, "thead"), "tr");
  add(headings, "th", {}, "ID");
  add(headings, "th", { class: "label" }, "Operator");
  for (const name of columns) add(headings, "th", {}, { SHARE: "% cost", CPU: "CPU" }[name] ?? capitalized(name));
  const deepest = state.nodes.reduce((most, node) => Math.max(most, node.depth), 1);
  const step = Math.min(14, Math.floor(PAPER.indent / Math.min(deepest, PAPER.maxDepth)));
  const body = add(table, "tbody");
  for (const node of state.nodes) addPrintedRow(body, node, columns, step);

  const zoom = Math.min(0.9, PAPER.width / state.layout.width, PAPER.height / state.layout.height);
  byId("canvas").style.setProperty("--print-zoom", zoom);
  viewport.classList.toggle("too-large", zoom < PAPER.minZoom);
}
