import type { TableRef } from './table-ref';

export type ParamValue = string | number | bigint | boolean | null | readonly ParamValue[];

interface Param {
  readonly value: ParamValue;
  readonly type: string;
}

type Part = string | Param;

/** A piece of SQL whose text is safe to send. Values stay apart from it until `render`. */
export interface Sql {
  readonly parts: readonly Part[];
}

/** Only fragments can be interpolated, so a bare string never becomes SQL. */
export function sql(texts: TemplateStringsArray, ...fragments: Sql[]): Sql {
  // Loops, because flatMap takes most of the time that writing a statement does.
  const parts: Part[] = [];
  texts.forEach((text, i) => {
    parts.push(text);
    for (const part of fragments[i]?.parts ?? []) parts.push(part);
  });
  return { parts };
}

/** The escape hatch: for text printed from a tree, or chosen from constants in this codebase. */
export function trustedSql(text: string): Sql {
  return { parts: [text] };
}

export const NO_SQL: Sql = { parts: [] };

/** A value sent as a query parameter. `type` is a ClickHouse type, and never a user's text. */
export function param(value: ParamValue, type = 'String'): Sql {
  return { parts: [{ value, type }] };
}

/** A value written into the text, for DDL, which takes no parameters, and for lists too long for a URL. */
export function literal(value: ParamValue): Sql {
  return trustedSql(printValue(value));
}

export function identifier(name: string): Sql {
  return trustedSql(quoteIdentifier(name));
}

export function tableName({ database, name }: TableRef): Sql {
  return sql`${identifier(database)}.${identifier(name)}`;
}

export function joinSql(fragments: readonly Sql[], separator = ', '): Sql {
  const parts: Part[] = [];
  fragments.forEach((fragment, i) => {
    if (i > 0) parts.push(separator);
    for (const part of fragment.parts) parts.push(part);
  });
  return { parts };
}

// ClickHouse's own rule, widened to every word that can start or end an expression or a clause.
const RESERVED = new Set(
  `all and anti any array as asc ascending asof between by case cast collate cross cube current_date current_timestamp
  desc descending distinct div else end except exists false fetch filter final format from full global group grouping
  having ilike in inf infinity inner intersect interval into is join left like limit local mod nan natural not null
  nulls offset on only or order outer over paste prewhere qualify recursive regexp right rollup sample select semi
  settings some stream table then top totals true union using values when where window with`.split(/\s+/),
);

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\0': '\\0' };

function quote(text: string, mark: '`' | "'"): string {
  const special = mark === '`' ? /[`\\\n\r\t\0]/g : /['\\\n\r\t\0]/g;
  return mark + text.replace(special, (char) => ESCAPES[char] ?? `\\${char}`) + mark;
}

export function quoteIdentifier(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name.toLowerCase()) ? name : quote(name, '`');
}

export function quoteString(text: string): string {
  return quote(text, "'");
}

function printValue(value: ParamValue): string {
  if (value === null) return 'NULL';
  if (typeof value === 'string') return quoteString(value);
  if (typeof value === 'object') return `[${value.map(printValue).join(', ')}]`;
  // Two minus signs in a row would start a comment.
  return String(value).startsWith('-') ? `(${String(value)})` : String(value);
}

export interface RenderedSql {
  text: string;
  params: Record<string, ParamValue>;
}

export function render({ parts }: Sql): RenderedSql {
  const names = new Map<Param, string>();
  const placeholder = (part: Param): string => {
    const name = names.get(part) ?? `p${names.size}`;
    names.set(part, name);
    return `{${name}:${part.type}}`;
  };
  const text = parts.map((part) => (typeof part === 'string' ? part : placeholder(part))).join('');
  return { text, params: Object.fromEntries([...names].map(([part, name]) => [name, part.value])) };
}

/** The same statement with its values written in: for people to read, and to run elsewhere. */
export function display({ parts }: Sql): string {
  const show = ({ value, type }: Param): string => {
    const needsNoCast = typeof value === 'string' ? type === 'String' : value !== null && !type.includes('Date');
    return needsNoCast ? printValue(value) : `CAST(${printValue(value)} AS ${type})`;
  };
  return parts.map((part) => (typeof part === 'string' ? part : show(part))).join('');
}
