// The view is the URL's fragment, so it can be shared, reloaded and left with the Back button.

/** Empty is the default of each. */
const DEFAULTS = {
  event: "",
  view: "",
  thread: "",
  label: "",
  from: "",
  to: "",
  idle: "",
  search: "",
  method: "",
  root: "",
  invert: "",
  unfold: "",
  sort: "",
  theme: "",
  zoom: "",
};

/** @typedef {typeof DEFAULTS} State */

/** @returns {State} */
export function currentState() {
  return { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} [isSlight] so that it is no step for the Back button
 */
export function navigate(changes, isSlight) {
  const entries = Object.entries({ ...currentState(), ...changes }).filter(([, value]) => value);
  const fragment = `#${new URLSearchParams(entries)}`;
  if (isSlight || fragment === (location.hash || "#")) history.replaceState(null, "", fragment);
  else history.pushState(null, "", fragment);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function resetView() {
  const { event, view, theme } = currentState();
  navigate({ ...DEFAULTS, event, view, theme });
}
