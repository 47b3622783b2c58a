export interface SqlError {
  readonly message: string;
  readonly offset: number;
  /** Line and column both count from 1. */
  readonly line: number;
  readonly column: number;
}

export type Parsed<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly error: SqlError };

type Position = Pick<SqlError, 'line' | 'column'>;

export function positionAt(text: string, offset: number): Position {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

export function failureAt(text: string, offset: number, message: string): Parsed<never> {
  return { ok: false, error: { message, offset, ...positionAt(text, offset) } };
}

export function describeSqlError({ message, line, column }: Position & { readonly message: string }): string {
  return `${message} (line ${line}, column ${column})`;
}
