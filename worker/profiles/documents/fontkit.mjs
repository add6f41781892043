import { readFileSync } from "node:fs";

/** Corrections to @pdf-lib/fontkit's published code. The build fails if one finds nothing to replace. */
const CORRECTIONS = [
  // A subset's short offsets are halved, which loses most glyphs of a font where some have an odd length.
  ["this.loca={offsets:[]}", "this.loca={offsets:[],version:1}"],
  // An empty glyph has no header to read, and the last one would be read from beyond the file.
  [
    "&&!e)return this.path.cbox;",
    "&&!e)return this.path.cbox;if(this._font.loca.offsets[this.id]===this._font.loca.offsets[this.id+1])return new Ih(0,0,0,0);",
  ],
];

/** @type {import("esbuild").Plugin} */
export const correctedFontkit = {
  name: "fontkit",
  setup: (build) =>
    build.onLoad({ filter: /fontkit\.umd\.min\.js$/ }, ({ path }) => {
      let contents = readFileSync(path, "utf8");
      for (const [found, replacement] of CORRECTIONS) {
        if (!contents.includes(found)) throw new Error(`fontkit no longer has: ${found}`);
        contents = contents.replace(found, replacement);
      }
      return { contents };
    }),
};
