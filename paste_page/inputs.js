// A box that takes plans: as text, as files or as a folder. Names and text only ever enter the page through textContent.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Each is [path, File].
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const inner of some) if (!inner.name.startsWith(".")) found.push(...(await filesIn(inner)));
  }
  return found;
}

class Box {
  // By the name of a file or a folder, what it holds: each [the rest of its path, its bytes].
  items = new Map();

  constructor(element, changed) {
    Object.assign(this, { element, changed, area: element.querySelector("textarea") });
    this.area.addEventListener("input", changed);
    for (const picker of element.querySelectorAll("input")) {
      picker.previousElementSibling.addEventListener("click", () => picker.click());
      picker.addEventListener("change", async () => {
        await this.take(async () => [...picker.files].map((file) => [file.webkitRelativePath || file.name, file]));
        picker.value = "";
      });
    }
  }

  drop({ items }) {
    // The items are gone once the event is over.
    const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const found = () => Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [[file.name, file]])));
    return this.take(async () => (await found()).flat());
  }

  async take(find) {
    const taken = new Map();
    try {
      for (const [path, file] of await find()) {
        const [top] = path.split("/");
        if (!taken.has(top)) taken.set(top, []);
        taken.get(top).push([path.slice(top.length), new Uint8Array(await file.arrayBuffer())]);
      }
    } catch (error) {
      return showMessages([`Nothing was added, since the browser could not read it (${error.name}). For a folder, use "Choose a folder".`]);
    }
    for (const [name, files] of taken) this.items.set(freeName(name, this.items), files);
    this.update();
  }

  update() {
    const list = this.element.querySelector("ul");
    list.replaceChildren();
    for (const [name, files] of this.items) {
      const item = add(list, "li", { textContent: files[0][0] ? `${name}/ (${files.length})` : name });
      add(item, "button", { textContent: "\u00d7", ariaLabel: `Remove ${name}` }).addEventListener("click", () => {
        this.items.delete(name);
        this.update();
      });
    }
    this.changed();
  }

  clear() {
    this.area.value = "";
    this.items.clear();
    this.update();
  }

  // The pasted text first. Each is a Map of paths to bytes.
  inputs() {
    const pasted = this.area.value.trim() ? [[freeName("pasted", this.items), [["", new TextEncoder().encode(this.area.value)]]]] : [];
    return [...pasted, ...this.items].map(([name, files]) => new Map(files.map(([rest, bytes]) => [name + rest, bytes])));
  }
}

// Two plans of one name may come from two folders, and neither may be lost.
function freeName(name, taken) {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = name.replace(/(\.[^.]*)?$/, ` (${number})$1`);
  return free;
}
