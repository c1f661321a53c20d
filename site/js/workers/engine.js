// Runs the WebAssembly engine off the page's thread. The first message names the
// engine's folder; each later one is a request, answered in order.

/** @type {Promise<void> | undefined} */
let started;

self.onmessage = async ({ data }) => {
  try {
    if (data.folder) {
      started = start(data.folder);
      await started;
      self.postMessage({ started: true });
      return;
    }
    await started;
    self.postMessage({ answer: JSON.parse(kgen(data.operation, JSON.stringify(data.request, encodeBytes))) });
  } catch (error) {
    self.postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
};

/** @param {string} folder */
async function start(folder) {
  const download = fetch(`${folder}kgen.wasm`);
  importScripts(`${folder}wasm_exec.js`);
  const response = await download;
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const go = new Go();
  // With so small a heap, the default would collect garbage in every few requests.
  go.env = { GOGC: "400", GOMEMLIMIT: "400MiB" };
  // Streaming compilation insists on a media type that some static servers do not know.
  const typed = response.headers.get("Content-Type") === "application/wasm";
  const source = typed ? response : new Response(response.body, { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(source, go.importObject);
  go.exit = (status) => {
    throw new Error(`it exited with status ${status}`);
  };
  // Go's main runs at once, up to where it waits for requests.
  go.run(instance).catch((error) => self.postMessage({ failure: String(error) }));
}

/**
 * Writes bytes as Go's JSON decoder reads them: in base64.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function encodeBytes(_key, value) {
  if (!(value instanceof Uint8Array)) return value;
  const step = 8192;
  let binary = "";
  for (let at = 0; at < value.length; at += step) binary += String.fromCharCode(...value.subarray(at, at + step));
  return btoa(binary);
}
