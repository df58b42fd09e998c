// The samples over time, and the choice of a range.
/** @import { Samples } from "./selection.js" */
import { timeText } from "./amounts.js";
import { byId, field, freshContext } from "./dom.js";
import { readPalette } from "./palette.js";
import { navigate } from "./state.js";

const AXIS_HEIGHT = 13;

/**
 * @param {Samples} samples
 * @param {number} first slice that is selected
 * @param {number} end
 */
function paintTimeline({ bySlice, profile }, first, end) {
  const canvas = byId("timeline");
  const context = freshContext(canvas);
  const palette = readPalette();
  const step = canvas.clientWidth / bySlice.length;
  const floor = canvas.clientHeight - AXIS_HEIGHT;
  const highest = Math.max(1, ...bySlice);
  const slicesPerLabel = [1, 2, 5, 10, 20, 50].find((slices) => slices * step > 70) ?? 100;
  context.font = "10px system-ui, sans-serif";
  for (const [slice, amount] of bySlice.entries()) {
    const [left, right] = [Math.round(slice * step), Math.round((slice + 1) * step)];
    const height = Math.ceil((floor * amount) / highest);
    context.fillStyle = slice >= first && slice < end ? palette.less : palette.line;
    context.fillRect(left, floor - height, Math.max(1, right - left - 1), height + 1);
    if (slice % slicesPerLabel) continue;
    context.fillStyle = palette.faint;
    context.fillRect(left, floor, 1, AXIS_HEIGHT);
    context.fillText(timeText((slice * profile.facts.sliceNs) / 1e9), left + 3, floor + 8);
  }
}

/** @param {Samples} samples */
export function showTimeline(samples) {
  byId("time").hidden = !samples.hasTimes;
  if (!samples.hasTimes) return;
  const { slices, sliceNs } = samples.profile.facts;
  const canvas = byId("timeline");
  /** @param {number} slice */
  const secondsAt = (slice) => String((slice * sliceNs) / 1e9);
  /** @param {PointerEvent} event */
  const sliceUnder = ({ offsetX }) =>
    Math.max(0, Math.min(slices - 1, Math.floor((offsetX / canvas.clientWidth) * slices)));
  field("from").value = secondsAt(samples.firstSlice);
  field("to").value = secondsAt(samples.endSlice);
  field("from").step = field("to").step = secondsAt(1);
  paintTimeline(samples, samples.firstSlice, samples.endSlice);

  canvas.onpointerdown = (down) => {
    const anchor = sliceUnder(down);
    /** @param {PointerEvent} event */
    const rangeTo = (event) => ({
      first: Math.min(anchor, sliceUnder(event)),
      end: Math.max(anchor, sliceUnder(event)) + 1,
    });
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => paintTimeline(samples, rangeTo(move).first, rangeTo(move).end);
    canvas.onpointerup = (up) => {
      canvas.onpointermove = canvas.onpointerup = null;
      const { first, end } = rangeTo(up);
      const isClick = Math.abs(up.clientX - down.clientX) < 3;
      navigate(isClick ? { from: "", to: "" } : { from: secondsAt(first), to: secondsAt(end) });
    };
  };
}
