export { default } from "assert/build/assert.js";
