import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // On a machine with much memory, V8 lets garbage grow to three times what is in use before it collects. A limit on
  // the heap would end that too, but would crash a process that does need more.
  '--heap-growing-percent=20',
  // Optimising Prisma's WebAssembly takes some 60 MB that malloc never gives back, for writes that are 15% quicker.
  '--no-wasm-tier-up',
  '--no-wasm-dynamic-tiering',
];

const nameOf = (flag: string): string => flag.replaceAll('_', '-').replace(/^--(no-)?|=.*/g, '');

/** Call it before the store opens. The same flag given to `node` wins. */
export function keepHeapTight(): void {
  const given = new Set(process.execArgv.map(nameOf));
  for (const flag of FLAGS) if (!given.has(nameOf(flag))) setFlagsFromString(flag);
}
