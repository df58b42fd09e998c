// Decodes what src/report/html.c wrote into typed arrays.
//
// The stacks form a trie whose nodes are frames with their tier and line. Node 0 is the root, and
// the nodes are in preorder: those below node n are n + 1 to ends[n] - 1.
import { kindOf, NO_KIND } from "./kinds.js";

/**
 * @typedef {object} Facts
 * @property {string} event
 * @property {string} jvm
 * @property {string} program
 * @property {string} unit of `samples`: that word itself, or "bytes", "ns" or "events"
 * @property {number} samples
 * @property {number} draws how many there really are, if they have another unit
 * @property {number} drawInterval
 * @property {number} untested the bytes that `live` leaves out
 * @property {number} incomplete
 * @property {number} intervalNs
 * @property {number} startNs
 * @property {number} durationNs
 * @property {number} stacks
 * @property {number} nodes
 * @property {number} cells
 * @property {number} slices
 * @property {number} sliceNs
 * @property {Record<number, string[]>} threads each its name, and then its labels
 * @property {([string, number] | [number, number, number, string?])[]} frames
 *
 * @typedef {object} Change
 * @property {string} name
 * @property {number[]} self
 * @property {number[]} total
 * @property {number} net the change of `self`, less drift and interrupts
 * @property {string} verdict empty within the noise
 * @property {number} [noise]
 * @property {boolean} isReal
 *
 * @typedef {object} Comparison
 * @property {string[]} files
 * @property {string} unit
 * @property {number} perOperation
 * @property {number[]} sampleAmounts
 * @property {number} drift by this factor the machine took longer in the second run
 * @property {number} realChange
 * @property {Change} whole
 * @property {string[]} remarks
 * @property {Change[]} methods
 *
 * @typedef {{name: string, isJava: boolean, isClass?: boolean, isMarker: boolean}} Method
 * @typedef {{method: number, kind: number, line: number, file: string}} Frame
 * @typedef {{facts: Facts, stacks: Element}} Source
 */

const MARKER =
  /^\[(incomplete: .*|inlined callees unknown|missing C frames|unknown|pinned|frames .*)\]$/;
const [JAVA, CLASS] = [1, 2];
export const ALL = 0;
export const NO_JAVA_FRAME = 1;

/** @param {string} text in the code of src/report/html_stacks.h */
function numbersOf(text) {
  let at = 0;
  return () => {
    for (let number = 0, scale = 1; ; scale *= 32) {
      const digit = text.charCodeAt(at++) - 63;
      number += (digit & 31) * scale;
      if (!(digit & 32)) return number;
    }
  };
}

/** One event of a recording, or the two sides of a comparison one after the other. */
export class Profile {
  /**
   * @param {Source[]} sources
   * @param {Comparison} [comparison]
   */
  constructor(sources, comparison) {
    /** @param {"nodes" | "stacks" | "cells"} size */
    const count = (size) => sources.reduce((sum, source) => sum + source.facts[size], 0);
    this.sides = sources.map((source) => source.facts);
    this.facts = this.sides[sources.length - 1];
    this.comparison = comparison;
    /** @type {Method[]} */
    this.methods = ["all", "[no Java frame]"].map((name) => ({
      name,
      isJava: false,
      isMarker: true,
    }));
    /** @type {Map<string, number>} */
    this.methodsByName = new Map();
    /** @type {Frame[]} */
    this.frames = [{ method: ALL, kind: kindOf(this.methods[ALL], NO_KIND), line: 0, file: "" }];

    this.nodeFrames = new Uint32Array(count("nodes") + 1);
    this.nodeMethods = new Uint32Array(count("nodes") + 1);
    this.parents = new Uint32Array(count("nodes") + 1);
    this.ends = new Uint32Array(count("nodes") + 1);
    /** By stack: its innermost node, and the one with its self time or else 0. */
    this.leaves = new Uint32Array(count("stacks"));
    this.selves = new Uint32Array(count("stacks"));
    this.cells = {
      stacks: new Uint32Array(count("cells")),
      amounts: new Float64Array(count("cells")),
      whos: new Uint32Array(count("cells")),
      slices: new Uint8Array(count("cells")),
    };
    const filled = { nodes: 1, stacks: 0, cells: 0 };
    for (const [side, source] of sources.entries()) this.#addStacks(source, side, filled);
    this.#link();
  }

  /**
   * @param {string} name
   * @param {number} flag
   */
  #methodNamed(name, flag) {
    const method = this.methodsByName.get(name) ?? this.methods.length;
    this.methods[method] ??= {
      name,
      isJava: flag === JAVA,
      isClass: flag === CLASS,
      isMarker: MARKER.test(name),
    };
    this.methodsByName.set(name, method);
    return method;
  }

  /**
   * @param {Facts} facts
   * @param {number} side
   * @returns the index of the first
   */
  #addFrames(facts, side) {
    const first = this.frames.length;
    for (const [id, flag, line = 0, file = ""] of facts.frames) {
      const isMethod = typeof id === "string";
      const method = isMethod ? this.#methodNamed(id, flag) : this.frames[first + id].method;
      const kind = this.comparison ? side : kindOf(this.methods[method], isMethod ? NO_KIND : flag);
      this.frames.push({ method, kind, line, file });
    }
    return first;
  }

  /**
   * @param {Source} source
   * @param {number} side
   * @param {{nodes: number, stacks: number, cells: number}} filled
   */
  #addStacks({ facts, stacks }, side, filled) {
    const { cells, parents, nodeFrames } = this;
    const firstFrame = this.#addFrames(facts, side);
    const sampleAmount = this.comparison?.sampleAmounts[side] ?? 1;
    const next = numbersOf(stacks.textContent ?? "");
    const path = [0];
    for (let left = facts.stacks; left > 0; left--, filled.stacks++) {
      let depth = next();
      for (let added = next(); added > 0; added--) {
        parents[filled.nodes] = path[depth];
        nodeFrames[filled.nodes] = firstFrame + next();
        path[++depth] = filled.nodes++;
      }
      const self = next();
      this.leaves[filled.stacks] = path[depth];
      this.selves[filled.stacks] = self ? path[depth + 1 - self] : 0;
      for (let samples = next(); samples > 0; samples = next(), filled.cells++) {
        cells.stacks[filled.cells] = filled.stacks;
        cells.amounts[filled.cells] = samples * sampleAmount;
        cells.whos[filled.cells] = next();
        cells.slices[filled.cells] = next();
      }
    }
  }

  #link() {
    const { ends, parents, nodeMethods, nodeFrames } = this;
    const methodsOfFrames = Uint32Array.from(this.frames, (frame) => frame.method);
    for (let node = ends.length - 1; node >= 0; node--) {
      nodeMethods[node] = methodsOfFrames[nodeFrames[node]];
      ends[node] ||= node + 1;
      ends[parents[node]] ||= ends[node];
    }
  }
}

/** The page's profiles. Each is decoded when it is first asked for. */
export function readProfiles() {
  const stacks = document.querySelectorAll("script.stacks");
  /** @type {Source[]} */
  const sources = [...document.querySelectorAll("script.facts")].map((facts, i) => ({
    facts: JSON.parse(facts.textContent ?? ""),
    stacks: stacks[i],
  }));
  const comparison = JSON.parse(document.getElementById("comparison")?.textContent ?? "null");
  return (comparison ? [sources] : sources.map((source) => [source])).map((group) => {
    /** @type {Profile | undefined} */
    let profile;
    const decoded = () => {
      profile ??= new Profile(group, comparison ?? undefined);
      return profile;
    };
    return { event: group[0].facts.event, decoded };
  });
}
