import type { Span } from './ast';
import { stringsOfNamedConstants } from './named-constants';
import { tokenize, tokenReader, type Token } from './tokenize';

// The server's own marker.
export const HIDDEN = '[HIDDEN]';

/** The positions, counted from 0, of the arguments that can hold a secret. Optional arguments shift them. */
interface SecretArguments {
  readonly from: number;
  readonly to?: number;
  /** Credentials are optional, and end where the format is named. */
  readonly untilFormat?: boolean;
}

const SECRET_ARGUMENTS: readonly (readonly [RegExp, SecretArguments])[] = [
  [/^(s3|azureBlobStorage|(iceberg|deltaLake|hudi|paimon)(S3|Azure)?)Cluster$/i, { from: 2, untilFormat: true }],
  [/^(s3|s3Queue|gcs|cosn|oss|(iceberg|deltaLake|hudi|paimon)(S3|Azure)?)$/i, { from: 1, untilFormat: true }],
  [/^azure(BlobStorage|Queue)$/i, { from: 3, untilFormat: true }],
  [/^((materialized)?(mysql|postgresql)|mongodb|remote(Secure)?)$/i, { from: 3, to: 4 }],
  [/^(redis|arrowFlight|ytsaurus|dataLakeCatalog)$/i, { from: 2 }],
  [/^externalDistributed$/i, { from: 5 }],
  [/^(encrypt|decrypt|tryDecrypt|aes_(en|de)crypt_mysql|hmac)$/i, { from: 1 }],
  [/^headers?$/i, { from: 0 }],
];

const FORMAT =
  /^(auto|NOSIGN|Native|ORC|Values|One|Npy|MsgPack|LineAsString|RawBLOB|(CSV|TSV|TabSeparated|CustomSeparated|JSON|Parquet|Avro|Arrow|RowBinary|Protobuf)[A-Za-z]*)$/;

// A bare `token` or `key` is left out: `WHERE token = 'ETH'` is part of what a view means.
const SECRET_NAME =
  /(password|passwd|pwd|passphrase|secret|credentials?|connection_string|auth_header|key_(hex|base64)|(access|account|secret|private|api)_?key(_id)?|(session|access|auth|oauth|bearer|api|sas|refresh|nats)_token)$/i;

