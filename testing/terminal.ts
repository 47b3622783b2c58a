import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Terminal } from '@/lib/cli/terminal';

/** Runs a command in this process, and gives its status and what it printed. */
export async function inTerminal(command: (terminal: Terminal) => Promise<unknown>, input = '') {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const status = await command({ stdin: Readable.from([Buffer.from(input)]), stdout, stderr });
  for (const stream of [stdout, stderr]) stream.end();
  const [out, err] = await printed;
  return { status, out, err };
}
