// What following a request's values through the code finds.

import type { DeclaredType } from "../model/types.js";
import type { MethodCall, Expression } from "../syntax.js";
import type { Callee } from "./dispatch.js";
import type { MethodReader } from "./method-reader.js";
import type { Statement } from "./statements.js";
import type { Collaborator } from "./values.js";

/** An object that holds values of the request. */
export interface Carrier {
  /** `whole` is the request's own object, or a copy of it. A `loaded` one was read from a store. */
  kind: "whole" | "new" | "loaded";
  type?: DeclaredType;
  /** The request's property in each field that was set from one. */
  fields: Map<string, string>;
}

/** An object, or the name of the request's property whose value it is. */
export type Held = Carrier | string;

/** Where in the code something happens. */
export interface UseSite {
  callee: Callee;
  reader: MethodReader;
  /** The site of the call that led here. */
  caller?: UseSite;
  /** What its variables hold, `this` among them. */
  held: Map<string, Held>;
  /** The properties that are known here to have been given. */
  given: string[];
  /** The other properties that decide whether this code runs. */
  conditions: string[];
}

export type Use = { site: UseSite } & (
  | { kind: "read"; property: string }
  /** `sources` decide the new value. It is `property` itself where there is one. */
  | {
      kind: "set";
      carrier: Carrier;
      field: string;
      property?: string;
      sources: string[];
      keepsOld: boolean;
    }
  /** A value is worked out from `sources` and goes on, into a variable or to the call. */
  | { kind: "derive"; sources: string[]; from: Expression; call?: MethodCall }
  /** The statement `reads` these properties, and `readBy` gives those of one of its expressions. */
  | {
      kind: "statement";
      subject: string;
      statement: Statement;
      reads: string[];
      readBy: (code: string) => string[];
    }
  | { kind: "store"; carrier: Carrier; store: Collaborator; call: MethodCall }
  /** A call that nothing was followed into. */
  | { kind: "call"; call: Expression }
  /** The whole request goes to code that cannot be read. */
  | { kind: "escape" }
);
