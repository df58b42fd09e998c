// Says what was measured, what is selected, and what the colours mean.
/** @import { Comparison, Facts, Profile } from "./data.js" */
/** @import { View } from "./main.js" */
import {
  amountAndSamples,
  changeText,
  measuredText,
  percent,
  samplesText,
  signedPercent,
  textIn,
  timeText,
} from "./amounts.js";
import { byId, element } from "./dom.js";
import { BEFORE, KINDS, STATES } from "./kinds.js";
import { sharesText } from "./tooltip.js";

const WORRYING_INCOMPLETE_SHARE = 0.01;
const LEGEND_ORDER = "interpreted C1 C2 inlined Java native C++ kernel class".split(" ");

/** @param {Facts[]} sides */
function factsAbout(sides) {
  /** @param {(facts: Facts) => string | 0} textOf */
  const fact = (textOf, className = "") => {
    const text = [...new Set(sides.map((side) => textOf(side) || ""))].filter(Boolean).join(" → ");
    return text ? [element("span", className, text)] : [];
  };
  const worries = sides.some((side) => side.incomplete > side.samples * WORRYING_INCOMPLETE_SHARE);
  return [
    ...fact(({ event, intervalNs, unit, drawInterval }) => {
      if (intervalNs) return `${event} every ${textIn("ns", intervalNs)}`;
      return drawInterval ? `${event} every ${textIn(unit, drawInterval)}` : event;
    }),
    ...fact(({ durationNs }) => durationNs && `${timeText(durationNs / 1e9)} long`),
    ...fact(({ unit, samples, draws }) => samplesText(unit === "samples" ? samples : draws)),
    ...fact(
      ({ untested }) => untested && `${textIn("bytes", untested)} not yet through a collection`,
    ),
    ...fact(
      ({ incomplete, samples }) => `${percent(incomplete, samples, 2)} incomplete`,
      worries ? "warning" : "",
    ),
    ...fact(({ jvm }) => jvm),
    ...fact(({ startNs }) => startNs && new Date(startNs / 1e6).toLocaleString("sv-SE")),
  ];
}

/** @param {Profile} profile */
function legendOf({ comparison, frames, nodeFrames }) {
  if (comparison)
    return [
      { name: "more", colour: "more" },
      { name: "less; struck out if gone", colour: "less" },
      { name: "no clear change", colour: "same" },
    ];
  const isUsed = new Uint8Array(frames.length);
  for (let node = 1; node < nodeFrames.length; node++) isUsed[nodeFrames[node]] = 1;
  const used = new Set(frames.filter((_, i) => isUsed[i]).map((frame) => KINDS[frame.kind]));
  return LEGEND_ORDER.flatMap((name) => [...used].filter((kind) => kind.name === name));
}

/** @param {Profile} profile */
export function showHeader(profile) {
  const { comparison, facts, sides } = profile;
  const title = comparison?.files.join(" → ") ?? (facts.program || "Flame graph");
  byId("program").textContent = byId("program").title = title;
  document.title = `${title.slice(0, 80)} · ${facts.event} · Surefoot`;
  byId("facts").replaceChildren(...factsAbout(sides));
  byId("remarks").textContent = comparison?.remarks.join(" ") ?? "";
  byId("remarks").hidden = !comparison?.remarks.length;
  const entries = legendOf(profile).map(({ name, colour }) => {
    const swatch = element("span", "swatch");
    swatch.style.background = `var(--${colour})`;
    return element("li", "", swatch, name);
  });
  byId("legend").replaceChildren(...entries);
}

/**
 * @param {Profile} profile
 * @param {Comparison} comparison
 */
function wholeChangeText(profile, { whole, drift, realChange }) {
  const before = whole.self[BEFORE];
  return [
    `Measured ${measuredText(profile, whole.self)}`,
    `Machine's drift ${signedPercent(drift - 1, 1)}`,
    `Net ${signedPercent(whole.net, before)} ± ${percent(whole.noise ?? 0, before)}`,
    `Real ${signedPercent(realChange, before)}`,
    "Boxes are as wide as both runs together; their colours and labels are without drift.",
  ].join(" · ");
}

/** @param {View} view */
function selectionText({ profile, samples }) {
  if (profile.comparison) return wholeChangeText(profile, profile.comparison);
  if (!profile.facts.samples && profile.facts.event === "lock")
    return "No thread waited for a lock.";
  if (!profile.facts.samples) return "No samples: run for longer, or shorten the interval.";
  if (!samples.total) return "No samples pass the filters.";
  const states = samples.hasIdle ? `: ${sharesText(samples.byState, STATES)}` : "";
  return `Showing ${amountAndSamples(profile, samples.total)}${states}`;
}

/** @param {View} view */
function matchesText({ profile, samples, search, state }) {
  if (!state.search || state.view === "threads" || state.view === "labels") return "";
  if (!search.amount) return "No match";
  if (profile.comparison) return changeText(profile, search.mix);
  return `${percent(search.amount, samples.total)}, ${amountAndSamples(profile, search.amount)}`;
}

/** @param {View} view */
export function showNotes(view) {
  const { profile, samples, state } = view;
  const share = percent(samples.idle, samples.total + (state.idle ? 0 : samples.idle));
  byId("selection").textContent = selectionText(view);
  byId("matches").textContent = matchesText(view);
  byId("idle-note").hidden = !samples.idle;
  byId("idle").textContent = `${share}, ${amountAndSamples(profile, samples.idle)}`;
}
