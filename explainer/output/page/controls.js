// What each button and key does.

function beside(node, step) {
  const row = state.layout.shown.filter((other) => other.depth === node.depth);
  return row[row.indexOf(node) + step];
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

const BUTTONS = {
  skip: () => state.current.box.focus(),
  "zoom-in": () => zoomBy(1.25),
  "zoom-out": () => zoomBy(1 / 1.25),
  fit: showOpeningView,
  whole: () => zoomBy(wholeZoom() / state.zoom),
  expand: expandAll,
  theme: switchTheme,
};
const PAGE_KEYS = {
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS.fit,
  "/": () => byId("search").select(),
  "[": () => stepPlan(-1),
  "]": () => stepPlan(1),
  Escape: () => (search.text ? endSearch() : closeDetails()),
};
const focused = () => state.painted.find((node) => node.box === document.activeElement);
const BOX_KEYS = {
  ArrowUp: () => select(focused().parent ?? focused()),
  ArrowDown: () => select(focused().children[0] ?? focused()),
  ArrowLeft: () => select(beside(focused(), -1) ?? focused()),
  ArrowRight: () => select(beside(focused(), 1) ?? focused()),
  Home: () => select(state.nodes[0]),
  Enter: () => select(focused()),
  " ": () => toggle(focused()),
};
const enterDrawing = () => select(state.current ?? state.nodes[0]);
const ENTRY_KEYS = { ArrowUp: enterDrawing, ArrowDown: enterDrawing, ArrowLeft: enterDrawing, ArrowRight: enterDrawing };
const LIST_KEYS = { ArrowUp: PAGE_KEYS["["], ArrowDown: PAGE_KEYS["]"] };
const SEARCH_KEYS = { Enter: ({ shiftKey }) => search.text && goToMatch(shiftKey ? -1 : 1), Escape: endSearch };

function keysAt(target) {
  if (target === byId("search")) return SEARCH_KEYS;
  if (target === document.body || target.matches("header button")) return { ...PAGE_KEYS, ...ENTRY_KEYS };
  return { ...PAGE_KEYS, ...(target.matches(".box") && BOX_KEYS), ...(target.matches("#plans button") && LIST_KEYS) };
}

// The first selector that a click falls in takes it.
const CLICKS = {
  "a[data-operator]": ({ dataset }) => select(state.byId.get(Number(dataset.operator))),
  "a[data-serves]": ({ dataset }) => showNextPlace([[Number(dataset.serves), Number(dataset.itsFinding)]]),
  ".copy": copyCommand,
  ".command": () => {},
  ".locate": (button) => showFinding(Number(button.closest(".finding").dataset.finding)),
  ".finding": ({ dataset }) => getSelection().isCollapsed && showFinding(Number(dataset.finding)),
  ".close": closeDetails,
  "[data-places]": ({ dataset }) => showNextPlace(JSON.parse(dataset.places)),
  "[data-plan]": ({ dataset }) => showPlan(Number(dataset.plan)),
  "button[id]": ({ id }) => BUTTONS[id](),
};

document.addEventListener("keydown", (event) => {
  const action = keysAt(event.target)[event.key];
  if (!action || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  action(event);
});
document.addEventListener("click", (event) => {
  const selector = Object.keys(CLICKS).find((candidate) => event.target.closest(candidate));
  if (!selector || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  CLICKS[selector](event.target.closest(selector));
});
byId("search").addEventListener("input", onSearchInput);
byId("sort")?.addEventListener("change", () => {
  sortPlans();
  showPlan(listedPlans()[0]);
});
viewport.addEventListener("pointermove", (event) => {
  if (event.buttons === 1 && event.pointerType === "mouse") viewport.scrollBy(-event.movementX, -event.movementY);
});
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400), { x: event.clientX, y: event.clientY });
}, { passive: false });
viewport.addEventListener("scroll", paintWhatCameIntoView);
addEventListener("resize", paintWhatCameIntoView);
addEventListener("beforeprint", preparePrint);
addEventListener("hashchange", followAddress);

followAddress();
