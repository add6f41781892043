import { initWasm, Resvg } from "@resvg/resvg-wasm";
import mono from "#mono.ttf";
import wasm from "#resvg.wasm";
import sansBold from "#sans-bold.ttf";
import sans from "#sans.ttf";
import { missingCharacters, withOwnFonts } from "./text.js";

// 256 MB of pixels. Beyond its memory, resvg only traps.
const MOST_PIXELS = 2 ** 26;

/** @type {Promise<void> | undefined} */
let started;

/**
 * @param {string} svg
 * @param {number} scale
 */
export async function toPng(svg, scale) {
  await (started ??= initWasm(wasm));
  const missing = missingCharacters(svg);
  if (missing.length > 0) {
    console.warn(`charts: the fonts lack ${missing.slice(0, 10).join(" ")}, which a PNG cannot show. An SVG can.`);
  }
  const drawing = new Resvg(withOwnFonts(svg), {
    font: { fontBuffers: [sans, sansBold, mono] },
    fitTo: { mode: "zoom", value: scale },
  });
  try {
    const [width, height] = [drawing.width, drawing.height].map((length) => Math.round(length * scale));
    if (width * height > MOST_PIXELS || width * height === 0) {
      throw new RangeError(`A PNG of ${width} by ${height} pixels cannot be drawn. Set the chart's width and height.`);
    }
    const image = drawing.render();
    const png = image.asPng();
    image.free();
    return Buffer.from(png.buffer, png.byteOffset, png.length);
  } finally {
    drawing.free();
  }
}
