// One session, three languages, the same files: the shell clones, Python counts, and JavaScript makes the PDF.
//   node examples/three_languages.mjs https://github.com/OWNER/REPO.git NETWORK > authors.pdf
// NETWORK is one of the daemon's networks that allows the repository.
import { Sandbox } from "sandboxd";

const [url, network] = process.argv.slice(2);

const CLONE = `
set -e
git clone -q "$URL" project
git -C project log --format=%an > authors.txt`;

const COUNT = `
import collections, json
commits = collections.Counter(open("authors.txt").read().splitlines())
json.dump(commits.most_common(20), open("top.json", "w"))
print(len(commits), "authors")`;

const DRAW = `
const { PDFDocument } = require("pdf-lib");
const pdf = await PDFDocument.create();
const font = await pdf.embedFont("Helvetica");
const page = pdf.addPage();
const top = JSON.parse(require("fs").readFileSync("top.json", "utf8"));
top.forEach(([author, commits], row) => {
  const y = 780 - 30 * row;
  // The standard fonts have only Western European characters.
  page.drawText(author.replace(/[^ -~\\xa0-\\xff]/gu, "?") + ": " + commits, { x: 50, y, size: 12, font });
  page.drawRectangle({ x: 250, y, width: (300 * commits) / top[0][1], height: 12 });
});
pdf.save()`;

await using sandbox = new Sandbox({ limits: { timeoutMs: 60_000 } });
await using session = await sandbox.session({ network });

const { exitCode, stderr } = await session.run(CLONE, undefined, { language: "shell", env: { URL: url } });
if (exitCode !== 0) throw new Error(stderr);
await session.run(COUNT, undefined, { language: "python", onEvent: ({ message }) => console.error(message) });
process.stdout.write(await session.run(DRAW, undefined, { profile: "documents" }));
