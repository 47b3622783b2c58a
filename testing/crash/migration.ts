import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Gives the signal that ended the process. */
export async function killDuringMigration(url: string) {
  const child = fork('testing/crash/migration-process.ts', [url], { execArgv: ['--import', 'tsx'] });
  return (await once(child, 'exit'))[1];
}
