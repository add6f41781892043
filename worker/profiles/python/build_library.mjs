// Writes Python's library.zip and its licences: node build_library.mjs STDLIB SITE_PACKAGES OUTPUT_FOLDER
// Bytecode is particular to a version of Python, so the interpreter that will run it compiles it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadPyodide } from "pyodide";

const [standardLibrary, sitePackages, folder] = process.argv.slice(2).map((path) => resolve(path));
const pyodide = await loadPyodide();
pyodide.FS.mkdir("/packages");
pyodide.mountNodeFS("/packages", sitePackages);
// Pyodide has no copy of CPython's licence.
pyodide.FS.writeFile("/tmp/LICENSE.txt", readFileSync(join(standardLibrary, "LICENSE.txt")));
pyodide.runPython(readFileSync(join(import.meta.dirname, "build_library.py"), "utf8"));
mkdirSync(folder, { recursive: true });
for (const name of ["LICENSES.txt", "components.json", "library.zip"])
  writeFileSync(join(folder, name), pyodide.FS.readFile(`/tmp/${name}`));
