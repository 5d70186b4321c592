import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { findHost, type Host } from "../../../src/commands/connect/hosts.js";
import { mergeEntry, register, type Registration } from "../../../src/commands/connect/merge.js";
import { workspace } from "../../support/project.js";

const LOCAL = { command: "node", args: ["/new/dist/server.js"] };
const REMOTE = { url: "http://127.0.0.1/mcp" };

function registration(host: string, entry: object = LOCAL, file = "config"): Registration {
  return { host: findHost(host) as Host, file, name: "shop", entry: { ...entry } };
}

describe("JSON", () => {
  const merge = (text: string, entry?: object): string =>
    mergeEntry(text, registration("cursor", entry));

  it("adds an entry in the file's own style, leaving comments where they are", () => {
    const head = '\uFEFF{\r\n\t"n": 12345678901234567890,\r\n\t"mcpServers": {\r\n\t\t"a": {"x":1}';
    expect(merge(`${head} // a, not b\r\n\t}\r\n}`, REMOTE)).toBe(
      `${head}, // a, not b\r\n\t\t"shop": {\r\n\t\t\t"url": "${REMOTE.url}"\r\n\t\t}\r\n\t}\r\n}`,
    );
  });

  it.each(["", "// note", "{}", '{"a":1,}', '{"mcpServers":null}', '{"mcpServers":{/* c */}}'])(
    "adds to %j, once",
    (text) => {
      expect(merge(text)).toContain("/new/dist/server.js");
      expect(merge(merge(text))).toBe(merge(text));
    },
  );

  const own = `{"mcpServers": {"shop": {
    "command": "node", // mine
    "env": {"API_AUTH": "x"},
    "args": ["--trace-warnings", /* moved */ "/old/dist/server.js"]
  }}}`;

  it("keeps the user's additions to the entry", () => {
    expect(merge(own)).toBe(own.replace("/old/", "/new/"));
  });

  it("changes the transport", () => {
    const merged = merge(own, REMOTE);
    expect(merged).toContain("// mine");
    expect(JSON.parse(merged.replace("// mine", "")).mcpServers.shop).toEqual({
      env: { API_AUTH: "x" },
      ...REMOTE,
    });
  });

  it.each(['{"a": ', "[]", '{"mcpServers": []}', '{"mcpServers": {}, "mcpServers": {}}'])(
    "refuses %j",
    (text) => expect(() => merge(text)).toThrow("left as it is"),
  );
});

describe("TOML", () => {
  const merge = (text: string, entry?: object): string =>
    mergeEntry(text, registration("codex", entry));

  it("appends a table, and is not misled by a string", () => {
    const text = '# 注释\nid = 12345678901234567\nnote = """\n[mcp_servers.shop]\n"""';
    expect(merge(text, REMOTE)).toBe(`${text}\n\n[mcp_servers.shop]\nurl = "${REMOTE.url}"\n`);
  });

  const own = `note = '''
[mcp_servers.shop]
args = []
'''
[ mcp_servers."shop" ] # ours
command = "node" # mine
args = [
  "/old/dist/server.js", # moved
]
startup_timeout_sec = 20

[mcp_servers.other]
command = "x # y"
`;

  it("keeps the user's additions to the entry", () => {
    expect(merge(own)).toBe(own.replace("/old/", "/new/"));
  });

  it("changes the transport", () => {
    expect(merge(own, REMOTE)).toContain(
      `# ours\n# mine\nstartup_timeout_sec = 20\nurl = "${REMOTE.url}"\n\n[mcp_servers.other]`,
    );
  });

  it("neither drops the user's variables nor leaves them beside a URL", () => {
    expect(() => merge(`${own}[mcp_servers.shop.env]\nA = "1"\n`, REMOTE)).toThrow('has "env"');
  });

  it.each(["token = s3cret", "mcp_servers = { a = 1 }", '[mcp_servers]\nshop = { url = "x" }'])(
    "refuses %j without quoting it",
    (text) => expect(() => merge(text)).toThrow(/^(?!.*s3cret).*left as it is/s),
  );
});

describe("on disk", () => {
  const space = workspace();
  afterAll(() => space.remove());

  it("writes through a link, and keeps the file's permissions", () => {
    const real = space.write("dotfiles/mcp.json", "{}");
    chmodSync(real, 0o600);
    const { mode } = statSync(real);
    const link = join(space.dir, "mcp.json");
    symlinkSync(real, link);
    const outcomes = [LOCAL, LOCAL, REMOTE].map((each) =>
      register(registration("cursor", each, link)),
    );
    expect(outcomes).toEqual(["added", "unchanged", "updated"]);
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode]).toEqual([true, mode]);
  });

  it("leaves a file that is not UTF-8", () => {
    const bytes = Buffer.from('{"a": "\xb1\xb1"}', "latin1");
    const file = space.write("gbk.json", bytes);
    expect(() => register(registration("cursor", LOCAL, file))).toThrow("not UTF-8");
    expect(readFileSync(file)).toEqual(bytes);
  });
});

describe("the variables of a local entry", () => {
  const limited = { ...LOCAL, env: { MCP_MAX_RESULT_BYTES: "11000" } };
  const codex = (text: string, entry: object = limited) =>
    mergeEntry(text, registration("codex", entry));
  const own = '[mcp_servers.shop]\ncommand = "node"\nargs = ["/new/dist/server.js"]\n';

  it.each(["", 'env = { A = "b" } # mine\n', "env = {}\n", '[mcp_servers.shop.env]\nA = "b"\n'])(
    "are added beside %j",
    (env) => expect(codex(own + env)).toContain('MCP_MAX_RESULT_BYTES = "11000"'),
  );

  it("keep a limit that the user set", () => {
    const text = `${own}env = { MCP_MAX_RESULT_BYTES = "40000" }\n`;
    expect(codex(text)).toBe(text);
  });

  it("go when the entry becomes a URL", () => {
    expect(codex(codex(""), REMOTE)).not.toContain("env");
  });
});
