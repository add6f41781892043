// https://html.spec.whatwg.org/multipage/web-messaging.html, with both ends in one thread. A message keeps a job open
// until it is delivered. An idle port does not, since nothing else could write to it.

import { domError } from "../errors.js";
import { cloneWithTransfer, toTransferList } from "../structured_clone.js";
import { clearImmediate, setImmediate } from "../timers.js";
import { checkArguments, checkPermit, defineInterface, isObject, onTransfer, PERMIT, toDictionary } from "../webidl.js";
import { MessageEvent } from "./events.js";

const { defineEventHandler, Event, kCreateEvent, kNewListener, NodeEventTarget } =
  host.load("node:internal/event_target");

/** @type {(port: any, type: string, data?: unknown) => void} to the listeners of both `on` and `addEventListener` */
const dispatch = (port, type, data) => port[Symbol.for("nodejs.internal.kHybridDispatch")](data, type);

/** @typedef {{ data: unknown, ports: unknown[], task?: unknown }} Message */

/** One end of a channel. It outlives its port when that is transferred. */
class End {
  /** @type {Set<Message>} */
  #queue = new Set();
  /** @type {((message: Message) => void) | undefined} */
  #deliver;
  /** @type {End | undefined} */
  peer;
  onClose = () => {};

  /** @param {Message} message */
  receive(message) {
    this.#queue.add(message);
    this.#schedule(message);
  }

  /** @param {Message} message */
  #schedule(message) {
    const deliver = this.#deliver;
    clearImmediate(message.task);
    message.task = deliver && setImmediate(() => (this.#queue.delete(message), deliver(message)));
  }

  get isStarted() {
    return this.#deliver !== undefined;
  }

  /** @param {((message: Message) => void) | undefined} deliver without it, messages wait */
  deliverTo(deliver) {
    this.#deliver = deliver;
    for (const message of this.#queue) this.#schedule(message);
  }
}

/** @param {any} options a list, or a dictionary that has one */
function transferListIn(options) {
  if (isObject(options) && Symbol.iterator in options) return toTransferList(options);
  const { transfer = [] } = toDictionary("options", options);
  return toTransferList(transfer);
}

export class MessagePort extends NodeEventTarget {
  /** @type {End | undefined} gone once it is closed or transferred */
  #end;
  #hasRef = false;
  /** @type {unknown[]} of the message that is being delivered */
  #ports = [];

  static {
    onTransfer(this.prototype, (/** @type {MessagePort} */ port) => {
      if (!port.#end) throw domError("MessagePort in transfer list is already detached", "DataCloneError");
      return new MessagePort(PERMIT, port.#detach());
    });
  }

  /** @param {[permit: symbol, end: End]} values */
  constructor(...values) {
    checkPermit(values[0]);
    super();
    this.#end = values[1];
    this.#end.onClose = () => {
      const task = setImmediate(() => dispatch(this, "close"));
      if (this.listenerCount("close") === 0) task.unref();
    };
  }

  #detach() {
    const end = /** @type {End} */ (this.#end);
    end.deliverTo(undefined);
    this.#end = undefined;
    return end;
  }

  /** @type {(message: unknown, options?: unknown) => void} */
  postMessage(message, options = undefined) {
    const peer = this.#end?.peer;
    checkArguments(arguments.length, "message");
    const transfer = transferListIn(options);
    if (transfer.includes(this)) throw domError("Transfer list contains source port", "DataCloneError");
    const [data, moved] = cloneWithTransfer(message, transfer);
    peer?.receive({ data, ports: moved.filter((item) => item instanceof MessagePort) });
  }

  start() {
    if (this.#end?.isStarted !== false) return;
    this.#end.deliverTo(({ data, ports }) => {
      this.#ports = ports;
      dispatch(this, "message", data);
    });
  }

  /** @param {unknown} [listener] for "close" */
  close(listener = undefined) {
    if (!this.#end) return;
    if (typeof listener === "function") this.once("close", listener);
    const end = this.#detach();
    for (const each of end.peer ? [end, end.peer] : []) {
      each.peer = undefined;
      each.onClose();
    }
  }

  ref() {
    this.#hasRef = true;
  }

  unref() {
    this.#hasRef = false;
  }

  hasRef() {
    return this.#hasRef;
  }

  // As in Node, any listener starts the port, and not only `onmessage`.
  /** @type {(count: number, type: string, ...rest: unknown[]) => void} */
  [kNewListener](count, type, ...rest) {
    super[kNewListener](count, type, ...rest);
    if (type !== "message") return;
    this.#hasRef = true;
    this.start();
  }

  /** @type {(data: unknown, type: string) => object} */
  [kCreateEvent](data, type) {
    return type === "close" ? new Event(type) : new MessageEvent(type, { data, ports: this.#ports });
  }
}

export class MessageChannel {
  #ports;

  constructor() {
    const [first, second] = [new End(), new End()];
    [first.peer, second.peer] = [second, first];
    this.#ports = [new MessagePort(PERMIT, first), new MessagePort(PERMIT, second)];
  }

  get port1() {
    return this.#ports[0];
  }

  get port2() {
    return this.#ports[1];
  }
}

for (const type of ["message", "messageerror"]) defineEventHandler(MessagePort.prototype, type);
defineInterface(MessagePort, "MessagePort");
defineInterface(MessageChannel, "MessageChannel", ["port1", "port2"]);
