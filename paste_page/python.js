"use strict";
// The worker that runs Python. It does one job at a time, and of those that wait only the last.

const byId = (id) => document.getElementById(id);
const texts = JSON.parse(byId("texts").textContent);
const python = { worker: null, isReady: false, running: null, waiting: null };

function showProgress(text, done) {
  byId("status").textContent = text;
  byId("progress").hidden = !text;
  if (done === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = done;
}

function startPython() {
  const parts = [...document.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part.textContent]);
  // Chromium starts no module worker from a blob in a page that was opened from disk.
  python.worker = new Worker(`data:text/javascript,${encodeURIComponent(texts.worker)}`, { type: "module" });
  python.worker.onmessage = ({ data }) => hear(data);
  python.worker.onerror = ({ message }) => hear({ failure: message ?? "it refused to start a worker" });
  python.worker.postMessage({ parts });
}

function hear({ stage, done, result, failure }) {
  if (stage) return showProgress(`${stage}\u2026`, done);
  const finished = python.running;
  if (failure && !finished) {
    showProgress("");
    return showMessages([`This browser cannot run the page (${failure}). It needs a recent Chrome, Edge or Firefox.`]);
  }
  Object.assign(python, { isReady: !failure, running: null });
  if (finished && !python.waiting) finished.done(result ?? { outputs: {}, messages: [`Nothing was read, since Python stopped: ${failure}`] });
  if (!failure) return runNext();
  python.worker.terminate();
  startPython();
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
