import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm. */
const ECHO_MS = 250;

/** Aborts at the first signal to stop. A second ends the process at once, with the status that a shell would give. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  let isEcho = true;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      // A hang-up says that nobody is there, not that somebody is impatient.
      if (!isEcho && signal !== 'SIGHUP') process.exit(128 + constants.signals[signal]);
      setTimeout(() => (isEcho = false), ECHO_MS).unref();
      stop.abort();
    });
  }
  return stop.signal;
}
