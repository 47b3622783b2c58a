import type { Expression, Node } from './ast';
import { canonicalName, wordsOf } from './function-names';
import { someOwnNode } from './walk';

const AGGREGATES = new Set(
  wordsOf(`
  MVTEncode aggThrow analysisOfVariance any anyHeavy anyLast anyLast_respect_nulls any_respect_nulls approx_top_k
  approx_top_sum argAndMax argAndMin argMax argMin avg avgWeighted boundingRatio categoricalInformationValue
  contingency corr corrMatrix corrStable count covarPop covarPopMatrix covarPopStable covarSamp covarSampMatrix
  covarSampStable cramersV cramersVBiasCorrected cume_dist deltaSum deltaSumTimestamp denseRank distinctDynamicTypes
  distinctJSONPaths distinctJSONPathsAndTypes entropy estimateCompressionRatio exponentialMovingAverage
  exponentialTimeDecayedAvg exponentialTimeDecayedCount exponentialTimeDecayedMax exponentialTimeDecayedSum
  flameGraph groupArray groupArrayInsertAt groupArrayIntersect groupArrayLast groupArrayMovingAvg groupArrayMovingSum
  groupArraySample groupArraySorted groupBitAnd groupBitOr groupBitXor groupBitmap groupBitmapAnd groupBitmapOr
  groupBitmapXor groupConcat groupFormat groupNumericIndexedVector groupUniqArray histogram intervalLengthSum
  kolmogorovSmirnovTest kurtPop kurtSamp lag lagInFrame largestTriangleThreeBuckets lead leadInFrame mannWhitneyUTest
  max maxIntersections maxIntersectionsPosition maxMappedArrays meanZTest min minMappedArrays nonNegativeDerivative
  nothing nothingNull nothingUInt64 nth_value ntile percentRank quantile quantileBFloat16 quantileBFloat16Weighted
  quantileDD quantileDeterministic quantileExact quantileExactExclusive quantileExactHigh quantileExactInclusive
  quantileExactLow quantileExactWeighted quantileExactWeightedInterpolated quantileGK quantileInterpolatedWeighted
  quantilePrometheusHistogram quantileTDigest quantileTDigestWeighted quantileTiming quantileTimingWeighted quantiles
  quantilesBFloat16 quantilesBFloat16Weighted quantilesDD quantilesDeterministic quantilesExact
  quantilesExactExclusive quantilesExactHigh quantilesExactInclusive quantilesExactLow quantilesExactWeighted
  quantilesExactWeightedInterpolated quantilesGK quantilesInterpolatedWeighted quantilesPrometheusHistogram
  quantilesTDigest quantilesTDigestWeighted quantilesTiming quantilesTimingWeighted rank rankCorr retention
  row_number sequenceCount sequenceMatch sequenceMatchEvents sequenceNextNode simpleLinearRegression
  singleValueOrNull skewPop skewSamp sparkbar stddevPop stddevPopStable stddevSamp stddevSampStable
  stochasticLinearRegression stochasticLogisticRegression studentTTest studentTTestOneSample sum sumCount sumKahan
  sumMapFiltered sumMapFilteredWithOverflow sumMapWithOverflow sumMappedArrays sumWithOverflow theilsU
  timeSeriesChangesToGrid timeSeriesDeltaToGrid timeSeriesDerivToGrid timeSeriesGroupArray timeSeriesIncreaseToGrid
  timeSeriesInstantDeltaToGrid timeSeriesInstantRateToGrid timeSeriesLastTwoSamples timeSeriesPredictLinearToGrid
  timeSeriesRateToGrid timeSeriesResampleToGridWithStaleness timeSeriesResetsToGrid topK topKWeighted uniq
  uniqCombined uniqCombined64 uniqExact uniqHLL12 uniqUpTo varPop varPopStable varSamp varSampStable welchTTest
  windowFunnel
  uniqTheta`),
);

// SimpleState comes before State, so that the longer suffix wins.
const COMBINATORS = wordsOf(
  'SimpleState OrDefault Distinct Resample ForEach ArgMax ArgMin OrNull Tuple Merge State Array Map If',
);

export interface AggregateName {
  readonly base: string;
  /** Innermost first: `sumIfState` has If, then State. */
  readonly combinators: readonly string[];
}

/** Null for any other function. */
export function parseAggregateName(name: string): AggregateName | null {
  const combinators: string[] = [];
  for (let stem = name; combinators.length <= COMBINATORS.length;) {
    const base = canonicalName(stem);
    if (AGGREGATES.has(base)) return { base, combinators };
    // A synonym may stand for a name that has a combinator itself.
    const combinator = COMBINATORS.find((suffix) => base.endsWith(suffix));
    if (combinator === undefined) break;
    combinators.unshift(combinator);
    stem = base.slice(0, -combinator.length);
  }
  return null;
}

/** With OVER the same function is a window, which leaves the rows as they are. */
export function isAggregateCall(node: Node): boolean {
  return node.kind === 'call' && node.over === null && parseAggregateName(node.name) !== null;
}

export function hasAggregate(expression: Expression): boolean {
  return someOwnNode(expression, isAggregateCall);
}

export function hasWindow(expression: Expression): boolean {
  return someOwnNode(expression, (node) => node.kind === 'call' && node.over !== null);
}
