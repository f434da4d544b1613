// Chooses the job, and shows what comes of it.

const HEADINGS = {
  "plans.html": "The page of these plans",
  "comparison.html": "The comparison",
  "actions.txt": "What to do, the most useful first",
  "tune.sql": "The script. Read it, and try it on a test system first",
  "masked.txt": "Masked text. Read it before you send it",
};
const chosenJob = () => document.querySelector("[name=job]:checked").value;
const boxes = { old: new Box(byId("old"), refreshSoon), new: new Box(byId("new"), refreshSoon) };
const together = (inputs) => new Map(inputs.flatMap((files) => [...files]));
let [timer, addresses] = [0, []];

function showMessages(messages) {
  byId("messages").replaceChildren();
  for (const text of messages) add(byId("messages"), "p", { textContent: text, className: / note: /.test(text) ? "note" : "error" });
}

function showOutput(name, text) {
  const isPage = name.endsWith(".html");
  const href = URL.createObjectURL(new Blob([text], { type: `text/${isPage ? "html" : "plain"};charset=utf-8` }));
  addresses.push(href);
  const section = add(byId("outputs"), "section");
  const bar = add(section, "div", { className: "bar" });
  add(bar, "h2", { textContent: HEADINGS[name] });
  const shown = isPage ? add(section, "iframe", { src: href, title: HEADINGS[name] }) : add(section, "pre", { textContent: text, tabIndex: 0 });
  if (isPage) add(bar, "a", { href, target: "_blank", textContent: "Open in a tab, or to print" });
  else add(bar, "button", { textContent: "Copy" }).addEventListener("click", ({ target }) => {
    getSelection().selectAllChildren(shown);
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  add(bar, "a", { href, download: name, textContent: `Save ${name}` });
}

function showResult({ outputs, messages }) {
  for (const address of addresses.splice(0)) URL.revokeObjectURL(address);
  byId("outputs").replaceChildren();
  showMessages(messages);
  for (const [name, text] of Object.entries(outputs)) showOutput(name, text);
}

// Of two files or folders in one box, the old one is that whose name says so, or else the first.
let isSwapped = false;
const nameOf = (files) => [...files.keys()][0].split("/")[0];
const says = (words, files) => Number(new RegExp(`(^|[^a-z])(${words})($|[^a-z])`, "i").test(nameOf(files)));
const age = (files) => says("old|before|good|prev|previous", files) - says("new|after|bad", files);

function sidesToCompare() {
  const [before, after] = [boxes.old.inputs(), boxes.new.inputs()];
  const without = (names) => after.filter((files) => !names.test(nameOf(files)));
  // A .sql or .csv file is taken for a plan only where one is lacking.
  const likely = without(/\.(ddl|toml|sql|csv)$/i);
  const plans = likely.length < 2 ? without(/\.(ddl|toml)$|^(workload|tables|indexes)\.csv$/i) : likely;
  if (before.length || plans.length !== 2) return [before, after];
  plans.sort((a, b) => age(b) - age(a));
  if (isSwapped) plans.reverse();
  byId("assumed").textContent = `Taking ${nameOf(plans[0])} as the old and ${nameOf(plans[1])} as the new. If it is the other way round, press Swap.`;
  return plans.map((files) => [files]);
}

function refresh() {
  const job = chosenJob();
  const [before, after] = job === "diff" ? sidesToCompare() : [[], boxes.new.inputs()];
  const lacking = !after.length ? "Paste or drop a plan above." : job === "diff" && !before.length ? "Paste or drop the old plan too." : "";
  byId("hint").textContent = lacking;
  if (lacking) return;
  const encoding = byId("encoding").value.trim();
  const options = [
    byId("masking").value,
    byId("parallel").checked && job !== "diff" && "--expect=parallel",
    encoding && `--encoding=${encoding}`,
  ];
  askPython({ job, options: options.filter(Boolean), files: together(after), oldFiles: together(before) }, showResult);
}

// What is shown goes at once, so that unmasked text is never taken for the masked.
function refreshSoon() {
  document.body.dataset.job = chosenJob();
  // Masking stays on for the other jobs, until it is turned off.
  const masking = byId("masking");
  masking.options[0].disabled = chosenJob() === "share";
  if (chosenJob() === "share") masking.value ||= "--anonymize";
  byId("assumed").textContent = "";
  forgetRequests();
  showResult({ outputs: {}, messages: [] });
  clearTimeout(timer);
  timer = setTimeout(refresh, 150);
}

function swap() {
  const { old, new: recent } = boxes;
  if (byId("assumed").textContent) isSwapped = !isSwapped;
  else [old.items, recent.items, old.area.value, recent.area.value] = [recent.items, old.items, recent.area.value, old.area.value];
  old.update();
  recent.update();
}

byId("choices").addEventListener("change", refreshSoon);
byId("swap").addEventListener("click", swap);
byId("clear").addEventListener("click", () => {
  isSwapped = false;
  for (const box of Object.values(boxes)) box.clear();
});
// One Back too many would lose what was pasted.
addEventListener("beforeunload", (event) => Object.values(boxes).some((box) => box.area.value || box.items.size) && event.preventDefault());
byId("sample").addEventListener("click", () => {
  boxes.new.area.value = texts.sample;
  refreshSoon();
});
// A file that misses its box must not take the page's place.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") (byId("old").contains(event.target) ? boxes.old : boxes.new).drop(event.dataTransfer);
  });
}
document.addEventListener("DOMContentLoaded", () => {
  startPython();
  refreshSoon();
});
