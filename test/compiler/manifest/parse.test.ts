import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../../src/compiler/diagnostics/format.js";
import { setSetting } from "../../../src/compiler/manifest/edit/add.js";
import { editorSchema } from "../../../src/compiler/manifest/manifest.js";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";

function complaints(text: string): string {
  try {
    return formatDiagnostics(parseManifest(text, "mcp.yaml").diagnostics);
  } catch (error) {
    return formatDiagnostics((error as KilnError).diagnostics);
  }
}

describe("a bad manifest", () => {
  it.each([
    ["name: a\ntool: {}", 'mcp.yaml:2:1: error: Unknown key "tool".\n  Did you mean "tools"?'],
    [
      "name: a\ntools:\n  a: { descripton: x }",
      'mcp.yaml:3:8: error: Unknown key "descripton" in tools.a.\n  Did you mean "description"?',
    ],
    [
      "name: a\ntools:\n  a:\n    input:\n      x: { items: { maximun: 1 } }",
      'Did you mean "maximum"?',
    ],
    ["name: a\ntools:\n  a:\n    input:\n      x: { type: strng }", 'Did you mean "string"?'],
    [
      "name: a\ntools:\n  a:\n    input:\n      x: { required: true }",
      "required unless it has `optional: true`",
    ],
    ["name: a\napi: { source: s, envelope: rouyi }", 'Did you mean "ruoyi"?'],
    ["name: a\napi: { source: s, envelope: { field: code } }", "api.envelope.success is missing"],
    ["name: a\napi: { source: s, auth: { type: baerer } }", 'Did you mean "bearer"?'],
    [
      "name: a\napi: { source: s, auth: { type: bearer, token: abc } }",
      'Unknown key "token" in api.auth',
    ],
    ["name: a\napi: { source: s, repairs: { pagable: false } }", 'Did you mean "pageable"?'],
    ["name: a\napi: { source: s, baseUrl: 'https://u:p@host' }", "no credential in it"],
    ["name: a\napi: { source: s, dates: { zone: Asia/Shangai } }", "must be a time zone"],
    ["name: a\napi: { source: s, dates: { queryFormat: iso } }", "or a Java date pattern"],
    ["name: a\nredact: { everywhere: idCard }", 'Write it as ["idCard"].'],
    ["name: a\nredact: { logs: ['/(/'] }", "a valid /pattern/"],
    [
      "name: a\ntools:\n  a: GET /a\n  a: GET /b",
      'mcp.yaml:4:3: error: Duplicate name: "a" is already defined on line 3.',
    ],
    [
      "name: a\ntools:\n  a: { operation: GET /a/{id} }",
      "mcp.yaml:3:26: error: Inside { } or [ ], YAML reads an unquoted {id}",
    ],
    ["name: a\ntools:\n  a:\n    uses: [GET /a/{id}/b]", "mcp.yaml:4:19: error: Inside { } or [ ]"],
    ["name: a\ntools:\n  - GET /a", "with no dash before it"],
    ["name: a\ntools:\n\ta: b", "Indent with spaces."],
    ["version: 2\nname: a\nnovel: key", "mcp.yaml:1:10: error: This manifest is version 2"],
    ["name: a\rtools: {}\r", "mcp.yaml:1:8: error: This line ends with a carriage return"],
    ["```yaml\nname: a\n```", "mcp.yaml:1:1: error: This is a Markdown code fence"],
    ["name: a\ntools:\n  a：GET /a", "mcp.yaml:3:4: error: This is a full-width colon"],
    ["name:\u00a0a\ntools: {}", "mcp.yaml:1:6: error: This is a no-break or full-width space"],
    ["name: a\ntools:\n\u3000a: GET /a", "mcp.yaml:3:1: error: This is a no-break"],
    ["name: a\nredact: { everywhere: [idCard，phone] }", "with an ASCII comma"],
    ["name: a\napi: { source: s, timeoutMs: '30000' }", "Remove the quotes."],
    ["name: a\napi: { source: s, auth: bearer }", 'Write it as { type: "bearer" }.'],
    ["name: a\napi: { source: s, headers: { a: { value: [1] } } }", "must be text or a number"],
    ["name: a\ntools:\n  a: { input: { type: object } }", "List the fields themselves"],
    ["name: a\napi: { source: s, headers: { a: { value: 北京 } } }", "must be ASCII text"],
    ["tools: {}", "name is missing"],
    ["", "The manifest is empty."],
  ])("%j", (text, expected) => {
    expect(complaints(text)).toContain(expected);
  });
});

describe("a good manifest", () => {
  it("keeps the digits of fixed values", () => {
    const { manifest } = parseManifest(
      "name: a\ntools:\n  a:\n    args: { a: { value: 000123 }, b: { value: 1873456789012345679 }, c: { value: 12.10 }, d: { value: 7 } }",
      "mcp.yaml",
    );
    expect(Object.values(manifest.tools.a?.args ?? {}).map(({ value }) => String(value))).toEqual([
      "000123",
      "1873456789012345679",
      "12.10",
      "7",
    ]);
  });

  it("reads the same however it was saved", () => {
    const text =
      "name: 理赔\ninstructions: |\n  先查保单，再核对药品是否在目录内。\ntools:\n  a: &shared { operation: GET /a }\n  b: { <<: *shared, pinned: true }\nskip:\n";
    const { manifest } = parseManifest(text, "mcp.yaml");
    expect(manifest.tools.b).toEqual({ operation: "GET /a", pinned: true });
    const saved = [
      Buffer.from(`\uFEFF${text}`),
      Buffer.from(text.replaceAll("\n", "\r\n")),
      Buffer.from(`\uFEFF${text}`, "utf16le"),
    ];
    for (const bytes of saved) expect(parseManifest(bytes, "mcp.yaml").manifest).toEqual(manifest);
  });

  it("passes the schema for editors, which a misspelt one fails", () => {
    const validate = new Ajv({ strict: false }).compile(editorSchema());
    expect(
      validate({ name: "a", tools: { a: "GET /a", b: { input: { x: { type: "string" } } } } }),
    ).toBe(true);
    expect(validate({ name: "a", tools: { b: { inptu: {} } } })).toBe(false);
  });
});

it("sets a value and keeps every other byte", () => {
  const text = "name: a # mine\r\napi:\r\n    source:   old.yaml   # here\r\n";
  expect(setSetting(text, ["api", "source"], "../new.yaml")).toBe(text.replace("old", "../new"));
  expect(setSetting(text, ["api", "group"], "007")).toBe(
    text.replace("source:", 'group: "007"\r\n    source:'),
  );
  expect(setSetting("api: { source: a }", ["api", "source"], "b, c")).toBe(
    'api: { source: "b, c" }',
  );
});

it("does not blame full-width characters that stand in a text", () => {
  const text = "name: a\nnmae: b\ninstructions: |\n  \u3000\u3000Note：先查保单\n";
  expect(complaints(text)).not.toContain("full-width");
});

it("opens a manifest that has the keys of an earlier release, and leaves its text alone", () => {
  const text =
    "name: a\napi: { source: s, nullableTypes: true, exactText: true }\napis:\n  b: { source: t, exactText: false }\n";
  expect(parseManifest(text, "mcp.yaml")).toEqual({
    manifest: expect.objectContaining({ api: { source: "s" }, apis: { b: { source: "t" } } }),
    text,
    diagnostics: [],
    locate: expect.any(Function),
  });
});
