// What is wrong with the profile, and how its samples were chosen.
import { element } from "page/dom.js";
import { counted } from "page/figures.js";
/** @import { Note, Profile } from "page/data.js" */

/**
 * @param {Note} note
 * @param {string} path Of its recording, if there are several.
 */
function lineOf({ title, text, fix }, path) {
  /** @param {string} words */
  const sentence = (words) => (words ? `${words[0].toUpperCase()}${words.slice(1)}. ` : "");
  return element(
    "p",
    {},
    element("strong", {}, title),
    `${path && `${path}: `}${text}. `,
    element("span", { className: "fix" }, sentence(fix)),
  );
}

/**
 * Minor notes are folded away.
 * @param {Profile} profile
 */
export function notesOf({ recordings }) {
  /** @param {boolean} isMinor */
  const lines = (isMinor) =>
    recordings.flatMap(({ notes, facts }) =>
      notes
        .filter((note) => note.isMinor === isMinor)
        .map((note) => lineOf(note, recordings.length > 1 ? facts.path : "")),
    );
  const [major, minor] = [lines(false), lines(true)];
  const summary = element("summary", {}, counted(minor.length, "minor flaw"));
  return minor.length === 0 ? major : [...major, element("details", {}, summary, ...minor)];
}
