// The tables of methods, threads, labels and changes. The search narrows each.
/** @import { Change } from "./data.js" */
/** @import { View } from "./main.js" */
/** @import { Rank } from "./methods.js" */
/** @import { Column } from "./table.js" */
import {
  amountText,
  measureOf,
  relativeChange,
  rounded,
  signedAmount,
  signedPercent,
} from "./amounts.js";
import { methodCell, numberCell, shareCell } from "./cells.js";
import { button, element } from "./dom.js";
import { AFTER, BEFORE, RUNNING, STATES } from "./kinds.js";
import { matcherFor } from "./search.js";
import { navigate } from "./state.js";
import { showTable } from "./table.js";

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} value
 * @param {(value: number, row: Row) => HTMLElement} cell
 * @returns {Column<Row>}
 */
const numberColumn = (title, value, cell) => ({
  title,
  style: "number",
  value,
  cell: (row) => cell(value(row), row),
});

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @param {(value: string) => HTMLElement} [cell] of the column that takes the remaining room
 * @returns {Column<Row>}
 */
const textColumn = (title, value, cell) => ({
  title,
  style: cell ? "" : "word",
  value,
  cell: (row) => cell?.(value(row)) ?? element("td", "", value(row)),
});

/** @param {"thread" | "label"} filter */
const filterCell = (filter) => (/** @type {string} */ text) => {
  const choose = () => navigate({ [filter]: text, view: "", zoom: "", sort: "" });
  return element("td", "", button([text], choose));
};

/** @param {View} view */
function cellMakers({ profile, samples }) {
  return {
    share: (/** @type {number} */ amount) => shareCell(amount, samples.total),
    time: (/** @type {number} */ amount) => numberCell(amountText(profile, amount)),
    count: (/** @type {number} */ amount) => numberCell(rounded(amount)),
    link: (/** @type {string} */ name) => methodCell(profile, name),
  };
}

/** @param {View} view */
export function showMethods(view) {
  const { profile, ranks, search, state } = view;
  const { share, time, count, link } = cellMakers(view);
  const { unit, intervalNs } = profile.facts;
  const measure = measureOf(profile);
  /** @type {Column<Rank>[]} */
  const columns = [
    numberColumn("Self", (rank) => rank.self, share),
    numberColumn("Total", (rank) => rank.total, share),
    numberColumn(`Self ${measure}`, (rank) => rank.self, time),
    numberColumn(`Total ${measure}`, (rank) => rank.total, time),
    numberColumn("Self samples", (rank) => rank.self, count),
    textColumn("Method", (rank) => profile.methods[rank.method].name, link),
  ];
  showTable(
    columns.filter(({ title }) =>
      unit === "samples" ? intervalNs || !title.endsWith("time") : !title.endsWith("samples"),
    ),
    ranks.filter((rank) => !state.search || search.matches[rank.method]),
    state.sort || "Self",
  );
}

/**
 * The busiest is first.
 * @param {View} view
 */
export function rankThreads({ profile, samples }) {
  /** @type {Map<string, number[]>} A thread comes once for each set of labels. */
  const byName = new Map();
  for (const [thread, states] of samples.byThread) {
    const [name] = profile.facts.threads[thread];
    const known = byName.get(name);
    byName.set(name, known?.map((amount, state) => amount + states[state]) ?? states);
  }
  const threads = [...byName].map(([name, states]) => ({
    name,
    states,
    total: states.reduce((sum, amount) => sum + amount),
  }));
  return threads.sort((a, b) => b.states[RUNNING] - a.states[RUNNING] || b.total - a.total);
}

/** @param {View} view */
export function showThreads(view) {
  const { time } = cellMakers(view);
  const busy = view.profile.facts.unit === "samples" ? "Running" : "Amount";
  const threads = rankThreads(view);
  const all = threads.reduce((sum, thread) => sum + thread.total, 0);
  /** @param {number} amount */
  const share = (amount) => shareCell(amount, all);
  /** @type {Column<(typeof threads)[number]>[]} */
  const columns = [
    numberColumn("Share", (thread) => thread.total, share),
    numberColumn(busy, (thread) => thread.states[RUNNING], time),
    textColumn("Thread", (thread) => thread.name, filterCell("thread")),
  ];
  if (view.profile.facts.event === "wall")
    columns.splice(
      2,
      0,
      numberColumn("Time", (thread) => thread.total, time),
      textColumn("Mostly", ({ states }) => STATES[states.indexOf(Math.max(...states))]),
    );
  const isMatch = matcherFor(view.state.search);
  const matching = threads.filter((thread) => isMatch(thread.name));
  showTable(columns, matching, view.state.sort || busy);
}

/**
 * The largest is first.
 * @param {View} view
 */
export function rankLabels({ profile, samples }) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [thread, amount] of samples.byLabels)
    for (const label of profile.facts.threads[thread].slice(1))
      totals.set(label, (totals.get(label) ?? 0) + amount);
  return [...totals].map(([name, total]) => ({ name, total })).sort((a, b) => b.total - a.total);
}

/** @param {View} view */
export function showLabels(view) {
  const { time } = cellMakers(view);
  const all = [...view.samples.byLabels.values()].reduce((sum, amount) => sum + amount, 0);
  /** @type {Column<{name: string, total: number}>[]} */
  const columns = [
    numberColumn(
      "Share",
      (label) => label.total,
      (amount) => shareCell(amount, all),
    ),
    numberColumn("Amount", (label) => label.total, time),
    textColumn("Label", (label) => label.name, filterCell("label")),
  ];
  const isMatch = matcherFor(view.state.search);
  const matching = rankLabels(view).filter((label) => isMatch(label.name));
  showTable(columns, matching, view.state.sort || "Amount");
}

/** @param {Change} change */
export const verdictOn = (change) => change.verdict || "within noise";

/** @param {View} view */
export function showChanges(view) {
  const { profile, state } = view;
  const { time, link } = cellMakers(view);
  /** @param {number} amount */
  const signed = (amount) => numberCell(signedAmount(profile, amount));
  /** @param {number} amount */
  const noise = (amount) => numberCell(amount < Infinity ? `±${amountText(profile, amount)}` : "");
  /** @type {Column<Change>[]} */
  const columns = [
    numberColumn("Self before", (change) => change.self[BEFORE], time),
    numberColumn("Self after", (change) => change.self[AFTER], time),
    numberColumn("Net", (change) => change.net, signed),
    numberColumn(
      "Relative",
      ({ net, self }) => net / self[BEFORE] || 0,
      (_, { net, self }) =>
        numberCell(self[BEFORE] ? signedPercent(net, self[BEFORE]) : relativeChange(self)),
    ),
    numberColumn("Noise", (change) => change.noise ?? Infinity, noise),
    textColumn("Verdict", verdictOn),
    textColumn("Method", (change) => change.name, link),
  ];
  const isMatch = matcherFor(state.search);
  const changes = profile.comparison?.methods.filter((change) => isMatch(change.name)) ?? [];
  showTable(columns, changes, state.sort, (change) => (change.isReal ? "real" : ""));
}
