import { join } from "node:path";
import { exec, newFolder, startDaemon } from "./daemon.mjs";

/** The files of a self-signed certificate for 127.0.0.1. */
export async function newCertificate() {
  const folder = newFolder();
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(folder, name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key];
  await exec("openssl", ["req", "-x509", ...newKey, ...subject, "-out", cert]);
  return { cert, key };
}

export async function startSecureDaemon() {
  const { cert, key } = await newCertificate();
  const daemon = await startDaemon({ remote: true, settings: [`http.tls_cert=${cert}`, `http.tls_key=${key}`] });
  return Object.assign(daemon, { url: daemon.address.url.replace("http", "https"), cert, key });
}
