// These words decide the names of new entries. They never decide an effect.

const set = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Words that name no subject: an id made only of these needs a noun from its path. */
export const GENERIC_VERBS = set(
  "get list find search query fetch read retrieve show count load download export import add create insert save " +
    "update edit modify patch put post delete del remove select upload batch head options generate execute preview notify submit cancel audit",
);
export const GENERIC_NOUNS = set(
  "one all by id ids info detail details page index item data tree status new many handle handler url",
);

/** Other verbs that lead the name when they start the last path segment, as in `/orders/approve`. */
export const ACTION_VERBS = set(
  "view check lookup describe is has destroy purge wipe truncate erase logout logoff signout " +
    "revoke reset enable disable activate deactivate approve reject unbind unsubscribe restart " +
    "shutdown withdraw kill change set send clear clean drop run start stop pause resume trigger " +
    "refresh sync publish unpublish lock unlock bind kick pay refund confirm register move copy " +
    "assign grant close force mark toggle flush evict",
);

/** The first words to go when a name is too long. */
export const FILLERS = set("a an the for of to in on from with and or using by");
