import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { pathsIn } from "../compiler/write/support.js";
import { REPO } from "../support/project.js";

const textOf = (folder: string, isWanted: RegExp): string =>
  pathsIn(join(REPO, folder))
    .filter((path) => isWanted.test(path))
    .map((path) => readFileSync(join(REPO, folder, path), "utf8"))
    .join("\n");

const CODES = [
  // `custom` is the code of a Zod issue.
  /\bcode: (?:.* \? .* : )?"(?!custom")([a-z][a-z\d-]*)"/g,
  /\bcode: .* \? "([a-z][a-z\d-]*)" :/g,
  // The first argument of a helper that reports, or a row of a table of messages.
  /\b(?:deny|note|refuse|warn)\(\s*"([a-z]+-[a-z\d-]+)"/g,
  /"([a-z]+-[a-z\d-]+)": \{\s*message:/g,
  // Of a code that is composed, a test must name at least one form.
  /\bcode: `([^`]+)`/g,
];

it("names each diagnostic code in a test", () => {
  const source = textOf("src", /^(?:commands|compiler|spring(?!\/source\/effects))\/.*\.ts$/);
  const tests = textOf("test", /^(?!suites\/(?!projects)|golden\/|runtime\/).*\.ts$/);
  const codes = CODES.flatMap((pattern) =>
    Array.from(source.matchAll(pattern), ([, code]) => code.replace(/\$\{.*\}/, "[a-z-]+")),
  );
  expect(codes.length).toBeGreaterThan(200);
  const unnamed = [...new Set(codes)].filter((code) => !RegExp(`(?:"|\\d )${code}"`).test(tests));
  expect(unnamed, "Add a case to test/diagnostics, or delete the diagnostic.").toEqual([]);
});
