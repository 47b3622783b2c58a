#!/usr/bin/env node
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { isCodedError } from '@/lib/core/errors';
import { program } from './program';
import { complaint } from './terminal';

const COULD_NOT_RUN = 2;

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  console.error(`viewkeeper: The output could not be written: ${error.message}`);
  process.exit(COULD_NOT_RUN);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : COULD_NOT_RUN);
  console.error(complaint(isCodedError(error) ? `viewkeeper: ${error.message}` : inspect(error)));
  process.exit(COULD_NOT_RUN);
}
