import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import {
  addArguments,
  commentOutEntries,
  repointEntries,
} from "../../../../src/compiler/manifest/edit/entry.js";
import { addEntries, addEntry, addSkips } from "../../../../src/compiler/manifest/edit/add.js";

const GROUPED = `# Ours.
name: shop
tools:
  # pets
  list_pets: 'GET /pets'   # popular
  get_pet:
    operation: GET /pets/{id}
    description: |
      One pet.

      # not a comment
    # confirm: true

  # orders
  list_orders: GET /orders

# Not for agents.
skip:
  - /admin/**
`;

const section = "tools";

describe("addEntry", () => {
  it("adds at the end of the tag's group", () => {
    expect(addEntry(GROUPED, section, "add_pet", "POST /pets", { tag: "pets" })).toBe(
      GROUPED.replace("true\n", "true\n  add_pet: POST /pets\n"),
    );
  });

  it("starts a group for a new tag, which stays a comment whatever it holds", () => {
    expect(addEntry(GROUPED, section, "a", "GET /a", { tag: "用户\nevil: 1" })).toBe(
      GROUPED.replace("/orders\n", "/orders\n\n  # 用户 evil: 1\n  a: GET /a\n"),
    );
  });

  it("finds a group whose entries are all commented out", () => {
    const text = "tools:\n  # pets\n  # a: GET /a\n\n  # orders\n  b: GET /b\n";
    expect(addEntry(text, section, "c", "GET /c", { tag: "pets" })).toBe(
      text.replace("pets\n", "pets\n  c: GET /c\n"),
    );
  });

  it("follows the file's BOM, line endings and indentation", () => {
    const text = "\uFEFFtools:\r\n    a: GET /a\r\n";
    const value = {
      description: "Two\nlines\n",
      input: { drug: { type: "string" } },
      uses: ["GET /{x}"],
    };
    expect(addEntry(text, section, "b", value)).toBe(
      `${text}    b:
        description: |
            Two
            lines
        input:
            drug: { type: string }
        uses: [ "GET /{x}" ]
`.replace(/(?<!\r)\n/g, "\r\n"),
    );
  });

  it.each([
    ["name: x", "name: x\n\ntools:\n  b: GET /b/{id}"],
    ["tools:\nname: x\n", "tools:\n  b: GET /b/{id}\nname: x\n"],
    ["tools: # none\n  # yet\n", "tools: # none\n  # yet\n  b: GET /b/{id}\n"],
    ["tools: {} # none\n", "tools: # none\n  b: GET /b/{id}\n"],
    ["tools: {\n  # none\n}\n", "tools:\n  # none\n\n  b: GET /b/{id}\n"],
    ["tools: null\n...\n", "tools:\n  b: GET /b/{id}\n...\n"],
    ["tools: { a: GET /a, } # c\n", 'tools: { a: GET /a, b: "GET /b/{id}", } # c\n'],
    ['{\n  "name": "x"\n}\n', '{\n  "name": "x",\n  tools: { b: "GET /b/{id}" }\n}\n'],
    [
      "tools:\n  a:\n    x: |+\n      kept\n\nname: x\n",
      "tools:\n  a:\n    x: |+\n      kept\n\n  b: GET /b/{id}\nname: x\n",
    ],
  ])("adds to %j", (before, after) => {
    expect(addEntry(before, section, "b", "GET /b/{id}")).toBe(after);
  });

  it("refuses a name that is taken", () => {
    expect(() => addEntry(GROUPED, section, "get_pet", "GET /x")).toThrow("already under tools");
  });
});

describe("addSkips", () => {
  const skips = [{ selector: "GET /old", reason: "deprecated" }];

  it.each([
    ["skip:\n- /a # mine\nname: x\n", "skip:\n- /a # mine\n- GET /old # deprecated\nname: x\n"],
    ["skip: []\n", "skip:\n  - GET /old # deprecated\n"],
    ["name: x\n", "name: x\n\nskip:\n  - GET /old # deprecated\n"],
    ["skip: [/a]\n", 'skip: [/a,\n  # deprecated\n  "GET /old"]\n'],
  ])("adds to %j", (before, after) => {
    expect(addSkips(before, skips)).toBe(after);
  });
});

