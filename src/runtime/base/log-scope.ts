import { AsyncLocalStorage } from "node:async_hooks";
import type { Logger } from "./logger.js";

/** The logger of the call whose handler is running, so that `console.log` is masked as that call's. */
export const logScope = new AsyncLocalStorage<Logger>();
