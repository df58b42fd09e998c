// Writes amounts in the unit of their event.
/** @import { Comparison, Profile } from "./data.js" */

/** @type {[number, string][]} */
const TIME_UNITS = [
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
];
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} number */
export const rounded = (number) =>
  Math.abs(number) >= 100 ? whole.format(number) : String(Number(number.toPrecision(3)));

/** @param {number} seconds */
export function timeText(seconds) {
  const [size, unit] = TIME_UNITS.find(([each]) => Math.abs(seconds) >= each) ?? TIME_UNITS[3];
  return seconds ? `${rounded(seconds / size)} ${unit}` : "0 s";
}

/** @param {number} count */
export const samplesText = (count) => `${rounded(count)} sample${count === 1 ? "" : "s"}`;

/**
 * @param {number} part
 * @param {number} total
 */
export const percent = (part, total, digits = 1) =>
  `${(total ? (100 * part) / total : 0).toFixed(digits)}%`;

/**
 * Time if the profile has it, and else samples.
 * @param {Profile} profile
 * @param {number} amount
 */
export function amountText({ facts, comparison }, amount) {
  if (!comparison)
    return facts.intervalNs ? timeText((amount * facts.intervalNs) / 1e9) : samplesText(amount);
  const text = comparison.inSeconds ? timeText(amount) : samplesText(amount);
  return comparison.perOperation ? `${text}/op` : text;
}

/**
 * @param {Profile} profile
 * @param {number} amount
 */
export function amountAndSamples(profile, amount) {
  const text = amountText(profile, amount);
  return profile.facts.intervalNs ? `${text}, ${samplesText(amount)}` : text;
}

/**
 * @param {Profile} profile
 * @param {number} difference
 */
export const signedAmount = (profile, difference) =>
  (difference < 0 ? "−" : "+") + amountText(profile, Math.abs(difference));

/**
 * @param {number} difference
 * @param {number} total
 */
export function signedPercent(difference, total) {
  const text = percent(Math.abs(difference), total);
  return (difference < 0 && text !== "0.0%" ? "−" : "+") + text;
}

/** @param {number[]} sides */
export function relativeChange([before, after]) {
  if (!before || !after) return before === after ? "" : before ? "gone" : "new";
  return signedPercent(after - before, before);
}

/**
 * Both amounts as on the first run's machine.
 * @param {Comparison} comparison
 * @param {number[]} sides
 */
export const withoutDrift = ({ drift }, [before, after]) => [before, after / drift];

/**
 * As measured.
 * @param {Profile} profile
 * @param {number[]} sides
 */
export function measuredText(profile, sides) {
  const [before, after] = sides.map((amount) => amountText(profile, amount));
  return [`${before} → ${after}`, relativeChange(sides)].filter(Boolean).join(", ");
}

/**
 * @param {Profile} profile
 * @param {number[]} sides
 */
export function changeText(profile, sides) {
  const own = profile.comparison && relativeChange(withoutDrift(profile.comparison, sides));
  const remark = own === relativeChange(sides) ? "" : `, or ${own} without drift`;
  return measuredText(profile, sides) + remark;
}
