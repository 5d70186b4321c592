import { afterAll, expect, it } from "vitest";
import { scaffoldProject } from "../../../src/index.js";
import { parseManifest } from "../../../src/compiler/manifest/parse.js";
import { workspace } from "../../support/project.js";
import { specOf } from "../generate/support.js";

const space = workspace();
afterAll(() => space.remove());

it.each(["\u2028", "\u2029", "\u0085"])(
  "drafts a manifest that reads back, with %j in names",
  async (mark) => {
    const route = `GET /a${mark}b`;
    const from = space.write(
      "spec.json",
      specOf({ [route]: { id: "list", tag: `one${mark}two: x` } }),
    );
    const name = `shop${mark}tools`;
    const { files } = await scaffoldProject({ dir: "shop", cwd: space.dir, from, name });
    const { manifest, diagnostics } = parseManifest(
      String(files.get("mcp.yaml")?.content),
      "mcp.yaml",
    );
    expect(diagnostics).toEqual([]);
    expect(manifest.name).toBe(name);
    expect(Object.values(manifest.tools)).toMatchObject([{ operation: route }]);
  },
);
