// The software bill of materials, as CycloneDX 1.6.

import fs from "node:fs";

/** @typedef {{name: string, version: string, purl: string, licenses: object[], hashes?: object[]}} Component */

/** The time that archives and documents carry, so that equal builds of one commit are equal. */
export const buildTime = () => new Date(Number(process.env.SOURCE_DATE_EPOCH) * 1000).toISOString();

/**
 * @param {string} file
 * @param {string} version sandboxd's
 * @param {Component[]} components
 */
export function writeSbom(file, version, components) {
  const byPurl = new Map(components.map((component) => [component.purl, component]));
  const purls = [...byPurl.keys()].sort();
  const sbom = {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: {
      timestamp: buildTime(),
      component: { type: "application", "bom-ref": "sandboxd", name: "sandboxd", version },
    },
    components: purls.map((purl) => ({ type: "library", "bom-ref": purl, ...byPurl.get(purl) })),
    dependencies: [{ ref: "sandboxd", dependsOn: purls }],
  };
  fs.writeFileSync(file, `${JSON.stringify(sbom, null, 2)}\n`);
}
