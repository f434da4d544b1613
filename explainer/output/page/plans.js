// The list, and which of its entries is open. An entry is a plan, or the old and the new version of one.

const { drawings, entries, rankings } = JSON.parse(byId("data").textContent);
const planButtons = [...document.querySelectorAll("#plans button")];
const overviews = [...document.querySelectorAll(".overview")];
const leads = [...document.querySelectorAll(".lead")];
const changeSummaries = [...document.querySelectorAll(".change")];
const PAGE_TITLE = document.title;
const SMALL_SCREEN = matchMedia("screen and (max-width: 900px), screen and (max-height: 640px)");
const runTimeDetails = document.querySelector("#clock details");
const sorting = () => byId("sort")?.value || "given";
const viewsOf = ({ plans, marks }) => [...(marks ? ["both"] : []), ...Object.keys(plans)];
const openView = () => (state.view === "both" ? SIDE_BY_SIDE_VIEW : DRAWING_VIEW);

function markOpen(isOpen) {
  overviews[state.plan].hidden = leads[state.plan].hidden = !isOpen || state.view === "both";
  changeSummaries[state.entry]?.toggleAttribute("hidden", !isOpen);
  planButtons[state.entry]?.setAttribute("aria-current", isOpen);
  planButtons[state.entry]?.setAttribute("tabindex", isOpen ? 0 : -1);
}

function showEntry(position, wanted) {
  const entry = entries[position];
  const view = viewsOf(entry).includes(wanted) ? wanted : viewsOf(entry)[0];
  if (state.view !== "both") closeDrawing();
  markOpen(false);
  Object.assign(state, { entry: position, view, plan: entry.plans[view] ?? entry.plans.new, selected: null, finding: null, unmatched: null });
  markOpen(true);
  document.body.dataset.view = view;
  byId("panes").hidden = view !== "both";
  for (const button of document.querySelectorAll("[data-view]:not(body)")) {
    button.disabled = !viewsOf(entry).includes(button.dataset.view);
    button.setAttribute("aria-pressed", button.dataset.view === view);
  }
  const { title, source } = overviews[state.plan].dataset;
  byId("title").textContent = view === "both" ? changeSummaries[position].dataset.title : title;
  byId("source").textContent = view === "both" ? byId("views").dataset.summary : source;
  document.title = [planButtons[position]?.querySelector(".file").textContent, entry.marks && view !== "both" && `${view} plan`, PAGE_TITLE].filter(Boolean).join(" \u00b7 ");
  drawDetails();
  search.matches = [];
  if (view === "both") openPanes(entry);
  else openDrawing();
  findMatches();
  openView().markMatches();
  byId("overviews").scrollTop = 0;
  showInList();
}

// The selected operator's id in each of the two plans. It has none in a plan that lacks it.
function selectedIds() {
  const { selected, view, entry } = state;
  if (!selected) return state.unmatched;
  const side = selected.side ?? view;
  const at = selected.at ?? state.nodes.indexOf(selected);
  return { side, [side]: selected.id, [otherSide(side)]: entries[entry].marks && partnerId(entries[entry], side, at) };
}

// The selection carries over from one view of a comparison to another. An operator that only one plan has is selected
// again on returning to that plan.
function changeView(view) {
  const ids = selectedIds();
  showEntry(state.entry, view);
  if (!ids) return;
  const side = view === "both" ? ids.side : view;
  const node = openView().find(ids[side], side);
  if (node) openView().select(node);
  else state.unmatched = ids;
}

// Unlike scrollIntoView, this moves the list and leaves the page alone.
function showInList() {
  const [list, button] = [byId("plans"), planButtons[state.entry]];
  if (!list) return;
  const lowestInView = button.offsetTop + button.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, lowestInView));
}

// In the order of the list, without the entries that a search hides.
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

// `served` pairs each plan that an action helps with its finding, or null. After the last in the list comes the first again.
function showNextServedPlan(served) {
  const findings = new Map(served);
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
  byId("plans")?.setAttribute("data-sort", sorting());
}

// On screen and on paper, the list says when a search hides some of it.
function labelList() {
  if (!byId("plans")) return;
  const [listed, all] = [listedEntries().length, entries.length].map((count) => count.toLocaleString("en"));
  byId("plan-count").textContent = listed === all ? countOf(entries.length, "plan") : `${listed} of ${all} plans`;
  const which = listed === all ? "All the plans" : `${listed} of ${all} plans, filtered by the search for "${search.text}"`;
  byId("list-heading")?.replaceChildren(`${which}. Only the open plan is printed in full.`);
}

// On a small screen the banner shows only its verdict until it is opened.
function fitRunTimeBanner() {
  runTimeDetails?.toggleAttribute("open", !SMALL_SCREEN.matches);
}
