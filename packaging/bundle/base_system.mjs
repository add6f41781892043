// Usage: node base_system.mjs ROOT TOOLCHAIN VERSION
//
// Adds the little that an image needs beside the tree in ROOT/usr: glibc, and the roots of trust for scripts'
// requests. Both come from the toolchain, so the image does not depend on the machine that builds it.
import fs from "node:fs";
import path from "node:path";

import { addLicences } from "./conda.mjs";
import { copyStripped } from "./libraries.mjs";
import { writeSbom } from "./sbom.mjs";

// Since 2.34, libc itself looks up users and hosts.
const GLIBC = "ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1";

const [root, toolchain] = process.argv.slice(2, 4).map((folder) => path.resolve(folder));
const version = process.argv[4];

const libraries = GLIBC.split(" ").map((name) => path.join(toolchain, "x86_64-conda-linux-gnu/sysroot/lib64", name));
for (const library of libraries) copyStripped(library, path.join(root, "lib64", path.basename(library)), toolchain);
const certificates = path.join(toolchain, "ssl/cacert.pem");
fs.cpSync(certificates, path.join(root, "etc/ssl/certs/ca-certificates.crt"));

const documents = path.join(root, "usr/share/doc/sandboxd");
const sbom = path.join(documents, "sbom.cdx.json");
writeSbom(sbom, version, [
  ...JSON.parse(fs.readFileSync(sbom, "utf8")).components,
  ...addLicences(path.join(documents, "licenses"), toolchain, [...libraries, certificates]),
]);
