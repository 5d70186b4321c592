import { ToolError } from "../../../base/errors.js";
import type { Part } from "../../base/content.js";
import { fingerprintOf } from "../../base/cryptography.js";
import type { FileLink } from "../../shape/oversize.js";
import type { Upload } from "../../upstream/platform.js";
import type { Capability } from "../capability.js";

const LIFETIME_MS = 60 * 60_000;
const HMAC = { name: "HMAC", hash: "SHA-256" };
const LINK = /^download:\/\/\/(\d{1,15})\.([\w-]+)\.([\w-]+)\.([\w-]+)\/([^/]+)$/;

export interface DownloadOptions {
  serverName: string;
  /** Signs the links. Without it, a random key lasts for this process. */
  secret: string | undefined;
  /** Reads a file in the caller's own folder, or else in `MCP_FILES_DIR`. */
  read: (name: string, folder?: string) => Promise<Upload>;
}

export interface Downloads {
  link(
    caller: string,
    path: string,
    mediaType: string,
    content: Uint8Array | string,
  ): Promise<FileLink>;
  capability(uri: string): Capability<Extract<Part, { kind: "binary" }>>;
}

/**
 * Links to saved files. A link is signed for one caller, so nothing is stored, and any replica
 * that has the secret and the folder can serve it.
 */
export async function createDownloads({
  serverName,
  secret,
  read,
}: DownloadOptions): Promise<Downloads> {
  const material = Buffer.from(`downloads:${secret ?? crypto.randomUUID()}`);
  const key = await crypto.subtle.importKey("raw", material, HMAC, false, ["sign", "verify"]);
  const subject = (...fields: unknown[]): Uint8Array =>
    Buffer.from(JSON.stringify([serverName, ...fields]));

  return {
    async link(caller, path, mediaType, content) {
      const name = path.split(/[\\/]/).at(-1) ?? "";
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      const expires = Date.now() + LIFETIME_MS;
      const fields = [String(expires), toText(Buffer.from(mediaType)), await fingerprintOf(bytes)];
      const file = encodeURIComponent(name);
      const signature = await crypto.subtle.sign(HMAC, key, subject(caller, ...fields, file));
      const uri = `download:///${[...fields, toText(signature)].join(".")}/${file}`;
      return {
        uri,
        name,
        mediaType,
        size: bytes.length,
        expiresAt: new Date(expires).toISOString(),
      };
    },

    capability: (uri) => ({
      kind: "resource",
      name: "download",
      load: async () => ({
        validate: ({ args }) => args,
        async run({ identity }) {
          const [, expires, type = "", digest, signature = "", file = ""] = LINK.exec(uri) ?? [];
          const signed = subject(identity.caller.id, expires, type, digest, file);
          if (!(await crypto.subtle.verify(HMAC, key, Buffer.from(signature, "base64url"), signed)))
            throw gone(
              "This link was not given to this caller, or the server's secret has changed.",
            );
          if (Number(expires) <= Date.now()) throw gone("This link has expired.");
          const found = await read(decodeURIComponent(file), identity.filesDir).catch(
            () => undefined,
          );
          // Once a file is deleted, another caller's download can be saved under its name.
          if (!found || (await fingerprintOf(found.bytes)) !== digest)
            throw gone("The file has been deleted or changed, or another replica saved it.");
          const mediaType = Buffer.from(type, "base64url").toString();
          return { kind: "binary", bytes: found.bytes, mediaType };
        },
      }),
    }),
  };
}

function toText(bytes: ArrayBuffer | Uint8Array): string {
  return Buffer.from(new Uint8Array(bytes)).toString("base64url");
}

function gone(message: string): ToolError {
  return new ToolError("NOT_FOUND", message, {
    hint: "If the tool that gave it is read-only, call that again for a new link.",
  });
}
