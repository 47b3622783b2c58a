interface RemedyPiece {
  text: string;
  isStatement: boolean;
}

/** The server starts a statement on a line of its own, after a colon or after "run", and ends the line with it. */
const STATEMENT = /(?<=^|: |\brun )((?:GRANT|SYSTEM|ALTER|CREATE|ATTACH|KILL) .+)$/m;

export function splitRemedy(remedy: string): RemedyPiece[] {
  const pieces: RemedyPiece[] = [];
  remedy.split(STATEMENT).forEach((part, index) => {
    const [text, isStatement, last] = [part.trim(), index % 2 === 1, pieces.at(-1)];
    if (text === '') return;
    if (isStatement && last?.isStatement) last.text = `${last.text.replace(/;$/, '')};\n${text}`;
    else pieces.push({ text, isStatement });
  });
  return pieces;
}
