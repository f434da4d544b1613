// Shows what a job gave.

const HEADINGS = {
  "plans.html": "The diagnosis",
  "comparison.html": "The comparison",
  "actions.txt": "What to do, the most useful first",
  "tune.sql": "The script. Read it, and try it on a test system first",
  "masked.txt": "Masked text. Read it before you send it",
};
const PAPER_WIDTH = 680;
const addresses = [];
const addressOf = (text, type) => URL.createObjectURL(new Blob([text], { type: `text/${type};charset=utf-8` }));

function copyOnClick(button, element) {
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(element);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 3000);
  });
}

function showMessages(messages) {
  byId("messages").replaceChildren();
  for (const text of messages) add(byId("messages"), "p", { textContent: text, className: `banner ${/(^| )note: /.test(text) ? "note" : "error"}` });
}

// Written, not loaded from its address: from disk that would be another origin, whose drops this page cannot hear.
// It waits for an empty page to load, since Chromium's Back cannot return to a frame's very first document.
async function showPage(frame, html) {
  await new Promise((loaded) => frame.addEventListener("load", loaded, { once: true }));
  const page = frame.contentDocument;
  page.open();
  page.write(html);
  page.close();
  takeDropsAndPastes(page);
  frame.contentWindow.addEventListener("beforeprint", () => measureForPaper(frame));
}

// A browser prints only what fits a frame. To learn the height, the frame's page is laid out as on paper for a moment.
function measureForPaper(frame) {
  const page = frame.contentDocument;
  const queries = [...page.styleSheets[0].cssRules].filter(({ media }) => media).map(({ media }) => [media, media.mediaText]);
  for (const [media, text] of queries) media.mediaText = text.replace(/\b(print|screen)\b/g, (type) => (type === "print" ? "screen" : "print"));
  frame.style.cssText = `width: ${PAPER_WIDTH}px`;
  const height = page.body.scrollHeight + 40;
  frame.style.cssText = `--paper-width: ${PAPER_WIDTH}px; --paper-height: ${height}px`;
  for (const [media, text] of queries) media.mediaText = text;
}

// Marks the indents, and the line breaks that only wrap a sentence, so that a narrow screen can wrap it anew.
function fillWithProse(block, text) {
  const isRow = (line) => /\S {2}/.test(line);
  const lines = text.split("\n");
  lines.forEach((line, at) => {
    const [, indent, rest, word] = line.match(/^( *)((\S*).*)/s);
    const above = lines[at - 1] ?? "";
    const isFull = above.length <= texts.width && above.length + 1 + word.length > texts.width;
    const isWrapped = word && isFull && !above.endsWith(";") && !isRow(above) && !isRow(line);
    if (at && !isWrapped) block.append("\n");
    add(block, "span", isWrapped ? { className: "wrapped", textContent: `\n${indent}` } : { className: "indent", textContent: indent });
    block.append(rest);
  });
  block.className = "prose";
}

function showOutput(name, text, isSample) {
  const isPage = name.endsWith(".html");
  const href = addressOf(text, isPage ? "html" : "plain");
  addresses.push(href);
  const section = add(byId("outputs"), "section");
  const bar = add(section, "div", { className: "bar" });
  add(bar, "h2", { textContent: isSample ? `Sample: ${HEADINGS[name]}` : HEADINGS[name] });
  if (isPage) {
    add(bar, "a", { href, target: "_blank", textContent: "Open in a tab", title: "For more room, or to print" });
  } else {
    const block = add(section, "pre", { tabIndex: 0 });
    if (name === "actions.txt") fillWithProse(block, text);
    else block.textContent = text;
    copyOnClick(add(bar, "button", { textContent: "Copy" }), block);
  }
  const download = isSample ? `sample-${name}` : name;
  add(bar, "a", { href, download, textContent: `Save ${download}` });
  if (isPage) showPage(add(section, "iframe", { title: HEADINGS[name], srcdoc: "" }), text);
}

function showResult({ outputs, messages }, isSample) {
  for (const address of addresses.splice(0)) URL.revokeObjectURL(address);
  byId("outputs").replaceChildren();
  showMessages(messages);
  for (const [name, text] of Object.entries(outputs)) showOutput(name, text, isSample);
}
