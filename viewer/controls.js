// The buttons, fields and keys. Each only changes the state, and the page follows.
/** @import { Graph } from "./graph.js" */
/** @import { View } from "./main.js" */
import { button, byId, element, field, refill } from "./dom.js";
import { zoomTo } from "./graph.js";
import { matchingBranches } from "./search.js";
import { currentState, navigate, resetView } from "./state.js";
import { rankLabels, rankThreads } from "./tables.js";

const MOST_SUGGESTIONS = 200;

export const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
  const { theme } = currentState();
  return theme ? theme === "dark" : prefersDark.matches;
}

/** @param {View} view */
export function viewNames({ profile, samples }) {
  if (profile.comparison) return ["", "changes"];
  if (samples.hasLabels) return ["", "methods", "threads", "labels"];
  return samples.hasTimes ? ["", "methods", "threads"] : ["", "methods"];
}

/** @param {View} view */
function threadSuggestions(view) {
  const names = rankThreads(view).map((thread) => thread.name);
  const pools = names.map((name) => name.replace(/\d+$/, "*"));
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const pool of pools) sizes.set(pool, (sizes.get(pool) ?? 0) + 1);
  const shared = [...sizes].filter(([, size]) => size > 1).map(([pool]) => pool);
  return [...shared, ...names]
    .slice(0, MOST_SUGGESTIONS)
    .map((name) => element("option", "", name));
}

/** @param {View} view */
const labelSuggestions = (view) =>
  rankLabels(view)
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name }) => element("option", "", name));

/** @param {string} event */
const chooseEvent = (event) => navigate({ event, zoom: "" });

/** @param {string} view */
const chooseView = (view) => navigate({ view, sort: "" });

/**
 * @param {View} view
 * @param {string[]} events
 */
export function showControls(view, events) {
  const { state, profile, samples } = view;
  const eventButtons = events.map((event) =>
    button([event], () => chooseEvent(event), event === profile.facts.event),
  );
  const viewButtons = viewNames(view).map((name) => {
    const label = name ? name[0].toUpperCase() + name.slice(1) : "Flame graph";
    return button([label], () => chooseView(name), name === state.view);
  });
  refill(byId("events"), events.length > 1 ? eventButtons : []);
  refill(byId("views"), viewButtons);
  document.documentElement.classList.toggle("dark", isDark());
  byId("theme").textContent = isDark() ? "Light" : "Dark";
  field("search").value = state.search;
  field("thread").value = state.thread;
  field("thread").hidden = !samples.hasTimes;
  field("label").value = state.label;
  field("label").hidden = !samples.hasLabels && !state.label;
  field("inverted").checked = Boolean(state.invert);
  field("folds").checked = !state.unfold;
  field("folds-idle").checked = !state.idle;
}

/**
 * @param {View} view
 * @param {number} step
 */
function visitMatch(view, step) {
  const found = matchingBranches(view.tree, view.search.matches);
  const at = found.indexOf(view.zoom);
  const next = found.at(at < 0 ? Math.min(step, 0) : (at + step) % found.length);
  if (next) zoomTo(view, next);
}

/**
 * @param {View} view
 * @param {string[]} events
 * @returns {Record<string, () => void>}
 */
function shortcuts(view, events) {
  const nextEvent = events[(events.indexOf(view.profile.facts.event) + 1) % events.length];
  return {
    ...Object.fromEntries(viewNames(view).map((name, i) => [i + 1, () => chooseView(name)])),
    "/": () => field("search").select(),
    t: () => field("thread").select(),
    l: () => field("label").select(),
    n: () => visitMatch(view, 1),
    N: () => visitMatch(view, -1),
    e: () => chooseEvent(nextEvent),
    i: () => byId("inverted").click(),
    f: () => byId("folds").click(),
    d: () => byId("theme").click(),
    "?": () => byId("show-help").click(),
    0: resetView,
    Escape: () => navigate({ zoom: "", method: "", root: "" }),
  };
}

/**
 * @param {KeyboardEvent} event
 * @param {View} view
 * @param {string[]} events
 * @param {Graph} graph
 * @returns whether the key was used
 */
function useKey({ key, target }, view, events, graph) {
  if (target instanceof HTMLInputElement && target.type !== "checkbox") {
    if (key !== "Escape" && key !== "Enter") return false;
    target.blur();
    if (key === "Enter" && target.id === "search" && !view.state.view) visitMatch(view, 1);
    return true;
  }
  const pressesButton = key === "Enter" && target instanceof HTMLButtonElement;
  if (!view.state.view && !pressesButton && graph.press(key)) return true;
  const act = shortcuts(view, events)[key];
  act?.();
  return act !== undefined;
}

/**
 * @param {() => View} currentView
 * @param {string[]} events
 * @param {Graph} graph
 */
export function connectControls(currentView, events, graph) {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  /** @param {"invert" | "unfold" | "idle"} key */
  const flipped = (key) => ({ [key]: currentState()[key] ? "" : "1" });
  byId("search").oninput = () => navigate({ search: field("search").value }, true);
  byId("thread").oninput = () => navigate({ thread: field("thread").value }, true);
  byId("thread").onfocus = () => refill(byId("thread-names"), threadSuggestions(currentView()));
  byId("label").oninput = () => navigate({ label: field("label").value }, true);
  byId("label").onfocus = () => refill(byId("label-names"), labelSuggestions(currentView()));
  for (const id of ["from", "to"]) byId(id).onchange = () => navigate({ [id]: field(id).value });
  byId("inverted").onchange = () => navigate({ ...flipped("invert"), zoom: "" });
  byId("folds").onchange = () => navigate(flipped("unfold"));
  byId("folds-idle").onchange = () => navigate(flipped("idle"));
  byId("theme").onclick = () => navigate({ theme: isDark() ? "light" : "dark" }, true);
  byId("reset").onclick = resetView;
  byId("show-help").onclick = () => help.showModal();
  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
    if (useKey(event, currentView(), events, graph)) event.preventDefault();
  };
}
