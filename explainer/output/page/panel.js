// The details of the selected operator, and the button that copies a command.

const CELL_NAMES = { READS: "Rows read", ROWS: "Estimated rows", ACTUAL: "Actual rows", CPU: "CPU time", SHARE: "Share of the cost" };
const capitalized = (heading) => heading[0] + heading.slice(1).toLowerCase();
const FOR_ALL_RUNS = { READS: true, "OWN COST": true, SHARE: true, ROWS: false, ACTUAL: false, "TOTAL COST": false };
const findingCard = (plan, position) => overviews[plan].querySelector(`[data-finding="${position}"]`);

function addPairs(panel, pairs) {
  const list = add(panel, "dl");
  for (const [name, value] of pairs) {
    add(list, "dt", {}, name);
    add(list, "dd", {}, value);
  }
}

function cellName(name, { RUNS }) {
  const scope = RUNS && name in FOR_ALL_RUNS ? (FOR_ALL_RUNS[name] ? ", all runs" : ", one run") : "";
  return (CELL_NAMES[name] ?? capitalized(name)) + scope;
}

// Shows the details of one operator, or of its old and new version. With no argument, closes them.
function drawDetails(...nodes) {
  const panel = byId("operator");
  panel.replaceChildren();
  panel.hidden = !nodes.length;
  if (!nodes.length) return;
  add(add(panel, "div", { class: "close-bar" }), "button", { class: "close" }, "Close");
  const descriptions = add(panel, "div", { class: "descriptions" });
  for (const node of nodes) describe(add(descriptions, "div"), node);
  panel.scrollTop = 0;
}

function describe(panel, node) {
  const { operator } = node;
  const heading = add(panel, "div", { class: "heading" });
  add(heading, "h2", {}, `${node.side ? `${capitalized(node.side.toUpperCase())}: ` : ""}${operator.name} ${node.id}`);
  add(panel, "p", { class: "quiet" }, `${operator.what}, line ${operator.line}`);
  for (const text of [operator.detail, operator.nodeMap]) if (text) add(panel, "p", {}, text);
  if (operator.conditions.length) {
    const list = add(panel, "ul", { "aria-label": "Keys and predicates" });
    for (const text of operator.conditions) add(list, "li", {}, text);
  }
  addPairs(panel, Object.entries(operator.cells).map(([name, value]) => [cellName(name, operator.cells), value]));
  for (const { position } of node.findings) panel.append(findingCard(node.plan ?? state.plan, position).cloneNode(true));
  if (operator.particulars.length) {
    add(panel, "h3", {}, "From the EXPLAIN output");
    addPairs(panel, operator.particulars);
  }
}

// The details take half the panel, and must not cover what was just clicked.
function keepInPanel(card) {
  const [inner, outer] = [card, byId("overviews")].map((element) => element.getBoundingClientRect());
  byId("overviews").scrollTop += Math.min(inner.top - outer.top - 8, Math.max(0, inner.bottom - outer.bottom + 8));
}

// navigator.clipboard is missing where a ticket system serves the page over plain http.
function copyCommand(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  const copied = document.execCommand("copy");
  if (copied) getSelection().removeAllRanges();
  button.textContent = byId("announcement").textContent = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => {
    button.textContent = "Copy";
    byId("announcement").textContent = "";
  }, 2000);
}
