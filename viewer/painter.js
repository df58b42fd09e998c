// Draws the rows that are on the screen.
/** @import { Box, Layout } from "./layout.js" */
/** @import { View } from "./main.js" */
import { relativeChange, withoutDrift } from "./amounts.js";
import { freshContext } from "./dom.js";
import { AFTER } from "./kinds.js";
import { ROW_HEIGHT } from "./layout.js";
import { shortName, spellingsOf } from "./names.js";
import { colourOfChange, readPalette, strengthOfChange } from "./palette.js";

const BOX_HEIGHT = ROW_HEIGHT - 1;
const STRIP_HEIGHT = 3;
const NARROWEST_APART = 3;
const PADDING = 3;
const NARROWEST_LABEL = 28;
const MOST_NAMES_IN_FOLD = 12;

export class Painter {
  /**
   * @param {HTMLElement} canvas
   * @param {View} view
   */
  constructor(canvas, view) {
    this.context = freshContext(canvas);
    this.height = canvas.clientHeight;
    this.view = view;
    this.palette = readPalette();
  }

  /**
   * @param {Layout} layout
   * @param {number} scrollTop
   * @param {Box} [cursor]
   */
  paint({ rows, zoomRow }, scrollTop, cursor) {
    const { context } = this;
    context.translate(0, -Math.round(scrollTop));
    const end = Math.ceil((scrollTop + this.height) / ROW_HEIGHT);
    for (const boxes of rows.slice(Math.max(0, Math.floor(scrollTop / ROW_HEIGHT)), end))
      this.#paintRow(boxes, boxes[0].row < zoomRow ? 0.6 : 1);
    context.globalAlpha = 1;
    if (!cursor) return;
    context.strokeStyle = this.palette.text;
    context.lineWidth = 2;
    context.strokeRect(cursor.x + 1, cursor.row * ROW_HEIGHT, cursor.width - 2, BOX_HEIGHT);
  }

  /** @param {Box} box */
  #colourOf({ branch, fold }) {
    const { palette, view } = this;
    const { comparison } = view.profile;
    if (fold) return palette.fold;
    if (view.search.matches[branch.method]) return palette.match;
    if (!comparison) return palette.kinds[view.tree.kindOf(branch)];
    return colourOfChange(palette, strengthOfChange(comparison, view.tree.mixOf(branch)));
  }

  /**
   * Narrow boxes have no gap between them, so those of one colour are filled as one.
   * @param {Box[]} boxes
   * @param {number} opacity
   */
  #paintRow(boxes, opacity) {
    const { context } = this;
    const colours = boxes.map((box) => this.#colourOf(box));
    context.globalAlpha = opacity;
    for (let i = 0, first = 0; i < boxes.length; i++) {
      const { x, width, row } = boxes[i];
      const gap = width > NARROWEST_APART ? 1 : 0;
      const right = Math.round(x + width);
      if (!gap && colours[i + 1] === colours[i] && Math.round(boxes[i + 1].x) === right) continue;
      const left = Math.round(boxes[first].x);
      context.fillStyle = colours[i];
      context.fillRect(left, row * ROW_HEIGHT, right - left - gap, BOX_HEIGHT);
      first = i + 1;
    }
    for (let i = 0; i < boxes.length; i++) {
      const box = boxes[i];
      if (box.width <= NARROWEST_APART) continue;
      const mix = this.view.tree.mixOf(box.branch);
      if (this.palette.kinds.includes(colours[i])) this.#paintStrip(box, mix);
      if (box.width >= NARROWEST_LABEL) this.#label(box, mix);
    }
  }

  /**
   * The commonest kind fills the box, and a strip at its foot has the shares of the others.
   * @param {Box} box
   * @param {number[]} mix
   */
  #paintStrip(box, mix) {
    const commonest = mix.indexOf(Math.max(...mix));
    let right = Math.round(box.x + box.width) - 1;
    for (let kind = 0; kind < mix.length; kind++) {
      const width = (box.width * mix[kind]) / box.branch.amount;
      if (kind === commonest || width < 1) continue;
      right -= width;
      this.context.fillStyle = this.palette.kinds[kind];
      const top = box.row * ROW_HEIGHT + BOX_HEIGHT - STRIP_HEIGHT;
      this.context.fillRect(right, top, width, STRIP_HEIGHT);
    }
  }

  /**
   * @param {Box} box
   * @param {number[]} mix
   */
  #spellings({ branch, fold }, mix) {
    const { methods, comparison } = this.view.profile;
    if (fold) {
      const names = fold.slice(0, MOST_NAMES_IN_FOLD).map((b) => shortName(methods[b.method]));
      return [`⋯ ${fold.length} frames: ${names.join(" › ")}`];
    }
    const spellings = spellingsOf(methods[branch.method]);
    if (!comparison) return spellings;
    const change = relativeChange(withoutDrift(comparison, mix));
    const changed = spellings.slice(0, -1).map((name) => `${name}  ${change}`);
    return [...changed, ...spellings.slice(-3)];
  }

  /**
   * @param {Box} box
   * @param {number[]} mix
   */
  #label(box, mix) {
    const { context } = this;
    const room = box.width - 2 * PADDING;
    let text = "";
    let width = 0;
    for (text of this.#spellings(box, mix)) {
      // No letter is narrower than this, and measuring is slow.
      width = text.length * 3 > room ? text.length * 7 : context.measureText(text).width;
      if (width <= room) break;
    }
    if (width > room) text = `${text.slice(0, Math.floor((text.length * (room - 9)) / width))}…`;
    const middle = box.row * ROW_HEIGHT + BOX_HEIGHT / 2;
    context.fillStyle = box.fold ? this.palette.faint : this.palette.text;
    context.fillText(text, box.x + PADDING, middle + 0.5, room);
    if (this.view.profile.comparison && !mix[AFTER])
      context.fillRect(box.x + PADDING, middle, Math.min(width, room), 0.6);
  }
}
