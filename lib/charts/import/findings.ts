import { isCodedError } from '@/lib/core/errors';
import type { Span } from '@/lib/sql/ast';
import { positionAt } from '@/lib/sql/result';
import type { Finding, Import } from './schema';

type Kind = Exclude<keyof Import, 'plan'>;

const MAX_OF_A_KIND = 50;

/** What an import has to say of a SELECT, each thing once and with its place. */
export class Findings {
  private found: { kind: Kind; finding: Finding }[] = [];

  constructor(private readonly text: string) {}

  /** Something that no chart can express. */
  problem(code: string, span: Span | null, message: string): void {
    this.add('problems', code, span, message);
  }

  /** Something that can change the rows. */
  difference(code: string, span: Span | null, message: string): void {
    this.add('differences', code, span, message);
  }

  note(code: string, span: Span | null, message: string): void {
    this.add('notes', code, span, message);
  }

  /** Null if the work was refused, which is then a problem at `span`. */
  attempt<T>(span: Span | null, work: () => T): T | null {
    try {
      return work();
    } catch (error) {
      if (!isCodedError(error, 'BAD_REQUEST')) throw error;
      this.problem('invalid', span, error.message);
      return null;
    }
  }

  failed(): boolean {
    return this.found.some(({ kind }) => kind === 'problems');
  }

  /** For trying one dataset without leaving a trace on the next. */
  copy(): Findings {
    const copy = new Findings(this.text);
    copy.found = [...this.found];
    return copy;
  }

  result(plan: Import['plan'] = null): Import {
    const list = (kind: Kind): Finding[] =>
      this.found
        .flatMap((entry) => (entry.kind === kind ? entry.finding : []))
        .sort((a, b) => (a.place?.start ?? this.text.length) - (b.place?.start ?? this.text.length));
    return this.failed()
      ? { problems: list('problems'), differences: [], notes: [], plan: null }
      : { problems: [], differences: list('differences'), notes: list('notes'), plan };
  }

  private add(kind: Kind, code: string, span: Span | null, message: string): void {
    const isRepeat = this.found.some(
      ({ finding }) => finding.message === message && (kind !== 'problems' || finding.place?.start === span?.start),
    );
    if (isRepeat || this.found.filter((entry) => entry.kind === kind).length >= MAX_OF_A_KIND) return;
    // A node that was built, not parsed, has an empty span at the start.
    const place =
      span && span.end > 0 ? { start: span.start, end: span.end, ...positionAt(this.text, span.start) } : null;
    this.found.push({ kind, finding: { code, message, place } });
  }
}
