/** Removes the password from every connection URL in `text`, whether it stands before the host or in the query. */
export function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s:/]*):\S*@/g, '$1@').replace(/([?&]\w*password=)[^\s&"]*/gi, '$1');
}
