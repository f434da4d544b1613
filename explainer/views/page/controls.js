// Choosing, collapsing, searching and zooming, by mouse and by keyboard.

const drawings = JSON.parse(byId("drawings").textContent);
const viewport = byId("viewport");
const planButtons = [...document.querySelectorAll("nav button")];
const overviews = [...document.querySelectorAll(".overview")];
const READABLE_ZOOM = 0.7;
const state = { plan: 0, nodes: [], layout: null, zoom: 1, selected: null, matches: [] };

function redraw() {
  state.layout = layOut(state.nodes);
  drawLines(drawings[state.plan], state.layout);
  byId("boxes").replaceChildren();
  for (const node of state.layout.shown) {
    node.box = drawBox(node);
    node.box.addEventListener("click", (event) => (event.target.matches(".fold") ? toggle(node) : select(node)));
  }
  zoomTo(state.zoom);
  mark();
}

function mark() {
  const current = state.selected ?? state.nodes[0];
  const matches = new Set(state.matches);
  for (const node of state.layout.shown) {
    node.box.tabIndex = node === current ? 0 : -1;
    node.box.setAttribute("aria-selected", node === state.selected);
    node.box.classList.toggle("match", matches.has(node));
  }
}

function reveal(nodes) {
  const hidden = nodes.filter((node) => !node.visible);
  for (const node of hidden) for (let above = node.parent; above; above = above.parent) above.collapsed = false;
  if (hidden.length) redraw();
}

function select(node, takeFocus = true) {
  state.selected = node;
  if (node) reveal([node]);
  mark();
  drawDetails(node);
  if (node && takeFocus) node.box.focus({ preventScroll: true });
  node?.box.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function toggle(node) {
  node.collapsed = !node.collapsed && node.children.length > 0;
  redraw();
  select(node);
}

function zoomTo(zoom) {
  const { width, height } = state.layout;
  const centre = (viewport.scrollLeft + viewport.clientWidth / 2) / Math.max(width * state.zoom, viewport.clientWidth);
  const top = viewport.scrollTop / state.zoom;
  state.zoom = Math.min(2.5, Math.max(0.02, zoom));
  Object.assign(byId("canvas").style, { width: `${width}px`, transform: `scale(${state.zoom})` });
  Object.assign(byId("extent").style, { width: `${width * state.zoom}px`, height: `${height * state.zoom}px` });
  viewport.scrollTo(centre * width * state.zoom - viewport.clientWidth / 2, top * state.zoom);
}

function fittingZoom() {
  return Math.min(1.15, (viewport.clientWidth - 2) / state.layout.width, (viewport.clientHeight - 2) / state.layout.height);
}

function search() {
  const text = byId("search").value.trim().toLowerCase();
  const words = ({ id, operator }) =>
    [operator.name, id, operator.what, operator.detail, ...operator.particulars.flat(), ...operator.findings.map((f) => f.tag)];
  state.matches = text ? state.nodes.filter((node) => words(node).join(" ").toLowerCase().includes(text)) : [];
  byId("matches").textContent = text && `${state.matches.length} found`;
  byId("boxes").classList.toggle("searching", Boolean(text));
  reveal(state.matches);
  mark();
  state.matches[0]?.box.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function showPlan(index) {
  if (!drawings[index]) return;
  Object.assign(state, { plan: index, nodes: buildTree(drawings[index]), selected: null, matches: [] });
  overviews.forEach((overview, other) => (overview.hidden = other !== index));
  planButtons.forEach((button, other) => button.setAttribute("aria-current", other === index));
  planButtons[index]?.scrollIntoView({ block: "nearest" });
  byId("title").textContent = overviews[index].dataset.title;
  redraw();
  drawDetails(null);
  zoomTo(Math.max(READABLE_ZOOM, fittingZoom()));
  const fits = state.layout.width * state.zoom <= viewport.clientWidth;
  viewport.scrollTo(fits ? 0 : (state.nodes[0].x + BOX.width / 2) * state.zoom - viewport.clientWidth / 2, 0);
  search();
}

function beside(node, step) {
  const row = state.layout.shown.filter((other) => other.depth === node.depth);
  return row[row.indexOf(node) + step];
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function expandAll() {
  for (const node of state.nodes) node.collapsed = false;
  redraw();
}

const BUTTONS = {
  "zoom-in": () => zoomTo(state.zoom * 1.25),
  "zoom-out": () => zoomTo(state.zoom / 1.25),
  fit: () => zoomTo(fittingZoom()),
  expand: expandAll,
  theme: switchTheme,
};
const PAGE_KEYS = {
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS.fit,
  "/": () => byId("search").select(),
  "[": () => showPlan(state.plan - 1),
  "]": () => showPlan(state.plan + 1),
  Escape: () => select(null),
};
const BOX_KEYS = {
  ArrowUp: (node) => select(node.parent ?? node),
  ArrowDown: (node) => select(node.children[0] ?? node),
  ArrowLeft: (node) => select(beside(node, -1) ?? node),
  ArrowRight: (node) => select(beside(node, 1) ?? node),
  Home: () => select(state.nodes[0]),
  Enter: (node) => select(node),
  " ": toggle,
};

function onSearchKey({ key, shiftKey }) {
  const { matches } = state;
  if (key === "Enter" && matches.length) {
    select(matches.at((matches.indexOf(state.selected) + (shiftKey ? -1 : 1)) % matches.length), false);
  } else if (key === "Escape") {
    (state.selected ?? state.nodes[0]).box.focus();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.target === byId("search")) return onSearchKey(event);
  const focused = state.layout.shown.find((node) => node.box === event.target);
  const action = (focused && BOX_KEYS[event.key]) || PAGE_KEYS[event.key];
  if (!action || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  action(focused);
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { plan, operator } = button.dataset;
  if (plan) showPlan(Number(plan));
  else if (operator) select(state.nodes.find((node) => node.id === Number(operator)));
  else if (button.matches(".close")) select(null);
  else BUTTONS[button.id]();
});
byId("search").addEventListener("input", search);
viewport.addEventListener("pointermove", (event) => {
  if (event.buttons === 1 && event.pointerType === "mouse") viewport.scrollBy(-event.movementX, -event.movementY);
});
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(state.zoom * Math.exp(-event.deltaY / 400));
}, { passive: false });

showPlan(0);
