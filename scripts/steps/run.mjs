import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '..', '..');

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const hasProcessGroups = process.platform !== 'win32';

/** Runs a command in the project's root, and ends this process if it fails. A signal ends its whole process tree. */
export async function run(command, args, env = {}) {
  const child = spawn(command, args, {
    cwd: ROOT,
    stdio: ['ignore', 'inherit', 'inherit'],
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1', ...env },
    detached: hasProcessGroups,
  });
  let interrupted = false;
  const send = (signal) => process.kill(hasProcessGroups ? -child.pid : child.pid, signal);
  const forward = (signal) => {
    interrupted = true;
    send(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  // A command that runs beside this one may fail first. This one then ends before its temporary files are deleted.
  const abandon = () => send('SIGTERM');
  process.prependListener('exit', abandon);
  const [code] = await once(child, 'exit');
  process.off('exit', abandon);
  for (const signal of SIGNALS) process.off(signal, forward);
  if (interrupted) process.exit(130);
  if (code !== 0) {
    console.error(`\nFailed: ${[command, ...args].join(' ')}`);
    process.exit(code ?? 1);
  }
}

/** Runs a script of the project, or of a package, given by its path from the root. */
export function runNode(script, args = [], env = {}) {
  return run(process.execPath, [path.join(ROOT, script), ...args], env);
}

export async function step(title, work) {
  const startedAt = Date.now();
  console.log(`\n> ${title}`);
  await work();
  console.log(`  ${title}: done in ${Math.round((Date.now() - startedAt) / 1000)} s`);
}
