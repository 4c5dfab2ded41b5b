import { canonicalText } from '../core/canonical-text.js';
import type { TextColumn } from '../core/table.js';

const HASH_START = 0x811c9dc5 | 0;
const HASH_FACTOR = 0x01000193;

/** Numbers the distinct texts of a column. Unlike a Map it finds a cell by its bytes, before any string is made. */
export class Dictionary {
  private readonly texts: string[] = [];
  /** While all that is added are rising whole numbers, they stand in for the texts. */
  private serials: Float64Array | undefined = new Float64Array(0);
  private serialCount = 0;
  /** Pairs of a hash and its level's code plus one, with linear probing. */
  private slots = new Int32Array(64);
  /** While each text comes after the last, as serial ids do, it must be new, and nothing is hashed. */
  private isAscending = true;
  /** Codes plus one of the small whole numbers seen, which spares formatting them again. */
  private wholes = new Int32Array(0);
  /** Keeps the optimiser from removing the reads of `expect`. */
  seen = 0;

  get size(): number {
    return this.serials ? this.serialCount : this.texts.length;
  }

  get levels(): string[] {
    const { serials, texts } = this;
    for (let at = 0; serials && at < this.serialCount; at++) texts.push(String(serials[at]));
    this.serials = undefined;
    return texts;
  }

  column(name: string, codes: Int32Array): TextColumn {
    const serials = this.serials?.subarray(0, this.serialCount);
    if (!serials?.length) return { kind: 'text', name, codes, levels: this.levels };
    // A copy that is made by spreading may be given other levels, so it gets the texts and not the serials.
    const lazy = { serials: { value: serials }, levels: { get: () => this.levels, enumerable: true } };
    return Object.defineProperties({ kind: 'text', name, codes, levels: [] }, lazy);
  }

  /** The code of a text, or -1 if it spells a missing value. */
  add(given: string): number {
    return this.addCanonical(canonicalText(given));
  }

  /** For a text that is to stay as it is, such as another dictionary's level. */
  addCanonical(text: string): number {
    if (text === '') return -1;
    const { levels } = this;
    if (this.isAscending) {
      if (levels.length === 0 || comesAfter(text, levels[levels.length - 1])) return levels.push(text) - 1;
      this.isAscending = false;
      for (const level of levels.splice(0)) this.addCanonical(level);
    }
    let hash = HASH_START;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), HASH_FACTOR);
    const { slots } = this;
    let slot = firstSlot(hash, slots);
    for (; slots[slot + 1] !== 0; slot = nextSlot(slot, slots)) {
      if (slots[slot] === hash && levels[slots[slot + 1] - 1] === text) return slots[slot + 1] - 1;
    }
    return this.insert(text, hash, slot);
  }

  addNumber(value: number): number {
    if (Number.isNaN(value)) return -1;
    const { serials, serialCount } = this;
    if (serials && Number.isSafeInteger(value) && value > (serialCount > 0 ? serials[serialCount - 1] : -1)) {
      return this.addSerial(serials, value);
    }
    if (value >>> 0 !== value || value >= 2 ** 20) return this.addCanonical(String(value));
    if (value >= this.wholes.length) {
      const longer = new Int32Array(2 * value + 1);
      longer.set(this.wholes);
      this.wholes = longer;
    }
    if (this.wholes[value] === 0) this.wholes[value] = this.addCanonical(String(value)) + 1;
    return this.wholes[value] - 1;
  }

  private addSerial(given: Float64Array, value: number): number {
    const serials = this.serialCount < given.length ? given : new Float64Array(4 * given.length + 64);
    if (serials !== given) serials.set(given);
    serials[this.serialCount] = value;
    this.serials = serials;
    return this.serialCount++;
  }

  /** Fetches the slots of the `hashes` to come, one in `step`. Their waits for memory overlap here, and not in `addPlain`. */
  expect(hashes: Int32Array, step: number): void {
    if (this.isAscending) return;
    while ((this.levels.length + hashes.length / step) * 4 > this.slots.length) this.grow();
    const { slots } = this;
    let seen = 0;
    for (let at = 0; at < hashes.length; at += step) seen |= slots[firstSlot(hashes[at], slots)];
    this.seen = seen;
  }

  /** The code of the text in these bytes, which are ASCII with no quote or padding and have been hashed. */
  addPlain(bytes: Buffer, start: number, length: number, hash: number): number {
    const { slots, levels } = this;
    let slot = firstSlot(hash, slots);
    for (; slots[slot + 1] !== 0; slot = nextSlot(slot, slots)) {
      if (slots[slot] === hash && spells(levels[slots[slot + 1] - 1], bytes, start, length)) return slots[slot + 1] - 1;
    }
    const text = bytes.toString('latin1', start, start + length);
    const canonical = canonicalText(text);
    return this.isAscending || canonical !== text ? this.addCanonical(canonical) : this.insert(text, hash, slot);
  }

  private insert(text: string, hash: number, slot: number): number {
    const { slots, levels } = this;
    slots[slot] = hash;
    slots[slot + 1] = levels.push(text);
    if (levels.length * 4 > slots.length) this.grow();
    return levels.length - 1;
  }

  private grow(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * 4);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = firstSlot(old[from], slots);
      while (slots[slot + 1] !== 0) slot = nextSlot(slot, slots);
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

function comesAfter(text: string, last: string): boolean {
  return text.length === last.length ? text > last : text.length > last.length;
}

function firstSlot(hash: number, slots: Int32Array): number {
  return ((hash ^ (hash >>> 15)) << 1) & (slots.length - 1);
}

function nextSlot(slot: number, slots: Int32Array): number {
  return (slot + 2) & (slots.length - 1);
}

function spells(text: string, bytes: Buffer, start: number, length: number): boolean {
  if (text.length !== length) return false;
  for (let at = 0; at < length; at++) if (text.charCodeAt(at) !== bytes[start + at]) return false;
  return true;
}
