// Corrections to just-bash's published code, where its commands differ from GNU's in everyday use. The build fails
// if one finds nothing to replace. tests/languages/ has a case for each.

/** @type {[found: string, replacement: string][]} */
export const CORRECTIONS = [
  // A word such as YQ== is no assignment after <<<.
  [
    'e.isWord()||e.error("Expected redirection target")',
    'e.current().type===w.ASSIGNMENT_WORD&&(e.current().type=w.WORD),e.isWord()||e.error("Expected redirection target")',
  ],
  // A pattern that ends in a slash matches only folders, and keeps the slash.
  [
    "return this.filterGlobignore(n)}",
    'if(t.endsWith("/"))n=(await Promise.all(n.map(p=>this.fs.stat(this.fs.resolvePath(this.cwd,p)).then(s=>s.isDirectory?p.replace(/\\/?$/,"/"):[],()=>[])))).flat();return this.filterGlobignore(n)}',
  ],
  // `for name; do` keeps an argument that has a space whole.
  [
    'i=(e.state.env.get("@")||"").split(" ").filter(Boolean);else if(t.words.length',
    'i=Array.from({length:Number(e.state.env.get("#")??0)},(_,n)=>e.state.env.get(`${n+1}`));else if(t.words.length',
  ],
  // In awk, a separator of one character is no pattern, as in -F'|'.
  ['function je(e){if(e===" ")return O("\\\\s+");if(', 'function je(e){if(e===" ")return O("\\\\s+");if(e.length>1&&'],
  ["else try{e.fieldSep=O(t)}", "else try{e.fieldSep=je(t)}"],
  // awk's `length` needs no brackets, and a variable that was never set equals 0.
  ['case"ARGC":return e.ARGC}', 'case"ARGC":return e.ARGC;case"length":return e.line.length}'],
  [
    "if(vt(n))return It(r,s,n);",
    'let u=(x,o,k)=>x===""&&typeof o=="number"&&/^(?:variable|array_access)$/.test(k.type)?0:x;if(vt(n))return It(u(r,s,t.left),u(s,r,t.right),n);',
  ],
  // A parameter of a function in jq is a filter, which runs where the function uses it.
  [
    "if(Te){let L=d(e,Te,r),K;",
    'if(Te&&ze[0]!=="$")O.set(`${ze}/0`,{params:[],body:Te,closure:r.funcs??new Map});else if(Te){let L=d(e,Te,r),K;',
  ],
  // grep's \+, \?, \< and \>.
  [
    'let c=t[e+1];if(c==="|"){n+="|",',
    'let c=t[e+1];if("+?<>".includes(c)){n+="+?".includes(c)?c:"\\\\b",e+=2,i=!1;continue}if(c==="|"){n+="|",',
  ],
  // Keeps the elements of `local list=(...)`, for interpreter.js.
  [
    "s.push(e.parseWordFromString(p,!1,!1,!0))}else{let f=",
    "s.push({...e.parseWordFromString(p,!1,!1,!0),array:/^\\w+$/.test(f)?{name:f,elements:d}:void 0})}else{let f=",
  ],
  // uniq -c: the width of the count.
  ["${String(u).padStart(4)} ", "${String(u).padStart(7)} "],
  // jq's @csv quotes every string, and @tsv escapes backslashes.
  ['return o.includes(",")||o.includes(\'"\')', "return!0||o.includes('\"')"],
  ['String(r??"").replace(/\\t/g,', 'String(r??"").replace(/\\\\/g,"\\\\\\\\").replace(/\\t/g,'],
  // jq's {$name} is {name: $name}, and -j prints strings raw.
  ['(t=s,r={type:"Field",name:s})', '(t=s.replace(/^\\$/,""),r={type:t===s?"Field":"VarRef",name:s})'],
  ["{compact:a,raw:m,", "{compact:a,raw:m||h,indent:$indent,"],
  // jq --indent.
  [
    'let m=!1,s=!1,a=!1,x=!1,p=!1,u=!1,h=!1,E=!1,g=!1,V=".",',
    'let $indent,m=!1,s=!1,a=!1,x=!1,p=!1,u=!1,h=!1,E=!1,g=!1,V=".",',
  ],
  ['if(e==="--tab")g=!0;', 'if(e==="--tab")g=!0;else if(e==="--indent")$indent=Number(i[++r]);'],
  // In awk, to name an element makes it, as in `NR == FNR { seen[$1]; next }`.
  [
    "E(e,t.key)));return ae(e,t.array,n)}",
    'E(e,t.key)));return/^(?:ARGV|ENVIRON)$/.test(t.array)||n in(e.arrays[Y(e,t.array)]??{})||ye(e,t.array,n,""),ae(e,t.array,n)}',
  ],
  // awk's length of an array.
  [
    "function Je(e,t,n){return ",
    'function Je(e,t,n){let a=e[0]?.type==="variable"&&t.arrays[Y(t,e[0].name)];return a?Object.keys(a).length:',
  ],
  // awk's sub and gsub leave the record alone if nothing matched.
  ["u=>u===1,u=>Pe(s,u[0],_(t)),_(t));return Te(", "u=>u===1,u=>Pe(s,u[0],_(t)),_(t));return c.replacements&&Te("],
  ["()=>!0,u=>Pe(s,u[0],_(t)),_(t));return Te(", "()=>!0,u=>Pe(s,u[0],_(t)),_(t));return c.replacements&&Te("],
  // awk's RS, and the two digits of an exponent.
  [
    "let G=d.split(`\n`);",
    'let R=A.vars.RS??"\\n",G=R===""?d.replace(/^\\n+|\\n+$/g,"").split(/\\n\\n+/):d.split(R.length>1?new RegExp(R):R);',
  ],
  ["let g=p.toExponential(N);", 'let g=p.toExponential(N).replace(/e(.)(\\d)$/,"e$10$2");'],
  // Among awk's operands, - is standard input and name=value an assignment.
  [
    "if(c.length>0)for(let g of c){let d;",
    'c.every(g=>/^\\w+=/.test(g))&&c.push("-");if(c.length>0)for(let g of c){let d=/^(\\w+)=(.*)/s.exec(g);if(d){j(A,d[1],Se(d[2]));continue}if(g==="-"){if(await N("",ee(t.stdin)),A.shouldExit)break;continue}',
  ],
  // awk -v sets its special variables too.
  ["A.ARGC=c.length+1,", '["OFS","ORS","SUBSEP","OFMT"].forEach(m=>m in a&&(A[m]=a[m])),A.ARGC=c.length+1,'],
  // grep -r reads hidden files, but for a repository's own, and keeps the ./ of its operand.
  [
    'x.name.startsWith("."))continue;let M=t==="."?x.name:',
    'x.name===".git")continue;let M=t===""?x.name:t.endsWith("/")?t+x.name:',
  ],
  // With no operand, it reads the working directory.
  ["if(J.length===0&&e.stdin!==void 0)", 'if(l&&J.length===0&&J.push(""),J.length===0&&e.stdin!==void 0)'],
  // grep -H, and -I, which passes over a file that has a NUL.
  ['else if(n==="h"||n==="--no-filename")', 'else if(n==="H"||n==="I");else if(n==="h"||n==="--no-filename")'],
  [
    "let ue=(P.length>1||l&&fe)&&!M,",
    'let $has=s=>t.slice(0,t.indexOf("--")).some((r,i)=>r===s&&t[i-1]!=="-e"),ue=(P.length>1||l&&fe||$has("-H"))&&!M,',
  ],
  ["n=await e.fs.readFile(z)}if(L&&!f)", 'n=await e.fs.readFile(z),$has("-I")&&n.includes("\\0")&&(n="")}if(L&&!f)'],
  // find -mmin, and the rounding of -mtime and -size.
  ['else if(r==="-mtime"){', 'else if(r==="-mtime"||r==="-mmin"){'],
  ['{type:"mtime",days:N,', '{type:"mtime",unit:r==="-mmin"?6e4:864e5,days:N,'],
  [
    'let s=(Date.now()-t.mtime)/(1e3*60*60*24),a;return e.comparison==="more"?a=s>e.days',
    'let s=(Date.now()-t.mtime)/e.unit,a;return e.comparison==="more"?a=(e.unit>6e4?Math.floor(s):s)>e.days',
  ],
  [
    'let s;return e.comparison==="more"?s=t.size>n:e.comparison==="less"?s=t.size<n:e.unit==="b"?s=Math.ceil(t.size/512)===e.value:s=t.size===n,',
    'let s=Math.ceil(t.size/{c:1,b:512,k:1024,M:2**20,G:2**30}[e.unit]);return s=e.comparison==="more"?s>e.value:e.comparison==="less"?s<e.value:s===e.value,',
  ],
  // sed's \U, \L, \E, \u and \l. Each is marked with a noncharacter, and applied once the replacement is whole.
  [
    'n+=a,s+=2;continue}if(i[s]==="&"){n+=e,s++;continue}n+=i[s],s++}return n}',
    'n+=/[ULEul]/.test(a)?`\\uFDD0${a}`:a,s+=2;continue}if(i[s]==="&"){n+=e,s++;continue}n+=i[s],s++}let c=(k,x)=>/u/i.test(k)?x.toUpperCase():x.toLowerCase();return n.replace(/\\uFDD0([ul])(\\uFDD0[UL])/g,"$2\\uFDD0$1").replace(/\\uFDD0([UL])((?:[^\\uFDD0]|\\uFDD0[ul])*)/g,(_,k,x)=>x.replace(/\\uFDD0.|[^\\uFDD0]+/g,y=>y[0]==="\\uFDD0"?y:c(k,y))).replace(/\\uFDD0(?:E|([ul])([^\\uFDD0]?))/gu,(_,k,x)=>k?c(k,x):"")}',
  ],
  // curl follows redirects only with -L.
  ["followRedirects:!0", "followRedirects:!1"],
  // sed's a\text, i\text and c\text.
  [
    '&&(this.input[this.pos+1]===`\n`||this.input[this.pos+1]===" "||this.input[this.pos+1]==="\t")&&(this.advance(),',
    "&&(this.advance(),",
  ],
];
