// The boxes and lines. Text from a plan only ever enters the page through textContent.

const CARD = { width: 244, gapX: 30, gapY: 38, margin: 36, line: 16, padding: 14, maxConditions: 3, maxPins: 3 };
const byId = (id) => document.getElementById(id);
const heat = (share) => `${Math.round(Math.min(1, 1.5 * share) * 100)}%`;

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// Each line is [class, text, suffix]. The suffix is aligned right, and is never cut off.
function linesUnderName({ operator, repeat }) {
  if (repeat) return [["detail", "shared: shown elsewhere"]];
  const { conditions, cells } = operator;
  const shown = conditions.length > CARD.maxConditions ? conditions.slice(0, CARD.maxConditions - 1) : conditions;
  const figures = [cells.READS && `reads ${cells.READS}`, cells.RUNS && `${cells.RUNS} runs`, cells.CPU && `CPU ${cells.CPU}`];
  return [
    ["detail", operator.detail || operator.what],
    ...shown.map((text) => ["condition", ...(text.match(/^(.*) \((filter factor [^()]+)\)$/s)?.slice(1) ?? [text])]),
    ["condition", shown === conditions ? "" : `and ${conditions.length - shown.length} more`],
    ["figures", figures.filter(Boolean).join(" \u00b7 ")],
  ].filter(([, text]) => text);
}

function buildNodes(drawing) {
  const findings = {};
  drawing.findings.forEach((finding, position) => (findings[finding.operator] ??= []).push({ ...finding, position }));
  const nodes = buildTree(drawing);
  for (const node of nodes) {
    node.findings = findings[node.id] ?? [];
    node.ownLines = linesUnderName(node);
    node.below = { count: 0, share: 0, findings: [] };
  }
  for (const { parent, below, operator, findings } of nodes.toReversed().filter((node) => node.parent && !node.repeat)) {
    parent.below.count += below.count + 1;
    parent.below.share += below.share + operator.share;
    parent.below.findings = [...findings, ...below.findings, ...parent.below.findings].slice(0, CARD.maxPins);
  }
  return nodes;
}

// A finding's remark and the count of collapsed operators go inside the box, where they cannot overlap anything.
function fillCard(node, remark) {
  const { count, share } = node.below;
  const cost = share >= 0.005 ? `${Math.round(100 * share)}% of the cost` : "";
  const hidden = node.collapsed ? [["hidden-part", `+ ${count} below`, cost]] : [];
  node.lines = [...node.ownLines, ...hidden, ...(remark ? [["remark", remark]] : [])];
  node.height = CARD.padding + CARD.line * (1 + node.lines.length);
}

// Boxes widen to hold their text where the plan has few branches and the screen has room.
function cardWidth(nodes) {
  const leaves = nodes.filter((node) => !node.children.length).length;
  const widest = Math.min(340, Math.max(250, viewport.offsetWidth / leaves - 2 * CARD.gapX));
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = "700 13px system-ui, sans-serif";
  const heading = ({ id, operator, findings }) =>
    ruler.measureText(`${id} ${operator.name} ${operator.cells.SHARE ?? ""}`).width + 36 + 24 * Math.min(findings.length, CARD.maxPins);
  const room = (text) => 6.6 * text.length + 30;
  const needs = (node) => Math.max(heading(node), ...node.ownLines.map(([, ...texts]) => room(texts.join(" "))));
  const remarks = drawings[state.plan].findings.flatMap(({ path }) => path.map(([, remark]) => room(remark ?? "")));
  return Math.round(Math.min(widest, [...nodes.map(needs), ...remarks].reduce((most, width) => Math.max(most, width), 210)));
}

function curve({ parent, x, y }) {
  const [x1, x2, y1] = [parent.x + CARD.width / 2, x + CARD.width / 2, parent.y + parent.height];
  // Straight down past any higher box in the parent's row.
  const bend = y - CARD.gapY;
  // A long curve would sink through the figures of the boxes that it passes, so it stays level above them.
  if (Math.abs(x2 - x1) > CARD.width) {
    const [level, corner] = [bend + 10, 10 * Math.sign(x2 - x1)];
    return `M${x1},${y1} V${bend} Q${x1},${level} ${x1 + corner},${level} H${x2 - corner} Q${x2},${level} ${x2},${level + 10} V${y}`;
  }
  return `M${x1},${y1} V${bend} C${x1},${bend + 20} ${x2},${y - 28} ${x2},${y}`;
}

