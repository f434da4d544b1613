// Chooses the job and its inputs, and runs it whenever either changes.

const PLAN_HINT = "Paste the output of db2exfmt, db2expln or EXPLAIN below, or choose files or a folder.";
const HINTS = {
  show: PLAN_HINT,
  tune: `${PLAN_HINT} The capture script's folder gives the best advice.`,
  diff: "Put the plans from before the change in Old, and those from after it in New. Two folders from the capture script also compare run times.",
  share: PLAN_HINT,
};
// For each job, its old and its new input.
const SAMPLES = { show: [null, "plan"], tune: [null, "workload"], diff: ["workload", "tuned"], share: [null, "plan"] };

const chosenJob = () => document.querySelector("[name=job]:checked").value;
const boxes = { old: new Box(byId("old"), inputsChanged), new: new Box(byId("new"), inputsChanged) };
const boxesInUse = () => (chosenJob() === "diff" ? [boxes.old, boxes.new] : [boxes.new]);
const together = (inputs) => new Map(inputs.flatMap((files) => [...files]));
// The sample is shown in place of the boxes' plans, and never enters a box.
let [timer, isSample, isSwapped] = [0, false, false];

function oldAndNew() {
  if (isSample) return SAMPLES[chosenJob()].map((name) => (name ? [new Map(Object.entries(texts.samples[name]))] : []));
  if (chosenJob() !== "diff") return [[], chosenJob() === "show" ? boxes.new.latestFirst() : boxes.new.inputs()];
  const [before, after] = [boxes.old.inputs(), boxes.new.inputs()];
  const pair = (!before.length || !after.length) && pairAmong([...before, ...after]);
  if (!pair) return [before, after];
  if (isSwapped) pair.reverse();
  byId("assumed").textContent = `Taking ${nameOf(pair[0])} as the old and ${nameOf(pair[1])} as the new. If it is the other way round, press Swap.`;
  return pair.map((files) => [files]);
}

// What is shown goes at once, so that unmasked text is never taken for the masked.
function refresh() {
  const job = chosenJob();
  forgetRequests();
  clearTimeout(timer);
  showResult({ outputs: {}, messages: [] });
  byId("assumed").textContent = "";
  const [before, after] = oldAndNew();
  const isComplete = after.length > 0 && (job !== "diff" || before.length > 0);
  const hasFiles = !isSample && boxesInUse().some((box) => box.items.size);
  if (!Object.values(boxes).some((box) => box.items.size)) byId("encoding").value = "";
  document.body.dataset.job = job;
  document.body.classList.toggle("has-input", isComplete);
  byId("hint").textContent = isComplete ? "" : HINTS[job];
  byId("sample-note").hidden = !isSample;
  byId("swap").disabled = isSample;
  byId("for-encoding").hidden = !hasFiles;
  byId("for-parallel").hidden = job === "diff" || job === "share";
  showGuide(!isComplete);
  if (!isComplete) return;
  const request = {
    job,
    options: [byId("masking").value, byId("parallel").checked && "--expect=parallel"].filter(Boolean),
    files: together(after),
    oldFiles: together(before),
    encoding: hasFiles ? byId("encoding").value.trim() : "",
  };
  const done = (result) => {
    showResult(result, isSample);
    if (!Object.keys(result.outputs).length) showGuide(true);
  };
  timer = setTimeout(() => askPython(request, done), 150);
}

function inputsChanged() {
  [isSample, isSwapped] = [false, false];
  if (boxesInUse().every((box) => box.isEmpty)) resetOptions();
  refresh();
}

// No job inherits another's options.
function resetOptions() {
  const isSharing = chosenJob() === "share";
  byId("masking").options[0].disabled = isSharing;
  byId("masking").value = isSharing ? "--anonymize" : "";
  byId("parallel").checked = false;
  isSwapped = false;
}

function swap() {
  if (byId("assumed").textContent) {
    isSwapped = !isSwapped;
    return refresh();
  }
  const { old, new: recent } = boxes;
  [old.area.value, recent.area.value] = [recent.area.value, old.area.value];
  for (const part of ["items", "removed", "latest"]) [old[part], recent[part]] = [recent[part], old[part]];
  old.update();
  recent.update();
}

function showSample(isShown) {
  isSample = isShown;
  resetOptions();
  refresh();
}

// Anywhere on the page, and on the result in its frame. A file that misses its box must not take the page's place.
function takeDropsAndPastes(page) {
  const boxAt = (target) => (byId("old").contains(target) ? boxes.old : boxes.new);
  for (const type of ["dragenter", "dragover", "drop"]) {
    page.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") boxAt(event.target).take(droppedFiles(event.dataTransfer));
    });
  }
  page.addEventListener("paste", (event) => {
    if (!event.target.matches?.("input:is([type=text], [type=search])")) boxAt(event.target).paste(event);
  });
}

byId("choices").addEventListener("input", ({ target }) => {
  if (target.name === "job") resetOptions();
  refresh();
});
byId("swap").addEventListener("click", swap);
byId("sample").addEventListener("click", () => showSample(true));
byId("close-sample").addEventListener("click", () => showSample(false));
// One Back too many would lose what was pasted.
addEventListener("beforeunload", (event) => Object.values(boxes).some((box) => !box.isEmpty) && event.preventDefault());
takeDropsAndPastes(document);
refresh();
document.addEventListener("DOMContentLoaded", startPython);
