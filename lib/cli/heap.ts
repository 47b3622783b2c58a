import { setFlagsFromString } from 'node:v8';

const GROWING = '--heap-growing-percent';

/**
 * On a machine with much memory, V8 lets garbage grow to three times what is in use before it collects. A limit on the
 * heap would end that too, but would crash a process that does need more. The same flag given to `node` wins.
 */
export function keepHeapTight(): void {
  if (process.execArgv.some((flag) => flag.replaceAll('_', '-').startsWith(GROWING))) return;
  setFlagsFromString(`${GROWING}=30`);
}
