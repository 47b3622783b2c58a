import type { Call, Expression, Node, Query, Span } from './ast';
import { callAt } from './build';
import { setOperand } from './expressions';
import { canonicalName, functionArgument } from './function-names';
import { HIDDEN, lacksSecret } from './mask';
import { parseExpression, parseStatement } from './parse';
import { describeSqlError, positionAt, type SqlError } from './result';
import { lookupKind, namedTable } from './table-functions';
import { tokenize, tokenReader } from './tokenize';
import { isQuery, walk } from './walk';

export type DiagnosticCode =
  | 'syntax'
  | 'not-a-select'
  | 'output-clause'
  | 'settings'
  | 'parameter'
  | 'hidden-secret'
  | 'system-table'
  | 'table-function'
  | 'function'
  | 'subquery'
  | 'table-access'
  | 'alias'
  | 'asterisk';

export interface Diagnostic {
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly span: Span;
  readonly line: number;
  readonly column: number;
}

export type Validated<T> =
  { readonly ok: true; readonly value: T } | { readonly ok: false; readonly diagnostics: Diagnostic[] };

type Problem = Pick<Diagnostic, 'code' | 'message' | 'span'>;

// merge() and dictionary() are left out because their arguments can be computed, so what they read cannot be checked.
const TABLE_FUNCTIONS = ['numbers', 'zeros', 'values', 'generateSeries', 'generate_series', 'view'];

const VALUE_LISTS = /^(tuple|array([A-Z]\w*)?|range|_?CAST|to[A-Z]\w*|today|yesterday|splitBy\w+|lower|upper|concat)$/;

const FORBIDDEN_FUNCTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(file|catboostEvaluate|modelEvaluate)$/i, 'reads files on the server'],
  [/^sleep(EachRow)?$/i, 'holds up the server'],
  [/^(ai(Classify|Embed|Extract|Generate|Translate)|hasColumnInTable)$/i, 'can contact another server'],
  [/^(generateSerialID|logTrace|timeSeriesStoreTags)$/i, 'writes on the server'],
  [
    /^(getClientHTTPHeader|getMacro|get(Server|MergeTree)?Setting(OrDefault)?|getServerPort|showCertificate|filesystem\w+|addressTo\w+|demangle)$/i,
    "reveals the server's configuration",
  ],
  [/^__/, 'is internal to the server'],
];

/** One expression over the columns of a row or a group, such as a dimension, a measure or a filter. */
export function validateExpression(text: string): Validated<Expression> {
  const parsed = parseExpression(text);
  if (!parsed.ok) return rejected(text, [syntaxProblem(text, parsed.error)]);
  const problems = hiddenSecrets(text);
  const countedRows = new Set<Node | undefined>();
  walk(parsed.value, (node) => {
    if (node.kind === 'call' && /^count(If)?$/.test(canonicalName(node.name)) && !node.distinct)
      countedRows.add(node.args[0]);
    const problem =
      node.kind === 'asterisk' && countedRows.has(node) ? null : (expressionProblem(node) ?? commonProblem(node));
    if (problem) problems.push(problem);
    return isQuery(node) ? 'skip' : undefined;
  });
  return problems.length > 0 ? rejected(text, problems) : parsed;
}

/** One SELECT that reads only ordinary tables. Send what `selectSql` prints from the result, never the text. */
export function validateSelect(text: string): Validated<Query> {
  const [first] = tokenize(text);
  if (first?.kind === 'word' && !['SELECT', 'WITH', 'FROM'].includes(first.value)) {
    return rejected(text, [
      { code: 'not-a-select', message: 'Write one query that starts with SELECT or WITH', span: first },
    ]);
  }
  const parsed = parseStatement(text);
  if (!parsed.ok) return rejected(text, [syntaxProblem(text, parsed.error)]);
  if (parsed.value.kind !== 'selectStatement') throw new Error('Only CREATE starts another kind of statement');
  const { query, outfile, format, settings, span } = parsed.value;
  const problems = hiddenSecrets(text);
  for (const root of [query, ...settings]) {
    walk(root, (node) => {
      const problem = commonProblem(node) ?? tableProblem(node);
      if (problem) problems.push(problem);
    });
  }
  if (outfile !== null || format !== null) {
    const message = `Remove ${outfile === null ? 'FORMAT' : 'INTO OUTFILE'}: Viewkeeper decides where the rows go`;
    const clause = tokenize(text).find(({ start, kind }) => start >= query.span.end && kind === 'word');
    problems.push({ code: 'output-clause', message, span: { start: clause?.start ?? span.start, end: span.end } });
  }
  return problems.length > 0 ? rejected(text, problems) : { ok: true, value: query };
}

export function describeDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map(describeSqlError).join('; ');
}

const MAX_DIAGNOSTICS = 20;

