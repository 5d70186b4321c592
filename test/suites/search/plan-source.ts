import { tmpdir } from "node:os";
import { reasonToSkip } from "../../../src/compiler/plan/assign.js";
import { isCallback, managesSession } from "../../../src/compiler/plan/effects/acts.js";
import { planServer } from "../../../src/compiler/plan/plan.js";
import type { Server } from "../../../src/compiler/plan/server.js";
import { seedFromSources } from "../../../src/commands/create/from-source.js";

/** The server that `create --from <from> --yes` would make, with nothing emitted. */
export async function planSource(from: string, group?: string): Promise<Server> {
  const root = tmpdir();
  const options = { from, cwd: root, root, name: "api", group };
  const { api } = await seedFromSources(options);
  // The queries also look for the routes of a session, which are exposed only by name.
  const include = api?.operations
    .filter((it) => !reasonToSkip(it) || managesSession(it) || isCallback(it))
    .map((it) => it.route);
  const { manifest } = await seedFromSources({ ...options, include });
  return planServer({ manifest, api }).server;
}
