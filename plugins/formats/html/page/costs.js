// Sums of samples by stack, by function and by call.
import { tracksOf } from "page/threads.js";
/** @import { Choices } from "page/choices.js" */
/** @import { Series, State, Track } from "page/data.js" */
/** @import { Stacks } from "page/stack_filters.js" */

/** @typedef {Pick<Choices, "range" | "threads" | "state">} Selection */

/** One measure of some samples. */
export class Costs {
  #stacks;
  /** @type {Float64Array | undefined} */
  #total;

  /**
   * @param {Stacks} stacks
   * @param {Float64Array} nodeSelf
   * @param {number} [whole] What shares are of, if that is more than these samples.
   */
  constructor(stacks, nodeSelf, whole) {
    const { tree } = (this.#stacks = stacks);
    this.nodeSelf = nodeSelf;
    this.nodeTotal = nodeSelf.slice();
    this.self = new Float64Array(stacks.functionCount);
    for (let node = tree.size - 1; node > 0; --node) {
      this.nodeTotal[tree.parent[node]] += this.nodeTotal[node];
      this.self[tree.function[node]] += nodeSelf[node];
    }
    this.whole = whole ?? this.nodeTotal[0];
  }

  /** By function, with all that it calls. */
  get total() {
    const functions = this.#stacks.tree.function;
    return (this.#total ??= this.#sumOnce((node) => functions[node]));
  }

  /** @param {number} cost */
  share(cost) {
    return this.whole > 0 ? cost / this.whole : 0;
  }

  /**
   * The costs of some of the stacks, still as shares of all.
   * @param {Uint8Array} isKept By node.
   */
  within(isKept) {
    return new Costs(
      this.#stacks,
      this.nodeSelf.map((cost, node) => cost * isKept[node]),
      this.whole,
    );
  }

  /**
   * What `callee` cost under each function that called it.
   * @param {number} callee
   */
  callers(callee) {
    const { function: functions, parent } = this.#stacks.tree;
    return this.#sumOnce((node) => (functions[node] === callee ? functions[parent[node]] : -1));
  }

  /**
   * What each function cost when `caller` called it.
   * @param {number} caller
   */
  callees(caller) {
    const { function: functions, parent } = this.#stacks.tree;
    return this.#sumOnce((node) => (functions[parent[node]] === caller ? functions[node] : -1));
  }

  /**
   * The cost of the stacks that have any of the functions.
   * @param {boolean[]} isWanted
   */
  including(isWanted) {
    const functions = this.#stacks.tree.function;
    return this.#sumOnce((node) => (isWanted[functions[node]] ? 0 : -1))[0] ?? 0;
  }

  /**
   * Sums the totals of nodes by a key, and counts a sample once even if recursion repeats the key.
   * @param {(node: number) => number} keyOf Negative leaves the node out.
   */
  #sumOnce(keyOf) {
    const { tree, functionCount } = this.#stacks;
    const sums = new Float64Array(functionCount);
    const countedUpTo = new Int32Array(functionCount);
    for (let node = 1; node < tree.size; ++node) {
      const key = keyOf(node);
      if (key < 0 || node < countedUpTo[key]) continue;
      sums[key] += this.nodeTotal[node];
      countedUpTo[key] = tree.end[node];
    }
    return sums;
  }
}

/** Every measure of the selected samples of one series. */
export class Sums {
  #stacks;
  #tracks;
  #range;
  /** @type {Costs | undefined} */
  #samples;
  /** @type {Partial<Record<State, Costs>>} */
  #byState = {};
  /** @type {Costs | undefined} */
  #squares;

  /**
   * @param {Stacks} stacks
   * @param {Series} series
   * @param {Selection} selection
   */
  constructor(stacks, series, selection) {
    this.series = series;
    this.#stacks = stacks;
    this.#tracks = tracksOf(series, selection);
    this.#range = selection.range ?? [0, Infinity];
    this.weight = this.#sum(this.#tracks, series.cells.weight);
  }

  get samples() {
    return (this.#samples ??= this.#sum(this.#tracks, this.series.cells.samples));
  }

  /**
   * The part of the weight during which threads were in a state.
   * @param {State} state
   */
  inState(state) {
    return (this.#byState[state] ??= this.#sum(
      this.#tracks.filter((track) => track.state === state),
      this.series.cells.weight,
    ));
  }

  /** Of the samples' weights, which is the variance of their sum. A cell's are taken as equal. */
  get squares() {
    const { weight, samples } = this.series.cells;
    return (this.#squares ??= this.#sum(
      this.#tracks,
      weight.map((sum, cell) => sum ** 2 / (samples[cell] || 1)),
    ));
  }

  /**
   * A sample may weigh nothing, and the middle of a wait has no sample.
   * @param {number} id Of a function.
   */
  has(id) {
    return this.weight.total[id] > 0 || this.samples.total[id] > 0;
  }

  /**
   * @param {Track[]} tracks
   * @param {Float64Array} values By cell.
   */
  #sum(tracks, values) {
    const { tree, isDropped } = this.#stacks;
    const { slot, node } = this.series.cells;
    const [first, last] = this.#range;
    const self = new Float64Array(tree.size);
    for (const { begin, end } of tracks) {
      for (let cell = begin; cell < end && slot[cell] < last; ++cell) {
        if (slot[cell] >= first && !isDropped?.[node[cell]])
          self[tree.nodeOf[node[cell]]] += values[cell];
      }
    }
    return new Costs(this.#stacks, self);
  }
}
