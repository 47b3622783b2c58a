export interface SqlError {
  readonly message: string;
  readonly offset: number;
  /** Line and column both count from 1. */
  readonly line: number;
  readonly column: number;
}

export type Parsed<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly error: SqlError };

export function failureAt(text: string, offset: number, message: string): Parsed<never> {
  const before = text.slice(0, offset);
  const line = before.split('\n').length;
  return { ok: false, error: { message, offset, line, column: offset - before.lastIndexOf('\n') } };
}

export function describeSqlError({ message, line, column }: SqlError): string {
  return `${message} (line ${line}, column ${column})`;
}
