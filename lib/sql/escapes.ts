const CONTROL_ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '0': '\0',
  N: '',
};

const RAW_BYTE_BASE = 0xdc00;
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** The value of the text between two `mark` quotes. */
export function unescapeQuoted(body: string, mark: string): string {
  return body.replace(/((?:\\x[\da-fA-F]{2})+)|\\([^])|''|""|``/g, (match, hex?: string, char?: string) => {
    if (hex !== undefined) return decodeDigits(hex.replaceAll('\\x', ''), 16);
    if (char === undefined) return match.startsWith(mark) ? mark : match;
    // An unknown escape keeps its backslash, so that LIKE patterns and regular expressions survive.
    return CONTROL_ESCAPES[char] ?? (char < ' ' || '\\\'"`/='.includes(char) ? char : match);
  });
}

/** Bytes written in hexadecimal or binary. Those that are not UTF-8 become lone surrogates, so none is lost. */
export function decodeDigits(digits: string, radix: 2 | 16): string {
  const width = radix === 16 ? 2 : 8;
  const padded = digits.padStart(Math.ceil(digits.length / width) * width, '0');
  const bytes = Uint8Array.from({ length: padded.length / width }, (_, i) =>
    parseInt(padded.slice(i * width, (i + 1) * width), radix),
  );
  let text = '';
  for (let i = 0; i < bytes.length;) {
    const lead = bytes[i] ?? 0;
    const length = Math.max(1, Math.clz32(~(lead << 24)));
    const char = utf8.decode(bytes.subarray(i, i + length));
    const valid = !char.includes('\ufffd') || (lead === 0xef && bytes[i + 1] === 0xbf && bytes[i + 2] === 0xbd);
    text += valid ? char : String.fromCharCode(RAW_BYTE_BASE + lead);
    i += valid ? length : 1;
  }
  return text;
}

/** Writes the bytes that `decodeDigits` could not decode back as `\xNN`. */
export function escapeRawBytes(quoted: string): string {
  return quoted.replace(/[\udc80-\udcff]/gu, (char) => `\\x${(char.charCodeAt(0) - RAW_BYTE_BASE).toString(16)}`);
}
