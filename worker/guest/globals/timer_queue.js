/**
 * @typedef {object} Entry
 * @property {number} due
 * @property {number} order settles ties: the lower comes first
 * @property {number} position where the queue keeps it, or -1
 */

/** @type {(first: Entry, second: Entry) => boolean} */
const precedes = (first, second) => (first.due === second.due ? first.order < second.order : first.due < second.due);

/**
 * A binary heap from which any entry can be removed, so that a cleared timer holds no memory.
 * @template {Entry} T
 */
export class TimerQueue {
  /** @type {T[]} */
  #heap = Object.setPrototypeOf([], null);

  /** @returns {T | undefined} */
  get first() {
    return this.#heap[0];
  }

  /** @param {T} entry */
  add(entry) {
    this.#settle(entry, this.#heap.length);
  }

  /** @param {T} entry which need not be in the queue */
  remove(entry) {
    const { position } = entry;
    if (position < 0) return;
    const last = this.#heap[this.#heap.length - 1];
    this.#heap.length--;
    entry.position = -1;
    if (last !== entry) this.#settle(last, position);
  }

  /**
   * Moves the free position up or down to where the entry belongs.
   * @param {T} entry
   * @param {number} free
   */
  #settle(entry, free) {
    const heap = this.#heap;
    for (let parent; free > 0 && precedes(entry, heap[(parent = (free - 1) >> 1)]); free = parent) {
      this.#place(heap[parent], free);
    }
    for (let child; (child = 2 * free + 1) < heap.length; free = child) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], entry)) break;
      this.#place(heap[child], free);
    }
    this.#place(entry, free);
  }

  /**
   * @param {T} entry
   * @param {number} position
   */
  #place(entry, position) {
    this.#heap[position] = entry;
    entry.position = position;
  }
}
