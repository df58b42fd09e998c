// Sums by method. As in the text report, a sample counts once however often a method recurs in it.
/** @import { Samples } from "./selection.js" */
import { NO_JAVA_FRAME } from "./data.js";
import { KINDS } from "./kinds.js";

/** @typedef {{method: number, self: number, total: number}} Rank */

/**
 * The hottest is first.
 * @param {Samples} samples
 * @returns {Rank[]}
 */
export function rankMethods({ profile, byNode, byStack }) {
  const { methods, nodeMethods, ends, selves } = profile;
  const self = new Float64Array(methods.length);
  const total = new Float64Array(methods.length);
  const countedUntil = new Uint32Array(methods.length);
  for (let node = 1; node < ends.length; node++) {
    const method = nodeMethods[node];
    if (node < countedUntil[method]) continue;
    total[method] += byNode[node];
    countedUntil[method] = ends[node];
  }
  for (let stack = 0; stack < selves.length; stack++)
    self[selves[stack] ? nodeMethods[selves[stack]] : NO_JAVA_FRAME] += byStack[stack];
  total[NO_JAVA_FRAME] = self[NO_JAVA_FRAME];
  return methods
    .map((_, method) => ({ method, self: self[method], total: total[method] }))
    .filter((rank) => rank.total > 0)
    .sort((a, b) => b.self - a.self || b.total - a.total);
}

/**
 * Sums nodes by key, and leaves out those below one that was counted for the same key.
 * @template Key
 */
class Sums {
  /** @type {Map<Key, {key: Key, amount: number, mix: number[], end: number}>} */
  #sums = new Map();

  /** @param {Samples} samples */
  constructor(samples) {
    this.samples = samples;
  }

  /**
   * @param {Key} key
   * @param {number} node in ascending order
   */
  add(key, node) {
    const { profile, byNode } = this.samples;
    const sum = this.#sums.get(key) ?? { key, amount: 0, mix: KINDS.map(() => 0), end: 0 };
    if (node < sum.end) return;
    if (!sum.end) this.#sums.set(key, sum);
    sum.amount += byNode[node];
    sum.mix[profile.frames[profile.nodeFrames[node]].kind] += byNode[node];
    sum.end = profile.ends[node];
  }

  ranked() {
    return [...this.#sums.values()].sort((a, b) => b.amount - a.amount);
  }
}

/**
 * The callers, callees and lines of a method. A line has the time of what it calls too.
 * @param {Samples} samples
 * @param {number} method
 */
export function examineMethod(samples, method) {
  const { nodeMethods, nodeFrames, frames, parents } = samples.profile;
  const { byNode } = samples;
  /** @type {Sums<number>[]} */
  const [itself, callers, callees] = [new Sums(samples), new Sums(samples), new Sums(samples)];
  /** @type {Sums<string>} */
  const lines = new Sums(samples);
  for (let node = 1; node < parents.length; node++) {
    const caller = nodeMethods[parents[node]];
    if ((caller !== method && nodeMethods[node] !== method) || !byNode[node]) continue;
    if (caller === method) callees.add(nodeMethods[node], node);
    if (nodeMethods[node] !== method) continue;
    itself.add(method, node);
    if (parents[node]) callers.add(caller, node);
    const { file, line } = frames[nodeFrames[node]];
    if (line) lines.add(file ? `${file.split("/").pop()}:${line}` : `line ${line}`, node);
  }
  return {
    whole: itself.ranked().at(0),
    callers: callers.ranked(),
    callees: callees.ranked(),
    lines: lines.ranked(),
  };
}
