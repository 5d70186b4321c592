import type { OtherCharset } from "../input/decode.js";
import type { Diagnostic, Location } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "./document.js";
import type { Overlay } from "./overlay/read.js";

export interface Source {
  kind: "file" | "url" | "service" | "java";
  document: OpenApiDocument;
  /** Present when overlays were applied. It is what a snapshot keeps, since they may change. */
  beforeOverlays?: { document: object; isAsWritten: boolean };
  /** Where the API answers, when the way it was found says so. It outranks the spec's servers. */
  baseUrl?: string;
  /** The address the spec came from, against which a relative server URL resolves. */
  url?: string;
  /** Absolute paths of the local files and folders that were read. */
  files: string[];
  /** By the name of a dialect: what, in the way it was read, shows that the source is in it. */
  dialectEvidence?: Record<string, string>;
  diagnostics: Diagnostic[];
  /** Finds the file and line of a pointer into `document`, as nearly as it can. */
  locate: (pointer: string) => Location;
}

export interface ReadOptions {
  /** What a relative path resolves against. */
  cwd: string;
  /** Sent when fetching from the source's own origin, and never stored. */
  headers?: Record<string, string>;
  /** One application or spec group. */
  group?: string;
  /** Merge several applications and report clashing routes, instead of asking for `group`. */
  allGroups?: boolean;
  /** Follow a `$ref` to another origin. */
  allowRemoteRefs?: boolean;
  overlays?: readonly Overlay[];
  otherCharset?: OtherCharset;
}
