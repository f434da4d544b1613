// Searching the open plan's operators, and the statements and operators of the others.

const search = { text: "", matches: [], opened: new Set() };
const plain = (text) => text.toLowerCase().replace(/\s+/g, " ").trim();

// What an operator is comes before what it mentions.
function searchTexts(operator, id, tags = []) {
  const { name, objects, detail, what, conditions, remote, particulars } = operator;
  return [[`${name} ${id}`, ...objects], [detail, what, ...tags], [...conditions, remote], particulars.flat()].map((texts) => plain(texts.join(" | ")));
}

function rankOf(node) {
  if (node.repeat) return -1;
  const { operator, id } = node;
  const names = [`${id}`, `${operator.name} ${id}`, ...operator.objects.flatMap((name) => [name, name.split(".").at(-1)])];
  if (names.some((name) => plain(name) === search.text)) return 0;
  node.texts ??= searchTexts(operator, id, node.findings.map(({ tag }) => tag));
  return node.texts.findIndex((text) => text.includes(search.text)) + 1 || -1;
}

const statementOf = (plan) => plain(overviews[plan].querySelector(".statement")?.textContent ?? "");

function planMatches(plan) {
  const drawing = drawings[plan];
  drawing.text ??= [
    statementOf(plan),
    plain(overviews[plan].dataset.source),
    ...drawing.findings.map(({ tag }) => tag),
    ...Object.entries(drawing.operators).flatMap(([id, operator]) => searchTexts(operator, id)),
  ].join("\n");
  return drawing.text.includes(search.text);
}

function findMatches() {
  const text = (search.text = plain(byId("search").value));
  const ranked = text ? openView().nodes().map((node) => [rankOf(node), node]).filter(([rank]) => rank >= 0) : [];
  search.matches = ranked.sort(([a], [b]) => a - b).map(([, node]) => node);
  const entryMatches = (at) => at === state.entry || Object.values(entries[at].plans).some(planMatches);
  planButtons.forEach((button, at) => (button.hidden = Boolean(text) && !entryMatches(at)));
  const others = listedEntries().length - 1;
  const here = search.matches.length || !statementOf(state.plan).includes(text) ? `${search.matches.length} found` : "in the statement";
  const elsewhere = `in ${others} other plan${others > 1 ? "s" : ""}`;
  byId("matches").textContent = text && (!others ? here : here === "0 found" ? `only ${elsewhere}` : `${here}, and ${elsewhere}`);
}

// What was expanded to show a match collapses again, unless it holds the selected operator.
function collapseAgain() {
  const needed = new Set(ancestors(state.selected));
  const done = [...search.opened].filter((node) => !needed.has(node));
  for (const node of done) {
    node.collapsed = true;
    search.opened.delete(node);
  }
  if (done.length) redraw();
}

function onSearchInput() {
  findMatches();
  openView().markMatches();
  if (search.matches.length) openView().bringIntoView(search.matches[0]);
}

// Past the last match of one plan comes the first of the next.
function goToMatch(step) {
  const at = search.matches.indexOf(state.selected);
  let node = at < 0 ? search.matches.at(Math.min(step, 0)) : search.matches[at + step];
  if (!node) {
    const listed = listedEntries();
    const next = listed.at((listed.indexOf(state.entry) + step) % listed.length);
    if (next !== state.entry) showEntry(next);
    node = search.matches.at(Math.min(step, 0));
  }
  if (!node) return;
  if (state.view === "both") return selectRow(node, false);
  for (const above of reveal([node])) search.opened.add(above);
  select(node, false);
  collapseAgain();
  bringIntoView(node);
}

function endSearch() {
  byId("search").value = "";
  collapseAgain();
  search.opened.clear();
  onSearchInput();
  showInList();
  if (state.view !== "both") bringIntoView(state.current);
  openView().focus();
}