function rejected(text: string, problems: readonly Problem[]): Validated<never> {
  const diagnostics = problems.slice(0, MAX_DIAGNOSTICS).map(({ code, message, span: { start, end } }) => ({
    code,
    message,
    span: { start, end },
    ...positionAt(text, start),
  }));
  return { ok: false, diagnostics };
}

function syntaxProblem(text: string, { message, offset }: SqlError): Problem {
  const [token] = tokenReader(text)(offset);
  return { code: 'syntax', message, span: { start: offset, end: token?.end ?? offset } };
}

/** SQL that was copied from a masked definition would run, and give other rows. */
function hiddenSecrets(text: string): Problem[] {
  if (!lacksSecret(text)) return [];
  const message = `Write the original text in place of ${HIDDEN}: it was taken for a secret and left out`;
  return tokenize(text)
    .filter(({ kind, value }) => kind === 'string' && value.includes(HIDDEN))
    .map((span) => ({ code: 'hidden-secret', message, span }));
}

function commonProblem(node: Node): Problem | null {
  const { span } = node;
  const set = setOperand(node);
  // Nothing in the text tells a function from a table function, so only calls known to give values pass.
  if (set?.kind === 'call' && !VALUE_LISTS.test(set.name)) {
    const message = `${set.name}() after IN could read a table: list the values, or write has(array, value)`;
    return { code: 'table-access', message, span: set.span };
  }
  switch (node.kind) {
    case 'parameter':
      return { code: 'parameter', message: `Write a value in place of the query parameter {${node.name}}`, span };
    case 'setting':
      return {
        code: 'settings',
        message: `Remove SETTINGS ${node.name}: set it in the profile of the connection's user`,
        span,
      };
    case 'call':
      return functionProblem(node.name, span) ?? lookupProblem(node) ?? namedFunctionProblem(functionArgument(node));
    case 'transformer':
      return node.operator === 'APPLY' ? namedFunctionProblem(node.items[0]) : null;
    default:
      return null;
  }
}

function functionProblem(name: string, span: Span): Problem | null {
  const reason = FORBIDDEN_FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1];
  return reason ? { code: 'function', message: `Remove ${name}(): it ${reason}`, span } : null;
}

/** A function can be given by name, as in `arrayMap(f, xs)` and `* APPLY f`, and then its arguments cannot be checked. */
function namedFunctionProblem(name: Expression | undefined): Problem | null {
  if (name?.kind !== 'identifier') return null;
  const call = callAt(name.span, name.parts.join('.'), []);
  return functionProblem(call.name, call.span) ?? lookupProblem(call);
}

function lookupProblem(call: Call): Problem | null {
  const kind = lookupKind(call);
  const [source] = call.args;
  const span = source?.span ?? call.span;
  if (kind === null) return null;
  // A name could be an alias of any other string.
  if (source?.kind !== 'string') {
    const message = `Name the ${kind === 'joinGet' ? 'table' : kind} in quotes, as in ${call.name}('database.name', ...)`;
    return { code: 'table-access', message, span };
  }
  return systemProblem(namedTable(source, '')?.database, span);
}

function systemProblem(database: string | null | undefined, span: Span): Problem | null {
  if (!database || !['system', 'cnch_system', 'information_schema'].includes(database.toLowerCase())) return null;
  return {
    code: 'system-table',
    message: `The ${database} database cannot be read here: use a table of your own`,
    span,
  };
}

function expressionProblem(node: Node): Problem | null {
  const { span } = node;
  if (isQuery(node)) {
    return { code: 'subquery', message: 'An expression cannot have a subquery: join the table in the dataset', span };
  }
  if (node.kind === 'alias')
    return { code: 'alias', message: `Remove "AS ${node.name}": the field has a name of its own`, span };
  if (node.kind === 'asterisk' || node.kind === 'columns')
    return { code: 'asterisk', message: 'Name the columns one by one', span };
  if (node.kind === 'call' && lookupKind(node) === 'joinGet') {
    return { code: 'table-access', message: `${node.name}() reads another table: join it in the dataset`, span };
  }
  const set = setOperand(node);
  if (set?.kind !== 'identifier') return null;
  const message = 'A name after IN can read a table: list the values, or write has(array, value) for an array column';
  return { code: 'table-access', message, span: set.span };
}

function tableProblem(node: Node): Problem | null {
  if (node.kind === 'table') return systemProblem(node.database, node.nameSpan);
  if (node.kind === 'tableFunction') {
    if (TABLE_FUNCTIONS.some((name) => name.toLowerCase() === node.name.toLowerCase())) return null;
    const message = `The table function ${node.name}() is not allowed: read a table, or use one of ${TABLE_FUNCTIONS.join(', ')}`;
    return { code: 'table-function', message, span: node.span };
  }
  // Through an alias, any two-part name can end up after IN.
  const name = setOperand(node) ?? (node.kind === 'alias' ? node.expression : null);
  return name?.kind === 'identifier' && name.parts.length === 2 ? systemProblem(name.parts[0], name.span) : null;
}
