// A view as the fragment of an address. Anyone can write one, so what makes no sense is left out.
import { ACTIONS } from "page/actions.js";
import { areEqual, firstChoices } from "page/choices.js";
import { COLUMN_NAMES } from "page/columns.js";
import { StableKeys } from "page/stable_keys.js";
import { describeThreads } from "page/threads.js";
/** @import { Choices, Filter, Range } from "page/choices.js" */
/** @import { View } from "page/view.js" */

/**
 * @template Value
 * @typedef {object} Spelling
 * @property {(value: NonNullable<Value>) => string} write
 * @property {(text: string) => Value | undefined} read
 */

/** @typedef {Omit<Choices, "theme">} Kept */

/** @type {Spelling<string>} */
const TEXT = { write: String, read: String };

/** @type {Spelling<number | null>} */
const PERCENT = {
  write: String,
  read: (text) => (Number(text) >= 1 && Number(text) <= 99 ? Number(text) : undefined),
};

/**
 * @template const Value
 * @param {Value[]} values
 * @returns {Spelling<Value>}
 */
function oneOf(values, words = values.map(String)) {
  return {
    write: (value) => words[values.indexOf(value)],
    read: (text) => values[words.indexOf(text)],
  };
}

/** @param {string[]} words For false and for true. */
function either(...words) {
  return oneOf([false, true], words);
}

/**
 * @template {{}} Value
 * @param {Spelling<Value>} item
 * @returns {Spelling<Value[]>}
 */
function listOf(item, separator = ".") {
  return {
    write: (values) => values.map((value) => item.write(value)).join(separator),
    read: (text) => text.split(separator).flatMap((each) => item.read(each) ?? []),
  };
}

/**
 * In microseconds from the start.
 * @param {View} view
 * @returns {Spelling<Range | null>}
 */
function rangeIn({ recording: { slotWidth, slotCount } }) {
  return {
    write: (range) => range.map((slot) => slot * slotWidth).join("-"),
    read(text) {
      const [first, end] = text
        .split("-")
        .map((time) => Math.min(slotCount, Math.round(Number(time) / slotWidth)));
      return first < end ? [first, end] : undefined;
    },
  };
}

/**
 * @param {Record<Filter["scope"], StableKeys>} keys
 * @returns {Spelling<Filter>}
 */
function filterIn(keys) {
  return {
    write: ({ action, scope, id }) => `${action}-${scope}-${keys[scope].write(id)}`,
    read(text) {
      const words = text.split("-");
      const [action, scope] = [
        oneOf(ACTIONS).read(words[0]),
        oneOf(["function", "file"]).read(words[1]),
      ];
      const id = scope && keys[scope].read(words[2]);
      return action && scope && id !== undefined ? { action, scope, id } : undefined;
    },
  };
}

/**
 * @param {View} view
 * @returns {{[Key in keyof Kept]: [name: string, spelling: Spelling<Kept[Key]>]}}
 */
function fieldsOf(view) {
  const { profile, offered, isComparison } = view;
  const { functions, files, series } = profile;
  const keys = {
    function: new StableKeys(() =>
      functions.map(({ name, file }) => `${name}\n${files[file].path}`),
    ),
    file: new StableKeys(() => files.map(({ path }) => path)),
  };
  // A comparison has an event once for each later recording, and a recording may have one twice.
  const events = offered
    .map((index) => series[index].event)
    .map((event, place, all) => (all.indexOf(event) === place ? event : `${event}.${place}`));
  /** @param {string} key */
  const readThreads = (key) => (!isComparison && describeThreads(profile, key) ? key : undefined);
  return {
    series: ["event", oneOf(offered, events)],
    range: ["time", rangeIn(view)],
    threads: ["threads", { write: String, read: readThreads }],
    state: ["state", oneOf(["all", ...view.offeredStates])],
    inlined: ["inlined", either("no", "yes")],
    filters: ["filters", listOf(filterIn(keys))],
    comparesCounts: ["compare", either("shares", "counts")],
    showsBefore: ["show", either("after", "before")],
    graph: ["graph", oneOf(view.hasTimeOrder ? ["down", "up", "time"] : ["down", "up"])],
    root: ["root", keys.function],
    down: ["down", listOf(keys.function)],
    up: ["up", listOf(keys.function)],
    search: ["search", TEXT],
    selected: ["function", keys.function],
    sort: ["sort", oneOf(COLUMN_NAMES)],
    isReversed: ["order", either("usual", "reversed")],
    showsSource: ["details", either("calls", "source")],
    showsInstructions: ["instructions", either("no", "yes")],
    laneSearch: ["lanes", TEXT],
    toggledLanes: ["toggled", listOf(TEXT, "\n")],
    flamesOnly: ["panels", either("all", "graph")],
    timelineSize: ["timeline", PERCENT],
    lowerSize: ["lower", PERCENT],
    tableSize: ["table", PERCENT],
  };
}

export class Address {
  #first;
  #fields;

  /** @param {View} view */
  constructor(view) {
    this.#first = firstChoices(view.offered[0]);
    this.#fields = /** @type {[keyof Kept, [string, Spelling<unknown>]][]} */ (
      Object.entries(fieldsOf(view))
    );
    this.keys = this.#fields.map(([key]) => key);
  }

  /**
   * It has only what differs from the first view.
   * @param {Choices} choices
   */
  write(choices) {
    const pairs = this.#fields
      .filter(([key]) => !areEqual(choices[key], this.#first[key]))
      .map(([key, [name, spelling]]) => [name, spelling.write(choices[key] ?? "")]);
    return String(new URLSearchParams(pairs)).replaceAll("%3A", ":");
  }

  /**
   * @param {string} fragment
   * @returns {Kept}
   */
  read(fragment) {
    const texts = new URLSearchParams(fragment);
    const entries = this.#fields.map(([key, [name, spelling]]) => {
      const text = texts.get(name);
      return [key, (text === null ? undefined : spelling.read(text)) ?? this.#first[key]];
    });
    return Object.fromEntries(entries);
  }
}
