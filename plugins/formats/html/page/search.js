// Which functions a search finds.
import { memoFor } from "page/memo.js";
import { foldArguments, plainName, shortName } from "page/names.js";
/** @import { FunctionInfo, Profile } from "page/data.js" */

/**
 * Copying a name brings blanks and line ends along, and compilers differ in where they put them.
 * @param {string} text
 */
function squeezed(text) {
  return text.replace(/\s+/g, "").toLowerCase();
}

/** @param {(name: string) => string} spell */
function spelling(spell) {
  return memoFor((/** @type {FunctionInfo[]} */ all) =>
    all.map(({ name }) => squeezed(spell(name))),
  );
}

const FOLDED = [spelling(shortName), spelling(foldArguments)];
const UNFOLDED = [spelling(plainName), spelling(String)];

/**
 * Text is found in a name however the page prints it. It looks among folded arguments only if it
 * has a bracket itself: "alloc" must not find every template of std::allocator.
 * @param {FunctionInfo[]} functions
 * @param {string} text
 */
function findText(functions, text) {
  const wanted = squeezed(text);
  const spellings = [...FOLDED, ...(/[<>]/.test(text) ? UNFOLDED : [])].map((of) => of(functions));
  return functions.map((_, id) => spellings.some((names) => names[id].includes(wanted)));
}

/**
 * Throws SyntaxError.
 * @param {FunctionInfo[]} functions
 * @param {string} source
 * @param {string} flags
 */
function findPattern(functions, source, flags) {
  // With these two, each test would go on from where the last one ended.
  const pattern = new RegExp(source, flags.replace(/[gy]/g, ""));
  return functions.map(({ name }) => pattern.test(name) || pattern.test(shortName(name)));
}

/**
 * @param {Profile} profile
 * @param {string} search
 * @returns {{matches: boolean[] | null, problem: string}} Matches are by function.
 */
export function findFunctions({ functions, files }, search) {
  const text = search.trim();
  if (text === "") return { matches: null, problem: "" };
  const isWholeFile = files.map(({ name, path }) => name === text || path === text);
  const [, source, flags] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(text) ?? [];
  try {
    const byName = source ? findPattern(functions, source, flags) : findText(functions, text);
    return {
      matches: functions.map(({ file }, id) => byName[id] || isWholeFile[file]),
      problem: "",
    };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return {
      matches: null,
      problem: `Not a regular expression: ${error.message.split(": ").at(-1)}`,
    };
  }
}
