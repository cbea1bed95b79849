// Numbers and names for people.

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.00005 ? "<0.01%" : `${(100 * share).toFixed(2)}%`;
}

/** @param {number} change Of a share. */
export function points(change) {
  const size = Math.abs(100 * change).toFixed(2);
  return `${size === "0.00" ? "" : change > 0 ? "+" : "−"}${size}%`;
}

/** @param {number} number */
export function whole(number) {
  return number.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds, digits = 3) {
  const step = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));
  const value = nanoseconds / 1000 ** step;
  const rounded = value >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return nanoseconds === 0 ? "0" : `${rounded} ${["ns", "µs", "ms", "s"][step]}`;
}

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/**
 * @param {number} weight
 * @param {{isTime: boolean}} series
 */
export function amount(weight, { isTime }) {
  return isTime ? duration(weight) : weight < 1e5 ? whole(weight) : compact.format(weight);
}

// The brackets in the name of an operator open and close nothing.
const BRACKETS = /operator ?(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\)|\[\]|[-+*/%^&|~!=,]+) ?|->|[<>]/g;

/**
 * Folds the long template arguments of C++ and Rust, which would hide the name.
 * @param {string} name
 */
export function shortName(name) {
  const longestKept = 12;
  const plain = name.replace(/\(anonymous namespace\)::|\[abi:\w+\]/g, "");
  let [short, copied, opened, depth, operatorEnd] = ["", 0, 0, 0, -1];
  for (const { 0: token, index } of plain.matchAll(BRACKETS)) {
    const followsName = index === operatorEnd || /[\w:]/.test(plain.charAt(index - 1));
    if (token.startsWith("operator")) {
      operatorEnd = index + token.length;
    } else if (token === "<" && (depth > 0 || followsName)) {
      if (depth++ === 0) opened = index + 1;
    } else if (token === ">" && depth > 0 && --depth === 0 && index - opened > longestKept) {
      short += `${plain.slice(copied, opened)}…`;
      copied = index;
    }
  }
  return short + plain.slice(copied);
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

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
