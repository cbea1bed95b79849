// The time and the hosts of a selection from a store. A host has the place of a process in a track,
// and a program on it that of a thread.
/** @import { Range } from "page/choices.js" */
/** @import { Recording, Thread } from "page/data.js" */

/** @param {Recording} recording */
export function hasWindows({ facts }) {
  return facts.store !== "";
}

/**
 * As a selection takes it: "2026-03-14T09:26:00Z".
 * @param {number} microseconds Since 1970.
 */
export function momentText(microseconds) {
  return new Date(microseconds / 1000).toISOString().replace(".000", "");
}

/**
 * @param {Recording} recording
 * @param {Range} range
 */
function momentsOf({ start, slotWidth }, range) {
  return range.map((slot) => momentText(start + slot * slotWidth));
}

/**
 * For people: "2026-03-14 09:26 – 09:27 UTC".
 * @param {Recording} recording
 * @param {Range} range
 */
export function spanText(recording, range) {
  const moments = momentsOf(recording, range);
  const length = moments.every((moment) => moment.endsWith(":00Z")) ? 16 : 19;
  const [from, to] = moments.map((moment) => moment.slice(0, length).replace("T", " "));
  return `${from} – ${to.startsWith(from.slice(0, 10)) ? to.slice(11) : to} UTC`;
}

/** @param {Thread} thread */
export function hostLabel({ process }) {
  return process || "[no host]";
}

/**
 * What gives `-i` the same samples, quoted for a shell.
 * @param {Recording} recording
 * @param {Range | null} range
 * @param {Record<string, string>} labels
 */
export function selectionOf(recording, range, labels) {
  const { path, store } = recording.facts;
  const [since, until] = momentsOf(recording, range ?? [0, recording.slotCount]);
  const narrowed = { ...labels, since, until };
  const terms = path
    .slice(store.length + 1)
    .split("&")
    .filter((term) => term !== "" && !Object.hasOwn(narrowed, term.split("=")[0]));
  for (const [name, value] of Object.entries(narrowed))
    terms.push(`${name}=${encodeURIComponent(value).replaceAll("%3A", ":")}`);
  return `'${`${store}?${terms.join("&")}`.replaceAll("'", "'\\''")}'`;
}
