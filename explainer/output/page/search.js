// Searching the operators, statements, findings and commands of all the plans.

const search = { text: "", matches: [], actions: [], shownAction: null, opened: new Set() };
const normalized = (text) => text.toLowerCase().replace(/\s+/g, " ").trim();
const textIn = (element, selector) => normalized([...(element?.querySelectorAll(selector) ?? [])].map((part) => part.textContent).join(" | "));
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// In order of rank: a match in an operator's name or table comes before one in its predicates or arguments.
function searchTexts(operator, id, tags = []) {
  const { name, objects, detail, what, conditions, remote, particulars } = operator;
  return [[`${name} ${id}`, ...objects], [detail, what, ...tags], [...conditions, remote], particulars.flat()].map((texts) => normalized(texts.join(" | ")));
}

function rankOf(node) {
  if (node.repeat) return -1;
  const { operator, id } = node;
  const names = [`${id}`, `${operator.name} ${id}`, ...operator.objects.flatMap((name) => [name, name.split(".").at(-1)])];
  if (names.some((name) => normalized(name) === search.text)) return 0;
  node.texts ??= [
    ...searchTexts(operator, id, node.findings.map(({ tag }) => tag)),
    ...node.findings.map(({ position }) => textIn(findingCard(node.plan ?? state.plan, position), "p, code")),
  ];
  return node.texts.findIndex((text) => text.includes(search.text)) + 1 || -1;
}

const statementOf = (plan) => normalized(overviews[plan].querySelector(".statement")?.textContent ?? "");
const findingsOf = (plan) => textIn(overviews[plan], ".finding :is(.locate, p, code), .unmade li");
const changeSummaryOf = (entry) => textIn(changeSummaries[entry], "li, p");

function planMatches(plan) {
  const drawing = drawings[plan];
  drawing.text ??= [
    statementOf(plan),
    normalized(overviews[plan].dataset.source),
    findingsOf(plan),
    ...Object.entries(drawing.operators).flatMap(([id, operator]) => searchTexts(operator, id)),
  ].join("\n");
  return drawing.text.includes(search.text);
}

function findMatches() {
  const text = (search.text = normalized(byId("search").value));
  const ranked = text ? openView().nodes().map((node) => [rankOf(node), node]).filter(([rank]) => rank >= 0) : [];
  search.matches = ranked.sort(([a], [b]) => a - b).map(([, node]) => node);
  const entryMatches = (at) => at === state.entry || Object.values(entries[at].plans).some(planMatches) || changeSummaryOf(at).includes(text);
  planButtons.forEach((button, at) => (button.hidden = Boolean(text) && !entryMatches(at)));
  const findingCards = [overviews[state.plan], byId("operator")].flatMap((part) => [...part.querySelectorAll(".finding")]);
  markCards(findingCards, (card) => textIn(card, ".locate, p, code"));
  search.actions = markCards(document.querySelectorAll(".action"), (card) => textIn(card, ".command code"));
  byId("matches").textContent = text && describeMatches();
  labelList();
}

// Returns the cards that match.
function markCards(cards, textOf) {
  return [...cards].filter((card) => card.classList.toggle("match", Boolean(search.text) && textOf(card).includes(search.text)));
}

// "2 found, and in 3 other plans and 1 action"
function describeMatches() {
  const openPlans = state.view === "both" ? Object.values(entries[state.entry].plans) : [state.plan];
  const isIn = (textOf) => openPlans.some((plan) => textOf(plan).includes(search.text));
  const here =
    (search.matches.length && `${search.matches.length} found`) ||
    (isIn(statementOf) && "in the statement") ||
    (isIn(findingsOf) && "in a finding") ||
    (changeSummaryOf(state.entry).includes(search.text) && "in the summary");
  const counts = [[listedEntries().length - 1, "other plan"], [search.actions.length, "action"]];
  const elsewhere = counts.filter(([count]) => count).map(([count, noun]) => countOf(count, noun)).join(" and ");
  if (!elsewhere) return here || "0 found";
  return here ? `${here}, and in ${elsewhere}` : `only in ${elsewhere}`;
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
  if (!node) return showMatchingAction(step);
  if (state.view === "both") return selectRow(node, false);
  for (const above of reveal([node])) search.opened.add(above);
  select(node, false);
  collapseAgain();
  bringIntoView(node);
  const card = node.findings.map(({ position }) => findingCard(state.plan, position)).find((each) => each.matches(".match"));
  if (card) keepInPanel(card);
}

function showMatchingAction(step) {
  const { actions, shownAction } = search;
  if (!actions.length) return;
  const at = actions.indexOf(shownAction);
  search.shownAction = actions.at(at < 0 ? Math.min(step, 0) : (at + step) % actions.length);
  byId("actions").open = true;
  search.shownAction.querySelector(".command").scrollIntoView({ block: "center" });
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
