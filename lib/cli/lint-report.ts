import { counted } from '@/lib/core/words';
import type { Fixes } from '@/lib/doctor/files/check-files';
import type { FileFinding } from '@/lib/doctor/files/lint-files';
import type { FileProblem } from '@/lib/doctor/files/source-file';
import { SEVERITIES, type Finding } from '@/lib/doctor/lint/schema';
import { maskSecrets } from '@/lib/sql/mask';

const SOURCE_WIDTH = 110;
const SOURCE_LEAD = 40;

/** The first line is in the form that editors and CI systems link to its place. */
export function findingLines(finding: Finding | FileFinding): string[] {
  const { view, code, severity, message, fix, excerpt } = finding;
  const place = 'file' in finding ? `${finding.file}:${finding.line}:${finding.column}: ` : '';
  const quoted = 'file' in finding ? sourceLines(finding) : excerpt === '' ? [] : [`| ${excerpt}`];
  const body = [...quoted, ...message.split('\n'), ...`Fix: ${fix}`.split('\n')];
  return [`${place}${severity} ${code} in ${view}`, ...body.map((line) => `  ${line}`), ''];
}

function sourceLines({ source, line, column, span }: FileFinding): string[] {
  if (source === null) return [];
  const from = source.length > SOURCE_WIDTH ? Math.max(0, column - 1 - SOURCE_LEAD) : 0;
  const part = source.slice(from, from + SOURCE_WIDTH).replaceAll('\t', ' ');
  const width = Math.max(1, Math.min(span.end - span.start, part.trimEnd().length - (column - 1 - from)));
  const lead = from > 0 ? '…' : '';
  const margin = ' '.repeat(String(line).length);
  return [
    `${line} | ${lead}${part}${from + SOURCE_WIDTH < source.length ? '…' : ''}`,
    `${margin} | ${' '.repeat(lead.length + column - 1 - from)}${'^'.repeat(width)}`,
  ];
}

export function summaryLine(views: number, findings: readonly Finding[], dismissed: number): string {
  if (views === 0 && findings.length === 0) return 'No materialized views were found.';
  const totals = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count === 0 ? [] : severity === 'info' ? `${count} info` : counted(count, severity);
  });
  return `${counted(views, 'view')}: ${totals.join(', ') || 'no findings'}${dismissed > 0 ? `; ${dismissed} dismissed` : ''}`;
}

export function fixLines({ joins, files }: Fixes): string[] {
  if (joins.length === 0) return ['No join needs a pre-filter.'];
  return joins.map(({ view, join, file, line, rewritten, reason }) => {
    const verb = files.some((each) => each.file === file && each.written) ? 'pre-filtered' : 'would pre-filter';
    return `${file}:${line}: ${rewritten ? `${verb} ` : ''}${join} in ${view}: ${reason}`;
  });
}

export function problemLines(problems: readonly FileProblem[], isFixRefused: boolean): string[] {
  return [
    ...problems.map(
      ({ file, line, column, message }) =>
        `${line === null ? maskSecrets(file) : `${file}:${line}:${column}`}: ${message}`,
    ),
    `${counted(problems.length, 'problem')}, so the work is incomplete.${isFixRefused ? ' No file was changed.' : ''}`,
  ];
}
