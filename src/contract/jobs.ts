/** How a job is followed. Every field corrects a guess. */
export interface Polling {
  /** The dotted path of the status address in the 202's body. */
  url?: string;
  /** The dotted path of the job's state in a status reply. */
  state?: string;
  /** With this, any state that is in neither list means that the job still runs. */
  done?: (string | number | boolean)[];
  failed?: (string | number | boolean)[];
  /** The pause between requests, unless `Retry-After` gives one. */
  intervalMs?: number;
}
