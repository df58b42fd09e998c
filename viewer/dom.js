// Builds elements. Names from the profiled program only ever become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {(Node | string)[]} label
 * @param {() => void} act
 * @param {boolean} [isPressed]
 */
export function button(label, act, isPressed) {
  const made = element("button", "", ...label);
  made.onclick = act;
  if (isPressed !== undefined) made.setAttribute("aria-pressed", String(isPressed));
  return made;
}

/**
 * Replaces what an element holds. The focus stays on the button at the same place.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
  const buttons = () => [...parent.querySelectorAll("button")];
  const focused = buttons().findIndex((each) => each.matches(":focus"));
  parent.replaceChildren(...children);
  if (focused >= 0) (buttons()[focused] ?? buttons()[0])?.focus({ preventScroll: true });
}

/**
 * Clears a canvas, and gives it the screen's resolution.
 * @param {HTMLElement} target
 */
export function freshContext(target) {
  const canvas = /** @type {HTMLCanvasElement} */ (target);
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}
