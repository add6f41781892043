// Vega lays a chart out by the width of its text, which it only guesses where there is no canvas.

import advances from "#advances";

/** Arimo and Cousine have the widths of Arial and Courier New, so an SVG keeps its layout where they stand in. */
export const SANS = "Arimo, Arial, Helvetica, sans-serif";

const MONOSPACED = /mono|courier|cousine/i;
// Most of what the fonts lack is East Asian, and square.
const MISSING_WIDTH = 1;

/**
 * @param {{ font?: string, fontSize?: number, fontWeight?: string | number }} item
 * @param {unknown} text
 */
export function widthOf({ font = "", fontSize = 11, fontWeight }, text) {
  const isBold = String(fontWeight).startsWith("bold") || Number(fontWeight) >= 600;
  const widths = advances[MONOSPACED.test(font) ? "mono" : isBold ? "sansBold" : "sans"];
  let ems = 0;
  for (const character of String(text)) ems += widths[character.codePointAt(0) ?? 0] ?? MISSING_WIDTH;
  return ems * fontSize;
}

/**
 * Names the font that `widthOf` measured in place of each that the chart asked for.
 * @param {string} svg
 */
export const withOwnFonts = (svg) =>
  svg.replace(
    /(<text [^>]*?font-family=")([^"]*)/g,
    (_, head, font) => head + (MONOSPACED.test(font) ? "Cousine" : "Arimo"),
  );

/**
 * @param {string} svg
 * @returns {string[]} the characters of its text that the fonts lack
 */
export function missingCharacters(svg) {
  const shown = new Set(svg.replace(/<[^>]*>|\s/g, ""));
  return [...shown].filter((character) => advances.sans[character.codePointAt(0) ?? 0] === undefined);
}
