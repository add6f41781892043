// Corrections to just-bash's published code, where its commands differ from GNU's in everyday use. The build fails
// if one finds nothing to replace. tests/languages/ has a case for each.

/** @type {[found: string, replacement: string][]} */
export const CORRECTIONS = [
  // uniq -c: the width of the count.
  ["${String(u).padStart(4)} ", "${String(u).padStart(7)} "],
  // jq's @csv quotes every string, and @tsv escapes backslashes.
  ['return o.includes(",")||o.includes(\'"\')', "return!0||o.includes('\"')"],
  ['String(r??"").replace(/\\t/g,', 'String(r??"").replace(/\\\\/g,"\\\\\\\\").replace(/\\t/g,'],
  // awk -v sets its special variables too.
  ["A.ARGC=c.length+1,", '["OFS","ORS","SUBSEP","OFMT"].forEach(m=>m in a&&(A[m]=a[m])),A.ARGC=c.length+1,'],
  // grep -r reads hidden files, but for a repository's own, and keeps the ./ of its operand.
  ['x.name.startsWith("."))continue;let M=t==="."?x.name:', 'x.name===".git")continue;let M=t===""?x.name:'],
  // With no operand, it reads the working directory.
  ["if(J.length===0&&e.stdin!==void 0)", 'if(l&&J.length===0&&J.push(""),J.length===0&&e.stdin!==void 0)'],
  // curl follows redirects only with -L.
  ["followRedirects:!0", "followRedirects:!1"],
  // sed's a\text, i\text and c\text.
  [
    '&&(this.input[this.pos+1]===`\n`||this.input[this.pos+1]===" "||this.input[this.pos+1]==="\t")&&(this.advance(),',
    "&&(this.advance(),",
  ],
];