describe("editing an entry", () => {
  it("repoints it, keeping quotes and comments", () => {
    const edited = repointEntries(GROUPED, [
      { section, name: "list_pets", reference: "GET /pets", inUses: false, route: "GET /v2/pets" },
      {
        section,
        name: "get_pet",
        reference: "GET /pets/{id}",
        inUses: false,
        route: "GET /v2/pets/{id}",
      },
    ]);
    expect(edited).toBe(GROUPED.replaceAll("GET /pets", "GET /v2/pets"));
  });

  it("quotes a route where flow style needs it", () => {
    const edit = {
      section,
      name: "a",
      reference: "getPet",
      inUses: true,
      route: "GET /p/{id}",
    } as const;
    expect(repointEntries("tools:\n  a:\n    uses: [x, getPet]\n", [edit])).toBe(
      'tools:\n  a:\n    uses: [x, "GET /p/{id}"]\n',
    );
  });

  it.each([
    [
      "  a: GET /a # c\n",
      "  a:\n    operation: GET /a # c\n    args:\n      q: { from: query.id }\n",
    ],
    [
      "  a:\n    args:\n      x: {}\n    pinned: true\n",
      "  a:\n    args:\n      x: {}\n      q: { from: query.id }\n    pinned: true\n",
    ],
    ["  a: { pinned: true }\n", '  a: { pinned: true, args: { q: { from: "query.id" } } }\n'],
    ["  { a: GET /a }\n", '  { a: { operation: GET /a, args: { q: { from: "query.id" } } } }\n'],
  ])("adds an alias to %j", (before, after) => {
    const args = { q: { from: "query.id" } };
    expect(addArguments(`tools:\n${before}`, [{ section, name: "a", args }])).toBe(
      `tools:\n${after}`,
    );
  });

  it("comments it out so that removing the marks restores it", () => {
    const edited = commentOutEntries(GROUPED, [{ section, name: "get_pet", note: "Gone." }]);
    expect(edited).toContain("  # Gone.\n  # get_pet:\n  #   operation: GET /pets/{id}\n");
    expect(edited.replace("  # Gone.\n", "").replace(/^ {2}# (?= |get_pet)/gm, "  ")).toBe(GROUPED);
  });

  it("refuses when an anchor would carry the change to other entries", () => {
    const text = "tools:\n  a:\n    args: &shared\n      x: {}\n  b:\n    args: *shared\n";
    expect(() => addArguments(text, [{ section, name: "a", args: { q: {} } }])).toThrow("anchors");
    expect(() => commentOutEntries(text, [{ section, name: "a", note: "" }])).toThrow("anchors");
  });
});

it("only ever inserts, in any style of YAML", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab :#{},'\"\n-中".split("")), maxLength: 12 });
  const entry = fc.oneof(
    fc.constant("GET /a/{id}"),
    fc.record(
      {
        operation: fc.constant("GET /a"),
        description: text,
        args: fc.constantFrom(null, {}, { x: { value: 1 } }),
      },
      { requiredKeys: ["operation"] },
    ),
  );
  const style = fc.record({
    indent: fc.integer({ min: 2, max: 5 }),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom("any", "flow"),
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
    lineWidth: fc.constantFrom(0, 30),
    nullStr: fc.constantFrom("", "~"),
    aliasDuplicateObjects: fc.constant(false),
  });
  fc.assert(
    fc.property(
      fc.record({ a: entry, b: entry, c: entry }),
      style,
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("a", "b", "c"),
      text,
      (tools, options, eol, name, words) => {
        const before = stringify({ skip: ["/x"], tools }, options).replaceAll("\n", eol);
        const edits = [
          addEntries(before, section, [{ name: "d", value: { description: words }, tag: words }]),
          addEntry(before, "prompts", "p", { template: words }),
          addSkips(before, [{ selector: `GET /${words}`, reason: words }]),
          commentOutEntries(before, [{ section, name, note: words }]),
        ];
        for (const after of edits) expect(isSubsequence(before, after)).toBe(true);
        const aliased = addArguments(before, [{ section, name, args: { q: { from: words } } }]);
        expect(parse(aliased).tools[name].args.q).toEqual({ from: words });
      },
    ),
    { seed: 4, numRuns: Number(process.env.RUNS ?? 60) },
  );
});

function isSubsequence(part: string, whole: string): boolean {
  let position = 0;
  return part
    .split("")
    .every((character) => (position = whole.indexOf(character, position) + 1) > 0);
}
