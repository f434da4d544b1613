// The list, and which of its entries is open. An entry is a plan, or the old and the new version of one.

const { drawings, entries, rankings } = JSON.parse(byId("data").textContent);
const planButtons = [...document.querySelectorAll("#plans button")];
const overviews = [...document.querySelectorAll(".overview")];
const leads = [...document.querySelectorAll(".lead")];
const stories = [...document.querySelectorAll(".change")];
const sorting = () => byId("sort")?.value || "given";
const viewsOf = ({ plans, marks }) => [...(marks ? ["both"] : []), ...Object.keys(plans)];
const openView = () => (state.view === "both" ? SIDE_BY_SIDE : DRAWN);

function markOpen(isOpen) {
  overviews[state.plan].hidden = leads[state.plan].hidden = !isOpen || state.view === "both";
  stories[state.entry]?.toggleAttribute("hidden", !isOpen);
  planButtons[state.entry]?.setAttribute("aria-current", isOpen);
  planButtons[state.entry]?.setAttribute("tabindex", isOpen ? 0 : -1);
}

function showEntry(position, wanted) {
  const entry = entries[position];
  const view = viewsOf(entry).includes(wanted) ? wanted : viewsOf(entry)[0];
  if (state.view !== "both") closeDrawing();
  markOpen(false);
  Object.assign(state, { entry: position, view, plan: entry.plans[view] ?? entry.plans.new, selected: null, finding: null });
  markOpen(true);
  document.body.dataset.view = view;
  byId("panes").hidden = view !== "both";
  for (const button of document.querySelectorAll("[data-view]:not(body)")) {
    button.disabled = !viewsOf(entry).includes(button.dataset.view);
    button.setAttribute("aria-pressed", button.dataset.view === view);
  }
  const { title, source } = overviews[state.plan].dataset;
  byId("title").textContent = view === "both" ? stories[position].dataset.title : title;
  byId("source").textContent = view === "both" ? byId("views").dataset.summary : source;
  drawDetails();
  search.matches = [];
  if (view === "both") openPanes(entry);
  else openDrawing();
  findMatches();
  openView().markMatches();
  byId("overviews").scrollTop = 0;
  showInList();
}

// The selection carries over from one view of a comparison to another.
function changeView(view) {
  const [from, side] = [state.selected, state.selected?.side ?? state.view];
  const id = view === "both" || view === side ? from?.id : from?.partner?.id;
  showEntry(state.entry, view);
  const node = openView().find(id, side);
  if (node) openView().select(node);
}

// Unlike scrollIntoView, this moves the list and leaves the page alone.
function showInList() {
  const [list, button] = [byId("plans"), planButtons[state.entry]];
  if (!list) return;
  const least = button.offsetTop + button.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, least));
}

// In the order of the list, which a search may have thinned.
const listedEntries = () => rankings[sorting()].filter((entry) => !planButtons[entry]?.hidden);

function stepPlan(step) {
  const listed = listedEntries();
  const next = listed[listed.indexOf(state.entry) + step];
  if (next === undefined) return;
  const inList = document.activeElement.matches("#plans button");
  showEntry(next);
  if (inList) planButtons[next].focus({ preventScroll: true });
  else openView().focus();
  announcePlan();
}

// Each place is a plan and one of its findings, or null. They come in the order of the list, round and round.
function showNextPlace(places) {
  const findings = new Map(places);
  const order = rankings[sorting()];
  const start = order.indexOf(state.entry) + (state.finding === findings.get(state.entry) ? 1 : 0);
  const next = [...order.slice(start), ...order].find((entry) => findings.has(entry));
  const button = document.activeElement;
  showEntry(next);
  if (findings.get(next) !== null) showFinding(findings.get(next));
  button.focus({ preventScroll: true });
  announcePlan();
}

function announcePlan() {
  byId("announcement").textContent = `Plan ${drawings[state.plan].number}: ${byId("title").textContent}`;
}

function sortPlans() {
  byId("plans")?.append(...rankings[sorting()].map((entry) => planButtons[entry]));
}
