/** Arguments that shape a reply, although a row may have a field of the same name. */
export const NO_FILTER =
  /^(?:sort\w*|order(?:by)?|direction|fields?|select|expand|include\w*|exclude\w*|format|view|mode|lang|locale|time?zone|units?|version|ref|sha|depth|q|query|search|keywords?|callback|size|width|height|count|limit|page|token|lat|lng|lon|latitude|longitude|radius|排序)$/;

/** Arguments that look a thing up by its words. */
export const SEARCH_ARGUMENT = /^(?:q|query|search\w*|keywords?|term|name|title|\w*TextSearch)$/;
