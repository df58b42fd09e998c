// The flame graph's pointer, keys and scrolling. The canvas has the size of the screen, however
// deep the stacks are.
/** @import { Box, Layout } from "./layout.js" */
/** @import { View } from "./main.js" */
/** @import { Branch } from "./tree.js" */
import { ALL } from "./data.js";
import { byId } from "./dom.js";
import { boxAt, layOut, ROW_HEIGHT } from "./layout.js";
import { Painter } from "./painter.js";
import { navigate } from "./state.js";
import { describe } from "./tooltip.js";
import { addressOf } from "./tree.js";

const CALLERS_KEPT_IN_SIGHT = 3;

/**
 * @param {View} view
 * @param {Branch} branch
 */
export function zoomTo({ profile }, branch) {
  const method = branch.method === ALL ? "" : profile.methods[branch.method].name;
  navigate({ view: "", zoom: addressOf(branch), method });
}

export class Graph {
  #scroller = byId("graph");
  #canvas = byId("flames");
  /** @type {Layout} */
  #layout = { rows: [], zoomRow: 0 };
  /** @type {Box | undefined} */
  #cursor;
  /** @type {Branch | undefined} */
  #scrolledTo;
  #view;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#scroller.onscroll = () => this.#paint();
    this.#canvas.onmousemove = (event) => describe(this.#view, this.#boxUnder(event), event);
    this.#canvas.onmouseleave = () => describe(this.#view, this.#cursor);
    this.#canvas.onclick = (event) => this.#open(this.#boxUnder(event));
  }

  /** @param {View} view */
  show(view) {
    this.#view = view;
    this.#layout = layOut(view, this.#scroller.clientWidth);
    const { rows, zoomRow } = this.#layout;
    const top = Math.max(0, zoomRow - CALLERS_KEPT_IN_SIGHT) * ROW_HEIGHT;
    const height = this.#scroller.clientHeight;
    this.#canvas.style.height = `${height}px`;
    byId("rows").style.height = `${Math.max(rows.length * ROW_HEIGHT, top + height)}px`;
    if (this.#scrolledTo !== view.zoom) this.#scroller.scrollTop = top;
    this.#scrolledTo = view.zoom;
    this.#cursor &&= rows[zoomRow][0];
    describe(view, rows[zoomRow][0]);
    this.#paint();
  }

  /**
   * @param {string} key
   * @returns whether the key is one of the graph's
   */
  press(key) {
    const { rows, zoomRow } = this.#layout;
    const box = this.#cursor ?? rows[zoomRow][0];
    const boxes = rows[box.row];
    const { zoom } = this.#view;
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.#moveTo(boxAt(this.#layout, box.row - 1, box.x + box.width / 2) ?? box),
      ArrowDown: () => this.#moveTo(boxAt(this.#layout, box.row + 1, box.x + 0.5) ?? box),
      ArrowLeft: () => this.#moveTo(boxes[boxes.indexOf(box) - 1] ?? box),
      ArrowRight: () => this.#moveTo(boxes[boxes.indexOf(box) + 1] ?? box),
      Enter: () => this.#open(box),
      Backspace: () => zoomTo(this.#view, zoom.parent ?? zoom),
    };
    actions[key]?.();
    return key in actions;
  }

  #paint() {
    const painter = new Painter(this.#canvas, this.#view);
    painter.paint(this.#layout, this.#scroller.scrollTop, this.#cursor);
  }

  /** @param {MouseEvent} event */
  #boxUnder({ offsetX, offsetY }) {
    const row = Math.floor((offsetY + this.#scroller.scrollTop) / ROW_HEIGHT);
    return boxAt(this.#layout, row, offsetX);
  }

  /** @param {Box} [box] */
  #open(box) {
    if (box?.fold) navigate({ unfold: "1" });
    else if (box) zoomTo(this.#view, box.branch);
  }

  /** @param {Box} box */
  #moveTo(box) {
    const scroller = this.#scroller;
    const top = box.row * ROW_HEIGHT;
    const least = top + ROW_HEIGHT - scroller.clientHeight;
    this.#cursor = box;
    scroller.focus();
    scroller.scrollTop = Math.min(top, Math.max(least, scroller.scrollTop));
    describe(this.#view, box);
    this.#paint();
  }
}
