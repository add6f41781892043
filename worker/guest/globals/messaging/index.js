export { MessageChannel, MessagePort } from "./channel.js";
export { ErrorEvent, MessageEvent, PromiseRejectionEvent } from "./events.js";
