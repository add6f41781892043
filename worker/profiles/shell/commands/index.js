// Commands that scripts expect, and that just-bash lacks or has only in part.

import { textOf } from "../text.js";
import { adaptedCommands } from "./adapters.js";
import { bc } from "./bc.js";
import { byteCommands } from "./bytes.js";
import { fileCommands } from "./copying.js";
import { curl } from "./curl.js";
import { date } from "./date.js";
import { command, contentOf } from "./define.js";
import { diff, patch } from "./diff.js";
import { lineCommands } from "./lines.js";
import { ls, stat } from "./listing.js";
import { sort } from "./sort.js";

const SYSTEM = { s: "Linux", n: "localhost", r: "sandboxd", m: "x86_64" };

export const commands = [
  ...adaptedCommands,
  ...byteCommands,
  ...fileCommands,
  ...lineCommands,
  bc,
  curl,
  date,
  diff,
  ls,
  patch,
  sort,
  stat,
  command("envsubst", "", async ({ operands: [chosen] }, context) => {
    const variables = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;
    const names = chosen?.match(/\w+/g);
    return textOf(await contentOf(context)).replace(variables, (whole, plain, name = plain) =>
      names && !names.includes(name) ? whole : (context.exportedEnv?.[name] ?? ""),
    );
  }),
  command("id", "u,user g,group n,name", async ({ flags }) =>
    flags.user || flags.group ? `${flags.name ? "user" : 1000}\n` : "uid=1000(user) gid=1000(user) groups=1000(user)\n",
  ),
  command("nproc", "", async () => "1\n"),
  command("uname", "a s n r m", async ({ flags }) => {
    const chosen = Object.entries(SYSTEM).flatMap(([letter, fact]) => (flags[letter] || flags.a ? fact : []));
    return `${chosen.join(" ") || SYSTEM.s}\n`;
  }),
  // Pipes do not stream, so it must end.
  command("yes", "", async ({ operands }) => `${operands.join(" ") || "y"}\n`.repeat(100_000)),
];
