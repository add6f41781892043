import { codedError } from "../globals/errors.js";

/**
 * A function or class that Node has and a sandbox cannot. code/hints.js knows its message.
 * @param {string} name such as "net.connect"
 */
export const unavailable = (name) =>
  function () {
    throw codedError(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", `${name} is not available in this sandbox`);
  };
