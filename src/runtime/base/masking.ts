// What the runtime needs from masking. `features/masking/` implements it.
import type { Fields } from "../../base/fields.js";
import type { Operation } from "../../contract/operation.js";
import type { MaskingExceptions } from "../../contract/catalog.js";
import type { Audience } from "../../wire/field-names.js";
import type { Part } from "./content.js";

/** Masks what one audience must not see. Values are plain JSON, and are never changed in place. */
export interface Masker {
  /** Hides masked fields, the values of those wherever they recur, patterns and credentials. */
  mask<Value>(value: Value): Value;
  /** For our own words, where `password: too short` is about a field and must stay readable. */
  maskValues<Value>(value: Value): Value;
  maskUri(uri: string): string;
}

/** Where a call's arguments are going. */
export interface Destination {
  /** The entry of the catalog that is called. */
  entry: MaskingExceptions;
  isWrite?: boolean;
  /** A handler gets the arguments, and may send them anywhere. */
  isHandled?: boolean;
  /** It may know the arguments by other names. */
  operation?: Operation;
}

/** Masks for one call, and learns from what that call sees. */
export interface CallMasking {
  /** What `value` holds under a masked name is from now on masked wherever it recurs. */
  observe(value: unknown): void;
  observeParts(parts: readonly Part[]): void;
  masker(audience: Audience): Masker;
  /** Masks a reply of any size for the model, and lets other calls run meanwhile. */
  maskReply<Value>(value: Value): Promise<Value>;
  /** Whether a result's field or column of this name is masked. */
  covers(name: string): boolean;
  /** Loads the readers of formats. Until then, `masker` reads a text only as prose. */
  readFormats(): Promise<void>;
  /** The arguments with their tokens restored. Throws for a bad token, and for a mask in a write. */
  admit(args: Fields, destination: Destination): Fields;
  /**
   * An edit must pass this before it is sent. It throws unless the stored record has each token that
   * `admit` restored into a text, in the same field.
   */
  restoreInto(args: Fields, record: unknown): Promise<Fields>;
  /** Whether binaries, which cannot be masked, are withheld from the capability that was admitted. */
  readonly refusesBinary: boolean;
  /** The masked secrets that it issues. */
  readonly issues: readonly string[] | undefined;
}

export interface Masking {
  /** `presented` are the credentials that came with the call, and `caller` is whom its tokens are for. */
  forCall(presented: readonly string[], caller?: string): CallMasking;
  /** Whether a call must wait for `readFormats`. A plain call on a server with no rules loads nothing. */
  needsFormats(args: Fields): boolean;
}

/** Masking is synchronous and WebCrypto is not, so the platform supplies these. */
export interface Cryptography {
  hmacSha256(key: Uint8Array, data: Uint8Array): Uint8Array;
  /** It both encrypts and decrypts. */
  aes256Ctr(key: Uint8Array, counter: Uint8Array, data: Uint8Array): Uint8Array;
}
