// Turns TypeScript's namespaces, once their types are gone, into functions that fill an object.

import { HELPER, insert } from "./mapped_text.js";
import { namesIn } from "./persistent_names.js";

/**
 * @import { Edit } from "./mapped_text.js"
 * @typedef {{ type: "Namespace", start: number, end: number, id: import("acorn").Identifier, body: any }} Namespace
 */

const SELF = `${HELPER}Namespace`;

/** @param {any} node a statement */
const unexported = (node) => (node.type === "ExportNamedDeclaration" && node.declaration) || node;

/**
 * @param {Namespace} namespace
 * @returns {any[]}
 */
const statementsOf = ({ body }) => (body.type === "Namespace" ? [body] : body.body);

/**
 * @param {any} node a statement
 * @returns {boolean} false for a namespace that held only types
 */
const holdsValues = (node) =>
  node.type === "Namespace" ? statementsOf(node).map(unexported).some(holdsValues) : node.type !== "EmptyStatement";

/**
 * @param {any} node a statement
 * @returns {string[]}
 */
function namesDeclaredBy(node) {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap((/** @type {any} */ { id }) => namesIn(id));
  return node.id && holdsValues(node) ? [node.id.name] : [];
}

/**
 * A variable is shared with the object, so that either side sees what the other assigns.
 * @param {any} declaration
 */
const exportCode = (declaration) =>
  namesDeclaredBy(declaration)
    .map((name) =>
      declaration.kind === "let" || declaration.kind === "var"
        ? `;Object.defineProperty(${SELF},"${name}",{get:()=>${name},set(${SELF}){${name}=${SELF}},enumerable:true,configurable:true});`
        : `;${SELF}.${name}=${name};`,
    )
    .join("");

class Lowering {
  /** @type {Edit[]} */
  edits = [];
  /** @type {Map<string, string[]>} what the earlier blocks of each namespace exported, by its path */
  #exported = new Map();

  /**
   * @param {any[]} statements
   * @param {string} path of the namespace that holds them; empty at the top level
   * @param {boolean} areAllExported
   */
  lowerBlock(statements, path, areAllExported) {
    const others = statements.map(unexported).filter(({ type }) => type !== "Namespace");
    const declared = new Set(others.flatMap(namesDeclaredBy));
    for (const statement of statements) {
      const node = unexported(statement);
      const isExported = path !== "" && (areAllExported || node !== statement);
      if (node !== statement && (path || node.type === "Namespace")) this.#replace(statement.start, node.start, "");
      if (node.type === "Namespace") this.#lowerNamespace(node, path, isExported, declared.has(node.id.name));
      else if (isExported) this.edits.push(insert(node.end, exportCode(node)));
      if (isExported) this.#exported.get(path)?.push(...namesDeclaredBy(node));
    }
  }

  /**
   * It becomes a declaration, so that it is never taken for the script's last expression.
   * @param {Namespace} node
   * @param {string} outerPath
   * @param {boolean} isExported
   * @param {boolean} joinsDeclaration a class, function or enum has its name
   */
  #lowerNamespace(node, outerPath, isExported, joinsDeclaration) {
    if (!holdsValues(node)) return this.#replace(node.start, node.end, ";");
    const { name } = node.id;
    const path = `${outerPath}.${name}`;
    const statements = statementsOf(node);
    const own = statements.map(unexported).flatMap(namesDeclaredBy);
    const earlier = this.#exported.get(path) ?? [];
    this.#exported.set(path, earlier);
    const inherited = [...new Set(earlier)].filter((each) => !own.includes(each));

    const object = joinsDeclaration ? "" : `${name}=${isExported ? `${SELF}.${name}??={}` : `${name}??{}`},`;
    const head = `var ${object}{}=(${SELF}=>{var{${inherited}}=${SELF};`;
    const isDotted = node.body.type === "Namespace";
    this.#replace(node.start, node.body.start + (isDotted ? 0 : 1), head);
    this.lowerBlock(statements, path, isDotted);
    this.edits.push({ start: node.end - (isDotted ? 0 : 1), end: node.end, text: `;return 0})(${name});` });
  }

  /** @type {(start: number, end: number, text: string) => void} */
  #replace = (start, end, text) => void this.edits.push({ start, end, text, blame: start });
}

/**
 * @param {any[]} statements of the top level
 * @returns {Edit[]} none if there is no namespace
 */
export function lowerNamespaces(statements) {
  if (!statements.some((node) => unexported(node).type === "Namespace")) return [];
  const lowering = new Lowering();
  lowering.lowerBlock(statements, "", false);
  return lowering.edits;
}
