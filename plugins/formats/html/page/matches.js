// The boxes that a search finds, to step through.
import { openAsRoot } from "page/actions.js";
import { areEqual } from "page/choices.js";
import { pathTo } from "page/flame_layout.js";
import { memo } from "page/memo.js";
import { directionOf } from "page/zoom.js";
/** @import { Box } from "page/boxes.js" */
/** @import { View } from "page/view.js" */

/** @typedef {{box: Box, parent: Match | null, cost: number}} Match */

/**
 * The widest first. One that lies under another is seen with that one.
 * @param {View} view
 */
function findBoxes({ graph, found: { matches }, shown: { weight } }) {
  /** @type {Match[]} */
  const all = [];
  /** @type {Match[]} */
  const pending = matches ? [{ box: graph, parent: null, cost: 0 }] : [];
  for (let parent; (parent = pending.pop());) {
    for (const box of parent.box.children()) {
      const cost = box.cost(weight);
      if (cost > 0) (matches?.[box.function] ? all : pending).push({ box, parent, cost });
    }
  }
  return all.sort((left, right) => right.cost - left.cost);
}

export class Matches {
  #view;
  /** The last that was stepped to. @type {Match | undefined} */
  #current;
  #all = memo(
    () => [this.#view.graph, this.#view.found, this.#view.shown],
    () => findBoxes(this.#view),
  );

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
  }

  /** Which of how many the graph is zoomed to, if a step led there. */
  get place() {
    const { choices } = this.#view;
    if (!this.#current || !areEqual(pathTo(this.#current), choices[directionOf(choices)]))
      return null;
    const index = this.#all().indexOf(this.#current);
    return index < 0 ? null : { index, count: this.#all().length };
  }

  /** @param {1 | -1} offset */
  step(offset) {
    const [view, all] = [this.#view, this.#all()];
    const from = this.place?.index ?? Math.min(0, -offset);
    this.#current = all.at((from + offset) % all.length);
    if (!this.#current) {
      // What was found may lie outside the root, or in the other recording.
      if (view.found.matches) openAsRoot(view, view.ranking.ids.at(0) ?? null);
      return;
    }
    const graph = directionOf(view.choices);
    view.choose(
      { graph, [graph]: pathTo(this.#current), selected: this.#current.box.function },
      this,
    );
  }
}
