// Places branches in rows of boxes, the root at the top and the widest on the left.
/** @import { Branch, Tree } from "./tree.js" */

/**
 * @typedef {object} Box
 * @property {Branch} branch of a fold, its last
 * @property {Branch[] | undefined} fold
 * @property {number} x
 * @property {number} width
 * @property {number} row
 *
 * @typedef {{rows: Box[][], zoomRow: number}} Layout
 */

export const ROW_HEIGHT = 18;
const NARROWEST_BOX = 1;
const SHORTEST_FOLD = 3;
const NARROWEST_FOLD = 0.15; // of the graph
const MOST_LOST_IN_FOLD = 0.01; // of its width

/**
 * The branches from this one on that pass nearly all of their time to one child, if they are many.
 * @param {Tree} tree
 * @param {Branch} first
 * @param {boolean[]} matches by method; these are never folded
 */
function foldFrom(tree, first, matches) {
  const chain = [];
  for (let branch = first; !matches[branch.method];) {
    const [next] = tree.childrenOf(branch);
    if (!next || next.amount < first.amount * (1 - MOST_LOST_IN_FOLD)) break;
    chain.push(branch);
    branch = next;
  }
  return chain.length >= SHORTEST_FOLD ? chain : undefined;
}

/**
 * @param {import("./main.js").View} view
 * @param {number} width
 * @returns {Layout}
 */
export function layOut({ tree, zoom, search, state }, width) {
  /** @type {Box[][]} */
  const rows = zoom.path().map((branch, row) => [{ branch, fold: undefined, x: 0, width, row }]);
  const zoomRow = rows.length - 1;
  const scale = width / zoom.amount;
  for (let row = rows.length; ; row++) {
    const boxes = [];
    for (let { branch, x } of rows[row - 1]) {
      for (const child of tree.childrenOf(branch)) {
        const span = child.amount * scale;
        if (span < NARROWEST_BOX) break;
        const mayFold = !state.unfold && span >= width * NARROWEST_FOLD;
        const fold = mayFold ? foldFrom(tree, child, search.matches) : undefined;
        boxes.push({ branch: fold?.at(-1) ?? child, fold, x, width: span, row });
        x += span;
      }
    }
    if (boxes.length === 0) return { rows, zoomRow };
    rows.push(boxes);
  }
}

/**
 * @param {Layout} layout
 * @param {number} row
 * @param {number} x
 */
export function boxAt({ rows }, row, x) {
  return rows[row]?.find((box) => x >= box.x && x < box.x + box.width);
}
