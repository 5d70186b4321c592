export interface WithHeaders<Reply> {
  data: Reply;
  status: number;
  /** In lower case: those that the spec declares, paging headers and `location`. */
  headers: Record<string, string>;
}

interface FurtherWays {
  withHeaders(args: unknown): Promise<WithHeaders<unknown>>;
  pages(args: unknown): AsyncIterable<unknown>;
}

/** Kept beside a handler's calls, whose type stays that of a plain function. */
export const FURTHER_WAYS = new WeakMap<object, FurtherWays>();

function waysOf(call: object): FurtherWays {
  const ways = FURTHER_WAYS.get(call);
  if (!ways) throw new TypeError("Pass `upstream` or a member of `api`, without calling it.");
  return ways;
}

/** Makes a request, and gives the reply with its status and headers. */
export function withHeaders<Args extends unknown[], Reply>(
  call: (...args: Args) => Promise<Reply>,
  ...args: NoInfer<Args>
): Promise<WithHeaders<Reply>> {
  return waysOf(call).withHeaders(args[0]) as Promise<WithHeaders<Reply>>;
}

/** Gives each page of a list that has new items. It throws if the list cannot be read to its end. */
export function pagesOf<Args extends unknown[], Reply>(
  call: (...args: Args) => Promise<Reply>,
  ...args: NoInfer<Args>
): AsyncIterable<Reply> {
  return waysOf(call).pages(args[0]) as AsyncIterable<Reply>;
}
