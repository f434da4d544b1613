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
  skip: () => openView().focus(),
  "zoom-in": () => zoomBy(1.25),
  "zoom-out": () => zoomBy(1 / 1.25),
  "reset-zoom": showOpeningView,
  whole: () => zoomBy(wholeZoom() / state.zoom),
  expand: expandAll,
  theme: switchTheme,
  "open-map": () => showMap(true),
  "close-map": () => showMap(false),
  "next-change": () => stepChange(1),
  "previous-change": () => stepChange(-1),
};
const ZOOM_KEYS = { "+": BUTTONS["zoom-in"], "=": BUTTONS["zoom-in"], "-": BUTTONS["zoom-out"], 0: BUTTONS["reset-zoom"] };
const CHANGE_KEYS = { n: BUTTONS["next-change"], p: BUTTONS["previous-change"] };
const PAGE_KEYS = {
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
const rowKeys = (side) => ({
  ArrowDown: () => moveInPane(side, (rows, at) => rows[at + 1]),
  ArrowUp: () => moveInPane(side, (rows, at) => rows[at - 1]),
  Home: () => moveInPane(side, (rows) => rows[0]),
  End: () => moveInPane(side, (rows) => rows.at(-1)),
  ArrowLeft: () => crossTo("old"),
  ArrowRight: () => crossTo("new"),
});
const enterDrawing = () => openView().select(state.selected ?? (state.view === "both" ? panes.new[0] : state.current));
const ENTRY_KEYS = { ArrowUp: enterDrawing, ArrowDown: enterDrawing, ArrowLeft: enterDrawing, ArrowRight: enterDrawing };
const LIST_KEYS = { ArrowUp: PAGE_KEYS["["], ArrowDown: PAGE_KEYS["]"] };
const SEARCH_KEYS = { Enter: ({ shiftKey }) => search.text && goToMatch(shiftKey ? -1 : 1), Escape: endSearch };
const MAP_KEYS = { m: BUTTONS["close-map"], Escape: BUTTONS["close-map"] };

function keysAt(target) {
  if (trafficMap?.open) return MAP_KEYS;
  if (target === byId("search")) return SEARCH_KEYS;
  return {
    ...PAGE_KEYS,
    ...(trafficMap && { m: BUTTONS["open-map"] }),
    ...(state.view !== "both" && ZOOM_KEYS),
    ...(changeSummaries.length && CHANGE_KEYS),
    ...(target.matches("body, #viewport, header button, #views button") && ENTRY_KEYS),
    ...(target.matches(".box") && BOX_KEYS),
    ...(target.matches(".rows") && rowKeys(target.dataset.side)),
    ...(target.matches("#plans button") && LIST_KEYS),
  };
}

const visit = (hash) => goTo(new URLSearchParams(hash.slice(1)));

// A click is handled by the first selector that matches its target or an ancestor.
const CLICKS = {
  ...MAP_CLICKS,
  "#map a": ({ hash }) => {
    visit(hash);
    openView().focus();
    announcePlan();
  },
  "a[href^='#']": ({ hash }) => visit(hash),
  ".copy": copyCommand,
  ".command": () => {},
  ".locate": (button) => visit(button.closest(".finding").dataset.address),
  ".finding": ({ dataset }) => getSelection().isCollapsed && visit(dataset.address),
  ".close": closeDetails,
  ".step": (row) => selectRow(rowAt(row)),
  "[data-served]": ({ dataset }) => showNextServedPlan(JSON.parse(dataset.served)),
  "[data-plan]": ({ dataset }) => showEntry(Number(dataset.plan)),
  "button[data-view]": ({ dataset }) => changeView(dataset.view),
  "button[id]": ({ id }) => BUTTONS[id](),
};

document.addEventListener("keydown", (event) => {
  const action = keysAt(event.target)[event.key];
  // Alt and an arrow is the browser's Back. Ctrl and Alt together are how some keyboards type a bracket.
  if (!action || event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.length > 1)) return;
  event.preventDefault();
  action(event);
  updateHistory(event.repeat);
});
document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  const selector = Object.keys(CLICKS).find((candidate) => event.target.closest(candidate));
  if (selector) {
    event.preventDefault();
    CLICKS[selector](event.target.closest(selector));
  }
  updateHistory();
});
byId("panes").addEventListener("pointermove", (event) => event.pointerType === "touch" || pointAt(rowAt(event.target)));
byId("panes").addEventListener("pointerleave", () => pointAt(undefined));
byId("search").addEventListener("input", onSearchInput);
byId("sort")?.addEventListener("change", () => {
  sortPlans();
  showEntry(listedEntries()[0]);
  updateHistory();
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
addEventListener("resize", () => state.view === "both" || paintWhatCameIntoView());
addEventListener("beforeprint", preparePrint);
addEventListener("afterprint", fitRunTimeBanner);
SMALL_SCREEN.addEventListener("change", fitRunTimeBanner);
addEventListener("hashchange", followAddress);

fitRunTimeBanner();
followAddress();
