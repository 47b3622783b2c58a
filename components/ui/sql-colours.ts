interface SqlPiece {
  kind: 'plain' | 'comment' | 'string' | 'number' | 'keyword' | 'call';
  text: string;
}

export const SQL_COLOURS: Record<SqlPiece['kind'], string | undefined> = {
  plain: undefined,
  comment: 'text-muted italic',
  string: 'text-good',
  number: 'text-warn',
  keyword: 'text-violet',
  call: 'text-info',
};

const KEYWORDS = new Set(
  `ADD AFTER ALL ALTER AND ANY APPEND ARRAY AS ASC ASOF BETWEEN BY CASE CREATE CROSS DATABASE DEFINER DELETE DEPENDS DESC
  DISTINCT DROP ELSE END ENGINE EVERY EXISTS FINAL FROM FULL GRANT GROUP HAVING IF IN INNER INSERT INTERVAL INTO IS JOIN
  LEFT LIKE LIMIT MATERIALIZED NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION PREWHERE REFRESH REPLACE RIGHT SECURITY SELECT
  SETTINGS SHOW SQL START SYSTEM TABLE THEN TO TTL UNION UPDATE USING VIEW WAIT WHEN WHERE WITH`.split(/\s+/),
);

const PIECE =
  /(--.*|\/\*[^]*?\*\/)|('(?:\\[^]|[^'\\])*')|`(?:\\[^]|[^`\\])*`|"(?:\\[^]|[^"\\])*"|(\d+(?:\.\d+)?\b)|([\p{L}\p{N}_]+)|\s+|[^]/gu;

/** Only for colouring: the pieces always add up to the text, whatever it is. */
export function colourSql(sql: string): SqlPiece[] {
  const pieces: SqlPiece[] = [];
  for (const match of sql.matchAll(PIECE)) {
    const [text, comment, string, number, word] = match;
    let kind: SqlPiece['kind'] = 'plain';
    if (comment) kind = 'comment';
    else if (string) kind = 'string';
    else if (number) kind = 'number';
    else if (word && KEYWORDS.has(word)) kind = 'keyword';
    else if (word && sql[match.index + word.length] === '(') kind = 'call';

    const last = pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else pieces.push({ kind, text });
  }
  return pieces;
}
