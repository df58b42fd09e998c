// The side panel: the hottest methods, or one method with its lines, callers and callees.
/** @import { Comparison } from "./data.js" */
/** @import { View } from "./main.js" */
import {
  amountAndSamples,
  changeText,
  measuredText,
  measureOf,
  percent,
  signedAmount,
  withoutDrift,
} from "./amounts.js";
import { methodCell, numberCell, shareCell } from "./cells.js";
import { button, byId, element, refill } from "./dom.js";
import { examineMethod } from "./methods.js";
import { partsOf } from "./names.js";
import { navigate } from "./state.js";
import { verdictOn } from "./tables.js";
import { kindsText } from "./tooltip.js";

const MOST_HOT_METHODS = 32;
const MOST_NEIGHBOURS = 10;

/**
 * @param {string} id
 * @param {string} title
 * @param {HTMLElement[][]} rows
 */
function list(id, title, rows) {
  const table = element("table", "", ...rows.map((cells) => element("tr", "", ...cells)));
  table.id = id;
  return rows.length ? [element("h3", "", title), table] : [];
}

/**
 * @param {Comparison} comparison
 * @param {number[]} mix
 */
function growthOf(comparison, mix) {
  const [before, after] = withoutDrift(comparison, mix);
  return after - before;
}

/** @param {View} view */
function overview({ profile, samples, ranks }) {
  if (profile.comparison) {
    const real = profile.comparison.methods.filter((change) => change.isReal);
    const rows = real
      .slice(0, MOST_HOT_METHODS)
      .map((change) => [
        numberCell(signedAmount(profile, change.net)),
        methodCell(profile, change.name, true),
      ]);
    const none = element("p", "faint", "No method changed by more than the noise.");
    return rows.length
      ? list("hottest", `Real net changes of self ${measureOf(profile)}`, rows)
      : [none];
  }
  const classes = ranks
    .filter((rank) => profile.methods[rank.method].isClass)
    .sort((a, b) => b.total - a.total)
    .slice(0, MOST_NEIGHBOURS)
    .map((rank) => [
      shareCell(rank.total, samples.total),
      methodCell(profile, profile.methods[rank.method].name, true),
    ]);
  const rows = ranks
    .slice(0, MOST_HOT_METHODS - classes.length)
    .filter((rank) => rank.self > 0)
    .map((rank) => [
      shareCell(rank.self, samples.total),
      methodCell(profile, profile.methods[rank.method].name, true),
    ]);
  const title = samples.hasIdle
    ? "Methods that run or wait most"
    : `Hottest methods, by self ${measureOf(profile)}`;
  return [...list("hottest", title, rows), ...list("classes", "Classes", classes)];
}

/**
 * @param {View} view
 * @param {number} method
 * @param {number[]} mix
 */
function summaryOf({ profile, samples, ranks }, method, mix) {
  if (profile.comparison) {
    const { name } = profile.methods[method];
    const change = profile.comparison.methods.find((each) => each.name === name);
    const self = change
      ? [
          `Self ${measuredText(profile, change.self)}`,
          `Net ${signedAmount(profile, change.net)}, ${verdictOn(change)}`,
        ]
      : [];
    return [`Total ${changeText(profile, mix)}`, ...self];
  }
  const { self = 0, total = 0 } = ranks.find((rank) => rank.method === method) ?? {};
  /** @param {number} amount */
  const text = (amount) =>
    `${percent(amount, samples.total)}, ${amountAndSamples(profile, amount)}`;
  if (profile.methods[method].isClass) return [`Total ${text(total)}`];
  const hasSelf = profile.facts.event !== "wall" || profile.methods[method].isJava;
  const own = hasSelf ? `Self ${text(self)}` : "In wall time, only Java methods have self time";
  return [`Total ${text(total)}`, own, kindsText(mix)];
}

/** @param {View} view */
function methodButtons({ state }) {
  /**
   * @param {string} label
   * @param {string} invert
   */
  const rootButton = (label, invert) => {
    const isOn = state.root === state.method && state.invert === invert;
    const changes = isOn ? { root: "", invert: "" } : { root: state.method, invert };
    return button([label], () => navigate({ ...changes, view: "", zoom: "" }), isOn);
  };
  const close = button(["Close"], () => navigate({ method: "" }));
  const graphs = [rootButton("Graph callers", "1"), rootButton("Graph callees", "")];
  return element("div", "choices", ...graphs, close);
}

/**
 * @param {View} view
 * @param {number} method
 */
function details(view, method) {
  const { profile, samples } = view;
  const { whole, callers, callees, lines } = examineMethod(samples, method);
  const { scope, owner, own } = partsOf(profile.methods[method]);
  const title = element("h2", "", element("small", "faint", scope), owner + own);
  if (!whole) return [title, element("p", "faint", "No samples here."), methodButtons(view)];
  /** @param {{key: number | string, amount: number, mix: number[]}[]} sums */
  const rows = (sums) =>
    sums
      .slice(0, MOST_NEIGHBOURS)
      .map(({ key, amount, mix }) => [
        profile.comparison
          ? numberCell(signedAmount(profile, growthOf(profile.comparison, mix)))
          : shareCell(amount, whole.amount),
        typeof key === "string"
          ? element("td", "", key)
          : methodCell(profile, profile.methods[key].name, true),
      ]);
  return [
    title,
    ...summaryOf(view, method, whole.mix).map((line) => element("p", "", line)),
    methodButtons(view),
    ...list("lines", "Hot lines, with what they call", rows(lines)),
    ...list("callers", "Callers", rows(callers)),
    ...list("callees", "Callees", rows(callees)),
  ];
}

/** @param {View} view */
export function showPanel(view) {
  const method = view.profile.methodsByName.get(view.state.method);
  refill(byId("panel"), method === undefined ? overview(view) : details(view, method));
}
