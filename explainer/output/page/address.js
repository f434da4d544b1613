// The address names the open plan, view, finding and operator, so that it can be sent and Back can return to it.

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

let remembered = null;

// One step of the history for each thing that the reader does.
function remember(replaces) {
  if (currentAddress() === remembered) return;
  remembered = currentAddress();
  byId("lost").hidden = true;
  // Browsers limit how often the history may change, and a held arrow key would pass the limit.
  try {
    history[replaces ? "replaceState" : "pushState"](null, "", location.href.replace(/#.*|$/s, remembered));
  } catch {}
}

function sortAs(order) {
  const isOffered = [...(byId("sort")?.options ?? [])].some(({ value }) => value === order);
  if (byId("sort")) byId("sort").value = isOffered ? order : "given";
  sortPlans();
}

// Returns what the address names and the page lacks.
function goTo(address) {
  showMap(address.has("map"));
  const [key, finding, id] = ["plan", "finding", "operator"].map((name) => address.get(name));
  const position = entries.findIndex((entry) => entry.key === key);
  const view = address.get("view") ?? viewsOf(entries[Math.max(0, position)])[0];
  if (position < 0 || position !== state.entry || view !== state.view) showEntry(Math.max(0, position), view);
  if (position < 0) return key === null ? "" : `This page has no plan "${key}", which the address names. Its first plan is shown instead.`;
  const node = openView().find(Number(id ?? NaN), address.get("side"));
  const hasFinding = state.view !== "both" && drawings[state.plan].findings[finding - 1];
  if (hasFinding) showFinding(finding - 1, node);
  else if (state.finding !== null || state.selected) closeDetails();
  if (node && !hasFinding) openView().select(node);
  if (id !== null && !node) return `This plan has no operator ${id}, which the address names.`;
  return finding !== null && !hasFinding ? `This plan has no finding ${finding}, which the address names.` : "";
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  sortAs(address.get("sort"));
  const lacking = goTo(address);
  if (lacking) remembered = currentAddress();
  else remember(true);
  Object.assign(byId("lost"), { textContent: lacking, hidden: !lacking });
  showInList();
}
