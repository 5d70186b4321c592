import { isObject } from "../../../text/json.js";
import { repeatsBasePath } from "../springfox.js";
import type { Repair } from "./repair.js";

export const contextPath: Repair = {
  name: "contextPath",
  summary: "took the context path off the server's URL, since every path has it",
  apply: (document) =>
    [document.servers].flat().flatMap((server, index) => {
      if (!isObject(server) || typeof server.url !== "string") return [];
      const [, origin = "", path = ""] =
        /^((?:[a-z]+:)?\/\/[^/]*)?(.*?)\/*$/i.exec(server.url) ?? [];
      if (!repeatsBasePath(document, path)) return [];
      server.url = origin || "/";
      return [`/servers/${index}`];
    }),
};
