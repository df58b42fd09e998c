// The colours of the current theme, which style.css holds.
/** @import { Comparison } from "./data.js" */
import { withoutDrift } from "./amounts.js";
import { AFTER, BEFORE, KINDS } from "./kinds.js";

export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const named = (name) => style.getPropertyValue(`--${name}`).trim();
  return {
    kinds: KINDS.map((kind) => named(kind.colour)),
    text: named("text"),
    faint: named("faint"),
    line: named("line"),
    match: named("match"),
    fold: named("fold"),
    more: named("more"),
    less: named("less"),
    same: named("same"),
  };
}

/**
 * From -1 for gone to 1 for new. A difference of few samples counts for less, or else every narrow
 * box would glare.
 * @param {Comparison} comparison
 * @param {number[]} sides
 */
export function strengthOfChange(comparison, sides) {
  const [before, after] = withoutDrift(comparison, sides);
  const sampleAmounts = withoutDrift(comparison, comparison.sampleAmounts);
  const variance = before * sampleAmounts[BEFORE] + after * sampleAmounts[AFTER];
  const certainty = Math.min(1, (after - before) ** 2 / (9 * variance));
  const size = Math.sqrt(Math.abs(after - before) / Math.max(before, after));
  return Math.sign(after - before) * size * certainty || 0;
}

/**
 * @param {ReturnType<typeof readPalette>} palette
 * @param {number} strength
 */
export function colourOfChange({ more, less, same }, strength) {
  const share = Math.round(100 * Math.abs(strength));
  return `color-mix(in srgb, ${strength > 0 ? more : less} ${share}%, ${same})`;
}
