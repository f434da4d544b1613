// The list of plans, and the address that remembers which one is open.

const { drawings, rankings } = JSON.parse(byId("data").textContent);
const planButtons = [...document.querySelectorAll("#plans button")];
const overviews = [...document.querySelectorAll(".overview")];
const leads = [...document.querySelectorAll(".lead")];
const sorting = () => byId("sort")?.value || "given";

function showPlan(position) {
  drawings[state.plan].collapsed = state.nodes.map((node) => node.collapsed || search.opened.has(node));
  search.opened.clear();
  for (const [plan, isOpen] of [[state.plan, false], [position, true]]) {
    overviews[plan].hidden = leads[plan].hidden = !isOpen;
    planButtons[plan]?.setAttribute("aria-current", isOpen);
    planButtons[plan]?.setAttribute("tabindex", isOpen ? 0 : -1);
  }
  const nodes = buildNodes(drawings[position]);
  drawings[position].collapsed?.forEach((collapsed, index) => (nodes[index].collapsed = collapsed));
  CARD.width = cardWidth(nodes);
  const originals = new Map(nodes.filter((node) => !node.repeat).map((node) => [node.id, node]));
  Object.assign(state, { plan: position, nodes, byId: originals, selected: null, finding: null, zoom: 1 });
  state.current = startingNode();
  byId("title").textContent = overviews[position].dataset.title;
  byId("source").textContent = overviews[position].dataset.source;
  drawDetails(null);
  findMatches();
  redraw();
  showOpeningView();
  byId("overviews").scrollTop = 0;
  showInList();
  remember();
}

// Unlike scrollIntoView, this moves the list and leaves the page alone.
function showInList() {
  const [list, button] = [byId("plans"), planButtons[state.plan]];
  if (!list) return;
  const least = button.offsetTop + button.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, least));
}

// In the order of the list, which a search may have thinned.
const listedPlans = () => rankings[sorting()].filter((plan) => !planButtons[plan]?.hidden);

function stepPlan(step) {
  const plans = listedPlans();
  const next = plans[plans.indexOf(state.plan) + step];
  if (next === undefined) return;
  const inList = document.activeElement.matches("#plans button");
  showPlan(next);
  if (inList) planButtons[next].focus({ preventScroll: true });
  else focusDrawing();
  announcePlan();
}

// Each place is a plan and one of its findings. They come in the order of the list, round and round.
function showNextPlace(places) {
  const findings = new Map(places);
  const order = rankings[sorting()];
  const start = order.indexOf(state.plan) + (state.finding === findings.get(state.plan) ? 1 : 0);
  const next = [...order.slice(start), ...order].find((plan) => findings.has(plan));
  const button = document.activeElement;
  showPlan(next);
  showFinding(findings.get(next));
  button.focus({ preventScroll: true });
  announcePlan();
}

function announcePlan() {
  byId("announcement").textContent = `Plan ${drawings[state.plan].number}: ${byId("title").textContent}`;
}

function sortPlans() {
  byId("plans")?.append(...rankings[sorting()].map((plan) => planButtons[plan]));
}

function remember() {
  const address = new URLSearchParams({ plan: drawings[state.plan].number });
  if (state.selected) address.set("operator", state.selected.id);
  if (sorting() !== "given") address.set("sort", sorting());
  // Browsers limit how often the history may change, and a held arrow key would pass the limit.
  if (address.toString() !== location.hash.slice(1)) {
    try {
      history.replaceState(null, "", `#${address}`);
    } catch {}
  }
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (byId("sort")) byId("sort").value = Object.hasOwn(rankings, address.get("sort")) ? address.get("sort") : "given";
  sortPlans();
  showPlan(Math.max(0, drawings.findIndex(({ number }) => `${number}` === address.get("plan"))));
  const node = state.byId.get(Number.parseInt(address.get("operator")));
  if (node) select(node);
}
