// Writes amounts in the unit of their event.
/** @import { Comparison, Profile } from "./data.js" */

/** @type {Record<string, [number, string][]>} The largest is first. */
const SCALES = {
  ns: [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
    [1, "ns"],
  ],
  bytes: [
    [2 ** 40, "TB"],
    [2 ** 30, "GB"],
    [2 ** 20, "MB"],
    [2 ** 10, "KB"],
    [1, "B"],
  ],
};
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} number */
export const rounded = (number) =>
  Math.abs(number) >= 100 ? whole.format(number) : String(Number(number.toPrecision(3)));

/**
 * @param {string} unit
 * @param {number} amount
 */
export function textIn(unit, amount) {
  const scales = SCALES[unit];
  if (!scales) return `${rounded(amount)} ${amount === 1 ? unit.slice(0, -1) : unit}`;
  if (!amount && unit === "ns") return "0 s";
  const [size, name] =
    scales.find(([each]) => Math.abs(amount) >= each) ?? scales[scales.length - 1];
  return `${rounded(amount / size)} ${name}`;
}

/** @param {number} seconds */
export const timeText = (seconds) => textIn("ns", Number((seconds * 1e9).toPrecision(12)));

/** @param {number} count */
export const samplesText = (count) => textIn("samples", count);

/**
 * @param {number} part
 * @param {number} total
 */
export const percent = (part, total, digits = 1) =>
  `${(total ? (100 * part) / total : 0).toFixed(digits)}%`;

/**
 * Time if the samples have an interval, and else in the event's unit.
 * @param {Profile} profile
 * @param {number} amount
 */
export function amountText({ facts, comparison }, amount) {
  if (!comparison)
    return facts.intervalNs ? textIn("ns", amount * facts.intervalNs) : textIn(facts.unit, amount);
  const text = textIn(comparison.unit, amount);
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

/** @param {Profile} profile */
export const measureOf = ({ facts: { unit } }) =>
  unit === "samples" || unit === "ns" ? "time" : unit;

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
