import { readFileSync } from "node:fs";
import { CORRECTIONS } from "./corrections.mjs";

// Each needs a thread, a socket or native code.
const LEFT_OUT =
  /^(?:guarded-fetch|run|node-liblzma|@mongodb-js\/zstd|sql\.js|\.\/chunks\/(?:python3|sqlite3|js-exec)-.*)$/;

const BYTE_BY_BYTE =
  /(,|let )\w="";for\(let \w=0;\w<(\w)\.length;\w\+\+\)\w\+=String\.fromCharCode\(\2\[\w\]\);return \w(?=\})/g;

/** @type {import("esbuild").Plugin} */
const justBash = {
  name: "just-bash",
  setup(build) {
    const unused = new Set(CORRECTIONS);
    build.onEnd(() => ({ errors: [...unused].map(([found]) => ({ text: `just-bash no longer has: ${found}` })) }));
    build.onResolve({ filter: LEFT_OUT }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /just-bash\/dist\/bundle\// }, ({ path }) => {
      let contents = readFileSync(path, "utf8").replace(/^import\{createRequire\}.*\n/, "");
      for (const correction of CORRECTIONS.filter(([found]) => contents.includes(found))) {
        contents = contents.replace(correction[0], () => correction[1]);
        unused.delete(correction);
      }
      // Bytes become a string one at a time, which takes about thirty bytes of memory for each.
      contents = contents.replace(
        BYTE_BY_BYTE,
        (_, keyword, bytes) => `${keyword === "," ? ";" : ""}return Buffer.from(${bytes}).toString("latin1")`,
      );
      if (path.endsWith("bundle/index.js")) {
        // For interpreter.js.
        const name = /new ([\w$]+)\([\w$]+,[\w$]+\)\.executeScript\(/.exec(contents)?.[1];
        if (!name) throw new Error("just-bash's interpreter was not found");
        contents += `\nexport { ${name} as Interpreter };`;
      }
      return { contents };
    });
  },
};

/** @type {import("esbuild").BuildOptions} */
export const shellBundle = {
  platform: "node",
  plugins: [justBash],
  define: { "import.meta.url": '"file:///"' },
};
