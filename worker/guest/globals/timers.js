// Node's order: the timers that are due, then the file operations' callbacks and the immediates, and again.

import { checkType } from "./errors.js";
import { clearTicks, runTicks } from "./ticks.js";
import { TimerQueue } from "./timer_queue.js";

const { apply } = Reflect;
const { trunc } = Math;

export const LONGEST_DELAY = 2 ** 31 - 1;

/** @typedef {(...values: any[]) => void} Callback */

/** @type {TimerQueue<Task>} */
const timers = new TimerQueue();
/** @type {TimerQueue<Task>} */
const completions = new TimerQueue();
/** @type {TimerQueue<Task>} */
const immediates = new TimerQueue();
/**
 * The timers whose number a script has asked for.
 * @type {Record<string, Task | undefined>}
 */
const numbered = Object.create(null);
let lastOrder = 0;

/** How many of each keep a job open: those that are queued, less those with `unref`. */
export const pendingTimers = { timeouts: 0, immediates: 0 };

class Task {
  due = 0;
  order = 0;
  position = -1;
  id = 0;
  isCleared = false;
  hasRef = true;
  context = host.asyncContext();
  queue;
  run;
  delay;
  repeats;

  /**
   * @param {TimerQueue<Task>} queue
   * @param {() => void} run
   */
  constructor(queue, run, delay = 0, repeats = false) {
    this.queue = queue;
    this.run = run;
    this.delay = delay;
    this.repeats = repeats;
    this.schedule();
  }

  schedule() {
    if (this.isCleared) return;
    this.dequeue();
    this.due = this.queue === timers ? host.now() + this.delay : 0;
    this.order = ++lastOrder;
    this.queue.add(this);
    this.count(1);
  }

  dequeue() {
    this.count(-1);
    this.queue.remove(this);
  }

  /** @param {boolean} hasRef */
  setRef(hasRef) {
    this.count(-1);
    this.hasRef = hasRef;
    this.count(1);
  }

  /** @param {number} change */
  count(change) {
    if (this.hasRef && this.position >= 0) pendingTimers[this.queue === timers ? "timeouts" : "immediates"] += change;
  }

  clear() {
    this.isCleared = true;
    this.dequeue();
    if (this.id) delete numbered[this.id];
  }
}

/** @type {(handle: unknown) => Task | undefined} */
let taskOf;

/** @param {unknown} value */
export const isTimerHandle = (value) => taskOf(value) !== undefined;

class Handle {
  #task;

  static {
    taskOf = (handle) => (handle !== null && typeof handle === "object" && #task in handle ? handle.#task : undefined);
  }

  /**
   * @param {TimerQueue<Task>} queue
   * @param {Callback} callback
   * @param {unknown[]} values
   */
  constructor(queue, callback, values, delay = 0, repeats = false) {
    checkType("callback", callback, "function");
    this.#task = new Task(queue, () => apply(callback, this, values), delay, repeats);
  }

  ref() {
    this.#task.setRef(true);
    return this;
  }

  unref() {
    this.#task.setRef(false);
    return this;
  }

  hasRef() {
    return this.#task.hasRef;
  }

  [Symbol.dispose]() {
    this.#task.clear();
  }
}

class Immediate extends Handle {
  /**
   * @param {Callback} callback
   * @param {unknown[]} values
   */
  constructor(callback, values) {
    super(immediates, callback, values);
  }
}

class Timeout extends Handle {
  /**
   * @param {Callback} callback
   * @param {unknown[]} values
   * @param {unknown} delay
   * @param {boolean} repeats
   */
  constructor(callback, values, delay, repeats) {
    const milliseconds = Number(delay);
    super(
      timers,
      callback,
      values,
      milliseconds >= 1 && milliseconds <= LONGEST_DELAY ? trunc(milliseconds) : 1,
      repeats,
    );
  }

  refresh() {
    taskOf(this)?.schedule();
    return this;
  }

  close() {
    clearTimeout(this);
    return this;
  }

  [Symbol.toPrimitive]() {
    const task = /** @type {Task} */ (taskOf(this));
    task.id ||= ++lastOrder;
    if (!task.isCleared) numbered[task.id] = task;
    return task.id;
  }
}

/** @type {(callback: Callback, delay?: unknown, ...values: unknown[]) => Timeout} */
export const setTimeout = (callback, delay, ...values) => new Timeout(callback, values, delay, false);
/** @type {typeof setTimeout} */
export const setInterval = (callback, delay, ...values) => new Timeout(callback, values, delay, true);
/** @type {(callback: Callback, ...values: unknown[]) => Immediate} */
export const setImmediate = (callback, ...values) => new Immediate(callback, values);

/**
 * Queues the callback of a file operation whose work is done.
 * @type {(callback: Function, ...values: unknown[]) => void}
 */
export const queueCompletion = (callback, ...values) =>
  void new Task(completions, () => apply(callback, undefined, values));

export const hasCompletions = () => completions.first !== undefined;

/** @param {unknown} timer a Timeout, or its number */
export function clearTimeout(timer) {
  const task = typeof timer === "number" || typeof timer === "string" ? numbered[timer] : taskOf(timer);
  if (task?.queue === timers) task.clear();
}

/** @param {unknown} timer */
export const clearInterval = (timer) => clearTimeout(timer);

/** @param {unknown} immediate */
export function clearImmediate(immediate) {
  const task = taskOf(immediate);
  if (task?.queue === immediates) task.clear();
}

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
for (const set of [setTimeout, setImmediate]) {
  const { name } = set;
  Object.defineProperty(set, PROMISIFIED, { get: () => host.load("node:timers/promises")[name] });
}

// Timers run while they were due at `turnStart`. Each other queue then runs what it held as its phase began.
let turnStart = -Infinity;
/** @type {number | undefined} */
let lastCompletion = 0;
/** @type {number | undefined} */
let lastImmediate = 0;

function nextInTurn() {
  const timer = timers.first;
  if (lastCompletion === undefined && timer && timer.due <= turnStart) return timer;
  lastCompletion ??= lastOrder;
  const completion = completions.first;
  if (completion && completion.order <= lastCompletion) return completion;
  lastImmediate ??= lastOrder;
  const immediate = immediates.first;
  return immediate && immediate.order <= lastImmediate ? immediate : undefined;
}

/** @param {Task} task */
function runTask(task) {
  const { run } = task;
  if (task.repeats) task.schedule();
  else task.dequeue();
  if (task.id && !task.repeats) delete numbered[task.id];
  host.setAsyncContext(task.context);
  run();
  host.setAsyncContext(undefined);
  runTicks();
}

/** Runs the first, ahead of any timer. */
export const runCompletion = () => completions.first && runTask(completions.first);

/**
 * Runs one callback, whose exception goes to the caller.
 * @returns {number} 0 after running one, else milliseconds until one is due; Infinity if there is none.
 */
export function runDueTimer() {
  let task = nextInTurn();
  if (!task) {
    turnStart = host.now();
    lastCompletion = lastImmediate = undefined;
    task = nextInTurn();
  }
  if (!task) return timers.first ? timers.first.due - turnStart : Infinity;

  runTask(task);
  return 0;
}

export function clearAllTimers() {
  clearTicks();
  while (timers.first) timers.first.clear();
  while (completions.first) completions.first.clear();
  while (immediates.first) immediates.first.clear();
}

// Compiled here, in the template, so that no worker has to.
for (let round = 0; round < 10; round++) {
  setImmediate(clearTimeout, setTimeout(clearAllTimers, LONGEST_DELAY));
  runDueTimer();
}
