import type { ErrorCode } from "../base/errors.js";

type Details = Record<string, unknown>;

/** The failure that a result stands in for. */
export interface Fallback {
  code: ErrorCode;
  error: string;
  /** Says that a write was made before the failure. */
  hint?: string;
}

export interface PagingNote {
  complete: false;
  message: string;
  /** How many items the result has, and how many the API reports. */
  items?: number;
  total?: number;
  nextArguments?: Details;
  hint?: string;
}

/** What the server says about a result, beside the API's data. The model sees these keys. */
export interface Notes {
  /** The result may not be the whole list. */
  _paging?: PagingNote;
  /** The filters that some of the rows plainly contradict. */
  _ignored?: string[];
  /** The record, read again after an update, differs from what was asked. */
  _edit?: { notApplied?: string[]; alsoChanged?: Details };
  /** The stream was not read to its end. */
  _stream?: { message: string; hint: string };
  /** The request was accepted, and its job is not known to have finished. */
  _job?: { message: string; hint: string; statusUrl: string; next?: Details };
  /** A file could not be read as rows. */
  _rows?: { message: string };
  /** Base64 fields that hold no text, and were left as they came. */
  _encoded?: { message: string; paths: string[] };
  /** Files that JSON held as base64 were left out. */
  _files?: string;
  /** Paths of the caller's `select` that matched nothing. */
  _select?: Details;
  /** Why a filter's output may not be what was meant. */
  _filter?: Details;
  _headers?: Record<string, string>;
  _fallback?: Fallback & { note: string };
  /** The result was cut to size. */
  _truncated?: Details;
  /** The text parts, where a client reads only structured content. */
  _text?: string;
  /** What a script printed. */
  _logs?: string[];
  /** The notes of the calls that a script made. */
  _calls?: Details[];
  /** A script's writes, when not all were made. */
  _writes?: object[];
}
