// Hands text and files to the visitor: clipboard and downloads.

import { announce, el } from "./dom.js";

const CONFIRMATION_MS = 1500;

/**
 * Copies text, and confirms it on the button that asked.
 * @param {HTMLElement} button
 * @param {string} text
 */
export async function copy(button, text) {
  const copied = await writeClipboard(text);
  button.dataset.feedback = copied ? "Copied" : "Failed";
  announce(copied ? "Copied to the clipboard." : "The browser refused to copy. Select the text instead.");
  setTimeout(() => delete button.dataset.feedback, CONFIRMATION_MS);
}

/**
 * @param {string} text
 * @returns {Promise<boolean>}
 */
async function writeClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A mirror on plain HTTP has no clipboard API, but still has the copy event.
    /** @param {ClipboardEvent} event */
    const supply = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  }
}

/**
 * Saves a file.
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  // With a text type, browsers add ".txt" to names whose extension they do not know.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} base64
 * @returns {BlobPart}
 */
export function bytesOf(base64) {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}
