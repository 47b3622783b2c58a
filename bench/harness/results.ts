import { cpus, totalmem } from 'node:os';
import { formatBytes, formatNumber } from '@/lib/core/figures';
import { median, type Samples } from './timing';

/** `faster: 1` is "no slower". `within` bounds our time as a multiple of the baseline's. */
export type Target = { faster: number } | { within: number };

export interface Pair {
  work: string;
  /** Such as `events` or `flights`. */
  data: string;
  against: string;
  /** Left out for a figure that is only reported. */
  target?: Target;
}

/** One line of the table. */
export interface Result {
  work: string;
  data: string;
  ours: string;
  against?: string;
  baseline?: string;
  ratio?: string;
  target?: { text: string; isMet: boolean };
  /** Only for the JSON file. */
  details?: object;
}

const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export function formatTime(ms: number): string {
  return `${ms < 1000 ? threeDigits.format(ms) : formatNumber(Math.round(ms))} ms`;
}

function judge(target: Target, oursMs: number, baselineMs: number): Result['target'] {
  if ('within' in target) return { text: `within ${target.within}×`, isMet: oursMs <= baselineMs * target.within };
  const text = target.faster === 1 ? 'no slower' : `${target.faster}× faster`;
  return { text, isMet: oursMs * target.faster <= baselineMs };
}

export function resultOf({ work, data, against, target }: Pair, samples: Samples): Result {
  const [ours, baseline] = [median(samples.oursMs), median(samples.baselineMs)];
  return {
    work,
    data,
    ours: formatTime(ours),
    against,
    baseline: formatTime(baseline),
    ratio:
      ours <= baseline
        ? `${threeDigits.format(baseline / ours)}× faster`
        : `${threeDigits.format(ours / baseline)}× as long`,
    target: target && judge(target, ours, baseline),
    details: { oursMedianMs: ours, baselineMedianMs: baseline, ...samples },
  };
}

function markdownRow(cells: readonly (string | undefined)[]): string {
  return `| ${cells.map((cell = '') => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

export function resultRow({ work, data, ours, against, baseline, ratio, target }: Result): string {
  const verdict = target && (target.isMet ? 'met' : '**missed**');
  return markdownRow([work, data, ours, against, baseline, ratio, target?.text, verdict]);
}

export function resultTable(results: readonly Result[]): string {
  const head = ['Work', 'Data', 'Viewkeeper', 'Against', 'Baseline', 'Ratio', 'Target', 'Verdict'];
  return [markdownRow(head), markdownRow(head.map(() => '---')), ...results.map(resultRow)].join('\n');
}

export function describeMachine(): string {
  const { platform, arch, versions } = process;
  return `${cpus().length} × ${cpus()[0]?.model}, ${formatBytes(totalmem())}, ${platform} ${arch}, Node ${versions.node}`;
}
