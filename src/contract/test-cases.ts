// The data of emitted tests and of the mock.

export type ExpectedPart = [name: string, value: string | { filename: string; base64: string }];

/** A request as it must arrive. It has one of `json`, `text`, `base64` and `parts`, or no body. */
export interface ExpectedRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
  base64?: string;
  parts?: ExpectedPart[];
  /** With `enumFrom`: the reads that may come before it, each with a reply that lists its values. */
  dictionaries?: { method: string; url: string; reply: unknown }[];
}

type Arguments = Record<string, unknown>;

export interface ToolCase {
  valid?: Arguments;
  /** Absent for a tool with a handler, whose behaviour has a test of its own. */
  sends?: ExpectedRequest;
  /** For an update: the read before and after it, and the reply that `sends` is made from. */
  reads?: { method: string; url: string; reply: unknown };
  /** The fields that are left out, and must be sent back as `stored <field>`. */
  keeps?: string[];
  /** The call may empty a field or lose a secret, so the user must be asked. */
  asks?: true;
  /** An upstream failure is the same for every tool, so one tool of a project tests it. */
  testsFailure?: true;
  /** Laid over `valid`. */
  invalid?: Arguments;
}

export interface ResourceCase {
  /** A URI to read. Absent for a resource with a handler. */
  uri?: string;
  sends?: ExpectedRequest;
  text?: string;
  mimeType?: string;
}

export interface PromptCase {
  /** Absent for a prompt that needs a handler. */
  valid?: Record<string, string>;
  sends?: ExpectedRequest;
  /** A piece of the text that it must give. */
  says?: string;
  required: string[];
}

/** A made-up reply of one operation. */
export interface Sample {
  method: string;
  path: string;
  /** A value in the path may hold slashes. */
  spans?: true;
  status: number;
  json?: unknown;
  /** The dotted path of the data in `json`, when that is an envelope. */
  dataAt?: string;
  /** The type of a reply that is not JSON. */
  mediaType?: string;
}
