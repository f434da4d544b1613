"use strict";
// The worker that runs Python. It does one job at a time, and of those that wait only the last.

const byId = (id) => document.getElementById(id);
const texts = JSON.parse(byId("texts").textContent);
const python = { worker: null, isReady: false, running: null, waiting: null, watch: 0 };

function showProgress(text, done) {
  byId("status").textContent = text;
  byId("progress").hidden = !text;
  if (done === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = done;
}

// It has a place of its own, so that it stays when the other messages go.
function showFailure(text) {
  clearTimeout(python.watch);
  Object.assign(byId("failure"), { textContent: text, hidden: !text });
}

function failToStart(reason) {
  showProgress("");
  showFailure(`The page could not start, so it cannot read plans (${reason}). Open it in a recent Chrome, Edge or Firefox, with WebAssembly allowed.`);
}

function startPython() {
  if (!byId("end-of-file")) {
    showProgress("");
    return showFailure("The page could not start, because this file is cut short. Download or copy it again.");
  }
  const parts = [...document.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part.textContent]);
  // A browser that runs out of memory may end the worker without a word.
  const slow = "The page has not started after a minute. If nothing happens, close other tabs and load it again, or try another browser.";
  python.watch = setTimeout(() => showFailure(slow), 60_000);
  try {
    // Chromium starts no module worker from a blob in a page that was opened from disk.
    python.worker = new Worker(`data:text/javascript,${encodeURIComponent(texts.worker)}`, { type: "module" });
  } catch (error) {
    return failToStart(error.message);
  }
  python.worker.onmessage = ({ data }) => hear(data);
  python.worker.onerror = ({ message }) => hear({ failure: message || "the browser refused to start a worker" });
  python.worker.postMessage({ parts });
}

function hear({ stage, done, result, failure }) {
  if (stage) return showProgress(`${stage}\u2026`, done);
  const finished = python.running;
  if (failure) python.worker.terminate();
  if (failure && !finished) return failToStart(failure);
  showFailure("");
  Object.assign(python, { isReady: !failure, running: null });
  if (finished && !python.waiting) finished.done(result ?? { outputs: {}, messages: [`Nothing was read, since the page failed on this input: ${failure}`] });
  if (failure) startPython();
  else runNext();
}

function runNext() {
  if (!python.isReady || python.running) return;
  [python.running, python.waiting] = [python.waiting, null];
  showProgress(python.running ? "Reading\u2026" : "");
  if (python.running) python.worker.postMessage(python.running.request);
}

function askPython(request, done) {
  python.waiting = { request, done };
  runNext();
}

function forgetRequests() {
  python.waiting = null;
  if (python.running) python.running.done = () => {};
}
