import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import { generateProject, type GenerateOptions } from "../../../src/commands/generate/generate.js";
import { diskFull, interruptAfter } from "../../compiler/write/faults.js";
import { change, pathsIn, put, read, tree } from "../../compiler/write/support.js";
import { SHOP, shop, specOf, type Sketch } from "./support.js";

const pick = fc.nat(50);
const round = fc.record({
  release: fc.record({ kind: fc.constantFrom("add", "remove", "move", "argument"), pick }),
  edit: fc.record({
    kind: fc.constantFrom("comment", "edit-own", "edit-generated", "own-file", "crlf", "lose-lock"),
    pick,
  }),
  options: fc.record({ adopt: fc.constantFrom(true, true, true, false), force: fc.boolean() }),
  // A run of this size makes about forty writes.
  failAfter: fc.noBias(fc.nat(50)),
});

/** A project, and what its user has written in it. */
class Story {
  readonly root: string;
  readonly #spec: Sketch = structuredClone(SHOP);
  /** Files that must stay exactly as the user left them. */
  readonly #own = new Map<string, string>();
  /** Texts that must stay in the file that they were written in, or else in a backup of it. */
  readonly #marks: [path: string, mark: string][] = [["mcp.yaml", "description: Ours."]];
  #serial = 0;
  #lockWasLost = false;

  constructor(root: string) {
    this.root = root;
  }

  async generate(options: GenerateOptions, failAfter = Infinity): Promise<void> {
    const manifest = read(this.root, "mcp.yaml");
    const restore = interruptAfter(failAfter, diskFull);
    try {
      await generateProject(this.root, options);
      this.#lockWasLost = false;
    } catch (error) {
      if (!(error instanceof KilnError)) throw error;
      for (const { code, location, severity } of error.diagnostics) {
        if (severity === "error")
          expect(["edited-file", "unknown-operation", "write-failed"]).toContain(code);
        if (code !== "edited-file" || this.#lockWasLost) continue;
        expect(read(this.root, location?.file ?? ""), "a false conflict").toContain("mark-");
      }
    } finally {
      restore();
    }
    if (!options.adopt) expect(read(this.root, "mcp.yaml")).toBe(manifest);
    for (const [path, text] of this.#own) expect(read(this.root, path)).toBe(text);
    const files = pathsIn(this.root);
    for (const [path, mark] of this.#marks) {
      const copies = files.filter((file) => file === path || file.endsWith(`/${path}`));
      expect(copies.map((file) => read(this.root, file)).join()).toContain(mark);
    }
  }

  release({ kind, pick: index }: { kind: string; pick: number }): void {
    const routes = Object.keys(this.#spec);
    const route = routes[index % routes.length] ?? "";
    const sketch = this.#spec[route] ?? {};
    const serial = ++this.#serial;
    if (kind === "add") this.#spec[`GET /things${serial}`] = { tag: `tag${index % 3}` };
    if (kind === "argument") sketch.query = { ...sketch.query, [`q${serial}`]: "string" };
    if (kind === "move") this.#spec[route.replace(" /", ` /v${serial}/`)] = sketch;
    if (kind === "move" || (kind === "remove" && routes.length > 1)) delete this.#spec[route];
    put(this.root, "../spec.json", specOf(this.#spec));
  }

  edit({ kind, pick: index }: { kind: string; pick: number }): void {
    const mark = `mark-${++this.#serial};`;
    const among = (pattern: RegExp): string => {
      const paths = pathsIn(this.root).filter((path) => pattern.test(path) && !this.#own.has(path));
      return paths[index % paths.length] ?? `src/generated/mine${index}.ts`;
    };
    if (kind === "lose-lock") {
      fs.rmSync(join(this.root, "mcpkiln.lock"), { force: true });
      this.#lockWasLost = true;
    } else if (kind === "crlf") {
      change(this.root, among(/^(src\/generated|mcp)/), (text) => text.replace(/\r?\n/g, "\r\n"));
    } else if (kind === "comment") {
      const lines = read(this.root, "mcp.yaml").split("\n");
      put(
        this.root,
        "mcp.yaml",
        lines.toSpliced(index % lines.length, 0, `  # ${mark}`).join("\n"),
      );
      this.#marks.push(["mcp.yaml", mark]);
    } else if (kind === "edit-generated") {
      const path = among(/^(src|test)\/generated\//);
      change(this.root, path, (text) => `${text}// ${mark}\n`);
      this.#marks.push([path, mark]);
    } else {
      const path =
        kind === "own-file"
          ? `src/generated/mine${index}.ts`
          : among(/^src\/handlers|^test\/\w+\.test/);
      put(this.root, path, mark);
      this.#own.set(path, mark);
    }
  }
}

it("loses no byte of the user's, whatever changes and wherever a run stops", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(round, { minLength: 6, maxLength: 8 }), async (rounds) => {
      const story = new Story(await shop());
      for (const { release, edit, options, failAfter } of rounds) {
        story.release(release);
        story.edit(edit);
        await story.generate(options, failAfter);
      }

      await story.generate({ adopt: true, force: true });
      const fresh = await shop(read(story.root, "mcp.yaml"), read(story.root, "../spec.json"));
      expect(outputIn(story.root)).toEqual(outputIn(fresh));
    }),
    {
      seed: Number(process.env.SEED ?? 20),
      numRuns: Number(process.env.RUNS ?? 8),
      endOnFailure: true,
    },
  );
});

function outputIn(root: string): [string, string][] {
  return Object.entries(tree(root))
    .filter(([path]) =>
      /^(src|test)\/generated\/(?!mine)|^mcpkiln\.lock|^\.mcpkiln\/(?!backups)/.test(path),
    )
    .map(([path, text]) => [path, text.replaceAll("\r\n", "\n")]);
}
