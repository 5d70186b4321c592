import { readFile } from "node:fs/promises";
import { createSecureContext, type SecureContext } from "node:tls";
import { ToolError } from "../../base/errors.js";
import type { ClientCertificate } from "../base/settings.js";

/** A TLS context that presents an API's client certificate. */
export async function presenting(
  { file, keyFile, password: passphrase }: ClientCertificate,
  ca: string[] | undefined,
): Promise<SecureContext> {
  const [certificate, key] = await Promise.all([
    read("API_CLIENT_CERT", file),
    keyFile && read("API_CLIENT_KEY", keyFile),
  ]);
  const identity = /\.(?:p12|pfx)$/i.test(file)
    ? { pfx: certificate }
    : { cert: certificate, key: key || certificate };
  try {
    return createSecureContext({ ...identity, passphrase, ca });
  } catch (error) {
    throw unusable(
      `The client certificate in API_CLIENT_CERT cannot be used (${(error as Error).message}).`,
      "It must be PEM, with its key in the same file or in API_CLIENT_KEY, or a .p12 file. A password goes in API_CLIENT_KEY_PASSWORD. Convert a JKS or an old .p12 with keytool -importkeystore.",
    );
  }
}

function read(variable: string, file: string): Promise<Buffer> {
  return readFile(file).catch((error: NodeJS.ErrnoException) => {
    throw unusable(
      `${variable} names a file that cannot be read (${error.code}).`,
      "Correct the path and restart the server. A relative path starts at the project.",
    );
  });
}

function unusable(message: string, hint: string): ToolError {
  return new ToolError("UPSTREAM_UNAVAILABLE", message, { retryable: false, hint });
}
