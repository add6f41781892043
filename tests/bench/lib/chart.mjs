// A panel for each comparison. All share one log scale: how many times slower than the panel's best.

import { figure } from "./report.mjs";

const PANEL_WIDTH = 460;
const NAMES_WIDTH = 222;
const PLOT_WIDTH = 165;
const LINE = 18;
const MARGIN = 20;

// The chart has its own background, so it is legible on a page of either theme, whichever the reader's system has.
const STYLE = `
  text { font: 12px system-ui, sans-serif; fill: #24292f }
  rect { fill: #fff } line { stroke: #d0d7de } circle { fill: #6e7781 }
  .title, .ours text { font-weight: bold } .tick { font-size: 10px; fill: #6e7781 }
  .row line { stroke: #6e7781; stroke-width: 2 } .ours line { stroke: #0969da } .ours circle, .ours text { fill: #0969da }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } rect { fill: #0d1117 } line { stroke: #30363d } circle, .tick { fill: #9198a1 }
    .row line { stroke: #9198a1 } .ours line { stroke: #58a6ff } .ours circle, .ours text { fill: #58a6ff }
  }`;

const decadesBehind = (value, best) => Math.abs(Math.log10(value / best));
const heightOf = ({ values }) => (Object.keys(values).length + 3) * LINE;

function panel({ title, unit, values, best }, decades) {
  const xAt = (decade) => Math.round(NAMES_WIDTH + (PLOT_WIDTH * decade) / decades);
  const ranked = Object.entries(values).toSorted(([, a], [, b]) => decadesBehind(a, best) - decadesBehind(b, best));
  const bottom = (ranked.length + 0.5) * LINE;
  const grid = Array.from(
    { length: decades + 1 },
    (_, decade) =>
      `<path d="M${xAt(decade)} ${bottom}v4" stroke="#8c959f"/>` +
      `<text class="tick" x="${xAt(decade)}" y="${bottom + 15}" text-anchor="middle">${10 ** decade}×</text>`,
  );
  const rows = ranked.map(([name, value], at) => {
    const x = xAt(decadesBehind(value, best));
    return (
      `<g class="row${name.startsWith("sandboxd") ? " ours" : ""}" transform="translate(0 ${(at + 1) * LINE})">` +
      `<text x="${NAMES_WIDTH - 10}" y="4" text-anchor="end">${name}</text>` +
      `<line x1="${NAMES_WIDTH}" x2="${x}"/><circle cx="${x}" r="4"/>` +
      `<text x="${x + 9}" y="4">${figure(value)} ${unit}</text></g>`
    );
  });
  const axis = `<line x1="${xAt(0)}" x2="${xAt(decades)}" y1="${bottom}" y2="${bottom}"/>`;
  return [`<text class="title">${title}</text>`, axis, ...grid, ...rows].join("\n");
}

/** The report's comparisons as SVG, two to a row. */
export function chart({ comparisons }) {
  const behind = comparisons.flatMap(({ values, best }) =>
    Object.values(values).map((value) => decadesBehind(value, best)),
  );
  const decades = Math.ceil(Math.max(1, ...behind));
  const panels = [];
  let top = MARGIN + 2.5 * LINE;
  for (let first = 0; first < comparisons.length; first += 2) {
    const pair = comparisons.slice(first, first + 2);
    for (const [column, comparison] of pair.entries()) {
      panels.push(
        `<g transform="translate(${MARGIN + column * PANEL_WIDTH} ${top})">${panel(comparison, decades)}</g>`,
      );
    }
    top += Math.max(...pair.map(heightOf));
  }
  const width = 2 * (MARGIN + PANEL_WIDTH);
  const caption = "Times slower than the best of each panel, on a log scale. Shorter is better.";
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${top}" viewBox="0 0 ${width} ${top}" role="img">
<title>${caption}</title>
<style>${STYLE}</style>
<rect width="${width}" height="${top}" rx="6"/>
<text x="${MARGIN}" y="${MARGIN + 8}">${caption}</text>
${panels.join("\n")}
</svg>
`;
}
