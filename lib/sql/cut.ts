import { display, param, trustedSql, type Sql } from './template';

/** A statement with holes as plain data: the texts between the places where `write` put its argument. */
export function cutAt(write: (hole: Sql) => Sql): string[] {
  const hole = param(null);
  const pieces: Sql['parts'][number][][] = [[]];
  for (const part of write(hole).parts) {
    if (part === hole.parts[0]) pieces.push([]);
    else pieces.at(-1)?.push(part);
  }
  return pieces.map((parts) => display({ parts }));
}

/** `pieces` must have come from `cutAt`. */
export function fillCuts(pieces: readonly string[], filling: Sql): Sql {
  return { parts: pieces.flatMap((piece, i) => [...(i === 0 ? [] : filling.parts), ...trustedSql(piece).parts]) };
}
