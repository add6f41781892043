import js from "@eslint/js";
import globals from "globals";

const GUEST = "worker/guest/*/**/*.js";

export default [
  { ignores: [".toolchain/", "build/", "dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: [GUEST], languageOptions: { globals: globals.node } },
  // The guest runs on V8 alone, and must not rely on a global that a script can replace.
  { files: [GUEST], languageOptions: { globals: { host: "readonly", WebAssembly: "readonly" } } },
  { files: ["clients/node/src/**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["worker/profiles/python/interpreter.js"], languageOptions: { globals: { pyodideShell: "readonly" } } },
  // Jobs, which may be a lone function expression.
  { files: ["examples/**/*.js"], languageOptions: { globals: { data: "readonly", tools: "readonly" } } },
];
