/** The function of the root, which stands for all samples. */
export const NO_FUNCTION = -1;

/**
 * Every distinct stack of functions, in depth-first order: the nodes under `node` are those after
 * it and before `end[node]`. Node 0 is the root.
 */
export class CallTree {
  /**
   * @param {ArrayLike<number>} depths
   * @param {ArrayLike<number>} functions
   */
  constructor(depths, functions) {
    this.size = depths.length;
    this.function = new Int32Array(functions);
    this.function[0] = NO_FUNCTION;
    /** For each node of the recorded tree, the one that stands for it in this. */
    this.nodeOf = new Int32Array(this.size);
    this.parent = new Int32Array(this.size);
    this.end = new Int32Array(this.size).fill(this.size);
    const open = [0];
    for (let node = 1; node < this.size; ++node) {
      while (open.length > depths[node]) this.end[open.pop() ?? 0] = node;
      this.nodeOf[node] = node;
      this.parent[node] = open[open.length - 1];
      open.push(node);
    }
  }

  /** @param {number} node */
  children(node) {
    const children = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child])
      children.push(child);
    return children;
  }

  /** Whether any node has two callees of one function. */
  hasTwins() {
    /** @type {number[]} */
    const lastCaller = [];
    for (let node = 0; node < this.size; ++node) {
      for (let child = node + 1; child < this.end[node]; child = this.end[child]) {
        if (lastCaller[this.function[child]] === node) return true;
        lastCaller[this.function[child]] = node;
      }
    }
    return false;
  }

  /**
   * The tree in which the callees of one function are one node.
   * @param {ArrayLike<number>} isLeftOut By node: whether it becomes part of its caller.
   */
  merged(isLeftOut = []) {
    const nodeOf = new Int32Array(this.size);
    /** @type {number[]} */
    const depths = [];
    /** @type {number[]} */
    const functions = [];
    const pending = [{ depth: 0, nodes: [0] }];
    for (let next; (next = pending.pop());) {
      const { depth, nodes } = next;
      /** @type {Map<number, number[]>} */
      const callees = new Map();
      // The list grows by the nodes that are left out.
      for (const node of nodes) {
        nodeOf[node] = depths.length;
        for (const child of this.children(node)) {
          const id = this.function[child];
          if (isLeftOut[child]) nodes.push(child);
          else if (!callees.get(id)?.push(child)) callees.set(id, [child]);
        }
      }
      depths.push(depth);
      functions.push(this.function[nodes[0]]);
      for (const merged of callees.values()) pending.push({ depth: depth + 1, nodes: merged });
    }
    return Object.assign(new CallTree(depths, functions), { nodeOf });
  }
}
