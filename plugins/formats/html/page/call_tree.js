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

  /**
   * The nodes of a function, but for those under another of them.
   * @param {number} id
   */
  outermost(id) {
    const nodes = [];
    for (let node = 0; (node = this.function.indexOf(id, node)) > 0; node = this.end[node])
      nodes.push(node);
    return nodes;
  }

  /**
   * The nodes from the outermost frame to this one.
   * @param {number} node
   */
  stack(node) {
    const nodes = [];
    for (let each = node; each > 0; each = this.parent[each]) nodes.push(each);
    return nodes.reverse();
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
  merged(isLeftOut) {
    const nodeOf = new Int32Array(this.size);
    const [depths, functions] = [new Int32Array(this.size), new Int32Array(this.size)];
    // The nodes that become one are a list: each has the next, and 0 ends it.
    const nextTwin = new Int32Array(this.size);
    /** By function: the list of its calls from the node that is being made. */
    const calls = new Int32Array(this.function.reduce((most, id) => Math.max(most, id), 0) + 1);
    let count = 0;
    for (const pending = [0]; pending.length > 0; ++count) {
      const first = pending.pop() ?? 0;
      const known = pending.length;
      functions[count] = this.function[first];
      depths[count] = first === 0 ? 0 : depths[nodeOf[this.parent[first]]] + 1;
      let twin = first;
      do {
        nodeOf[twin] = count;
        for (let node = twin + 1; node < this.end[twin];) {
          if (isLeftOut[node]) {
            nodeOf[node++] = count;
            continue;
          }
          const head = calls[this.function[node]];
          if (head === 0) pending.push((calls[this.function[node]] = node));
          else [nextTwin[node], nextTwin[head]] = [nextTwin[head], node];
          node = this.end[node];
        }
      } while ((twin = nextTwin[twin]) !== 0);
      for (let index = known; index < pending.length; ++index)
        calls[this.function[pending[index]]] = 0;
    }
    return Object.assign(new CallTree(depths.subarray(0, count), functions.subarray(0, count)), {
      nodeOf,
    });
  }
}
