import { tmpdir } from "node:os";
import { planServer } from "../../../src/compiler/plan/plan.js";
import type { Server } from "../../../src/compiler/plan/server.js";
import { seedFromSources } from "../../../src/commands/create/from-source.js";

/** The server that `create --from <from> --yes` would make, with nothing emitted. */
export async function planSource(from: string, group?: string): Promise<Server> {
  const root = tmpdir();
  const { manifest, api } = await seedFromSources({ from, cwd: root, root, name: "api", group });
  return planServer({ manifest, api }).server;
}
