/** Opens a server's message that may quote a row's value. A mark in front survives being shortened and quoted in other texts. */
const MARK = 'Unusable value: ';

export const hasUnusableValue = (message: string): boolean => message.includes(MARK);

export function markUnusableValue(message: string): string {
  return hasUnusableValue(message) ? message : MARK + message;
}

/** For a reader who may not see raw rows. All that follows the mark goes, since a value need not be in quotes. */
export function withoutUnusableValue(text: string): string {
  const at = text.indexOf(MARK);
  return at < 0 ? text : `${text.slice(0, at)}A value in the data is unusable. An engineer can see which.`;
}
