import type { ReactNode } from 'react';
import { splitRemedy } from './remedy-text';
import { SqlBlock } from './sql-block';

/** Advice from the server, with each statement in it set apart to be copied. */
export function Remedy({ text }: { text: string }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5 wrap-anywhere">
      {splitRemedy(text).map((piece, index) =>
        piece.isStatement ? (
          <SqlBlock key={index} sql={piece.text} label="statement" />
        ) : (
          <p key={index}>{piece.text}</p>
        ),
      )}
    </div>
  );
}
