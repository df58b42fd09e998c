// Finds methods by name, and the time that is spent under them.
/** @import { Samples } from "./selection.js" */
/** @import { Branch, Tree } from "./tree.js" */
import { ALL } from "./data.js";
import { KINDS } from "./kinds.js";

const NARROWEST_VISITED = 1e-4; // of the tree

/**
 * A name matches if it holds the text, or fits it as a regular expression: Java's names are full
 * of '$'. A capital letter makes case matter.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
export function matcherFor(text) {
  const ignoresCase = text === text.toLowerCase();
  /** @param {string} name */
  const holds = (name) => (ignoresCase ? name.toLowerCase() : name).includes(text);
  try {
    const pattern = new RegExp(text, ignoresCase ? "i" : "");
    return (name) => holds(name) || pattern.test(name);
  } catch {
    return holds;
  }
}

/**
 * A sample counts once, however many of its frames match.
 * @param {Samples} samples
 * @param {string} text
 */
export function searchFor({ profile, byNode }, text) {
  const { methods, nodeMethods, nodeFrames, frames, ends } = profile;
  const isMatch = matcherFor(text);
  const matches = text ? methods.map(({ name }, method) => method !== ALL && isMatch(name)) : [];
  const mix = KINDS.map(() => 0);
  for (let node = 1; text && node < ends.length;) {
    const isFound = matches[nodeMethods[node]];
    if (isFound) mix[frames[nodeFrames[node]].kind] += byNode[node];
    node = isFound ? ends[node] : node + 1;
  }
  return { matches, mix, amount: mix.reduce((sum, amount) => sum + amount) };
}

/**
 * The outermost branches that match, the widest first.
 * @param {Tree} tree
 * @param {boolean[]} matches
 */
export function matchingBranches(tree, matches) {
  /** @type {Branch[]} */
  const found = [];
  const pending = matches.includes(true) ? [tree.root] : [];
  for (let branch = pending.pop(); branch; branch = pending.pop())
    for (const child of tree.childrenOf(branch))
      if (matches[child.method]) found.push(child);
      else if (child.amount >= tree.root.amount * NARROWEST_VISITED) pending.push(child);
  return found.sort((a, b) => b.amount - a.amount);
}
