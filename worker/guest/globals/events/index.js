export { AbortController, AbortSignal } from "./abort.js";
export { CustomEvent, Event } from "./event.js";
export { EventTarget } from "./event_target.js";
