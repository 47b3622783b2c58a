import { isCodedError } from '@/lib/core/errors';
import { sql } from '@/lib/sql/template';
import { tokenize, type Token } from '@/lib/sql/tokenize';
import type { Purpose, Warehouse } from '../warehouse';
import { isRefusal } from './errors';

/** `*` is the empty prefix. */
interface NamePattern {
  text: string;
  isPrefix: boolean;
}

interface Rule {
  grants: boolean;
  privileges: string[];
  /** For TABLE ENGINE, the engine. */
  database: NamePattern;
  table: NamePattern;
}

export interface Privilege {
  /** The privilege itself, and the groups that contain it. */
  names: readonly string[];
  /** Others whose grant implies it, but whose revoke leaves it. */
  impliedBy?: readonly string[];
}

export interface Grants {
  /** False on a server too old to list what roles and its own defaults give: the user may then hold more. */
  complete: boolean;
  /** A null name means all of them. */
  holds: (privilege: Privilege, database: string | null, table?: string | null) => boolean;
}

/** Newest syntax first. */
const LISTINGS = [sql`SHOW GRANTS WITH IMPLICIT FINAL`, sql`SHOW GRANTS FINAL`, sql`SHOW GRANTS`];

export async function readGrants(warehouse: Warehouse, purpose: Purpose): Promise<Grants> {
  for (const listing of LISTINGS) {
    try {
      const rows = await warehouse.rows<Record<string, string>>(listing, { purpose });
      const rules = rows.flatMap((row) => Object.values(row)).flatMap(readRule);
      return {
        complete: listing === LISTINGS[0],
        holds: (privilege, database, table = null) =>
          rules.findLast((rule) => decides(rule, privilege, database, table))?.grants ?? false,
      };
    } catch (error) {
      if (!isRefusal(error) && !isCodedError(error, 'WAREHOUSE_DENIED')) throw error;
    }
  }
  return { complete: false, holds: () => false };
}

/** Of all names, a grant must cover every one, and a revoke need only touch one. */
function decides(rule: Rule, privilege: Privilege, database: string | null, table: string | null): boolean {
  const names = ['ALL', ...privilege.names, ...(rule.grants ? (privilege.impliedBy ?? []) : [])];
  const matches = ({ text, isPrefix }: NamePattern, name: string | null): boolean => {
    if (name === null) return !rule.grants || (isPrefix && text === '');
    return isPrefix ? name.startsWith(text) : name === text;
  };
  return (
    rule.privileges.some((name) => names.includes(name)) &&
    matches(rule.database, database) &&
    matches(rule.table, table)
  );
}

function readRule(statement: string): Rule[] {
  const [verb, ...tokens] = tokenize(statement);
  const isWord = (token: Token, ...words: string[]): boolean => token.kind === 'word' && words.includes(token.value);
  const on = tokens.findIndex((token) => isWord(token, 'ON'));
  if (on < 0) return [];
  const end = tokens.findIndex((token, i) => i > on + 1 && tokens[i - 1]?.text !== '.' && isWord(token, 'TO', 'FROM'));
  const object = tokens.slice(on + 1, end);
  const dot = object.findIndex(({ text }) => text === '.');
  return [
    {
      grants: verb?.value === 'GRANT',
      privileges: privileges(tokens.slice(0, on)),
      database: pattern(dot < 0 ? object : object.slice(0, dot)),
      table: dot < 0 ? { text: '', isPrefix: true } : pattern(object.slice(dot + 1)),
    },
  ];
}

/** `SHOW TABLES, SELECT(a, b)` has two. */
function privileges(tokens: readonly Token[]): string[] {
  const names: string[][] = [[]];
  let inColumns = false;
  for (const { text, value } of tokens) {
    if (text === '(' || text === ')') inColumns = text === '(';
    else if (inColumns) continue;
    else if (text === ',') names.push([]);
    else names.at(-1)?.push(value);
  }
  return names.map((words) => words.join(' '));
}

function pattern(tokens: readonly Token[]): NamePattern {
  const name = tokens.find(({ kind }) => kind !== 'symbol');
  return {
    text: name?.kind === 'quoted' ? name.value : (name?.text ?? ''),
    isPrefix: tokens.some(({ text }) => text === '*'),
  };
}
