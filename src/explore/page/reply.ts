/** What the page is sent. Its script has no other knowledge of the server. */
export interface Reply {
  readonly html?: string;
  readonly title?: string;
  /** What follows the `#` of an address. */
  readonly link?: string;
  readonly file?: { readonly name: string; readonly text: string };
  /** As HTML. */
  readonly problem?: string;
  /** Of the spec's files. */
  readonly edition?: number;
}
