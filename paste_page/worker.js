// Starts Python from the parts that the page holds, and runs jobs. It is a worker, so that the page never freezes.

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const fail = (error) => postMessage({ failure: `${error}`.trim().split("\n").at(-1) });
const load = (code) => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));

async function start(packed) {
  postMessage({ stage: "Unpacking", done: 0.1 });
  const parts = {};
  for (const [name, base64] of packed) parts[name] = await unpack(base64);
  postMessage({ stage: "Starting Python", done: 0.3 });
  // Pyodide asks for its files by name. They are all here, and the page's policy lets no request out.
  self.fetch = async (url) => new Response(parts[`${url}`.split("/").at(-1)], { headers: { "Content-Type": "application/wasm" } });
  // When its WebAssembly is refused, Pyodide only logs that, and waits for ever.
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...given) => instantiateStreaming(...given).catch(fail);
  const { loadPyodide } = await load(parts["pyodide.mjs"]);
  const python = await loadPyodide({
    indexURL: "file:///parts/",
    createPyodideModule: (await load(parts["pyodide.asm.mjs"])).default,
  });
  postMessage({ stage: "Loading explainer", done: 0.7 });
  python.unpackArchive(parts["library.zip"], "zip", { extractDir: "/library" });
  python.runPython("import sys; sys.path.insert(0, '/library')");
  const jobs = python.pyimport("paste_page.jobs");
  python.pyimport("explainer.output.html");
  return (request) => {
    const values = [request.options, request.files, request.oldFiles].map((value) => python.toPy(value));
    const result = jobs.run(request.job, ...values, request.encoding);
    const [outputs, messages] = result.toJs({ dict_converter: Object.fromEntries });
    for (const proxy of [result, ...values]) proxy.destroy();
    return { outputs, messages };
  };
}

let run;
onmessage = async ({ data }) => {
  try {
    if (data.parts) run = await start(data.parts);
    postMessage(data.parts ? { ready: true } : { result: run(data) });
  } catch (error) {
    fail(error);
  }
};
