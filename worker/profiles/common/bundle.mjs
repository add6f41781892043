// The libraries that both `data` and `documents` have, for build.mjs.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import fontkit from "@pdf-lib/fontkit";

const FONTS = {
  sans: "node_modules/@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf",
  sansBold: "node_modules/@expo-google-fonts/arimo/700Bold/Arimo_700Bold.ttf",
  mono: "node_modules/@expo-google-fonts/cousine/400Regular/Cousine_400Regular.ttf",
};

/**
 * @param {string} file a font
 * @returns {Record<number, number>} the width of each code point, in ems
 */
function advancesOf(file) {
  // fontkit reads a header even for an empty glyph at the end of the file.
  const font = fontkit.create(
    Buffer.concat([readFileSync(resolve(import.meta.dirname, "..", file)), Buffer.alloc(10)]),
  );
  /** @param {number} point */
  const width = (point) => Number((font.glyphForCodePoint(point).advanceWidth / font.unitsPerEm).toFixed(3));
  return Object.fromEntries(font.characterSet.map((point) => [point, width(point)]));
}

/** @type {import("esbuild").Plugin} The widths are read here, so that no template needs a font parser for them. */
const advances = {
  name: "advances",
  setup(build) {
    build.onResolve({ filter: /^#advances$/ }, ({ path }) => ({ path, namespace: "advances" }));
    build.onLoad({ filter: /./, namespace: "advances" }, () => {
      const widths = Object.entries(FONTS).map(([name, file]) => [name, advancesOf(file)]);
      return { contents: JSON.stringify(Object.fromEntries(widths)), loader: "json" };
    });
  },
};

/** @type {import("esbuild").Plugin} An ES import of a library would copy each byte of it to a namespace. */
const privateLibraries = {
  name: "private-libraries",
  setup(build) {
    build.onResolve({ filter: /^#.*\.(ttf|wasm)$/ }, ({ path, kind }) =>
      kind === "require-call" ? { path, external: true } : { path, namespace: "library" },
    );
    build.onLoad({ filter: /./, namespace: "library" }, ({ path }) => ({
      contents: `export default require("${path}")`,
    }));
  },
};

/** @type {Record<string, import("esbuild").BuildOptions>} */
export const commonBundles = {
  "common/fonts.cjs": { plugins: [privateLibraries] },
  "common/charts.cjs": { external: ["node:fs"], plugins: [advances, privateLibraries] },
  "common/exceljs.cjs": {
    platform: "node",
    mainFields: ["main"],
    // graceful-fs would patch the `fs` that scripts use.
    alias: { "graceful-fs": "fs" },
    define: { "process.browser": "false" },
    plugins: [
      {
        name: "own-streams",
        setup: (build) => build.onResolve({ filter: /^readable-stream$/ }, () => ({ path: "stream", external: true })),
      },
    ],
  },
};

export const commonCopies = {
  "common/sans.ttf": FONTS.sans,
  "common/sans-bold.ttf": FONTS.sansBold,
  "common/mono.ttf": FONTS.mono,
  "common/resvg.wasm": "node_modules/@resvg/resvg-wasm/index_bg.wasm",
};
