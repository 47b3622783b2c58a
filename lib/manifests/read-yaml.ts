import {
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  Scalar,
  visit,
  type Document,
  type ErrorCode,
} from 'yaml';
import type { Path } from './schema';

export interface YamlProblem {
  line: number;
  message: string;
}

export interface YamlDocument {
  /** Of one with problems, only what names it, so that others may still refer to it. */
  value: unknown;
  problems: YamlProblem[];
  /** The line of a field, or of the nearest one around it. `inner` counts lines within the field's text. */
  lineOf: (path: Path, inner?: number | null) => number;
}

const MAX_ALIASES = 1000;

const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab, which YAML does not allow. Use spaces.',
  DUPLICATE_KEY: 'This key is given twice. Keep one, or put a line of --- before a new document.',
  BLOCK_AS_IMPLICIT_KEY: 'This is not valid YAML. Check the indentation, and put text that holds ": " in quotes.',
};

/** Without the empty documents. */
export function readYaml(source: string): YamlDocument[] {
  // Files that were joined with `cat` have a BOM each.
  const text = source.replace(/\r\n?/g, '\n').replaceAll('\n\ufeff', '\n');
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => Math.max(1, lineCounter.linePos(offset).line);
  const options = { lineCounter, schema: 'core', resolveKnownTags: false, stringKeys: true, prettyErrors: false };
  return parseAllDocuments(text, options)
    .filter(({ contents, errors }) => errors.length > 0 || !(isScalar(contents) && contents.value === null))
    .map((document) => {
      const faults = [...document.errors, ...document.warnings];
      // After a fault of syntax the parser is lost, and what else it says of the document misleads.
      const lost = faults.findIndex(({ code }) => code !== 'DUPLICATE_KEY' && code !== 'TAB_AS_INDENT');
      const problems = (lost < 0 ? faults : faults.slice(0, Math.max(1, lost))).map(({ code, message, pos }) => ({
        line: lineAt(pos[0]),
        message:
          pastingFault(text, pos[0]) ??
          ADVICE[code] ??
          `This is not valid YAML: ${message}. Check the indentation, and put text with special characters in quotes.`,
      }));
      if (problems.length === 0) problems.push(...aliasProblems(document, lineAt));
      const lineOf: YamlDocument['lineOf'] = (path, inner) => locate(document, path, inner ?? null, lineAt);
      return { value: problems.length > 0 ? identityOf(document) : valueOf(document), problems, lineOf };
    });
}

/** What text that was copied from a page or a chat brings with it, and no editor shows as wrong. */
function pastingFault(text: string, offset: number): string | undefined {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 1);
  if (line.startsWith('```')) return 'This line is a Markdown fence. Remove it, and the one that closes it.';
  if (/^ *(-|[^:]*:)?\u00a0/.test(line)) return 'This line has a no-break space. Type an ordinary space in its place.';
  return undefined;
}

function aliasProblems(document: Document, lineAt: (offset?: number) => number): YamlProblem[] {
  const problems: YamlProblem[] = [];
  const anchors = new Map<string | undefined, unknown>();
  let last: number | undefined;
  visit(document, {
    Value: (_, node) => void anchors.set(node.anchor, node),
    Alias(_, { source, range }, around) {
      const target = anchors.get(source);
      last = range?.[0];
      const cause = !target
        ? 'has no anchor before it in this document'
        : around.some((node) => node === target)
          ? 'is inside its own anchor'
          : null;
      if (cause)
        problems.push({
          line: lineAt(last),
          message: `The alias *${source} ${cause}. If it is text, put it in quotes.`,
        });
    },
  });
  if (last === undefined || problems.length > 0) return problems;
  try {
    valueOf(document);
    return [];
  } catch (error) {
    if (!(error instanceof ReferenceError)) throw error;
    return [
      { line: lineAt(last), message: `The aliases expand to more than ${MAX_ALIASES} copies. Write the values out.` },
    ];
  }
}

function identityOf({ contents }: Document): unknown {
  const fields = ['kind', 'name', 'connection'].map((key): [string, unknown] => [
    key,
    isMap(contents) && contents.get(key),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => typeof value === 'string'));
}

/** A filter's value that a double would alter, such as 007 or a 64-bit id, stays the text that was written. */
function valueOf(document: Document): unknown {
  visit(document, {
    Scalar(_, scalar, around) {
      if (typeof scalar.value !== 'number' || String(scalar.value) === scalar.source) return;
      const field = around.at(-2);
      const isFilterValue = isSeq(around.at(-1)) && isPair(field) && String(field.key) === 'values';
      if (isFilterValue || !Number.isFinite(scalar.value)) scalar.value = scalar.source;
    },
  });
  return document.toJS({ maxAliasCount: MAX_ALIASES });
}

function locate({ contents }: Document, path: Path, inner: number | null, lineAt: (offset?: number) => number): number {
  let node: unknown = contents;
  let start = contents?.range?.[0];
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    const found = pair ? pair.key : isSeq(node) ? node.items[Number(step)] : undefined;
    if (!isNode(found)) return lineAt(start);
    start = found.range?.[0];
    node = pair ? pair.value : found;
  }
  const isBlock = isScalar(node) && node.type === Scalar.BLOCK_LITERAL;
  return isBlock && inner !== null ? lineAt((node as Scalar).range?.[0]) + inner : lineAt(start);
}
