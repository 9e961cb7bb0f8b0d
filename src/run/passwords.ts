const IN_FRONT = /((?:redis|valkey)s?:\/+).*@/gi;
const IN_QUERY = /([?&]password=)[^\s'"]*/gi;

/** A complaint about a mistyped command line may quote the URL of a queue. */
export function withoutPasswords(text: string): string {
  return text.replace(IN_FRONT, "$1...@").replace(IN_QUERY, "$1...");
}
