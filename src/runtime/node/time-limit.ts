import { type Context, createContext, Script } from "node:vm";
import type { TimeLimit } from "../schema/timed-pattern.js";

const CALL = new Script("work()");
let context: Context | undefined;

/** A script's timeout is the only thing that interrupts a match on its own thread. */
export const timeLimit: TimeLimit = (ms, work) => {
  context = Object.assign(context ?? createContext(), { work });
  try {
    CALL.runInContext(context, { timeout: ms });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  } finally {
    context.work = undefined;
  }
};
