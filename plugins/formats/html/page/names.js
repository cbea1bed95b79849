// Names for people.

// The brackets in the name of an operator open and close nothing.
const BRACKETS = /operator ?(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\)|\[\]|[-+*/%^&|~!=,]+) ?|->|[<>]/g;

/** @param {string} name */
export function plainName(name) {
  return name.replace(/\(anonymous namespace\)::|\[abi:\w+\]/g, "");
}

/**
 * Folds the long template arguments of C++ and Rust, which would hide the name.
 * @param {string} name
 */
export function foldArguments(name) {
  const longestKept = 12;
  let [short, copied, opened, depth, operatorEnd] = ["", 0, 0, 0, -1];
  for (const { 0: token, index } of name.matchAll(BRACKETS)) {
    const followsName = index === operatorEnd || /[\w:\]]/.test(name.charAt(index - 1));
    if (token.startsWith("operator")) {
      operatorEnd = index + token.length;
    } else if (token === "<" && (depth > 0 || followsName)) {
      if (depth++ === 0) opened = index + 1;
    } else if (token === ">" && depth > 0 && --depth === 0 && index - opened > longestKept) {
      short += `${name.slice(copied, opened)}…`;
      copied = index;
    }
  }
  return short + name.slice(copied);
}

/** @param {string} name */
export function shortName(name) {
  return foldArguments(plainName(name));
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

export const STATE_NAMES = { running: "Running", runnable: "Runnable", blocked: "Blocked" };

export const STATES = /** @type {(keyof typeof STATE_NAMES)[]} */ (Object.keys(STATE_NAMES));

/** The states in which a thread waits. */
export const WAITS = /** @type {const} */ (["runnable", "blocked"]);

/** By PERFHOST_REASON_*. */
export const REASONS = [
  "other",
  "lock",
  "disk",
  "network",
  "sleep",
  "pipe",
  "child",
  "page fault",
  "poll",
];

export const KIND_NAMES = {
  python: "Python",
  java: "Java",
  node: "JavaScript",
  program: "Program",
  inlined: "Inlined",
  library: "Library",
  kernel: "Kernel",
  jit: "JIT",
  unknown: "Unknown",
};
