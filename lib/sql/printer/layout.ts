import { escapeRawBytes } from '../escapes';
import { quoteIdentifier, quoteString } from '../template';

/** What separates clauses: a space, or a line break and the current indentation. */
export type Layout = string;

export const COMPACT: Layout = ' ';
export const PRETTY: Layout = '\n';

export function indented(layout: Layout): Layout {
  return layout === COMPACT ? layout : `${layout}  `;
}

/** Joins the parts that are present. */
export function words(parts: readonly (string | false | null)[], separator = ' '): string {
  return parts.filter(Boolean).join(separator);
}

export function nameText(name: string): string {
  return escapeRawBytes(quoteIdentifier(name));
}

export function stringText(value: string): string {
  return escapeRawBytes(quoteString(value));
}

/** A name followed by `(` is not taken for a keyword, and some, such as `CAST`, lose their meaning when quoted. */
export function functionNameText(name: string): string {
  const startsOtherSyntax = /^(not|case|interval|select|from|with|distinct|all|columns|top|inf|infinity|nan)$/i.test(
    name,
  );
  if (!/^[a-z_]\w*$/i.test(name)) return nameText(name);
  return startsOtherSyntax ? `\`${name}\`` : name;
}
