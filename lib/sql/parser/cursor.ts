import type { Span } from '../ast';
import { tokenize, type Token } from '../tokenize';

/** Keeps the parser, and every recursive pass over its trees, far inside the call stack. */
export const MAX_DEPTH = 400;

/** Failed attempts may read the text this many times over, and a short text some more. */
const MAX_REREADINGS = 4;
const SPARE_TOKENS = 2000;

/** Unwinds the parser. It never leaves parse.ts, which turns it into a result. */
export class SyntaxFailure extends Error {
  constructor(
    message: string,
    readonly offset: number,
    readonly fatal = false,
  ) {
    super(message);
  }
}

/** A position in a token list. A phrase is keywords in upper case or symbols, separated by spaces. */
export class Cursor {
  private readonly tokens: readonly Token[];
  private readonly endToken: Token;
  private readonly closers = new Map<number, number>();
  private readonly failedAttempts = new Set<number>();
  private index = 0;
  private depth = 0;
  private deepest = 0;
  private reread = 0;

  constructor(readonly text: string) {
    this.tokens = tokenize(text);
    this.endToken = { kind: 'end', text: '', value: '', start: text.length, end: text.length };
    const open: number[] = [];
    this.tokens.forEach((token, index) => {
      if (token.text === '(') open.push(index);
      if (token.text === ')') this.closers.set(open.pop() ?? -1, index);
    });
  }

  peek(ahead = 0): Token {
    return this.tokens[this.index + ahead] ?? this.endToken;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.index++;
    return token;
  }

  /** The keyword or symbol at that place, or '' for any other token. */
  key(ahead = 0): string {
    const { kind, value } = this.peek(ahead);
    return kind === 'word' || kind === 'symbol' ? value : '';
  }

  at(phrase: string, ahead = 0): boolean {
    if (!phrase.startsWith(this.key(ahead))) return false;
    return phrase.split(' ').every((key, i) => this.key(ahead + i) === key);
  }

  atName(ahead = 0): boolean {
    const { kind } = this.peek(ahead);
    return kind === 'word' || kind === 'quoted';
  }

  /** How far ahead the token is that follows the parenthesised group opening at `ahead`. */
  pastGroup(ahead = 0): number {
    return (this.closers.get(this.index + ahead) ?? this.tokens.length) + 1 - this.index;
  }

  accept(phrase: string): boolean {
    if (!this.at(phrase)) return false;
    this.index += phrase.split(' ').length;
    return true;
  }

  acceptOneOf<const Phrase extends string>(phrases: readonly Phrase[]): Phrase | null {
    return phrases.find((phrase) => this.accept(phrase)) ?? null;
  }

  /** What `parse` reads after the phrase, or null when the phrase is not there. */
  after<T>(phrase: string, parse: (cursor: Cursor) => T): T | null {
    return this.accept(phrase) ? parse(this) : null;
  }

  expect(phrase: string): void {
    if (!this.accept(phrase)) this.expected(/^\w/.test(phrase) ? phrase : `"${phrase}"`);
  }

  expectOneOf<const Phrase extends string>(phrases: readonly Phrase[]): Phrase {
    return this.acceptOneOf(phrases) ?? this.expected(phrases.join(' or '));
  }

  name(): string {
    if (!this.atName()) this.expected('a name');
    const { kind, text, value } = this.next();
    return kind === 'word' ? text : value;
  }

  string(): string {
    return this.peek().kind === 'string' ? this.next().value : this.expected('a string');
  }

  number(): string {
    return this.peek().kind === 'number' ? this.next().text : this.expected('a number');
  }

  list<T>(parse: (cursor: Cursor) => T): T[] {
    const items = [parse(this)];
    while (this.accept(',')) items.push(parse(this));
    return items;
  }

  /** Items up to and including the closing bracket. There may be none, or a trailing comma. */
  listUntil<T>(close: string, parse: (cursor: Cursor) => T): T[] {
    const items: T[] = [];
    while (!this.at(close)) {
      items.push(parse(this));
      if (!this.accept(',')) break;
    }
    this.expect(close);
    return items;
  }

  parenthesized<T>(parse: (cursor: Cursor) => T): T {
    this.expect('(');
    const value = parse(this);
    this.expect(')');
    return value;
  }

  get start(): number {
    return this.peek().start;
  }

  spanFrom(start: number): Span {
    return { start, end: Math.max(start, this.tokens[this.index - 1]?.end ?? 0) };
  }

  textFrom(start: number): string {
    return this.text.slice(start, this.spanFrom(start).end);
  }

  /** Runs `parse` one level further down the tree. */
  nested<T>(parse: () => T): T {
    const outer = this.deepest;
    this.deepest = this.depth++;
    this.deepen();
    const value = parse();
    this.depth--;
    this.deepest = Math.max(outer, this.deepest);
    return value;
  }

  /** Records that what was read at this level becomes a child: `a + b + c` grows deep without recursion. */
  deepen(): void {
    if (++this.deepest <= MAX_DEPTH) return;
    throw new SyntaxFailure(`The SQL is nested more than ${MAX_DEPTH} levels deep`, this.start, true);
  }

  /** Backtracks when `parse` fails. Failures are remembered, or nested attempts would take exponential time. */
  attempt<T>(parse: (cursor: Cursor) => T): T | null {
    const { index, depth, deepest } = this;
    if (this.failedAttempts.has(index)) return null;
    try {
      return parse(this);
    } catch (error) {
      if (!(error instanceof SyntaxFailure) || error.fatal) throw error;
      this.failedAttempts.add(index);
      this.reread += this.index - index;
      this.index = index;
      if (this.reread > MAX_REREADINGS * this.tokens.length + SPARE_TOKENS) {
        const message = 'The SQL can be read in too many ways. Put names such as `interval` and `case` in backticks';
        throw new SyntaxFailure(message, this.start, true);
      }
      this.depth = depth;
      this.deepest = deepest;
      return null;
    }
  }

  expected(what: string): never {
    const { kind, text, value } = this.peek();
    if (kind === 'invalid') this.fail(value);
    // Messages are stored and shown, and a string may be a password.
    const found = kind === 'end' ? 'the end of the text' : kind === 'string' ? 'a string' : `"${text.slice(0, 40)}"`;
    this.fail(`Expected ${what}, but found ${found}`);
  }

  fail(message: string, offset = this.start): never {
    throw new SyntaxFailure(message, offset);
  }
}
