// Says what a box is: beside the pointer, and in the status line.
/** @import { Box } from "./layout.js" */
/** @import { View } from "./main.js" */
import { amountAndSamples, changeText, percent } from "./amounts.js";
import { ALL } from "./data.js";
import { byId, element } from "./dom.js";
import { KINDS } from "./kinds.js";

const MOST_NAMES_IN_TOOLTIP = 20;

/**
 * "C2 75%, interpreted 25%"
 * @param {number[]} amounts
 * @param {string[]} names
 */
export function sharesText(amounts, names) {
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  const present = [...amounts.entries()].filter(([, amount]) => amount > 0);
  present.sort((a, b) => b[1] - a[1]);
  return present.map(([i, amount]) => `${names[i]} ${percent(amount, total)}`).join(", ");
}

/** @param {number[]} mix */
export const kindsText = (mix) =>
  sharesText(
    mix,
    KINDS.map((kind) => kind.name),
  );

/**
 * @param {View} view
 * @param {Box} box
 */
function linesAbout({ profile, samples, tree }, { branch, fold }) {
  const mix = tree.mixOf(branch);
  const amount = profile.comparison
    ? changeText(profile, mix)
    : `${percent(branch.amount, samples.total)}, ${amountAndSamples(profile, branch.amount)}`;
  if (fold) {
    const names = fold.slice(0, MOST_NAMES_IN_TOOLTIP).map((b) => profile.methods[b.method].name);
    const rest = fold.length > names.length ? ["…"] : [];
    return [`${fold.length} folded frames: click to unfold`, amount, ...names, ...rest];
  }
  const kinds = profile.comparison || branch.method === ALL ? [] : [kindsText(mix)];
  return [profile.methods[branch.method].name, amount, ...kinds];
}

/**
 * @param {View} view
 * @param {Box} [box]
 * @param {MouseEvent} [pointer]
 */
export function describe(view, box, pointer) {
  const lines = box ? linesAbout(view, box) : [];
  const tooltip = byId("tooltip");
  byId("status").textContent = lines.join(" · ");
  tooltip.hidden = !box || !pointer;
  if (!box || !pointer) return;
  tooltip.replaceChildren(...lines.map((line) => element("p", "", line)));
  tooltip.style.left = "0";
  const { offsetWidth, offsetHeight } = tooltip;
  const below = pointer.clientY + 18;
  const top = below + offsetHeight < innerHeight ? below : below - offsetHeight - 28;
  tooltip.style.left = `${Math.min(pointer.clientX + 12, innerWidth - offsetWidth - 4)}px`;
  tooltip.style.top = `${Math.max(0, top)}px`;
}
