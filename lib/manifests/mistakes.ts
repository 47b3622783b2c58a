import { CodedError, isCodedError, type ErrorCode } from '@/lib/core/errors';
import { isServerTrouble } from '@/lib/engines/clickhouse/errors';
import { remarksOf } from '@/lib/sql-views/remarks';
import { textsIn, valueAt } from './leaves';
import type { Path, Problem } from './schema';

/** A problem of one document. */
export type Mistake = Omit<Problem, 'document'>;

const OUTAGES: ErrorCode[] = ['WAREHOUSE_UNREACHABLE', 'WAREHOUSE_LOGIN_FAILED', 'UNAVAILABLE'];

export function mistake(path: Path, message: string, line: number | null = null): Mistake {
  return { path, line, message };
}

export function refusal(mistakes: readonly Mistake[]): CodedError {
  return Object.assign(new CodedError('BAD_REQUEST', mistakes.map(({ message }) => message).join(' ')), { mistakes });
}

export function refuseAny(mistakes: readonly Mistake[]): void {
  if (mistakes.length > 0) throw refusal(mistakes);
}

/** What `work` was refused for, placed at or below `path` of a document's body. */
export async function mistakesIn(body: unknown, path: Path, work: () => unknown): Promise<Mistake[]> {
  try {
    await work();
    return [];
  } catch (error) {
    return mistakesOf(error, body, path);
  }
}

/** Throws again what is no fault of the document. */
export function mistakesOf(error: unknown, body: unknown, path: Path = []): Mistake[] {
  if (!isCodedError(error) || OUTAGES.includes(error.code)) throw error;
  if (error.code === 'WAREHOUSE_ERROR' && isServerTrouble(error)) throw error;
  if ('mistakes' in error) return error.mistakes as Mistake[];
  const remarks = remarksOf(error);
  if (!remarks) return [placed(error.message, body, path)];
  return remarks.map(({ field, place, message, fix }) =>
    mistake([...path, field === 'id' ? 'name' : field], fix ? `${message} ${fix}` : message, place?.line),
  );
}

/** A plain message names no field, so this takes the first value that it quotes. */
export function placed(message: string, body: unknown, path: Path): Mistake {
  const texts = textsIn(valueAt(body, path)).filter((each) => !['alias', 'dataset'].includes(String(each.path.at(-1))));
  const [quoted] = [...message.matchAll(/"([^"]+)"/g)].flatMap(([, name]) => texts.filter(({ text }) => text === name));
  return mistake([...path, ...(quoted?.path ?? [])], message);
}
