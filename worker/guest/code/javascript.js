import { Parser, tokTypes } from "acorn";
import { skipSpace } from "./lone_function.js";
import { ParseError } from "./mapped_text.js";

/** @type {import("acorn").Options} */
const OPTIONS = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  // Rather than the source type "module", which would make all code strict.
  allowImportExportEverywhere: true,
};

// Acorn's types leave out the members that its plug-ins build on.
const Base = /** @type {any} */ (Parser);

const NAMESPACE_HEAD = /[ \t]+[\p{ID_Continue}$]+(?:\s*\.\s*[\p{ID_Continue}$]+)*\s*\{/uy;

/** @typedef {import("acorn").Program & { importMetas: import("acorn").Node[] }} Tree */

/** Also reads a namespace, an anonymous function, or an object that ends the code, where a statement is due. */
class ScriptParser extends Base {
  /** @type {import("acorn").Node[]} */
  importMetas = [];
  namespaceNames = new Set();

  // The code will be a function's body.
  get allowUsing() {
    return true;
  }

  /**
   * @param {unknown} context
   * @param {boolean} isTopLevel
   * @param {unknown} exported
   */
  parseStatement(context, isTopLevel, exported) {
    if (this.isAtNamespace()) return this.parseNamespace();
    if (isTopLevel && (this.isAtAnonymousFunction() || this.isAtFinalObject())) {
      return this.parseExpressionStatement(this.startNode(), this.parseExpression());
    }
    return super.parseStatement(context, isTopLevel, exported);
  }

  parse() {
    const tree = super.parse();
    return Object.assign(tree, { importMetas: this.importMetas });
  }

  /** @param {import("acorn").Node} node */
  parseImportMeta(node) {
    this.importMetas.push(node);
    return super.parseImportMeta(node);
  }

  shouldParseExportStatement() {
    return this.isAtNamespace() || super.shouldParseExportStatement();
  }

  /**
   * A namespace may be exported more than once.
   * @param {unknown} exported
   * @param {any} name
   * @param {number} offset
   */
  checkExport(exported, name, offset) {
    if (!name.isNamespace) super.checkExport(exported, name, offset);
  }

  /** @param {import("acorn").Identifier} name */
  checkLocalExport(name) {
    if (!this.namespaceNames.has(name.name)) super.checkLocalExport(name);
  }

  isAtNamespace() {
    if (!this.isContextual("namespace") && !this.isContextual("module")) return false;
    NAMESPACE_HEAD.lastIndex = this.end;
    return NAMESPACE_HEAD.test(this.input);
  }

  /** @returns {import("./namespaces.js").Namespace} in `A.B { ... }`, the body of A is B */
  parseNamespace() {
    const FUNCTION_SCOPE = 2;
    const node = this.startNode();
    this.next();
    node.id = Object.assign(this.parseIdent(), { isNamespace: true });
    this.namespaceNames.add(node.id.name);
    this.enterScope(FUNCTION_SCOPE);
    node.body = this.type === tokTypes.dot ? this.parseNamespace() : this.parseBlock(false);
    this.exitScope();
    return this.finishNode(node, "Namespace");
  }

  isAtAnonymousFunction() {
    const isAsync = this.isAsyncFunction();
    if (!isAsync && this.type !== tokTypes._function) return false;
    const keyword = isAsync ? skipSpace(this.input, this.end) : this.start;
    return this.input[skipSpace(this.input, keyword + "function".length)] === "(";
  }

  isAtFinalObject() {
    if (this.type !== tokTypes.braceL) return false;
    const ahead = new Base(OPTIONS, this.input, this.start);
    try {
      ahead.nextToken();
      const { type } = ahead.parseExpression();
      ahead.eat(tokTypes.semi);
      return type === "ObjectExpression" && ahead.type === tokTypes.eof;
    } catch {
      return false;
    }
  }

  /** @param {number} [offset] */
  unexpected(offset) {
    if (offset != null && offset !== this.start) return super.unexpected(offset);
    if (this.type === tokTypes.eof) return this.raise(this.lastTokEnd, "Unexpected end of input");
    const token = this.input.slice(this.start, Math.min(this.end, this.start + 40));
    const isAfterAwait = this.input.slice(this.lastTokStart, this.lastTokEnd) === "await";
    return isAfterAwait && !this.canAwait
      ? this.raise(this.lastTokStart, "await is only valid in async functions and at the top level")
      : this.raise(this.start, `Unexpected token '${token}'`);
  }
}

/**
 * Turns what either parser threw into a ParseError.
 * @param {any} thrown
 * @param {import("./mapped_text.js").MappedText} source
 */
export function toParseError(thrown, source) {
  const offset = typeof thrown.pos === "number" ? source.origin(thrown.pos) : undefined;
  return new ParseError(thrown.message.replace(/ \(\d+:\d+\)$/, ""), offset);
}

/**
 * @param {import("./mapped_text.js").MappedText} source
 * @returns {Tree | ParseError}
 */
export function parseJavaScript(source) {
  try {
    return /** @type {any} */ (ScriptParser).parse(source.text, OPTIONS);
  } catch (thrown) {
    return toParseError(thrown, source);
  }
}

/**
 * The call whose function is named at `offset`, or as much of it as the line holds.
 * @param {string} line
 * @param {number} offset
 */
export function callAt(line, offset) {
  let start = offset;
  while (start > 0 && /[\w$.]/.test(line[start - 1])) start--;
  try {
    const parser = new Base(OPTIONS, line, start);
    parser.nextToken();
    return line.slice(start, parser.parseExprSubscripts().end);
  } catch {
    return line.slice(start);
  }
}
