import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { REPO } from "../../support/project.js";
import { startService } from "./service.js";

const PUBLISHED = join(REPO, "examples/claims/openapi.json");

test("examples/claims/openapi.json is what springdoc serves", async () => {
  const service = await startService();
  onTestFinished(() => service.stop());

  const served = await (await fetch(`${service.url}/v3/api-docs`)).text();
  const current: unknown = JSON.parse(served.replace(service.url, "http://127.0.0.1:8080/api"));
  if (process.env.UPDATE_SPEC) writeFileSync(PUBLISHED, JSON.stringify(current, undefined, 2));

  const published: unknown = JSON.parse(readFileSync(PUBLISHED, "utf8"));
  expect(published, "To refresh it, set UPDATE_SPEC=1, then run npm run format").toEqual(current);
});
