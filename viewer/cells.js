// The cells that the tables and the side panel share.
/** @import { Profile } from "./data.js" */
import { percent } from "./amounts.js";
import { button, element } from "./dom.js";
import { partsOf } from "./names.js";
import { navigate } from "./state.js";

/** @param {string} text */
export const numberCell = (text) => element("td", "number", text);

/**
 * @param {number} part
 * @param {number} total
 */
export function shareCell(part, total) {
  const cell = element("td", "number share", percent(part, total));
  cell.style.setProperty("--share", percent(part, total));
  return cell;
}

/**
 * A click shows the method in the side panel.
 * @param {Profile} profile
 * @param {string} name
 * @param {boolean} [isShort]
 */
export function methodCell({ methods, methodsByName }, name, isShort) {
  const method = methodsByName.get(name);
  if (method === undefined) return element("td", "", name);
  const { scope, owner, own } = partsOf(methods[method]);
  const label = [element("span", "faint", isShort ? "" : scope), owner + own];
  const link = button(label, () => navigate({ method: name }));
  link.title = name;
  return element("td", "", link);
}
