// Loads every command in the template, and runs the common ones until V8 has compiled them.

import { InMemoryFs } from "just-bash";
import { beginRun, Run } from "./interpreter.js";

const SCRIPT = String.raw`
mkdir -p src && printf 'b,2\na,1\nb,3\n' > src/rows.csv
count() { local total=0; while IFS=, read -r name n; do total=$((total + n)); done < "$1"; echo "$total"; }
for file in src/*.csv; do if [[ -f $file && $(count "$file") -gt 1 ]]; then basename "$file"; fi; done
cat src/rows.csv | sort | uniq -c | sed 's/,/ /' | awk '{ sum[$2] += $3 } END { for (k in sum) print k, sum[k] }'
grep -rn b src | cut -d: -f2 | tr -d ' ' | head -n 1 | tail -n 1 | wc -l
cat > a.json <<END
[{"n": 1}]
END
jq -r '.[] | select(.n > 0) | .n' a.json
find . -name '*.csv' | xargs ls -l; cp a.json b.json; diff a.json b.json; rm b.json
`;

/** @param {(fs: import("just-bash").IFileSystem) => any} makeShell */
export async function warmUp(makeShell) {
  const bash = makeShell(new InMemoryFs());
  const scripts = [...[...bash.commands.keys()].map((name) => `${name} --help`), ...Array(20).fill(SCRIPT)];
  for (const script of scripts) {
    beginRun(new Run(() => {}, new Map()));
    await bash.exec(script);
  }
}
