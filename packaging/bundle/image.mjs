// Usage: node image.mjs FOLDER VERSION LAYER...
//
// Writes an OCI image layout in FOLDER. Each LAYER is a tar archive, which is stored as LAYER.gz if that exists.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

import { buildTime } from "./sbom.mjs";

const SECOND_NS = 1e9;
const TYPE = "application/vnd.oci.image";

const [folder, version, ...archives] = process.argv.slice(2);
// A tag cannot hold a plus sign.
const tag = version.replace("+", "_");

/** @type {(bytes: Buffer) => string} */
const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** @type {(descriptor: {digest: string}) => string} */
const placeOf = ({ digest }) => `blobs/${digest.replace(":", "/")}`;

/** @type {(value: object) => Buffer} */
const json = (value) => Buffer.from(JSON.stringify(value));

/**
 * @param {string} mediaType
 * @param {Buffer} bytes
 */
function addBlob(mediaType, bytes) {
  const descriptor = { mediaType, digest: digestOf(bytes), size: bytes.length };
  fs.writeFileSync(path.join(folder, placeOf(descriptor)), bytes);
  return descriptor;
}

/** @param {string} archive */
function addLayer(archive) {
  const plain = fs.readFileSync(archive);
  if (fs.existsSync(`${archive}.gz`)) {
    return { blob: addBlob(`${TYPE}.layer.v1.tar+gzip`, fs.readFileSync(`${archive}.gz`)), diffId: digestOf(plain) };
  }
  const blob = addBlob(`${TYPE}.layer.v1.tar`, plain);
  return { blob, diffId: blob.digest };
}

const settings = {
  User: "65532:65532",
  Entrypoint: ["/usr/bin/sandboxd", "--config", "/etc/sandboxd/sandboxd.toml"],
  Env: [
    "PATH=/usr/bin",
    "STATE_DIRECTORY=/var/lib/sandboxd",
    // Or sandboxctl would start a private daemon when this one is down.
    "SANDBOXD_SOCKET=/run/sandboxd/sandboxd.sock",
    // Tells the doctor which advice to give.
    "container=oci",
  ],
  WorkingDir: "/",
  Volumes: { "/var/lib/sandboxd": {} },
  StopSignal: "SIGTERM",
  // Docker's field, which the OCI's specification reserves for it.
  Healthcheck: {
    Test: ["CMD", "/usr/bin/sandboxctl", "status"],
    Interval: 10 * SECOND_NS,
    Timeout: 5 * SECOND_NS,
    StartPeriod: 60 * SECOND_NS,
    Retries: 3,
  },
  Labels: { "org.opencontainers.image.title": "sandboxd", "org.opencontainers.image.version": version },
};

fs.mkdirSync(path.join(folder, "blobs/sha256"), { recursive: true });
const added = archives.map(addLayer);
const layers = added.map(({ blob }) => blob);
const platform = { architecture: "amd64", os: "linux" };
const rootfs = { type: "layers", diff_ids: added.map(({ diffId }) => diffId) };
const config = addBlob(`${TYPE}.config.v1+json`, json({ created: buildTime(), ...platform, config: settings, rootfs }));
const mediaType = `${TYPE}.manifest.v1+json`;
const manifest = addBlob(mediaType, json({ schemaVersion: 2, mediaType, config, layers }));

// The examples use `latest`.
const tags = [tag, "latest"];
const manifests = tags.map((name) => ({
  ...manifest,
  platform,
  annotations: {
    "org.opencontainers.image.ref.name": name,
    "io.containerd.image.name": `docker.io/library/sandboxd:${name}`,
  },
}));
const files = {
  "oci-layout": { imageLayoutVersion: "1.0.0" },
  "index.json": { schemaVersion: 2, mediaType: `${TYPE}.index.v1+json`, manifests },
  // What `docker load` reads, unless Docker keeps its images in containerd.
  "manifest.json": [
    { Config: placeOf(config), RepoTags: tags.map((name) => `sandboxd:${name}`), Layers: layers.map(placeOf) },
  ],
};
for (const [name, value] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), json(value));
