// The direct path, for code that is one function and nothing else. A look at its start only proposes that;
// V8 proves it, by saying where the function that starts there ends.

import { applyEdits, asSent, HELPER, insert } from "./mapped_text.js";

const SPACE_OR_COMMENT = /\s+|\/\/.*|\/\*[^]*?\*\//y;
// The parameters hold nothing that could hide their closing parenthesis.
const ARROW = /(?:async\b[ \t]*)?(?:[\w$]+|\([^()/`'"<-]*\))\s*=>/y;
const FUNCTION = /(?:async[ \t]+)?function\b\s*([\w$]*)\s*(?=\()/y;

/**
 * @param {RegExp} pattern
 * @param {string} text
 * @param {number} offset
 */
function matchAt(pattern, text, offset) {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/**
 * The offset of the next token.
 * @param {string} text
 * @param {number} offset
 */
export function skipSpace(text, offset) {
  while (offset < text.length && matchAt(SPACE_OR_COMMENT, text, offset)) offset = SPACE_OR_COMMENT.lastIndex;
  return offset;
}

/**
 * The first thing that `source` does is to assign the function to a property of `this`. Nothing can call an
 * arrow or a declaration before that, so a setter that throws unless `isWhole` keeps any other code from running.
 * @param {string} code
 * @returns {{ source: import("./mapped_text.js").MappedText, isDeclaration: boolean, isWhole(functionText: string): boolean } | undefined}
 */
export function proposeLoneFunction(code) {
  const start = skipSpace(code, 0);
  const declared = matchAt(FUNCTION, code, start);
  if (!declared && !matchAt(ARROW, code, start)) return undefined;

  const addedName = declared && !declared[1] ? ` ${HELPER}` : "";
  const edits = [insert(start, `this.${HELPER}=${declared ? `${declared[1] || addedName};` : ""}`)];
  if (addedName) edits.push(insert(FUNCTION.lastIndex, addedName));
  const source = applyEdits(asSent(code), edits);
  return {
    source,
    isDeclaration: Boolean(declared?.[1]),
    isWhole(functionText) {
      const { text } = source;
      const functionStart = start + edits[0].text.length;
      if (!text.startsWith(functionText, functionStart)) return false;
      const next = skipSpace(text, functionStart + functionText.length);
      return (text[next] === ";" ? skipSpace(text, next + 1) : next) === text.length;
    },
  };
}
