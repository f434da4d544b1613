// The address (the URL's fragment) holds the open plan, view, finding and operator, so that links and Back work.

function currentAddress() {
  const entry = entries[state.entry];
  const address = new URLSearchParams({ plan: entry.key });
  if (state.view !== viewsOf(entry)[0]) address.set("view", state.view);
  if (state.finding !== null) address.set("finding", state.finding + 1);
  if (state.selected?.side) address.set("side", state.selected.side);
  if (state.selected) address.set("operator", state.selected.id);
  if (sorting() !== "given") address.set("sort", sorting());
  if (trafficMap?.open) address.set("map", "open");
  return `#${address}`;
}

let lastAddress = null;

// Adds an entry to the browser's history for each thing that the user does.
function updateHistory(replaces) {
  if (currentAddress() === lastAddress) return;
  lastAddress = currentAddress();
  byId("broken-link").hidden = true;
  // Browsers limit how often the history may change, and a held arrow key would pass the limit.
  try {
    history[replaces ? "replaceState" : "pushState"](null, "", location.href.replace(/#.*|$/s, lastAddress));
  } catch {}
}

function sortAs(order) {
  const isOffered = [...(byId("sort")?.options ?? [])].some(({ value }) => value === order);
  if (byId("sort")) byId("sort").value = isOffered ? order : "given";
  sortPlans();
}

// Returns a message if the address points to something that is not on the page.
function goTo(address) {
  showMap(address.has("map"));
  const [key, finding, id] = ["plan", "finding", "operator"].map((name) => address.get(name));
  const position = entries.findIndex((entry) => entry.key === key);
  const view = address.get("view") ?? viewsOf(entries[Math.max(0, position)])[0];
  if (position < 0 || position !== state.entry || view !== state.view) showEntry(Math.max(0, position), view);
  if (position < 0) return key === null ? "" : `The link points to plan "${key}", which is not on this page. The first plan is shown instead.`;
  const node = openView().find(Number(id ?? NaN), address.get("side"));
  const hasFinding = state.view !== "both" && drawings[state.plan].findings[finding - 1];
  if (hasFinding) showFinding(finding - 1, node);
  else if (state.finding !== null || state.selected) closeDetails();
  if (node && !hasFinding) openView().select(node);
  if (id !== null && !node) return `The link points to operator ${id}, which is not in this plan.`;
  return finding !== null && !hasFinding ? `The link points to finding ${finding}, which this plan does not have.` : "";
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  sortAs(address.get("sort"));
  const problem = goTo(address);
  if (problem) lastAddress = currentAddress();
  else updateHistory(true);
  Object.assign(byId("broken-link"), { textContent: problem, hidden: !problem });
  showInList();
}
