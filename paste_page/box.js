// A box that takes plans: as text, as files or as a folder. Names and text only ever enter the page through textContent.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Box {
  // By the name of a file or a folder, what it holds: each [the rest of its path, its bytes].
  items = new Map();
  // What Clear or a paste took out, the latest last. Each is { text, items, said }.
  removed = [];
  // The names of the items that came last, unless text came after them.
  latest = [];

  constructor(element, changed) {
    Object.assign(this, { element, changed, area: element.querySelector("textarea") });
    this.area.addEventListener("input", () => this.textChanged());
    element.querySelector(".clear").addEventListener("click", () => this.clear());
    element.querySelector(".removed button").addEventListener("click", () => this.putBack());
    for (const picker of element.querySelectorAll("input")) {
      picker.previousElementSibling.addEventListener("click", () => picker.click());
      picker.addEventListener("change", async () => {
        await this.take(chosenFiles(picker));
        picker.value = "";
      });
    }
  }

  get isEmpty() {
    return !this.area.value && !this.items.size;
  }

  async take(files) {
    const taken = new Map();
    try {
      for (const [path, file] of (await files).sort(([a], [b]) => (a < b ? -1 : 1))) {
        const [top] = path.split("/");
        if (!taken.has(top)) taken.set(top, []);
        taken.get(top).push([path.slice(top.length), new Uint8Array(await file.arrayBuffer())]);
      }
    } catch (error) {
      return showMessages([`Nothing was added, since the browser could not read it (${error.name}). Try "Choose files" or "Choose a folder".`]);
    }
    if (!taken.size) return showMessages(["Nothing was added, since the folder is empty or has only hidden files."]);
    this.addItems(taken);
    this.update();
  }

  addItems(items) {
    this.latest = [];
    for (const [name, files] of items) {
      this.latest.push(freeName(name, this.items));
      this.items.set(this.latest.at(-1), files);
    }
  }

  // The box shows two lines, so a second plan would land unseen in the first. It takes the first one's place.
  paste(event) {
    const { value, selectionStart, selectionEnd } = this.area;
    const text = event.clipboardData.getData("text/plain");
    // A click leaves the caret anywhere, so only a word counts as an edit there: a statement or an error does not.
    const isEdit = event.target === this.area && !/\s/.test(text) && selectionStart < value.trimEnd().length;
    const isOverPart = event.target === this.area && selectionStart < selectionEnd && selectionEnd - selectionStart < value.length;
    if (!text.trim() || isEdit || isOverPart) return;
    event.preventDefault();
    if (value.trim()) this.removed.push({ text: value, items: [], said: "This paste replaced the earlier text." });
    this.area.value = text;
    this.textChanged();
  }

  textChanged() {
    this.latest = [];
    this.update();
  }

  clear() {
    this.removed.push({ text: this.area.value, items: this.items, said: "The earlier input was cleared." });
    [this.area.value, this.items] = ["", new Map()];
    this.update();
  }

  // Beside what the box has now, so that this loses nothing either.
  putBack() {
    const { text, items } = this.removed.pop();
    const between = text && this.area.value && !text.endsWith("\n") ? "\n" : "";
    this.area.value = text + between + this.area.value;
    this.addItems(items);
    this.update();
  }

  update() {
    const find = (selector) => this.element.querySelector(selector);
    find("ul").replaceChildren();
    for (const [name, files] of this.items) {
      const count = files.length === 1 ? "1 file" : `${files.length} files`;
      const item = add(find("ul"), "li", { textContent: files[0][0] ? `${name}/ (${count})` : name });
      add(item, "button", { textContent: "\u00d7", ariaLabel: `Remove ${name}` }).addEventListener("click", () => {
        this.items.delete(name);
        this.update();
      });
    }
    const last = this.removed.at(-1);
    find(".removed").hidden = !last;
    find(".removed span").textContent = last?.said;
    find(".removed button").textContent = this.isEmpty ? "Undo" : "Keep both";
    find(".clear").disabled = this.isEmpty;
    this.changed();
  }

  // The pasted text first. Each is a Map of paths to the bytes of a file, or to that text.
  inputs() {
    const pasted = this.area.value.trim() ? [[freeName("pasted", this.items), [["", this.area.value]]]] : [];
    return [...pasted, ...this.items].map(([name, files]) => new Map(files.map(([rest, content]) => [name + rest, content])));
  }

  // A diagnosis opens at its first plan.
  latestFirst() {
    const isLatest = (files) => this.latest.includes(nameOf(files));
    return this.inputs().sort((a, b) => isLatest(b) - isLatest(a));
  }
}

// Two plans of one name may come from two folders, and neither may be lost.
function freeName(name, taken) {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = name.replace(/(\.[^.]*)?$/, ` (${number})$1`);
  return free;
}
