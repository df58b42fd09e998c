// The tree that the graph shows. A branch joins the nodes of the trie that have the same path of
// methods. Its children are found only when it is wide enough to be drawn, so the cost of a view
// follows the size of the screen.
/** @import { Samples } from "./selection.js" */
import { ALL } from "./data.js";
import { KINDS } from "./kinds.js";

/** @type {never[]} */
const NONE = [];

export class Branch {
  /**
   * @param {number} method
   * @param {Branch} [parent]
   */
  constructor(method, parent) {
    this.method = method;
    this.parent = parent;
    this.amount = 0;
    /** @type {number[]} A node and its amount, then the next node, and so on. */
    this.members = NONE;
    /** @type {Branch[] | undefined} */
    this.children = undefined;
  }

  /**
   * @param {number} node
   * @param {number} amount
   */
  add(node, amount) {
    // Most branches have one member, and push() would reserve room for many.
    if (this.members === NONE) this.members = [node, amount];
    else this.members.push(node, amount);
    this.amount += amount;
  }

  /** From the root to this branch. */
  path() {
    /** @type {Branch[]} */
    const branches = [this];
    for (let above = this.parent; above; above = above.parent) branches.push(above);
    return branches.reverse();
  }
}

export class Tree {
  /** @type {(Branch | undefined)[]} By method: the branch that was made last. */
  #newest;

  /**
   * @param {Samples} samples
   * @param {number} method that the tree starts at, or ALL
   * @param {boolean} isInverted so that a branch's children are its callers
   */
  constructor(samples, method, isInverted) {
    const { nodeMethods, ends, methods } = samples.profile;
    this.samples = samples;
    this.isInverted = isInverted;
    this.#newest = methods.map(() => undefined);
    this.root = new Branch(method);
    for (let node = 0; node < ends.length;) {
      const isFound = nodeMethods[node] === method;
      if (isFound && samples.byNode[node]) this.root.add(node, samples.byNode[node]);
      node = isFound ? ends[node] : node + 1;
    }
  }

  /**
   * The widest is first.
   * @param {Branch} branch
   */
  childrenOf(branch) {
    if (branch.children) return branch.children;
    const { profile, byNode, byStack } = this.samples;
    const { ends, parents, leaves, selves, methods } = profile;
    const { members } = branch;
    branch.children = NONE;
    if (!this.isInverted) {
      for (let i = 0; i < members.length; i += 2)
        for (let node = members[i] + 1; node < ends[members[i]]; node = ends[node])
          this.#adopt(branch, node, byNode[node]);
    } else if (branch.method === ALL) {
      for (let stack = 0; stack < leaves.length; stack++)
        this.#adopt(branch, selves[stack] || leaves[stack], byStack[stack]);
    } else {
      for (let i = 0; i < members.length; i += 2)
        this.#adopt(branch, parents[members[i]], members[i + 1]);
    }
    if (branch.children.length > 1)
      branch.children.sort(
        (a, b) => b.amount - a.amount || (methods[a.method].name < methods[b.method].name ? -1 : 1),
      );
    return branch.children;
  }

  /**
   * @param {Branch} parent
   * @param {number} node
   * @param {number} amount
   */
  #adopt(parent, node, amount) {
    if (!node || !amount) return;
    const method = this.samples.profile.nodeMethods[node];
    let child = this.#newest[method];
    if (child?.parent !== parent) {
      child = this.#newest[method] = new Branch(method, parent);
      if (parent.children === NONE) parent.children = [child];
      else parent.children?.push(child);
    }
    child.add(node, amount);
  }

  /**
   * A branch's amount for each kind of frame, or for each side of a comparison.
   * @param {Branch} branch
   * @returns {number[]}
   */
  mixOf(branch) {
    const { frames, nodeFrames, comparison } = this.samples.profile;
    const mix = KINDS.map(() => 0);
    for (const { members } of comparison && branch.method === ALL
      ? this.childrenOf(branch)
      : [branch])
      for (let i = 0; i < members.length; i += 2)
        mix[frames[nodeFrames[members[i]]].kind] += members[i + 1];
    return mix;
  }

  /**
   * The kind that has most of a branch's amount.
   * @param {Branch} branch
   */
  kindOf(branch) {
    const { frames, nodeFrames } = this.samples.profile;
    if (branch.members.length === 2) return frames[nodeFrames[branch.members[0]]].kind;
    const mix = this.mixOf(branch);
    return mix.indexOf(Math.max(...mix));
  }

  /**
   * As far as the tree has the path.
   * @param {string} address from addressOf()
   */
  branchAt(address) {
    let branch = this.root;
    for (const step of address.split(".")) {
      const method = Number.parseInt(step, 36);
      const child = this.childrenOf(branch).find((each) => each.method === method);
      if (!child) break;
      branch = child;
    }
    return branch;
  }
}

/** @param {Branch} branch */
export function addressOf(branch) {
  const steps = branch.path().slice(1);
  return steps.map((step) => step.method.toString(36)).join(".");
}