const URL_PASSWORD = /(:\/\/[^\s:/'"]*:)[^\s/'"]*@/g;
const URL_TOKEN = /(https?:\/\/)[^\s:/?#'"@]+@/gi;
const URL_PARAMETER = /([?&][\w-]{0,40}(?:token|signature|sig|key|password|secret|credential)=)[^\s&'"\\]+/gi;
const CONNECTION_STRING_PART = /\b((?:password|pwd|AccountKey|SharedAccessSignature)=)(?:\{[^{}']*\}|[^\s;&'"`\\$]+)/gi;
const JSON_MEMBER = /((?:password|secret)\\?"\s*:\s*\\?")[^"'`\\]+/gi;
const BEARER_TOKEN = /\b(Bearer )[\w.~+/=-]{16,}/g;

/**
 * Hides passwords, keys and tokens. The text may be a definition, which still parses afterwards,
 * or an error message that quotes some SQL and cuts it short.
 */
export function maskSecrets(text: string): string {
  let masked = '';
  let at = 0;
  for (const { start, end } of secretSpans(text)) {
    if (start >= at) masked += `${text.slice(at, start)}'${HIDDEN}'`;
    at = Math.max(at, end);
  }
  return (masked + text.slice(at))
    .replace(URL_PASSWORD, `$1${HIDDEN}@`)
    .replace(URL_TOKEN, `$1${HIDDEN}@`)
    .replace(URL_PARAMETER, `$1${HIDDEN}`)
    .replace(CONNECTION_STRING_PART, `$1${HIDDEN}`)
    .replace(JSON_MEMBER, `$1${HIDDEN}`)
    .replace(BEARER_TOKEN, `$1${HIDDEN}`);
}

/** Whether the marker stands where a secret would, and is not just a string that somebody wrote. */
export function lacksSecret(text: string): boolean {
  return text.includes(HIDDEN) && maskSecrets(text.replaceAll(HIDDEN, 'x'.repeat(16))).includes(HIDDEN);
}

/** Replaces every string and number with `?` and drops comments, since any of them can hold personal data. */
export function maskLiterals(query: string): string {
  const text = maskSecrets(query);
  return tokenize(text)
    .map((token, i, tokens) => {
      const previous = tokens[i - 1];
      const gap = text.slice(previous?.end ?? 0, token.start);
      const isElementIndex = previous?.text === '.';
      const hidden = token.kind === 'number' ? !isElementIndex : isText(token) && token.kind !== 'quoted';
      return (gap.trim() === '' ? gap : ' ') + (hidden ? '?' : token.text);
    })
    .join('')
    .trim();
}

/** Quoted text, whether or not its quote is closed. */
function isText({ kind, text }: Token): boolean {
  return kind === 'string' || /^(['"`‘“]|\/\*|\$\w*\$)/.test(text);
}

function secretArgumentsOf(name: string): SecretArguments | null {
  return SECRET_ARGUMENTS.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}

// Prose has apostrophes, so the text cannot be tokenized from its start: reading begins at each word of interest.
function secretSpans(text: string): Span[] {
  const tokensFrom = tokenReader(text);
  const found: Found = { spans: [], takesSecret: false };
  const { spans } = found;
  const words = /\b(\w+)\b(?:(\s*\()|(\s*=\s*|\s+)(?=\\?['"$]))?/g;
  let identified = false;
  for (let match = words.exec(text); match; match = words.exec(text)) {
    const [, word = '', opensCall, precedesText] = match;
    identified ||= word.toUpperCase() === 'IDENTIFIED';
    if (opensCall && secretArgumentsOf(word)) {
      words.lastIndex = readCall(tokensFrom(match.index), found) ?? text.length;
    } else if (precedesText && (SECRET_NAME.test(word) || (identified && word.toUpperCase() === 'BY'))) {
      const start = words.lastIndex;
      const [value] = tokensFrom(text[start] === '\\' ? start + 1 : start);
      if (value && isText(value)) spans.push({ start, end: (words.lastIndex = value.end) });
    }
  }
  if (!found.takesSecret) return spans;
  // A key may reach the call under a name. Which one cannot be told, since the server hides the argument and not the key.
  const sqlStart = /^\s*(CREATE|ALTER|INSERT|WITH|SELECT)\b/i.test(text) ? 0 : text.search(/\b(WITH|SELECT)\b/);
  const named = stringsOfNamedConstants([...tokensFrom(Math.max(0, sqlStart))], (name) => !!secretArgumentsOf(name));
  return [...spans, ...named].sort((a, b) => a.start - b.start);
}

interface Found {
  readonly spans: Span[];
  /** Some call has an argument in the place of a secret. */
  takesSecret: boolean;
}

interface OpenCall {
  secrets: SecretArguments | null;
  position: number;
  /** The current argument is `name = value`, so its position says nothing. */
  named: boolean;
  readonly insideSecret: boolean;
}

function atSecret({ secrets, position, named, insideSecret }: OpenCall): boolean {
  return (
    insideSecret || (secrets !== null && !named && position >= secrets.from && position <= (secrets.to ?? Infinity))
  );
}

/** Adds the secrets of one call, nested calls included. Gives its end, or null when it is never closed. */
function readCall(tokens: Iterable<Token>, found: Found): number | null {
  const open: OpenCall[] = [];
  let word = '';
  // After a stray character, such as the backslash of SQL quoted inside a string, positions cannot be trusted.
  let garbled = false;
  for (const token of tokens) {
    const call = open.at(-1);
    if (token.text === '(' || token.text === '[') {
      const insideSecret = call !== undefined && atSecret(call);
      open.push({ secrets: secretArgumentsOf(word), position: 0, named: false, insideSecret });
    } else if (token.text === ')' || token.text === ']') {
      open.pop();
      if (open.length === 0) return token.end;
    } else if (call && token.text === ',') {
      call.position++;
      call.named = false;
    } else if (call && token.text === '=') {
      // Any header may be a credential, whatever its name.
      call.named = word !== '' && !SECRET_NAME.test(word) && call.secrets?.from !== 0;
      continue;
    } else if (call && isText(token)) {
      if (call.secrets?.untilFormat && atSecret(call) && FORMAT.test(token.value)) call.secrets = null;
      if (garbled || atSecret(call) || SECRET_NAME.test(word)) found.spans.push(token);
    } else if (token.kind === 'invalid') garbled = true;
    const isValue = isText(token) || (token.kind === 'word' && !FORMAT.test(token.text));
    found.takesSecret ||= isValue && call !== undefined && atSecret(call);
    word = token.kind === 'word' ? token.text : '';
  }
  return null;
}
