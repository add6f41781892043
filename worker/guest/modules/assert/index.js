import assert from "assert/build/assert.js";

// Bundling numbers the names that clash.
Object.defineProperty(assert.AssertionError, "name", { value: "AssertionError" });

export default assert;
