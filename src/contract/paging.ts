/** An argument's name, or the keys that lead to a field inside one. */
export type ArgumentPath = string | string[];

/**
 * How to ask an operation for its next page. Paths in the reply are dotted, and start inside any
 * envelope. Where one is absent, the runtime looks in each reply for a field with a usual name.
 */
export interface Paging {
  /** `link` is the next page's URL, in a `Link` header or in the body. Absent when only a size can be given. */
  by?: "page" | "offset" | "cursor" | "link";
  /** Takes the page number, offset or cursor. With `link`, its value is copied from the URL. */
  argument?: ArgumentPath;
  /** The first page's number, or the first item's offset. */
  first?: number;
  sizeArgument?: ArgumentPath;
  /** The size to ask for, unless the caller gives one. */
  size?: number;
  /** The size that the API uses when it is given none. */
  defaultSize?: number;
  /** The list. It is empty when the reply itself is the list. */
  items?: string;
  /** The next cursor or URL: a path, `header.<name>`, or `last.<field>` of the page's last item. */
  next?: string;
  /** The number of items on all pages: a path, or `header.<name>`. */
  total?: string;
  /** Whether another page follows: a path, or `header.<name>`. */
  more?: string;
}
