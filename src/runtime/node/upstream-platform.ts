import type { UpstreamPlatform } from "../upstream/platform.js";

/** Each part loads on first use, so a server that makes no call loads none of them. */
export const upstreamPlatform: UpstreamPlatform = {
  openTransport: async (options) => (await import("./transport.js")).createTransport(options),
  loadCharsets: async () => (await import("iconv-lite")).default,
  readUpload: async (...file) => (await import("./read-upload.js")).readUpload(...file),
  statusText: (status) => process.getBuiltinModule("node:http").STATUS_CODES[status],
};
