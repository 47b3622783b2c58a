import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '@/lib/sql/mask';

/** The streams of a command. `process` is one. */
export interface Terminal {
  stdin: NodeJS.ReadableStream;
  stdout: NodeJS.WritableStream;
  stderr: NodeJS.WritableStream;
}

/** Names and errors come from elsewhere, and must not drive the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');
}

/** Why a command could not run. It may quote the warehouse, or a mistyped flag with the password in its value. */
export function complaint(text: string): string {
  const withoutValue = text.replace(/(unknown option '[^=']*=).*'/, "$1[HIDDEN]'");
  return maskSecrets(withoutValue).split('\n').map(printable).join('\n');
}

/** Settles once the text has left, so that the process may end. */
export function print(stream: NodeJS.WritableStream, text: string): Promise<unknown> {
  return new Promise((resolve) => stream.write(text, resolve));
}

export function printLines(stream: NodeJS.WritableStream, lines: readonly string[]): Promise<unknown> {
  return print(stream, lines.map((line) => `${printable(line)}\n`).join(''));
}
