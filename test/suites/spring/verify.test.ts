import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { verify } from "../../commands/verify/project.js";
import { workspace } from "../../support/project.js";
import { startMemberPlans } from "./service.js";

test("verify --fix settles the envelope, the dead filters and the masks that springdoc's spec cannot show", async () => {
  const [space, service] = [workspace(), await startMemberPlans()];
  onTestFinished(() => service.stop().then(() => space.remove()));
  const project = await space.create("members", ["--from", `${service.url}/v3/api-docs`]);
  expect(await verify(project, ["--fix"])).toMatchObject({ status: 0 });

  const { api, tools, redact } = parse(readFileSync(join(project, "mcp.yaml"), "utf8"));
  const hidden = { hidden: true };
  expect(api.envelope).toEqual({ field: "code", success: ["00000"], message: "msg", data: "data" });
  expect(tools.list_members.args).toEqual({
    id: hidden,
    gender: hidden,
    idCard: hidden,
    phone: hidden,
    password: hidden,
  });
  expect(redact.everywhere).toEqual([{ field: "phone", style: "token" }]);
  expect(await verify(project, [])).toMatchObject({ status: 0, findings: [] });
});
