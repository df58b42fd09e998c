// Draws the rows that are on the screen.
/** @import { Box, Layout } from "./layout.js" */
/** @import { View } from "./main.js" */
import { relativeChange } from "./amounts.js";
import { freshContext } from "./dom.js";
import { AFTER } from "./kinds.js";
import { ROW_HEIGHT } from "./layout.js";
import { shortName, spellingsOf } from "./names.js";
import { readPalette, strengthOfChange } from "./palette.js";

const BOX_HEIGHT = ROW_HEIGHT - 1;
const STRIP_HEIGHT = 3;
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
      for (const box of boxes) this.#paintBox(box, box.row < zoomRow ? 0.45 : 1);
    if (!cursor) return;
    context.strokeStyle = this.palette.text;
    context.lineWidth = 2;
    context.strokeRect(cursor.x + 1, cursor.row * ROW_HEIGHT, cursor.width - 2, BOX_HEIGHT);
  }

  /**
   * @param {Box} box
   * @param {string} colour
   * @param {number} opacity
   */
  #fill({ x, width, row }, colour, opacity) {
    const left = Math.round(x);
    this.context.globalAlpha = opacity;
    this.context.fillStyle = colour;
    const gap = width > 3 ? 1 : 0;
    this.context.fillRect(left, row * ROW_HEIGHT, Math.round(x + width) - left - gap, BOX_HEIGHT);
  }

  /**
   * @param {Box} box
   * @param {number} opacity
   */
  #paintBox(box, opacity) {
    const { palette, view } = this;
    const { comparison } = view.profile;
    const mix = view.tree.mixOf(box.branch);
    if (box.fold) {
      this.#fill(box, palette.fold, opacity);
    } else if (view.search.matches[box.branch.method]) {
      this.#fill(box, palette.match, opacity);
    } else if (comparison) {
      const strength = strengthOfChange(comparison, mix);
      this.#fill(box, palette.same, opacity);
      this.#fill(box, strength > 0 ? palette.more : palette.less, opacity * Math.abs(strength));
    } else {
      this.#paintKinds(box, mix, opacity);
    }
    this.context.globalAlpha = 1;
    if (box.width >= NARROWEST_LABEL) this.#label(box, mix);
  }

  /**
   * The commonest kind fills the box, and a strip at its foot has the shares of the others.
   * @param {Box} box
   * @param {number[]} mix
   * @param {number} opacity
   */
  #paintKinds(box, mix, opacity) {
    const commonest = mix.indexOf(Math.max(...mix));
    this.#fill(box, this.palette.kinds[commonest], opacity);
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
    const changed = spellings.slice(0, -1).map((name) => `${name}  ${relativeChange(mix)}`);
    return [...changed, ...spellings.slice(-2)];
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
