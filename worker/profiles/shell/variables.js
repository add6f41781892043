// Corrections to the ways in which just-bash sets variables.

import { parse } from "just-bash";
import { bytesToText } from "./text.js";

const SCRATCH = "__elements";

/** @type {(code: string) => any} */
const firstCommandOf = (code) => parse(code).statements[0].pipelines[0].commands[0];

/**
 * In `local list=(*.txt "$@" $(ls))` just-bash expands nothing into elements, as it does in an ordinary assignment.
 * So such an assignment makes each array, the command declares it empty, and then it is filled.
 * @type {<T extends { exitCode: number }>(state: any, command: any, execute: (command: any) => Promise<T>) => Promise<T>}
 */
export async function declareArrays(state, command, execute) {
  const isAssociative = command.args.some((/** @type {any} */ { parts }) => /^-\w*A/.test(parts[0]?.value));
  const arrays = new Map();
  const args = [];
  for (const word of command.args) {
    args.push(word.array ? firstCommandOf(`local ${word.array.name}=()`).args[0] : word);
    if (!word.array) continue;
    const assignment = firstCommandOf(`${SCRATCH}=()`);
    assignment.assignments[0].array = word.array.elements;
    if (isAssociative) (state.associativeArrays ??= new Set()).add(SCRATCH);
    await execute(assignment);
    arrays.set(word.array.name, state.arrays?.get(SCRATCH));
    for (const table of [state.arrays, state.associativeArrays]) table?.delete(SCRATCH);
  }
  const result = await execute({ ...command, args });
  for (const [name, array] of result.exitCode === 0 ? arrays : []) if (array) state.arrays.set(name, array);
  return result;
}

/**
 * `read` and `mapfile` store bytes, where every other variable holds text.
 * @param {any} state
 * @param {string[]} names
 */
export function decodeVariables(state, names) {
  /** @type {(values: Map<string, string>, key: string) => void} */
  const decode = (values, key) => {
    const value = values.get(key) ?? "";
    const text = /[\x80-\xff]/.test(value) && !/[\u0100-\uffff]/.test(value) && bytesToText(value);
    if (text && text.isWellFormed()) values.set(key, text);
  };
  for (const name of names) {
    decode(state.env, name);
    const elements = state.arrays?.get(name)?.elements;
    for (const key of elements?.keys() ?? []) decode(elements, key);
  }
}
