import { clearTimeout, setTimeout } from "../../globals/timers.js";
import { requireFromNode } from "../node/library.js";

/** Stands in for a request's socket, on which packages set options and listen. It keeps the idle timeout. */
export class Socket extends requireFromNode("events").EventEmitter {
  connecting = false;
  destroyed = false;
  timeout = 0;
  /** @type {any} */
  #timer;
  #request;

  /**
   * @param {any} request
   * @param {boolean} isEncrypted
   */
  constructor(request, isEncrypted) {
    super();
    this.#request = request;
    if (isEncrypted) this.encrypted = this.authorized = true;
  }

  /** @type {(milliseconds: number, callback?: Function) => this} */
  setTimeout(milliseconds, callback) {
    this.timeout = milliseconds;
    if (callback) this.once("timeout", callback);
    this.noteActivity();
    return this;
  }

  noteActivity() {
    clearTimeout(this.#timer);
    if (this.timeout > 0 && !this.destroyed) this.#timer = setTimeout(() => this.emit("timeout"), this.timeout).unref();
  }

  /** @param {Error} [error] */
  destroy(error) {
    this.destroyed = true;
    this.noteActivity();
    this.#request.destroy(error);
    return this;
  }
}

for (const name of ["ref", "setKeepAlive", "setNoDelay", "unref"]) {
  /** @this {Socket} */
  Socket.prototype[name] = function () {
    return this;
  };
}
