// What is selected, collapsed and marked in the open plan.

const state = { entry: 0, view: null, plan: 0, nodes: [], byId: null, layout: null, zoom: 1, selected: null, unmatched: null, current: null, finding: null, path: null, painted: [], area: null };
const MAX_PAINTED_AT_ONCE = 400;

function openDrawing() {
  const drawing = drawings[state.plan];
  const nodes = buildNodes(drawing);
  drawing.collapsed?.forEach((collapsed, index) => (nodes[index].collapsed = collapsed));
  const originals = new Map(nodes.filter((node) => !node.repeat).map((node) => [node.id, node]));
  Object.assign(state, { nodes, byId: originals, zoom: 1 });
  CARD.width = cardWidth(nodes);
  state.current = startingNode();
  redraw();
  showOpeningView();
}

function closeDrawing() {
  drawings[state.plan].collapsed = state.nodes.map((node) => node.collapsed || search.opened.has(node));
  search.opened.clear();
}

function redraw() {
  const finding = drawings[state.plan].findings[state.finding];
  state.path = finding ? pathOf(finding) : new Map();
  for (const node of state.nodes) fillCard(node, state.path.get(node));
  state.layout = layOut(state.nodes, CARD);
  // A hidden operator is represented by the collapsed ancestor that hides it.
  for (const node of state.nodes) node.shownAs = node.visible ? node : node.parent.shownAs;
  state.current = shownFor(state.current);
  setZoom(state.zoom);
  paint();
}

// A large plan gets boxes and lines only near the part in view.
function paint() {
  const hadFocus = document.activeElement.matches(".box");
  const { shown } = state.layout;
  state.area = shown.length > MAX_PAINTED_AT_ONCE ? areaInView(0.75) : null;
  for (const node of state.painted) node.box = null;
  state.painted = shown.filter((node) => !state.area || node === state.current || touches(node, state.area));
  drawLines(drawings[state.plan], state.painted, state.layout);
  byId("boxes").replaceChildren();
  for (const node of state.painted) {
    node.box = drawBox(node);
    node.box.addEventListener("click", (event) => (event.target.matches(".fold") ? toggle(node) : select(node)));
  }
  markSelected(state.selected);
  markPath();
  DRAWING_VIEW.markMatches();
  if (hadFocus) focusDrawing();
}

// Whether the box, or the line to its parent, overlaps the area.
function touches(node, { left, top, right, bottom }) {
  const { x, y } = node.parent ?? node;
  return Math.min(x, node.x) < right && Math.max(x, node.x) + CARD.width > left && y < bottom && node.y + node.height > top;
}

function paintWhatCameIntoView() {
  const [painted, { left, top, right, bottom }] = [state.area, areaInView(0)];
  if (!painted) return;
  const isCovered = left >= painted.left && top >= painted.top && right <= painted.right && bottom <= painted.bottom;
  const isWasteful = painted.right - painted.left > 8 * (right - left);
  if (!isCovered || isWasteful) paint();
}

const shownFor = (node) => node.shownAs;
const focusDrawing = () => state.current.box.focus({ preventScroll: true });

// The current operator is the drawing's one Tab stop, and stays so when the selection is cleared.
function markSelected(node) {
  state.current.box?.setAttribute("aria-selected", false);
  state.current.box?.setAttribute("tabindex", -1);
  state.selected = node;
  state.current = shownFor(node ?? state.current);
  if (!state.current.box) return paint();
  state.current.box.setAttribute("aria-selected", state.current === node);
  state.current.box.tabIndex = 0;
}

function ancestors(node) {
  const found = [];
  for (let above = node?.parent; above; above = above.parent) found.push(above);
  return found;
}

// Returns the operators that had to be expanded.
function reveal(nodes) {
  const opened = new Set(nodes.filter((node) => !node.visible).flatMap(ancestors).filter((above) => above.collapsed));
  for (const node of opened) node.collapsed = false;
  if (opened.size) redraw();
  return opened;
}

function select(node, takeFocus = true) {
  state.unmatched = null;
  if (node) reveal([node]);
  markSelected(node);
  drawDetails(...(node ? [node] : []));
  if (takeFocus) focusDrawing();
  if (node) scrollAboveDetails(viewport);
  if (node) bringIntoView(node);
}

function redrawAround(node) {
  const before = screenRectOf(node);
  redraw();
  const after = screenRectOf(node);
  viewport.scrollBy(after.x - before.x, after.y - before.y);
}

function toggle(node) {
  node.collapsed = !node.collapsed && node.children.length > 0;
  redrawAround(node);
  select(node);
}

function expandAll() {
  for (const node of state.nodes) node.collapsed = false;
  redraw();
  bringIntoView(state.current);
}

// A finding's steps, from the top down, with the operators that a long path leaves out between them.
function pathOf(finding) {
  const remarks = new Map(finding.path.map(([id, remark]) => [state.byId.get(id), remark]));
  const above = ancestors([...remarks.keys()].at(-1));
  const between = above.slice(0, above.findLastIndex((node) => remarks.has(node)) + 1);
  return new Map([...between.map((node) => [node, ""]), ...remarks]);
}

function markPath() {
  for (const card of document.querySelectorAll(".finding[aria-current]")) card.removeAttribute("aria-current");
  const finding = drawings[state.plan].findings[state.finding];
  if (!finding) return;
  findingCard(state.plan, state.finding).setAttribute("aria-current", true);
  byId("canvas").style.setProperty("--path", `var(--${finding.level})`);
  for (const node of [...state.path.keys()].filter(({ box }) => box)) {
    node.box.classList.add("on-path");
    if (state.path.has(node.parent)) node.edge.classList.add("on-path");
  }
}

function showFinding(position, node) {
  const finding = drawings[state.plan].findings[position];
  state.finding = position;
  reveal([...pathOf(finding).keys()]);
  redrawAround(state.current);
  for (const [id] of finding.path.toReversed()) bringIntoView(state.byId.get(id));
  select(node ?? state.byId.get(finding.operator));
  keepInPanel(findingCard(state.plan, position));
}

function closeDetails() {
  const hadPath = state.finding !== null;
  state.finding = null;
  if (hadPath) redrawAround(state.current);
  openView().select(null);
}

const DRAWING_VIEW = {
  nodes: () => state.nodes,
  find: (id) => state.byId.get(id),
  select,
  bringIntoView: (node) => bringIntoView(shownFor(node)),
  focus: focusDrawing,
  markMatches() {
    const marked = new Set(search.matches.map(shownFor));
    byId("boxes").classList.toggle("searching", marked.size > 0);
    for (const node of state.painted) node.box.classList.toggle("match", marked.has(node));
  },
};
