import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { main, mcpkilnProgram } from "../../src/commands/program.js";
import { KilnError } from "../../src/compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../src/compiler/diagnostics/format.js";
import { scratch } from "../compiler/write/support.js";
import { REPO } from "../support/project.js";
import { COMMANDS } from "./commands.js";
import { MANIFESTS } from "./manifests.js";
import { SOURCES } from "./sources.js";

beforeEach(() => {
  process.chdir(scratch());
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, "write").mockReturnValue(true);
});
afterEach(() => {
  process.chdir(REPO);
  process.exitCode = undefined;
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe.each(Object.entries({ SOURCES, MANIFESTS, COMMANDS }))("%s", (_, cases) => {
  it.each(cases)("%s", async (code, input, printed) => {
    const { diagnostics } = await Promise.resolve()
      .then(input)
      .catch((error) => (error instanceof KilnError ? error : Promise.reject(error)));
    const found = diagnostics.find((each) => each.code === code);
    expect(found, formatDiagnostics(diagnostics)).toBeDefined();

    const pattern = printed.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*");
    expect(formatDiagnostics([found])).toMatch(new RegExp(`^${pattern}`, "s"));
    if (found.severity !== "info") expect(found.fix, "what to do about it").toBeTruthy();
  });
});

it.each(["internal"])("%s", async () => {
  const program = mcpkilnProgram();
  vi.spyOn(program, "parseAsync").mockRejectedValue(new TypeError("x is undefined"));
  const printed = vi.spyOn(process.stderr, "write");
  await main(program);
  expect(process.exitCode).toBe(1);
  expect(printed).toHaveBeenCalledWith(
    expect.stringMatching(/^error: x is undefined\n.*fault in mcpkiln.*--debug/),
  );
});
