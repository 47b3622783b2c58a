import type { AggregateName } from '@/lib/sql/aggregates';
import type { DataType } from '@/lib/sql/ast';
import { printType } from '@/lib/sql/print';
import { isNullable, typeFamily, unwrapType } from '@/lib/sql/types';
import { originOf } from '../flow/flow';
import { combinationOf, describeMeasure, isExtreme, nameOf, storageAdvice } from '../flow/measures';
import { declaredOutputs, targetName, type StoredOutput } from '../flow/stored';
import { functionOf, isNumber } from '../flow/tables';
import type { Remark, Rule } from '../rule';
import type { Subject } from '../subject';

type Fault = Pick<Remark, 'severity' | 'message' | 'fix'>;

const FAILS = 'ClickHouse cannot convert one to the other, so the view cannot be created, or fails whenever it runs.';

export const stateMismatchRule: Rule = {
  code: 'state-mismatch',
  check(subject) {
    return declaredOutputs(subject).flatMap((output) => {
      const { type, name, span } = output;
      const fault = type && (unconvertible(subject, output, type) ?? wronglyCombined(subject, output, type));
      return fault ? { ...fault, span, about: name } : [];
    });
  },
};

function unconvertible(subject: Subject, output: StoredOutput, type: DataType): Fault | null {
  const { name, value, measure, flow } = output;
  const column = value.kind === 'identifier' ? originOf(flow, value).column?.type : null;
  const call = measure?.call === value ? measure.call : null;
  const copied = column?.name === 'AggregateFunction' ? functionOf(column) : null;
  const given = call && measure?.combination === 'state' ? nameOf(call) : copied;
  const wanted = type.name === 'AggregateFunction' ? functionOf(type) : null;
  const fault = (what: string, fix: string): Fault => {
    const message = `The view gives "${name}" ${what}, but in ${targetName(subject)} it is ${printType(type)}. ${FAILS}`;
    return { severity: 'error', message, fix };
  };

  if (wanted === null) {
    const fix = `Drop -State for a finished value, or declare "${name}" as AggregateFunction(${given?.base}, ...).`;
    return given && isNumber(type) ? fault(`a state of ${given.base}`, fix) : null;
  }
  const select = `Select ${[wanted.base, ...wanted.combinators].join('')}State(...)`;
  if (given === null) {
    // Text is read as a serialized state, and a maximum or a pick may be of states.
    const isFinished = call ? ['sum', 'final'].includes(measure?.combination ?? '') : column && isNumber(column);
    return isFinished ? fault('a finished value', `${select} instead.`) : null;
  }
  if (stateKind(given) !== stateKind(wanted))
    return fault(`a state of ${given.base}`, `${select}, or change the column's function.`);

  const [argument] = call && given.combinators.length === 1 && given.base !== 'count' ? call.args : [];
  const actual = argument?.kind === 'identifier' ? originOf(flow, argument).column?.type : null;
  const expected = wanted.combinators.length === 0 ? type.args?.find((each) => each.kind === 'type') : undefined;
  if (!actual || !expected || !differ(actual, expected)) return null;
  return fault(
    `a state over ${printType(actual)}`,
    `Cast the argument to ${printType(expected)}, or change the column's type.`,
  );
}

/** Functions with the same kind share a state: -If and -Array only choose what goes in, and quantiles what comes out. */
function stateKind({ base, combinators }: AggregateName): string {
  const stem = base.replace(/^quantiles/, 'quantile').replace(/MappedArrays$|(?<=Bitmap)(And|Or|Xor)$/, '');
  const isMerged = combinators.includes('Merge');
  return isMerged || !combinators.includes('ForEach') ? stem : `${stem}ForEach`;
}

/** Only where both are spelt as the server does, for a file may use synonyms. */
function differ(a: DataType, b: DataType): boolean {
  const arePlain = [a, b].every((type) => ['integer', 'float', 'string', 'uuid', 'date'].includes(typeFamily(type)));
  return arePlain && (unwrapType(a).name !== unwrapType(b).name || isNullable(a) !== isNullable(b));
}

/** What is summed but should not be has a rule of its own. */
function wronglyCombined(subject: Subject, { name, fold, measure }: StoredOutput, type: DataType): Fault | null {
  const simple = fold === 'simple' && subject.view.kind === 'incremental' ? functionOf(type) : null;
  if (simple === null || measure === null) return null;
  const [merges, needs] = [combinationOf(simple), measure.combination];

  const opposed = isExtreme(merges) && isExtreme(needs) && merges !== needs;
  if (merges === 'sum' || !(opposed || needs === 'sum' || needs === 'final')) return null;
  // With maps, either function is mostly a way to keep every key.
  const keepsKeys = opposed && simple.combinators.includes('Map');
  return {
    severity: keepsKeys ? 'info' : needs === 'final' || opposed ? 'warning' : 'error',
    message: `The view computes "${name}" with ${describeMeasure(measure)} for each insert, but merges of ${targetName(subject)} combine those with ${[simple.base, ...simple.combinators].join('')}. The result depends on how the rows were split into inserts.`,
    fix: storageAdvice(name, measure),
  };
}
