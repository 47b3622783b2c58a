import type { Token } from './tokenize';

const OPENS_ITEM = [',', 'WITH', 'SELECT', 'DISTINCT'];

type NameTest = (name: string) => boolean;

/** The strings of each named constant, as in `WITH unhex('…') AS key`, unless it calls a function that `isLeftOut`. */
export function stringsOfNamedConstants(tokens: readonly Token[], isLeftOut: NameTest): Token[] {
  return tokens.flatMap((token, i) => (isAs(token) ? stringsOfConstantBefore(tokens, i, isLeftOut) : []));
}

const isAs = ({ kind, value }: Token): boolean => kind === 'word' && value === 'AS';

function stringsOfConstantBefore(tokens: readonly Token[], end: number, isLeftOut: NameTest): Token[] {
  const strings: Token[] = [];
  let depth = 0;
  for (let i = end - 1, token = tokens[i]; token; token = tokens[--i]) {
    const { kind, text, value } = token;
    if (kind === 'string') strings.push(token);
    else if (text === ')' || text === ']') depth++;
    else if (text === '(' || text === '[') depth--;
    else if (kind !== 'quoted' && OPENS_ITEM.includes(value)) depth -= Number(depth === 0);
    else if (kind === 'word' || kind === 'quoted') {
      const isFunctionOrType = tokens[i + 1]?.text === '(' || tokens[i - 1]?.text === '::';
      if (!isFunctionOrType || isAs(token) || isLeftOut(text)) return [];
    }
    if (depth < 0) break;
  }
  return strings;
}
