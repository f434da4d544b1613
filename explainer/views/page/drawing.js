// The boxes, lines and details. Text from a plan only ever enters the page through textContent.

const byId = (id) => document.getElementById(id);
const cell = (operator, name) => operator.cells.find((pair) => pair[0] === name)?.[1] ?? "";

function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

function curve(node) {
  const [x1, x2] = [node.parent.x + BOX.width / 2, node.x + BOX.width / 2];
  const [y1, y2] = [node.parent.y + BOX.height, node.y];
  return `M${x1},${y1} C${x1},${y1 + 22} ${x2},${y2 - 30} ${x2},${y2}`;
}

// The shading between two boxes of one fragment.
function band(node) {
  const [top, bottom] = [node.parent.y + BOX.height / 2, node.y + BOX.height / 2];
  const [from, to, width, middle] = [node.parent.x - 11, node.x - 11, BOX.width + 22, (top + bottom) / 2];
  return `M${from},${top} C${from},${middle} ${to},${middle} ${to},${bottom} h${width}
    C${to + width},${middle} ${from + width},${middle} ${from + width},${top} Z`;
}

function drawLines(drawing, { shown, width, height }) {
  const svg = byId("lines");
  svg.replaceChildren();
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  const fragments = new Map(drawing.fragments.map(([id, name], index) => {
    const tint = `tint-${index ? 1 + ((index - 1) % 5) : 0}`;
    return [id, { name, tint, region: add(svg, "g", { class: `region ${tint}` }) }];
  }));
  for (const node of shown) {
    const { operator, x, y } = node;
    const { name, tint, region } = fragments.get(operator.fragment);
    const starts = node.parent?.operator.fragment !== operator.fragment;
    const above = starts ? 22 : 11;
    const size = { width: BOX.width + 22, height: BOX.height + above + 11 };
    add(region, "rect", { x: x - 11, y: y - above, rx: 14, ...size });
    // The line bends towards the reader, so the rows go on its other side.
    const side = node.parent?.x > x + 1 ? -1 : 1;
    const anchor = side > 0 ? "start" : "end";
    const middle = x + BOX.width / 2;
    if (starts) add(svg, "text", { x: middle - (side * BOX.width) / 2, y: y - 7, "text-anchor": anchor, class: `place ${tint}` }, name);
    else add(region, "path", { d: band(node) });
    if (!node.parent) continue;
    add(svg, "path", { class: "edge", d: curve(node), "stroke-width": operator.width });
    const actual = cell(operator, "Actual");
    add(svg, "text", { x: middle + side * 9, y: y - 7, "text-anchor": anchor }, cell(operator, "Rows") + (actual && ` (got ${actual})`));
  }
}

function drawBox(node) {
  const { operator } = node;
  const finding = node.repeat ? null : operator.findings[0];
  const detail = node.repeat ? "shared: drawn elsewhere" : operator.detail || operator.what;
  const box = add(byId("boxes"), "div", {
    class: `box ${operator.kind}${node.repeat ? " repeat" : ""}${finding ? ` flagged ${finding.level}` : ""}`,
    role: "treeitem",
    tabindex: -1,
    title: `${operator.name} ${node.id}\n${detail}`,
    "aria-level": node.depth + 1,
    "data-id": node.id,
  });
  Object.assign(box.style, { left: `${node.x}px`, top: `${node.y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` });
  const share = node.repeat ? 0 : operator.share;
  box.style.setProperty("--share", `${Math.round(Math.min(1, 1.5 * share) * 100)}%`);
  const name = add(box, "span", { class: "name" });
  add(name, "small", {}, `${node.id}`);
  name.append(operator.name);
  add(box, "span", {}, share >= 0.005 ? cell(operator, "Share") : "");
  add(box, "span", { class: "detail" }, detail);
  if (finding) add(box, "b", { class: "pin", "aria-label": finding.tag }, finding.level === "note" ? "i" : "!");
  if (node.children.length) {
    box.setAttribute("aria-expanded", !node.collapsed);
    add(box, "b", { class: "fold", "aria-hidden": true }, node.collapsed ? "+" : "\u2212");
  }
  return box;
}

function drawDetails(node) {
  const panel = byId("operator");
  panel.replaceChildren();
  panel.hidden = !node;
  if (!node) return;
  const { operator } = node;
  add(panel, "button", { class: "close" }, "Close");
  add(panel, "h2", {}, `${operator.name} ${node.id}`);
  add(panel, "p", { class: "quiet" }, `${operator.what}, line ${operator.line}`);
  for (const text of [operator.detail, operator.nodeMap]) if (text) add(panel, "p", {}, text);
  for (const finding of operator.findings) {
    const card = add(panel, "p", { class: `finding ${finding.level}` });
    add(card, "b", {}, finding.tag);
    card.append(finding.message);
    add(card, "span", { class: "quiet" }, `Help: ${finding.help}`);
  }
  for (const pairs of [operator.cells, operator.particulars]) {
    const list = add(panel, "dl");
    for (const [name, value] of pairs) {
      add(list, "dt", {}, name);
      add(list, "dd", {}, value);
    }
  }
  panel.parentElement.scrollTop = 0;
}
