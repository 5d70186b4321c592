import { type Row, SUBJECTS, type Subject } from "../measures/measure.js";
import { formatValue } from "./table.js";

const COLUMNS = 2;
const MARGIN = 24;
const HEADING_HEIGHT = 44;
const PANEL = { width: 440, height: 132 };
const BAR = { left: 166, longest: 166, height: 16, pitch: 22 };
const INK = "#1f2328";
const MUTED = "#59636e";
const FILLS: Record<Subject, string> = {
  ours: "#c2410c",
  generator: "#8c959f",
  proxy: "#8c959f",
  fastmcp: "#8c959f",
  floor: "#d1d9e0",
};

function text(x: number, y: number, content: string, isStrong: boolean): string {
  const style = isStrong ? `fill="${INK}" font-weight="bold"` : `fill="${MUTED}"`;
  return `<text x="${x}" y="${y}" ${style}>${content}</text>`;
}

function drawPanel({ label, unit, values }: Row, index: number): string[] {
  const left = MARGIN + (index % COLUMNS) * PANEL.width;
  const top = MARGIN + HEADING_HEIGHT + Math.floor(index / COLUMNS) * PANEL.height;
  const bars = Object.entries(values) as [Subject, number][];
  const largest = Math.max(...bars.map(([, value]) => value));
  return [
    text(left, top, label, true),
    ...bars.flatMap(([subject, value], position) => {
      const x = left + BAR.left;
      const y = top + 10 + position * BAR.pitch;
      const baseline = y + BAR.height - 4;
      const width = Math.max(1, Math.round((value / largest) * BAR.longest));
      return [
        text(left, baseline, SUBJECTS[subject], false),
        `<rect x="${x}" y="${y}" width="${width}" height="${BAR.height}" fill="${FILLS[subject]}"/>`,
        text(x + width + 6, baseline, formatValue(value, unit), subject === "ours"),
      ];
    }),
  ];
}

/** A panel of bars for each charted row. It has a background, to be legible on a dark page. */
export function drawChart(rows: Row[]): string {
  const panels = rows.filter((row) => row.charted);
  const width = 2 * MARGIN + COLUMNS * PANEL.width;
  const height = MARGIN + HEADING_HEIGHT + Math.ceil(panels.length / COLUMNS) * PANEL.height;
  const caption = "Shorter is better. The floor is a bare Node process, or a direct HTTP call.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="13" role="img">`,
    "<title>mcpkiln beside its peers</title>",
    `<rect width="${width}" height="${height}" rx="8" fill="#ffffff"/>`,
    text(MARGIN, MARGIN + 8, caption, false),
    ...panels.flatMap(drawPanel),
    "</svg>\n",
  ].join("\n");
}
