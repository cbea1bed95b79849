// Source text is not in the page, unless that was asked for, but in a private file beside it.
import { unpack } from "page/data.js";
import { byId, element } from "page/dom.js";
/** @import { Profile, Text } from "page/data.js" */

/** @type {Promise<void> | undefined} */
let loading;

/**
 * Reads what document.cpp wrote. A page that was sent finds nothing, and one that is served asks
 * for nothing.
 * @param {Profile} profile
 */
async function load({ sourceFile, sources }) {
  if (sourceFile === "" || location.protocol !== "file:") return;
  const href = `./${encodeURIComponent(sourceFile)}`;
  const link = element("link", { rel: "stylesheet", href });
  await new Promise((done) => {
    link.onload = link.onerror = done;
    document.head.append(link);
  });
  const key = byId("source-key");
  const style = getComputedStyle(key);
  const pieces = [];
  for (
    let piece;
    (piece = style.getPropertyValue(`--source-${key.textContent}-${pieces.length}`));
  ) {
    pieces.push(piece.trim().slice(1, -1));
  }
  link.remove();
  if (pieces.length === 0) return;
  /** @type {[source: number, text: Text][]} */
  const texts = await unpack(pieces.join(""))
    .json()
    .catch(() => []);
  for (const [source, text] of texts) sources[source].text = text;
}

/**
 * Gives the sources their text, once, if the file is there.
 * @param {Profile} profile
 */
export function loadPrivateSource(profile) {
  return (loading ??= load(profile));
}
