// Works out a view from the state, and shows it. Each step is repeated only if its inputs changed.
/** @import { Profile } from "./data.js" */
import { connectControls, prefersDark, showControls, viewNames } from "./controls.js";
import { ALL, readProfiles } from "./data.js";
import { byId } from "./dom.js";
import { Graph } from "./graph.js";
import { showHeader, showNotes } from "./header.js";
import { rankMethods } from "./methods.js";
import { showPanel } from "./panel.js";
import { searchFor } from "./search.js";
import { Samples } from "./selection.js";
import { currentState } from "./state.js";
import { showChanges, showLabels, showMethods, showThreads } from "./tables.js";
import { showTimeline } from "./timeline.js";
import { describe } from "./tooltip.js";
import { Tree } from "./tree.js";

/**
 * @typedef {object} View
 * @property {import("./state.js").State} state
 * @property {Profile} profile
 * @property {Samples} samples
 * @property {import("./methods.js").Rank[]} ranks
 * @property {ReturnType<typeof searchFor>} search
 * @property {Tree} tree
 * @property {import("./tree.js").Branch} zoom
 */

/** @type {Map<string, {inputs: unknown[], result: unknown}>} */
const remembered = new Map();

/**
 * @template Result
 * @param {string} step
 * @param {unknown[]} inputs
 * @param {() => Result} work
 */
function remember(step, inputs, work) {
  if (!remembered.get(step)?.inputs.every((input, i) => input === inputs[i]))
    remembered.set(step, { inputs, result: work() });
  return /** @type {Result} */ (remembered.get(step)?.result);
}

const pageProfiles = readProfiles();
const pageEvents = pageProfiles.map((each) => each.event);

/** @returns {View} */
function viewOfState() {
  const state = currentState();
  const { thread, label, from, to, idle, invert } = state;
  const profile = pageProfiles[Math.max(0, pageEvents.indexOf(state.event))].decoded();
  const filters = [profile, thread, label, from, to, idle];
  const samples = remember("samples", filters, () => new Samples(profile, state));
  const root = profile.methodsByName.get(state.root) ?? ALL;
  const tree = remember("tree", [samples, root, invert], () => new Tree(samples, root, !!invert));
  const ranks = remember("ranks", [samples], () => rankMethods(samples));
  const search = remember("search", [samples, state.search], () =>
    searchFor(samples, state.search),
  );
  const view = { state, profile, samples, tree, ranks, search, zoom: tree.branchAt(state.zoom) };
  if (!viewNames(view).includes(state.view)) state.view = "";
  return view;
}

/** @type {Record<string, (view: View) => void>} */
const TABLES = {
  methods: showMethods,
  threads: showThreads,
  labels: showLabels,
  changes: showChanges,
};
const flameGraph = new Graph(viewOfState());

function showPage() {
  const view = viewOfState();
  const { state, profile, samples } = view;
  remember("header", [profile], () => showHeader(profile));
  showControls(view, pageEvents);
  showNotes(view);
  showTimeline(samples);
  remember("panel", [samples, state.method, state.root, state.invert], () => showPanel(view));
  byId("graph").hidden = Boolean(state.view);
  byId("table").hidden = !state.view;
  if (!state.view) return flameGraph.show(view);
  describe(view);
  const inputs = [samples, state.view, state.search, state.sort];
  remember("table", inputs, () => TABLES[state.view](view));
}

connectControls(viewOfState, pageEvents, flameGraph);
addEventListener("popstate", showPage);
addEventListener("resize", showPage);
prefersDark.addEventListener("change", showPage);
showPage();
