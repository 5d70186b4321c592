import { encodeText } from "../base64.js";

export interface FileFields {
  filename?: string;
  /** Sent in UTF-8. */
  text?: string;
  base64?: string;
  /** Under `MCP_FILES_DIR`. */
  path?: string;
  contentType?: string;
}

/** A file among a call's values. It is a class so that no JSON from a caller can pass for one. */
export class FileValue implements FileFields {
  filename?: string;
  base64?: string;
  path?: string;
  contentType?: string;

  constructor(fields: FileFields = {}) {
    this.filename = fields.filename;
    this.base64 = fields.text === undefined ? fields.base64 : encodeText(fields.text);
    this.path = fields.path;
    this.contentType = fields.contentType;
  }
}
