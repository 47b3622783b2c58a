type Row = Readonly<Record<string, unknown>>;

/** ClickHouse and the API send a wide integer as text, so values are compared as text. */
function lines(rows: readonly Row[]): string[] {
  const line = (row: Row): string =>
    JSON.stringify(
      Object.keys(row)
        .sort()
        .map((name) => [name, row[name] === null ? null : String(row[name])]),
    );
  return rows.map(line).sort();
}

/** Throws unless both have the same rows, in any order. Two empty answers show nothing, and throw too. */
export function assertSameRows(ours: readonly Row[], baseline: readonly Row[]): void {
  if (baseline.length === 0) throw new Error('The baseline has no rows to compare');
  if (ours.length !== baseline.length) {
    throw new Error(`The answers disagree: ${ours.length} rows against the baseline's ${baseline.length}`);
  }
  const expected = lines(baseline);
  for (const [index, line] of lines(ours).entries()) {
    if (line !== expected[index]) throw new Error(`The answers disagree: ${line} against ${expected[index]}`);
  }
}
