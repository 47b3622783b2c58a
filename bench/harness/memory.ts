import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export interface Memory {
  /** Resident bytes. */
  now: number;
  peak: number;
}

export interface MemoryWatch {
  read: () => Memory;
  stop: () => void;
}

const SAMPLE_MS = 1000;

/** Linux keeps the true peak. Elsewhere it is the highest of the samples. */
function sample(pid: number): Memory {
  if (process.platform !== 'linux') {
    const now = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) * 1024;
    return { now, peak: now };
  }
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const bytes = (field: string): number => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) * 1024;
  return { now: bytes('VmRSS'), peak: bytes('VmHWM') };
}

export function watchMemory(pid: number): MemoryWatch {
  let last: Memory = { now: 0, peak: 0 };
  const read = (): Memory => {
    try {
      const { now, peak } = sample(pid);
      last = { now, peak: Math.max(peak, last.peak) };
    } catch {
      // The process has ended, and its peak stands.
      last = { ...last, now: 0 };
    }
    return last;
  };
  const timer = setInterval(read, SAMPLE_MS).unref();
  return { read, stop: () => clearInterval(timer) };
}
