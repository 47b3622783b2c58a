export interface Timing<A, B> {
  ours: () => Promise<A>;
  baseline: () => Promise<B>;
  /** Timed runs of each side. A slow baseline may have fewer, which are spread evenly among ours. */
  runs: number;
  baselineRuns?: number;
  /** Untimed rounds that come first: one of the baseline, if any, and this many of ours. One by default. */
  warmUps?: number;
  /** Before each round, untimed. */
  prepare?: () => Promise<unknown>;
  /** After each round in which both sides ran, untimed. It throws if their answers differ, which fails the run. */
  check: (ours: A, baseline: B) => unknown;
}

export interface Samples {
  oursMs: number[];
  baselineMs: number[];
}

export async function timed<T>(work: () => Promise<T>): Promise<{ value: T; ms: number }> {
  const startedAt = performance.now();
  const value = await work();
  return { value, ms: performance.now() - startedAt };
}

/** Between the two nearest values, so that 0.5 is the median. */
export function percentile(values: readonly number[], level: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  const place = (sorted.length - 1) * level;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  if (below === undefined || above === undefined) throw new Error('Nothing was measured');
  return below + (above - below) * (place % 1);
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

/** The sides take turns, and turns at going first, so that a busy spell of the machine falls on both. */
export async function sideBySide<A, B>(timing: Timing<A, B>): Promise<Samples> {
  const { ours, baseline, runs, baselineRuns = runs, warmUps = 1, prepare, check } = timing;
  const samples: Samples = { oursMs: [], baselineMs: [] };
  for (let round = -warmUps; round < runs; round++) {
    const isTimed = round >= 0;
    const done = samples.baselineMs.length;
    const hasBaseline = isTimed ? done * runs <= round * baselineRuns : round === -warmUps;
    await prepare?.();
    const early = hasBaseline && done % 2 === 1 ? await timed(baseline) : null;
    const our = await timed(ours);
    const their = early ?? (hasBaseline ? await timed(baseline) : null);
    if (their) await check(our.value, their.value);
    if (isTimed) samples.oursMs.push(our.ms);
    if (isTimed && their) samples.baselineMs.push(their.ms);
  }
  return samples;
}
