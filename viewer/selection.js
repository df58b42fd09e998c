// The samples that pass the filters, summed by stack, node, thread and slice of time.
/** @import { Profile } from "./data.js" */
import { idleStacks } from "./idle.js";
import { RUNNING, STATES } from "./kinds.js";

/** @typedef {{thread: string, label: string, from: string, to: string, idle: string}} Filters */

/**
 * @param {Record<number, string[]>} threads
 * @param {(thread: string[]) => string[]} textsOf
 * @param {string} pattern one of those texts, or else a pattern with * and ?
 */
function threadsMatching(threads, textsOf, pattern) {
  if (!pattern) return undefined;
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  const glob = new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "u");
  const isText = Object.values(threads).some((thread) => textsOf(thread).includes(pattern));
  const matching = Object.entries(threads).filter(([, thread]) =>
    textsOf(thread).some((text) => (isText ? text === pattern : glob.test(text))),
  );
  return new Set(matching.map(([index]) => Number(index)));
}

export class Samples {
  /**
   * @param {Profile} profile
   * @param {Filters} filters
   */
  constructor(profile, filters) {
    const { facts, leaves, parents } = profile;
    const slices = facts.slices || 1;
    /** @param {string} seconds */
    const sliceAt = (seconds) =>
      Math.max(0, Math.min(slices, Math.round((Number.parseFloat(seconds) * 1e9) / facts.sliceNs)));
    this.profile = profile;
    this.hasIdle = facts.event === "wall" && !profile.comparison;
    this.hasTimes = facts.slices > 0 && !profile.comparison;
    this.firstSlice = (this.hasTimes && sliceAt(filters.from)) || 0;
    this.endSlice = this.hasTimes && sliceAt(filters.to) >= 0 ? sliceAt(filters.to) : slices;
    this.byStack = new Float64Array(leaves.length);
    this.byNode = new Float64Array(parents.length);
    this.byState = STATES.map(() => 0);
    /** Whatever time is selected. */
    this.bySlice = new Float64Array(slices);
    /** @type {Map<number, number[]>} By state, whatever threads are selected. */
    this.byThread = new Map();
    /** @type {Map<number, number>} By thread, whatever label is selected. */
    this.byLabels = new Map();
    this.hasLabels =
      this.hasTimes && Object.values(facts.threads).some((thread) => thread.length > 1);
    this.idle = 0;
    this.#addCells(filters);
    for (let stack = 0; stack < leaves.length; stack++)
      this.byNode[leaves[stack]] += this.byStack[stack];
    for (let node = parents.length - 1; node > 0; node--)
      this.byNode[parents[node]] += this.byNode[node];
    this.total = this.byNode[0];
  }

  /** @param {Filters} filters */
  #addCells(filters) {
    const { cells, facts } = this.profile;
    const [named, labelled] = this.hasTimes
      ? [
          threadsMatching(facts.threads, ([name]) => [name], filters.thread),
          threadsMatching(facts.threads, (thread) => thread.slice(1), filters.label),
        ]
      : [];
    const idle = this.hasIdle ? idleStacks(this.profile) : undefined;
    for (let cell = 0; cell < cells.stacks.length; cell++) {
      const stack = cells.stacks[cell];
      const amount = cells.amounts[cell];
      const slice = cells.slices[cell];
      const state = cells.whos[cell] % STATES.length;
      const thread = (cells.whos[cell] - state) / STATES.length;
      const isInTime = !this.hasTimes || (slice >= this.firstSlice && slice < this.endSlice);
      const hasName = named?.has(thread) ?? true;
      const hasLabel = labelled?.has(thread) ?? true;
      const isOfThread = hasName && hasLabel;
      if (state !== RUNNING && idle?.[stack]) {
        if (isInTime && isOfThread) this.idle += amount;
        if (!filters.idle) continue;
      }
      if (isInTime && hasLabel) this.#statesOf(thread)[state] += amount;
      if (isInTime && hasName && this.hasLabels)
        this.byLabels.set(thread, (this.byLabels.get(thread) ?? 0) + amount);
      if (isOfThread) this.bySlice[slice] += amount;
      if (isInTime && isOfThread) {
        this.byStack[stack] += amount;
        this.byState[state] += amount;
      }
    }
  }

  /** @param {number} thread */
  #statesOf(thread) {
    let states = this.byThread.get(thread);
    if (!states) {
      states = STATES.map(() => 0);
      this.byThread.set(thread, states);
    }
    return states;
  }
}
