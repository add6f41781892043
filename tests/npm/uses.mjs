// An everyday use of each package. Each gets what `require` gives, and starts in an empty folder.

export const uses = {
  "adm-zip": (AdmZip) => {
    const fs = require("fs");
    fs.mkdirSync("in");
    fs.writeFileSync("in/a.txt", "é".repeat(500));
    const zip = new AdmZip();
    zip.addLocalFolder("in");
    zip.addFile("b/c.txt", Buffer.from("two"));
    zip.writeZip("out.zip");
    const read = new AdmZip("out.zip");
    return read.getEntries().map((entry) => [entry.entryName, read.readAsText(entry)]);
  },

  archiver: async ({ TarArchive }) => {
    const archive = new TarArchive({ gzip: true });
    archive.append("text", { name: "a.txt", date: new Date(1e12) }).finalize();
    return require("zlib")
      .gunzipSync(Buffer.concat(await Array.fromAsync(archive)))
      .toString("base64");
  },

  chalk: ({ default: chalk, Chalk }) => [chalk.red("plain"), new Chalk({ level: 2 }).bold.hex("#f80")("loud")],

  commander: ({ Command }) => {
    const program = new Command("tool").option("-n, --count <n>", "how many", Number).argument("<file>");
    program.parse(["-n", "3", "a.csv"], { from: "user" });
    return [program.opts(), program.args, program.helpInformation()];
  },

  "csv-parse": async ({ parse }) => {
    const fs = require("fs");
    fs.writeFileSync("a.csv", `id,name\n${'1,"é, ""x"""\n'.repeat(9000)}`);
    const rows = await fs
      .createReadStream("a.csv")
      .pipe(parse({ columns: true, cast: true }))
      .toArray();
    return [rows.length, rows.at(-1)];
  },

  "csv-parser": (parser) =>
    require("stream")
      .Readable.from(["a;b\n1;", "2\n"])
      .pipe(parser({ separator: ";" }))
      .toArray(),

  debug: (debug) => {
    const lines = [];
    debug.enable("app:*");
    debug.inspectOpts.hideDate = true;
    debug.log = (...values) => lines.push(require("util").format(...values));
    debug("app:db")("%d rows in %o", 2, { table: "a" });
    debug("other")("hidden");
    return lines;
  },

  dotenv: (dotenv) => {
    require("fs").writeFileSync(".env", 'REGION=eu\nGREETING="a b" # comment');
    return [dotenv.config({ quiet: true }).parsed, process.env.GREETING];
  },

  ejs: (ejs) => {
    require("fs").writeFileSync("row.ejs", "<li><%= item %></li>");
    require("fs").writeFileSync("list.ejs", "<% for (const item of items) { %><%- include('row', { item }) %><% } %>");
    return ejs.renderFile("list.ejs", { items: ["<a>", "b"] });
  },

  exceljs: async ({ Workbook }) => {
    const book = new Workbook();
    book.addWorksheet("Sales").addRows([
      ["é", 1.5],
      [new Date(0), { formula: "B1*2", result: 3 }],
    ]);
    await book.xlsx.writeFile("a.xlsx");
    return (await new Workbook().xlsx.readFile("a.xlsx")).getWorksheet("Sales").getSheetValues();
  },

  "fast-csv": async ({ parseFile, writeToPath }) => {
    await require("events").once(writeToPath("a.csv", [{ a: "x,y", b: 1 }], { headers: true }), "finish");
    return parseFile("a.csv", { headers: true }).toArray();
  },

  "fs-extra": async (fs) => {
    await fs.outputJson("a/b/c.json", { n: 1 });
    await fs.copy("a", "copy");
    fs.moveSync("copy/b", "moved");
    await fs.remove("a");
    return [await fs.readJson("moved/c.json"), await fs.pathExists("a"), fs.readdirSync(".")];
  },

  glob: async ({ glob, globSync }) => {
    require("fs").mkdirSync("a/b", { recursive: true });
    for (const path of ["x.js", "a/y.js", "a/b/z.js", "a/b/z.md"]) require("fs").writeFileSync(path, "");
    return [(await glob("**/*.js", { ignore: "a/y.*" })).sort(), globSync("a/*/*.{md,txt}")];
  },

  "iconv-lite": async (iconv) => {
    const bytes = iconv.encode("日本語のテキスト", "shift_jis");
    const parts = require("stream").Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]);
    return [bytes.toString("hex"), await require("stream/consumers").text(parts.pipe(iconv.decodeStream("sjis")))];
  },

  jose: async (jose) => {
    const signer = await jose.generateKeyPair("ES256", { extractable: true });
    const token = await new jose.SignJWT({ user: 7 }).setProtectedHeader({ alg: "ES256" }).sign(signer.privateKey);
    const keys = jose.createLocalJWKSet({ keys: [await jose.exportJWK(signer.publicKey)] });
    const reader = await jose.generateKeyPair("ECDH-ES+A256KW", { crv: "X25519" });
    const header = { alg: "ECDH-ES+A256KW", enc: "A256GCM" };
    const sealed = await new jose.EncryptJWT({ user: 8 }).setProtectedHeader(header).encrypt(reader.publicKey);
    return [
      (await jose.jwtVerify(token, keys)).payload,
      await jose.jwtVerify(token.replace(".e", ".f"), keys).catch(({ code }) => code),
      (await jose.jwtDecrypt(sealed, reader.privateKey)).payload,
    ];
  },

  jsonwebtoken: (jwt) => {
    const { generateKeyPairSync } = require("crypto");
    const pairs = {
      HS256: { privateKey: "secret", publicKey: "secret" },
      PS256: generateKeyPairSync("rsa", { modulusLength: 2048 }),
      ES384: generateKeyPairSync("ec", { namedCurve: "P-384", publicKeyEncoding: { type: "spki", format: "pem" } }),
    };
    const read = Object.entries(pairs).map(([algorithm, { privateKey, publicKey }]) =>
      jwt.verify(jwt.sign({ iat: 1 }, privateKey, { algorithm }), publicKey),
    );
    return [read, jwt.sign({ iat: 1 }, "secret")];
  },

  pino: async (pino) => {
    const output = pino.destination({ dest: "log.json", sync: true });
    pino({ base: null, timestamp: false, redact: ["key"] }, output)
      .child({ job: 1 })
      .warn({ key: "k" }, "%d left", 2);
    return require("fs").readFileSync("log.json", "utf8");
  },

  pngjs: async ({ PNG }) => {
    const image = new PNG({ width: 40, height: 30 });
    image.data.forEach((_, index) => (image.data[index] = index * 7));
    const packed = Buffer.concat(await image.pack().pipe(new (require("stream").PassThrough)()).toArray());
    return [packed, PNG.sync.write(image)].map((bytes) => require("zlib").crc32(PNG.sync.read(bytes).data));
  },

  split2: (split) => require("stream").Readable.from(['{"a":1}\n{"a"', ":2}\r\n"]).pipe(split(JSON.parse)).toArray(),

  tar: async (tar) => {
    const fs = require("fs");
    for (const folder of ["in", "out"]) fs.mkdirSync(folder);
    fs.writeFileSync("in/a.txt", "text".repeat(999));
    await tar.create({ gzip: true, file: "a.tgz" }, ["in"]);
    await tar.extract({ file: "a.tgz", cwd: "out", preserveOwner: false, strict: true });
    return [fs.readdirSync("out", { recursive: true }), fs.readFileSync("out/in/a.txt", "utf8")];
  },

  through2: ({ objectTransform }) => {
    const double = objectTransform((row, _, done) => done(null, row * 2));
    return Array.fromAsync(require("stream").Readable.from([1, 2]).pipe(double));
  },

  winston: async ({ createLogger, format, transports }) => {
    const file = new transports.File({ filename: "logs/a.log" });
    const logger = createLogger({ format: format.json(), transports: [file] });
    logger.info("saved", { rows: 2 }).debug("hidden");
    await require("events").once(logger.end() && file, "finish");
    while (!require("fs").readFileSync("logs/a.log", "utf8")) await require("timers/promises").setTimeout(1);
    return require("fs").readFileSync("logs/a.log", "utf8");
  },

  xml2js: async ({ Builder, parseStringPromise }) => {
    const tree = await parseStringPromise('<a n="1"><b>é &amp; x</b><b/></a>', { async: true, chunkSize: 7 });
    return [tree, new Builder().buildObject(tree)];
  },

  yauzl: async (yauzl) => {
    const { promisify } = require("util");
    const archive =
      "UEsDBBQAAAAIAAAAIVBbiHGbCQAAAMgAAAABAAAAYStJrSgpGQYYAFBLAQIUAxQAAAAIAAAAIVBbiHGb" +
      "CQAAAMgAAAABAAAAAAAAAAAAAACAAQAAAABhUEsFBgAAAAABAAEALwAAACgAAAAAAA==";
    require("fs").writeFileSync("a.zip", archive, "base64");
    const zip = await promisify(yauzl.open)("a.zip", { lazyEntries: true });
    zip.readEntry();
    const [entry] = await require("events").once(zip, "entry");
    return [
      entry.fileName,
      await require("stream/consumers").text(await promisify(zip.openReadStream).call(zip, entry)),
    ];
  },
};
