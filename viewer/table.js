// A sortable table.
import { rounded } from "./amounts.js";
import { button, byId, element, refill } from "./dom.js";
import { navigate } from "./state.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {"number" | "word" | ""} style
 * @property {(row: Row) => number | string} value
 * @property {(row: Row) => HTMLElement} cell
 */

const MOST_ROWS = 500;

/**
 * Numbers descend at first, and names ascend.
 * @param {number | string} a
 * @param {number | string} b
 */
function naturalOrder(a, b) {
  if (typeof a === "number" && typeof b === "number") return b - a || 0;
  return Number(a > b) - Number(a < b);
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows in their default order
 * @param {string} sort a column's title, after "-" for the other way round
 * @param {(row: Row) => string} [classOf]
 */
export function showTable(columns, rows, sort, classOf = () => "") {
  const isReversed = sort.startsWith("-");
  const sorted = columns.find((column) => column.title === sort.replace(/^-/, ""));
  const order = [...rows];
  if (sorted)
    order.sort((a, b) => naturalOrder(sorted.value(a), sorted.value(b)) * (isReversed ? -1 : 1));
  const heads = columns.map((column) => {
    const { title, style } = column;
    const turn = () => navigate({ sort: sort === title ? `-${title}` : title }, true);
    const head = element("th", style, button([title], turn));
    const descends = (style === "number") !== isReversed;
    if (column === sorted) head.setAttribute("aria-sort", descends ? "descending" : "ascending");
    return head;
  });
  const lines = order
    .slice(0, MOST_ROWS)
    .map((row) => element("tr", classOf(row), ...columns.map((column) => column.cell(row))));
  const head = element("thead", "", element("tr", "", ...heads));
  const more = rows.length - lines.length;
  const note = more ? `${rounded(more)} more: sort or search to see them.` : "";
  refill(byId("table"), [
    element("table", "", head, element("tbody", "", ...lines)),
    element("p", "faint", rows.length ? note : "Nothing matches."),
  ]);
}