// The shading between two boxes of one fragment.
function band({ parent, x, y }) {
  const [top, bottom] = [y - CARD.gapY - 20, y + 20];
  const [from, to, width, middle] = [parent.x - 11, x - 11, CARD.width + 22, (top + bottom) / 2];
  return `M${from},${parent.y + 20} V${top} C${from},${middle} ${to},${middle} ${to},${bottom} h${width}
    C${to + width},${middle} ${from + width},${middle} ${from + width},${top} V${parent.y + 20} Z`;
}

function drawLines(drawing, nodes, { width, height }) {
  const svg = byId("lines");
  svg.replaceChildren();
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  const counts = {};
  const fragments = new Map(drawing.fragments.map(([id, name, place]) => {
    // Each kind of process has its own colours, and neighbours of one kind alternate between them.
    counts[place] = (counts[place] ?? -1) + 1;
    const tint = `${place} shade-${counts[place] % 3}`;
    return [id, { name, tint, region: add(svg, "g", { class: `region ${tint}` }) }];
  }));
  for (const node of nodes) {
    const { operator, x, y } = node;
    const { name, tint, region } = fragments.get(operator.fragment);
    const starts = node.parent?.operator.fragment !== operator.fragment;
    const above = starts ? 22 : 11;
    add(region, "rect", { x: x - 11, y: y - above, rx: 14, width: CARD.width + 22, height: node.height + above + 11 });
    // The cardinality goes on the side that the line bends away from.
    const side = node.parent?.x > x + 1 ? -1 : 1;
    const anchor = side > 0 ? "start" : "end";
    const middle = x + CARD.width / 2;
    if (!starts) add(region, "path", { d: band(node) });
    else if (fragments.size > 1) add(svg, "text", { x: middle - (side * CARD.width) / 2, y: y - 7, "text-anchor": anchor, class: `place ${tint}` }, name);
    if (!node.parent) continue;
    node.edge = add(svg, "path", { class: "edge", d: curve(node), "stroke-width": operator.width });
    const { ROWS = "", ACTUAL } = operator.cells;
    add(svg, "text", { x: middle + side * 9, y: y - 7, "text-anchor": anchor }, ROWS + (ACTUAL ? ` (actual ${ACTUAL})` : ""));
  }
}

function drawBox(node) {
  const { operator } = node;
  const findings = node.repeat ? [] : [...node.findings, ...(node.collapsed ? node.below.findings : [])];
  const share = node.repeat ? 0 : operator.share + (node.collapsed ? node.below.share : 0);
  const cells = node.repeat ? {} : operator.cells;
  const name = `${operator.name} ${node.id}`;
  const ariaLabel = [name, cells.SHARE && `${cells.SHARE} of the cost`, cells.ROWS && `${cells.ROWS} rows`, cells.ACTUAL && `actual ${cells.ACTUAL}`];
  ariaLabel.push(...node.lines.slice(node.ownLines.length).flatMap(([, ...texts]) => texts));
  const box = add(byId("boxes"), "div", {
    class: `box ${operator.kind}${node.repeat ? " repeat" : ""}${findings.length ? ` flagged ${findings[0].level}` : ""}`,
    role: "treeitem",
    tabindex: -1,
    title: [name, operator.detail || operator.what, ...operator.conditions].join("\n"),
    "aria-label": [...ariaLabel, ...findings.map(({ tag }) => tag)].filter(Boolean).join(", "),
    "aria-level": node.depth + 1,
    "aria-selected": false,
    "data-id": node.id,
  });
  box.style.cssText = `left: ${node.x}px; top: ${node.y}px; width: ${CARD.width}px; height: ${node.height}px;
    --share: ${heat(share)}`;
  for (const [kind, text, ending] of [["name", "", operator.share >= 0.005 && cells.SHARE], ...node.lines]) {
    const line = add(box, "div", { class: `line ${kind}` });
    const start = add(line, "span", {}, text);
    if (kind === "name") start.append(add(start, "small", {}, `${node.id}`), operator.name);
    if (ending) add(line, "span", {}, ending);
  }
  if (findings.length) add(box.firstChild, "b", { class: "pin" }, findings.slice(0, CARD.maxPins).map(({ position }) => position + 1).join(", "));
  if (node.children.length) {
    box.setAttribute("aria-expanded", !node.collapsed);
    add(box, "b", { class: "fold", "aria-hidden": true, title: node.collapsed ? "Expand" : "Collapse" }, node.collapsed ? "+" : "\u2212");
  }
  return box;
}
