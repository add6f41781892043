// Turns `import` and `export` into statements that a function's body can hold.

import { skipSpace } from "./lone_function.js";
import { HELPER, insert } from "./mapped_text.js";

/**
 * @import { ExportDefaultDeclaration, Identifier, ImportDeclaration, Literal, ModuleDeclaration, Statement } from "acorn"
 * @import { Edit } from "./mapped_text.js"
 */

const DEFAULT = `${HELPER}Default`;

/** @param {Identifier | Literal} node */
const nameOf = (node) => (node.type === "Identifier" ? node.name : String(node.value));

/** @param {{ start: number, end: number }} node */
const remove = ({ start, end }) => ({ start, end, text: ";" });

/**
 * @param {ImportDeclaration} node
 * @param {string} keyword that declares each name
 * @returns {Edit[]} at the top of the code, since imports are hoisted
 */
function bindImports({ source, specifiers }, keyword) {
  const load = `${HELPER}.import(${source.raw}`;
  const bindings = specifiers.map((specifier) => {
    const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default";
    const member = specifier.type === "ImportNamespaceSpecifier" ? "" : `,${JSON.stringify(name)}`;
    return insert(0, `${keyword} ${specifier.local.name}=${load}${member});`, specifier.start);
  });
  return [insert(0, `${load});`, source.start), ...bindings];
}

/**
 * `module.exports = value`, which is how CommonJS writes a default export.
 * @param {Statement | ModuleDeclaration} node
 */
function commonJsExport(node) {
  if (node.type !== "ExpressionStatement" || node.expression.type !== "AssignmentExpression") return undefined;
  const { left, right } = node.expression;
  const isExports =
    left.type === "MemberExpression" &&
    left.object.type === "Identifier" &&
    left.object.name === "module" &&
    left.property.type === "Identifier" &&
    left.property.name === "exports";
  return isExports ? right : undefined;
}

export class ModuleSyntax {
  /** @type {Edit[]} */
  edits = [];
  /** @type {Statement[]} what is left without imports and exports */
  statements = [];
  /** @type {Set<Statement>} the declarations that followed `export` */
  exported = new Set();
  /** @type {string[]} */
  importedNames = [];
  /** @type {string | undefined} an expression that gives the default export */
  defaultExport;

  /**
   * @param {(Statement | ModuleDeclaration)[]} body
   * @param {string} text
   * @param {{ inSession?: boolean }} options
   */
  constructor(body, text, { inSession }) {
    for (const node of body) {
      if (node.type === "ImportDeclaration") {
        this.edits.push(remove(node), ...bindImports(node, inSession ? "" : "const"));
        this.importedNames.push(...node.specifiers.map(({ local }) => local.name));
      } else if (node.type === "ExportDefaultDeclaration") {
        this.#keepDefault(node, text);
      } else if (node.type === "ExportAllDeclaration") {
        this.edits.push(remove(node));
      } else if (node.type !== "ExportNamedDeclaration") {
        this.#keepStatement(node);
      } else if (node.declaration) {
        this.edits.push(remove({ start: node.start, end: node.declaration.start }));
        this.statements.push(node.declaration);
        this.exported.add(node.declaration);
      } else {
        this.edits.push(remove(node));
        const specifier = node.specifiers.find(({ exported }) => nameOf(exported) === "default");
        if (specifier && !node.source) this.defaultExport = nameOf(specifier.local);
      }
    }
  }

  /** @param {Statement} node */
  #keepStatement(node) {
    const value = commonJsExport(node);
    if (!value) {
      this.statements.push(node);
    } else if (
      value.type !== "ObjectExpression" ||
      !value.properties.every((each) => "shorthand" in each && each.shorthand)
    ) {
      // `{ a, b }` only lists what was declared, as `export { a, b }` does.
      this.defaultExport ??= "module.exports";
    }
  }

  /**
   * @param {ExportDefaultDeclaration} node
   * @param {string} text
   */
  #keepDefault({ start, end, declaration }, text) {
    const name = declaration.type.endsWith("Declaration") && "id" in declaration ? declaration.id?.name : undefined;
    this.defaultExport = name ?? DEFAULT;
    // An expression's own start lies inside any parentheses around it.
    const keywordsEnd = skipSpace(text, start + "export".length) + "default".length;
    this.edits.push({ start, end: keywordsEnd, text: name ? ";" : `;const ${DEFAULT}=` }, insert(end, ";"));
  }
}
