import type { Span } from './ast';
import { decodeDigits, unescapeQuoted } from './escapes';

export type TokenKind = 'word' | 'quoted' | 'string' | 'number' | 'symbol' | 'invalid' | 'end';

export interface Token extends Span {
  readonly kind: TokenKind;
  readonly text: string;
  /** A string or quoted name without its quoting; a word in upper case; for `invalid`, what is wrong. */
  readonly value: string;
}

const SPACE = /[\s\u0085\u180e\u200b-\u200d\u2060]+/y;
const LINE_COMMENT = /(?:--|\/\/|#[ !])[^\n]*/y;
const WORD = /[\p{L}\p{M}\w$]+/uy;
const INDEX = /\d+/y;
const NUMBER =
  /0x[\da-f][\da-f_]*(?:\.[\da-f]*)?(?:p[+-]?\d+)?|0b[01][01_]*|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[+-]?\d[\d_]*)?/iy;
const BYTE_STRING = /x'[\da-f]*'|b'[01]*'/iy;
const HEREDOC_TAG = /\$\w*\$/y;
const SYMBOL = /<=>|->|::|\|\||<=|>=|<>|!=|==|[-+*/%=<>()[\]{},.;:?^@\u2212]/y;
const CLOSING_QUOTES: Record<string, string> = { "'": "'", '"': '"', '`': '`', '‘': '’', '“': '”' };

/** Never fails: what is not SQL becomes `invalid` tokens. Comments are left out, and the last token is `end`. */
export function tokenize(text: string): Token[] {
  return [...tokenReader(text)(0), cut(text, 'end', text.length, text.length)];
}

/** Reads tokens on demand from any offset, for SQL that is quoted inside other text. */
export function tokenReader(text: string): (from: number) => Generator<Token> {
  const lastHeredocTags = new Map([...text.matchAll(/\$\w*(?=\$)/g)].map((tag) => [`${tag[0]}$`, tag.index]));
  return function* (from) {
    let token: Token | undefined;
    for (let at = skipTrivia(text, from); at < text.length; at = skipTrivia(text, token.end)) {
      token = readHeredoc(text, at, lastHeredocTags) ?? readQuoted(text, at) ?? readBare(text, at, token);
      yield token;
    }
  };
}

function cut(source: string, kind: TokenKind, start: number, end: number, value?: string): Token {
  const text = source.slice(start, end);
  return { kind, text, value: value ?? text, start, end };
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function skipTrivia(text: string, from: number): number {
  for (let at = from; ;) {
    const trivia = matchAt(SPACE, text, at) ?? matchAt(LINE_COMMENT, text, at);
    const end = trivia === undefined ? blockCommentEnd(text, at) : at + trivia.length;
    if (end === null) return at;
    at = end;
  }
}

function blockCommentEnd(text: string, start: number): number | null {
  if (!text.startsWith('/*', start)) return null;
  let depth = 1;
  for (let at = start + 2; at < text.length; at++) {
    if (text.startsWith('/*', at)) depth++;
    else if (text.startsWith('*/', at)) depth--;
    else continue;
    at++;
    if (depth === 0) return at + 1;
  }
  return null;
}

// `lastTags` spares a search to the end of the text for each tag that is never closed.
function readHeredoc(text: string, start: number, lastTags: ReadonlyMap<string, number>): Token | null {
  const tag = matchAt(HEREDOC_TAG, text, start);
  if (tag === undefined || (lastTags.get(tag) ?? 0) < start + tag.length) return null;
  const close = text.indexOf(tag, start + tag.length);
  return cut(text, 'string', start, close + tag.length, text.slice(start + tag.length, close));
}

function readQuoted(text: string, start: number): Token | null {
  const open = text.charAt(start);
  const close = CLOSING_QUOTES[open];
  if (close === undefined) return null;
  const kind = open === "'" || open === '‘' ? 'string' : 'quoted';
  // Typographic quotes have no escapes.
  const escapes = open === close;
  for (let at = start + 1; at < text.length; at++) {
    if (escapes && (text[at] === '\\' || (text[at] === close && text[at + 1] === close))) at++;
    else if (text[at] === close) {
      const body = text.slice(start + 1, at);
      const value = escapes ? unescapeQuoted(body, close) : body;
      if (kind === 'quoted' && value === '') return cut(text, 'invalid', start, at + 1, 'A name cannot be empty');
      return cut(text, kind, start, at + 1, value);
    }
  }
  return cut(text, 'invalid', start, text.length, `This ${kind === 'string' ? 'string' : 'name'} has no closing quote`);
}

function readBare(text: string, start: number, previous: Token | undefined): Token {
  if (text.startsWith('/*', start)) return cut(text, 'invalid', start, text.length, 'This comment is never closed');

  const bytes = matchAt(BYTE_STRING, text, start);
  if (bytes !== undefined) {
    const value = decodeDigits(bytes.slice(2, -1), /^x/i.test(bytes) ? 16 : 2);
    return cut(text, 'string', start, start + bytes.length, value);
  }

  const word = matchAt(WORD, text, start) ?? '';
  const number = readNumber(text, start, previous);
  // A name may start with digits, as in `5xx_count`.
  if (number !== undefined && number.length >= word.length) return cut(text, 'number', start, start + number.length);
  if (word !== '') return cut(text, 'word', start, start + word.length, word.toUpperCase());

  const symbol = matchAt(SYMBOL, text, start);
  if (symbol !== undefined) return cut(text, 'symbol', start, start + symbol.length, symbol.replace('\u2212', '-'));
  const char = String.fromCodePoint(text.codePointAt(start) ?? 0);
  return cut(text, 'invalid', start, start + char.length, `Unexpected character ${JSON.stringify(char)}`);
}

// In `t.1.2` the dots are element access, not decimal points.
function readNumber(text: string, start: number, previous: Token | undefined): string | undefined {
  if (previous?.text === '.') return matchAt(INDEX, text, start);
  const followsOperand =
    previous !== undefined &&
    (previous.kind === 'symbol' ? ')]'.includes(previous.text) : previous.kind !== 'word' || previous.end === start);
  return text[start] === '.' && followsOperand ? undefined : matchAt(NUMBER, text, start);
}
