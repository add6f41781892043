// just-bash's curl, with retries, --json, several URLs, and options that may be written together, as in -sSo FILE.

import { transfer } from "../network.js";
import { UsageError } from "../options.js";
import { command, runOriginal } from "./define.js";

/** Those that just-bash's takes. */
const PASSED_ON = `X,request= H,header= G,get F,form= u,user= A,user-agent= e,referer= b,cookie= c,cookie-jar=
  T,upload-file= o,output= O,remote-name D,dump-header= I,head i,include s,silent S,show-error f,fail L,location
  max-redirs= m,max-time= w,write-out= v,verbose d,data= data-raw= data-binary= data-urlencode=`;
/** The broker decides these, or there is no terminal for them. It checks certificates in spite of -k. */
const WITHOUT_EFFECT = "compressed connect-timeout= g,globoff k,insecure N,no-buffer #,progress-bar no-progress-meter";

export const curl = command(
  "curl",
  `${PASSED_ON} ${WITHOUT_EFFECT} url= json= fail-with-body retry= retry-delay=`,
  async ({ flags, values, lists, operands }, context) => {
    const urls = [...(lists.url ?? []), ...operands];
    if (urls.length === 0 || (urls.length > 1 && flags.output))
      throw new UsageError("give a URL, and only one with -o");
    const known = PASSED_ON.match(/[\w-]{2,}/g);
    const words = Object.keys(flags)
      .filter((name) => known?.includes(name))
      .flatMap((name) => lists[name]?.flatMap((value) => [`--${name}`, value]) ?? `--${name}`);
    if (values.json !== undefined) {
      const isSet = (/** @type {string} */ name) =>
        lists.header?.some((line) => line.toLowerCase().startsWith(`${name}:`));
      for (const name of ["content-type", "accept"]) if (!isSet(name)) words.push("-H", `${name}: application/json`);
      words.push("--data-binary", values.json);
    }
    const all = { stdout: "", stderr: "", exitCode: 0 };
    for (const url of urls) {
      Object.assign(transfer, {
        retries: Number(values.retry ?? 0),
        delayMs: Number(values["retry-delay"] ?? 0) * 1000,
        status: 0,
      });
      const result = await runOriginal(context, [...words, url]);
      all.stdout += result.stdout;
      all.stderr += result.stderr;
      all.exitCode = result.exitCode || (flags["fail-with-body"] && transfer.status >= 400 ? 22 : 0);
    }
    return all;
  },
);
