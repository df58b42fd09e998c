// Shortens names: packages go first, then outer classes, then the class, and the method last.
/** @import { Method } from "./data.js" */

/**
 * "java.util.HashMap.get" is "java.util.", "HashMap." and "get".
 * @param {Method} method
 */
export function partsOf({ name, isJava, isClass }) {
  const end = name.lastIndexOf(".") + 1;
  if (isClass) return { scope: name.slice(0, end), owner: "", own: name.slice(end) };
  const separator = isJava ? "." : "::";
  const parts = (isJava ? name : name.replace(/[<(].*/, "")).split(separator).slice(0, -1);
  const scopes = parts.map((part) => part + separator);
  const owner = scopes.pop() ?? "";
  const scope = scopes.join("");
  return { scope, owner, own: name.slice(scope.length + owner.length) };
}

/** @param {Method} method */
export function shortName(method) {
  const { owner, own } = partsOf(method);
  return owner + own;
}

/**
 * The longest is first.
 * @param {Method} method
 */
export function spellingsOf(method) {
  const { scope, owner, own } = partsOf(method);
  const initials = method.isJava || method.isClass ? scope.replace(/([^.])[^.]*/gu, "$1") : "";
  const inner = owner.replace(/^.*[^$]\$(?=[A-Z])/, "");
  return [method.name, initials + owner + own, owner + own, inner + own, own];
}
