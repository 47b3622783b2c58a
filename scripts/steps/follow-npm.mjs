import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function describe(pid) {
  try {
    const [, name, parent] =
      process.platform === 'linux'
        ? /\((.*)\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))
        : /^(.*?) +(\d+)\s*$/.exec(execFileSync('ps', ['-o', 'ucomm=,ppid=', '-p', String(pid)], { encoding: 'utf8' }));
    return { name, parent: Number(parent) };
  } catch {
    return null;
  }
}

/** npm cannot pass on a SIGKILL, and the shell between it and this script passes on nothing: stop when either is gone. */
export function followNpm(signal = 'SIGTERM') {
  if (!process.env.npm_lifecycle_event || process.platform === 'win32') return;
  const parent = process.ppid;
  const shell = describe(parent);
  const viaShell = /^(a|ba|da|z)?sh$/.test(shell?.name ?? '');
  const watch = setInterval(() => {
    if (process.ppid === parent && (!viaShell || describe(parent)?.parent === shell.parent)) return;
    clearInterval(watch);
    process.kill(process.pid, signal);
  }, 500).unref();
}
