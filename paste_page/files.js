// Finds the files of a drop. Each is [path, File].

// A repository's own folders are large, and hold no plans.
const isHidden = (name) => name.startsWith(".") || name === "node_modules";

async function filesOfHandle(handle, path) {
  if (handle.kind === "file") return [[path, await handle.getFile()]];
  const found = [];
  for await (const inner of handle.values()) if (!isHidden(inner.name)) found.push(...(await filesOfHandle(inner, `${path}/${inner.name}`)));
  return found;
}

async function filesOfEntry(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const inner of some) if (!isHidden(inner.name)) found.push(...(await filesOfEntry(inner)));
  }
  return found;
}

// The items are gone once the event is over, so each is asked before anything is awaited.
async function droppedFiles({ items }) {
  const found = [...items].filter(({ kind }) => kind === "file").map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return [[file.name, file]];
    // Chromium lets no page from disk read a folder's entries, and Firefox has no handles.
    return item.getAsFileSystemHandle ? filesOfHandle(await item.getAsFileSystemHandle(), entry.name) : filesOfEntry(entry);
  });
  return (await Promise.all(found)).flat();
}

function chosenFiles(picker) {
  const files = [...picker.files].map((file) => [file.webkitRelativePath || file.name, file]);
  return files.filter(([path]) => !path.split("/").slice(1).some(isHidden));
}
