// The kinds of frames, and the states of threads.

/** The first seven are in the order of enum jfr_frame_type. `colour` is a property in style.css. */
export const KINDS = [
  { name: "interpreted", colour: "interpreted" },
  { name: "C2", colour: "c2" },
  { name: "inlined", colour: "inlined" },
  { name: "native", colour: "native" },
  { name: "C++", colour: "jvm" },
  { name: "kernel", colour: "kernel" },
  { name: "C1", colour: "c1" },
  { name: "Java", colour: "java" },
  { name: "marker", colour: "marker" },
  { name: "class", colour: "class" },
];
export const NO_KIND = 7;

/** In the order of the profile model's. */
export const STATES = [
  "running",
  "in native wait",
  "sleeping",
  "in Object.wait",
  "parked",
  "blocked on lock",
  "waiting",
];
export const RUNNING = 0;

/** In a comparison, a frame's side takes the place of its kind. */
export const BEFORE = 0;
export const AFTER = 1;

/** @param {string} name */
const kindNamed = (name) => KINDS.findIndex((kind) => kind.name === name);

/**
 * Collapsed text gives no kinds, so there the name has to tell.
 * @param {import("./data.js").Method} method
 * @param {number} recorded
 */
export function kindOf({ name, isJava, isClass, isMarker }, recorded) {
  if (isClass) return kindNamed("class");
  if (isMarker) return kindNamed("marker");
  if (recorded !== NO_KIND) return recorded;
  if (isJava) return kindNamed("Java");
  if (name.endsWith("_[k]")) return kindNamed("kernel");
  return kindNamed(name.includes("::") ? "C++" : "native");
}
