// What the assert package needs of util.

export { inspect } from "../../globals/inspect.js";
export { types } from "../../globals/types.js";
