import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { VerifyResult } from "../../../src/commands/verify/result.js";
import { buildInProcess, mcpkiln, REPO, workspace } from "../../support/project.js";
import { SPEC, startStore } from "./stored-records.js";

const space = workspace();
const store = await startStore();
const env = { API_BASE_URL: store.url };
let project: string;

beforeAll(async () => {
  project = await buildInProcess(space, "clinic", space.write("clinic.json", SPEC));
});
afterAll(() => {
  store.close();
  space.remove();
});

const writesSent = () => store.requests.filter((request) => !request.startsWith("GET"));

async function verify(...flags: string[]) {
  const ran = await mcpkiln(["verify", project, "--json", "--include", "/plans", ...flags], {
    env,
  });
  return { ...ran, ...(JSON.parse(ran.stdout) as VerifyResult), status: ran.status };
}

describe("every write", () => {
  let result: Awaited<ReturnType<typeof verify>>;
  const verdictOf = (name: string) => result.tools.find((tool) => tool.name === name);
  const findingsOf = (name: string) => result.findings.filter(({ tool }) => tool === name);
  const sentTo = (path: string) => writesSent().filter((request) => request.includes(path));
  const [junit, html] = ["out/verify.xml", "out/verify.html"].map((it) => join(space.dir, it));

  beforeAll(async () => {
    // `name` is set as for a search, and must not name the new record.
    const flags = ["--set", "name=Stored 1", "--junit", junit!, "--html", html!];
    result = await verify("--writes", "/**", ...flags);
  });

  test("is tried on a record of the run's own, which is then gone", () => {
    expect(sentTo("/plans")).toEqual(["POST /plans", "PUT /plans/77", "DELETE /plans/77"]);
    for (const name of ["create_plan", "update_plan", "delete_plan"])
      expect(verdictOf(name)?.status).toBe("passed");
    expect(Object.keys(store.changed()).sort()).toEqual(["chair", "desk", "locker"]);
    expect(result.status).toBe(1);
  });

  test("a count of rows is not taken for an id", () => {
    expect(sentTo("/ward")).toEqual([
      "POST /ward/add",
      "POST /ward/update",
      "POST /ward/delete?id=77",
    ]);
    expect(verdictOf("update_ward")?.status).toBe("passed");
  });

  test("an edit that loses other fields is found, and no other", () => {
    expect(result.findings.filter(({ code }) => code === "lossy-edit")).toMatchObject([
      {
        tool: "update_bed",
        message: "Changing only remark also emptied or changed name, floor, tags, openedAt.",
      },
    ]);
  });

  test.each(["room", "desk", "chair"])(
    "a %s whose id existed is neither changed nor deleted",
    (noun) => {
      expect(sentTo(noun)).toEqual([`POST /${noun}s`]);
      expect(findingsOf(`create_${noun}`)).toMatchObject([{ code: "existing-record" }]);
    },
  );

  test("a record that stays is named", () => {
    const name = String(store.changed().locker!.at(-1)!.name).slice(0, -2);
    expect(findingsOf("create_locker")).toMatchObject([
      {
        code: "left-behind",
        message: `A record with the text "${name}" is left behind, and its id is 77.`,
      },
    ]);
    expect(verdictOf("delete_locker")?.status).toBe("failed");
  });

  test("a create that fails is repeated with fewer fields only if it stored nothing", () => {
    expect(sentTo("POST /lifts")).toHaveLength(2);
    expect(verdictOf("create_lift")?.status).toBe("passed");
    expect(sentTo("POST /shifts")).toHaveLength(1);
    expect(verdictOf("create_shift")?.status).toBe("failed");
  });

  test.each([
    ["visit", "No tool could delete"],
    ["payment", "moves money"],
    ["permission", "changes access"],
    ["message", "send a message"],
    ["booking", "send a message"],
  ])("a %s is skipped", (noun, reason) => {
    expect(sentTo(noun)).toEqual([]);
    expect(verdictOf(`create_${noun}`)).toMatchObject({
      status: "skipped",
      reason: expect.stringContaining(reason),
    });
    expect(verdictOf(`update_${noun}`)?.status).toBe("skipped");
  });

  test("the form of a write's dates is taken from the replies", () => {
    expect(result.findings.filter(({ code }) => code === "date-format")).toMatchObject([
      { message: expect.stringContaining("openedAt as yyyy-MM-dd HH:mm:ss"), fixable: true },
    ]);
  });

  test("no report holds a stored value", () => {
    const reports = [result.stdout, ...[junit!, html!].map((file) => readFileSync(file, "utf8"))];
    for (const report of reports) {
      expect(report).toContain("lossy-edit");
      expect(report + result.stderr).not.toMatch(/Stored \d|"Private"/);
    }
  });
});

describe("a run that ends early", () => {
  beforeEach(() => store.reset());

  test("creates nothing that its budget could not delete", async () => {
    const { stopped } = await verify("--writes", "/plans/**", "--max-requests", "8");
    expect(stopped).toBe("budget");
    expect(writesSent()).toEqual([]);
  });

  test.skipIf(process.platform === "win32")("deletes its record after Ctrl-C", async () => {
    const flags = ["verify", project, "--include", "/plans", "--writes", "/plans/**"];
    const options = { env: { ...process.env, ...env }, detached: true };
    const child = spawn(process.execPath, [join(REPO, "bin/mcpkiln.js"), ...flags], options);
    store.onWrite = async (request) => {
      // A terminal sends it to the whole group, which has the server too.
      if (request.startsWith("POST")) process.kill(-child.pid!, "SIGINT");
      await setTimeout(100);
    };
    const [summary] = await Promise.all([text(child.stdout), once(child, "exit")]);
    expect(writesSent()).toEqual(["POST /plans", "DELETE /plans/77"]);
    expect(summary).toContain("partial");
    expect(child.exitCode).toBe(130);
  });
});
