// "How to get a plan": its commands and the capture script, for the database that the user names.

const commands = new Map([...document.querySelectorAll(".commands pre")].map((block) => [block, block.textContent]));

function nameDatabase() {
  const { value, validity } = byId("database");
  const name = (validity.valid && value) || "MYDB";
  const forShell = /[#$]/.test(name) ? `'${name}'` : name;
  for (const [block, text] of commands) block.textContent = text.replaceAll("MYDB", () => forShell);
  const link = byId("save-capture");
  URL.revokeObjectURL(link.href);
  link.href = addressOf(link.parentElement.querySelector("pre").textContent, "x-shellscript");
}

function showGuide(isShown) {
  byId("guide").hidden = !isShown;
  byId("show-guide").ariaExpanded = isShown;
}

for (const block of commands.keys()) copyOnClick(block.nextElementSibling, block);
byId("database").addEventListener("input", nameDatabase);
byId("show-guide").addEventListener("click", () => {
  showGuide(byId("guide").hidden || !byId("outputs").childElementCount);
  byId("guide").scrollIntoView();
});
nameDatabase();
