/** One thing that a method does to stored state, or that could not be followed. */
export type Act =
  | "query"
  | "write"
  /** A call whose code is not here, and whose name does not say what it does. */
  | "unknown"
  | "cache-read"
  | "cache-put"
  /** Reading a collection that a bean keeps, whose items are then the records themselves. */
  | "memory-read"
  /** Changing a JPA entity, which a transaction then saves without being asked. */
  | "entity-change"
  | "object-change";

export interface Step {
  act: Act;
  /** The call or field, as in `ClaimMapper.insert`. */
  subject: string;
}
