import { afterAll, expect, it } from "vitest";
import { readOverlays } from "../../../src/compiler/openapi/overlay/read.js";
import { readSource } from "../../../src/commands/project/frameworks.js";
import { printSnapshot, readSnapshot } from "../../../src/compiler/write/snapshot.js";
import { workspace } from "../../support/project.js";

const space = workspace();
const cwd = space.dir;
afterAll(() => space.remove());

space.write("note.json", { type: "object", properties: { text: { type: "string" } } });
space.write("swagger.json", {
  swagger: "2.0",
  paths: {
    "/notes": { get: { responses: { 200: { schema: { $ref: "#/definitions/Page" } } } } },
    "/admin": { get: { responses: {} } },
  },
  definitions: { Page: { properties: { first: { $ref: "note.json" } } } },
});
space.write(
  "service/src/main/java/Notes.java",
  `import org.springframework.web.bind.annotation.*;
   @RestController class Notes { @GetMapping("/notes") String list() { return ""; } }`,
);

async function read(source: string, actions: string) {
  space.write("overlay.yaml", `overlay: 1.0.0\nactions:\n${actions}`);
  const overlays = await readOverlays(["overlay.yaml"], cwd);
  return { source: await readSource(source, { cwd, overlays }), overlays };
}

it("applies to a spec as it is written, in order, and again from its snapshot", async () => {
  const { source, overlays } = await read(
    "swagger.json",
    `  - { target: "$.paths['/admin']", remove: true }
  - { target: $.definitions.Page.properties, update: { total: { type: integer } } }
  - { target: $.definitions.Page.properties.total, update: { x-nullable: true } }
  - { target: "$..[?@.text].text", update: { maxLength: 9 } }`,
  );
  expect(source.diagnostics).toEqual([]);
  expect(Object.keys(source.document.paths)).toEqual(["/notes"]);
  expect(source.document.components?.schemas).toMatchObject({
    Page: { properties: { total: { type: ["integer", "null"] } } },
    note: { properties: { text: { maxLength: 9 } } },
  });
  const again = await readSnapshot(printSnapshot(source), "snapshot.json", { cwd, overlays });
  expect(again.document).toEqual(source.document);
  const without = await readSnapshot(printSnapshot(source), "snapshot.json", { cwd });
  expect(Object.keys(without.document.paths)).toContain("/admin");
});

it("applies to Java source", async () => {
  const { source } = await read(
    "service",
    `  - { target: $.paths.*.get, update: { summary: 笔记 } }`,
  );
  expect(source.document.paths["/notes"]?.get?.summary).toBe("笔记");
});

it("warns of an action that matches nothing by then, or does nothing", async () => {
  const { source } = await read(
    "swagger.json",
    `  - { target: "$.paths['/admin']", remove: true }
  - { target: "$.paths['/admin'].get", update: { summary: Gone } }
  - { target: $.paths, updates: {} }`,
  );
  expect(source.diagnostics.map(({ code, location }) => [code, location?.line])).toEqual([
    ["unmatched-overlay-target", 4],
    ["idle-overlay-action", 5],
  ]);
});

it.each(["{ target: '$.paths[', remove: true }", "{ target: $.swagger, update: { a: 1 } }", "7"])(
  "refuses %s, with its line",
  async (action) => {
    await expect(read("swagger.json", `  - ${action}`)).rejects.toMatchObject({
      diagnostics: [{ code: "invalid-overlay", location: { file: "overlay.yaml", line: 3 } }],
    });
  },
);
