// In a session, top-level declarations become assignments to global variables. So they last into later jobs,
// can be declared again, and a function from an earlier job sees the latest value, as in a notebook.

import { HELPER, insert } from "./mapped_text.js";

/**
 * @import { Pattern, Statement, VariableDeclaration } from "acorn"
 * @import { Edit } from "./mapped_text.js"
 */

/**
 * @param {Pattern | null} pattern
 * @returns {string[]}
 */
export function namesIn(pattern) {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => namesIn(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

/** The parts of a statement in which a `var` still belongs to the top level. */
const NESTED = ["body", "consequent", "alternate", "block", "handler", "finalizer", "cases"];

export class PersistentNames {
  /** @type {Edit[]} */
  #edits = [];
  /** @type {string[]} statements that go before all others, since function declarations are hoisted */
  #hoisted = [];
  #names;
  #text;

  /**
   * @param {import("./module_syntax.js").ModuleSyntax} module
   * @param {string} text
   */
  constructor({ statements, importedNames }, text) {
    this.#names = new Set(importedNames);
    this.#text = text;
    for (const node of statements) this.#rewriteTopLevel(node);
  }

  /** @returns {string} code that must run first */
  get prologue() {
    return `${HELPER}.declare(${JSON.stringify([...this.#names])});${this.#hoisted.join("")}`;
  }

  get edits() {
    return this.#edits;
  }

  /** @param {Statement} node */
  #rewriteTopLevel(node) {
    if (node.type === "FunctionDeclaration") {
      // Under its own name it would hide the global from the rest of this job's code.
      const { name, start } = node.id;
      const alias = `${HELPER}_${this.#text.slice(start, node.id.end)}`;
      this.#names.add(name);
      this.#edits.push(insert(start, `${HELPER}_`, start));
      this.#hoisted.push(`${name}=${HELPER}.named(${alias},${JSON.stringify(name)});`);
    } else if (node.type === "ClassDeclaration") {
      this.#names.add(node.id.name);
      this.#edits.push(insert(node.start, `;${node.id.name}=`, node.start), insert(node.end, ";"));
    } else if (node.type === "VariableDeclaration" && (node.kind === "let" || node.kind === "const")) {
      this.#rewriteStatement(node);
    } else {
      this.#rewriteVars(node);
    }
  }

  /** @param {any} node a statement, or a part of one */
  #rewriteVars(node) {
    if (!node || node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") return;
    if (Array.isArray(node)) return node.forEach((each) => this.#rewriteVars(each));
    if (node.kind === "var") return this.#rewriteStatement(node);
    const loopHead = node.init ?? node.left;
    if (loopHead?.kind === "var") this.#replaceKeyword(loopHead, "");
    for (const part of NESTED) this.#rewriteVars(node[part]);
  }

  /** @param {VariableDeclaration} node */
  #rewriteStatement(node) {
    this.#replaceKeyword(node, "void(");
    for (const { init, end } of node.declarations) {
      if (!init && node.kind !== "var") this.#edits.push(insert(end, "=void 0"));
    }
    const { end } = node.declarations[node.declarations.length - 1];
    this.#edits.push(insert(end, end === node.end ? ");" : ")"));
  }

  /**
   * @param {VariableDeclaration} node
   * @param {string} text
   */
  #replaceKeyword({ start, kind, declarations }, text) {
    this.#edits.push({ start, end: start + kind.length, text, blame: start });
    for (const name of declarations.flatMap(({ id }) => namesIn(id))) this.#names.add(name);
  }
}
