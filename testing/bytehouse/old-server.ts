import { tokenize } from '@/lib/sql/tokenize';
import type { Sent } from './proxy';

// The stand-in accepts far more than ByteHouse and ByConity do. These lists hold what a scan sends, all of it
// in ClickHouse 21.8 or in ByConity's source, so that a new name fails a test until somebody has looked it up.

const words = (text: string) => new Set(text.toLowerCase().split(/\s+/));

const TABLES = words(`settings columns databases tables cnch_view_tables view_tables dm_bg_jobs query_log`);
const SETTINGS = words(`readonly cancel_http_readonly_queries_on_client_close max_execution_time wait_end_of_query
  buffer_size default_format max_threads`);
const FUNCTIONS = words(`getSetting toFloat64 toString toUnixTimestamp toUnixTimestamp64Milli now now64 uptime version
  timezone groupArray lower CRC32 COLUMNS floor toUInt32 count toDate toDateTime cnch
  substringUTF8 concat if cityHash64 min max sum any argMax toInt8 toInt32 toInt64 toUInt64 indexOf arrayExists
  emptyArrayFloat64 emptyArrayString empty notEmpty CAST greatest roundDown sumMap startsWith groupArrayIf sumIf`);
/** What a bracket can follow without making a call. */
const NOT_CALLS = words('SELECT FROM WHERE AND OR NOT IN AS BY Array');

/** The system tables, settings and functions of a statement that ClickHouse 21.8 is not known to have. */
export function beyond218({ text, settings }: Sent): string[] {
  const tokens = tokenize(text);
  const strangers = tokens.flatMap(({ kind, text: word }, i) => {
    const [next, name] = [tokens[i + 1]?.text, word.toLowerCase()];
    if (kind !== 'word') return [];
    if (name === 'system' && next === '.') return [tokens[i + 2]!.text].filter((table) => !TABLES.has(table));
    return next === '(' && !FUNCTIONS.has(name) && !NOT_CALLS.has(name) ? [`${word}()`] : [];
  });
  const isSelect = ['SELECT', 'WITH'].includes(tokens[0]!.value);
  return [...(isSelect ? strangers : [text]), ...Object.keys(settings).filter((name) => !SETTINGS.has(name))];
}
