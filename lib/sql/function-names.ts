import type { Call, Expression } from './ast';

/** Entries are `name` or `synonym=name`. The tests hold both lists to `system.functions`. */
function namesOf(list: string, keyOf: (spelling: string) => string): Map<string, string> {
  return new Map(
    wordsOf(list).map((entry) => {
      const [spelling = '', name = spelling] = entry.split('=');
      return [keyOf(spelling), name];
    }),
  );
}

export function wordsOf(list: string): string[] {
  return list.trim().split(/\s+/);
}

const IN_ANY_CASE = namesOf(
  `
  CAST CRC32 CRC32IEEE CRC64 DATE FQDN HMAC UTCTimestamp YYYYMMDDToDate YYYYMMDDToDate32 YYYYMMDDhhmmssToDateTime abs
  acos addDate age analysisOfVariance anova=analysisOfVariance any_value=any
  any_value_respect_nulls=any_respect_nulls approx_top_count=approx_top_k approx_top_k approx_top_sum
  arrayPartialShuffle arrayShuffle array_agg=groupArray array_concat_agg=groupArrayArray array_remove=arrayRemove
  array_to_string=arrayStringConcat ascii asin atan atan2 avg avg2 bin bit_and=groupBitAnd bit_or=groupBitOr
  bit_xor=groupBitXor byteSwap byteslice=substring cardinality=length ceil ceiling=ceil char char_length=lengthUTF8
  character_length=lengthUTF8 coalesce concat concat_ws=concatWithSeparator corr cos count countSubstrings
  covar_pop=covarPop covar_samp=covarSamp curdate=today currentSchemas current_database=currentDatabase
  current_date=today current_query_id=currentQueryID current_schemas=currentSchemas current_timestamp=now
  current_user=currentUser database=currentDatabase dateDiff dateName date_bin=toStartOfInterval
  date_format=formatDateTime date_trunc=dateTrunc day=toDayOfMonth dayofmonth=toDayOfMonth dayofweek=toDayOfWeek
  dayofyear=toDayOfYear degrees dense_rank=denseRank exp factorial firstNonDefault first_value=any
  first_value_respect_nulls=any_respect_nulls flatten=arrayFlatten floor format_bytes=formatReadableSize
  from_base64=base64Decode from_days=fromDaysSinceYearZero from_unixtime=fromUnixTimestamp
  from_utc_timestamp=fromUTCTimestamp greatest group_concat=groupConcat hex hour=toHour hypot if ifNull
  inet6_aton=IPv6StringToNum inet6_ntoa=IPv6NumToString inet_aton=IPv4StringToNum inet_ntoa=IPv4NumToString initcap
  initial_query_id=initialQueryID initial_query_start_time=initialQueryStartTime instr=positionCaseInsensitive isNull
  json_array_length=JSONArrayLength kolmogorovSmirnovTest lag last_day=toLastDayOfMonth last_value=anyLast
  last_value_respect_nulls=anyLast_respect_nulls lcase=lower lead least left length ln=log localtime
  localtimestamp=now locate log log10 log2 lower lpad=leftPad makeDate makeDate32 makeDateTime makeDateTime64 max
  max2 max_by=argMax microsecond=toMicrosecond mid=substring midpoint millisecond=toMillisecond min min2
  min_by=argMin minute=toMinute mod=modulo modornull=moduloOrNull month=toMonth monthName nanosecond=toNanosecond
  natural_sort_key=naturalSortKey not now now64 nth_value ntile nullIf octet_length=length overlay
  percent_rank=percentRank pi pmod=positiveModulo pmodornull=positiveModuloOrNull position positiveModulo
  positiveModuloOrNull positive_modulo=positiveModulo positive_modulo_or_null=positiveModuloOrNull pow power=pow
  quarter=toQuarter query_id=queryID radians rand rank regexp_extract=regexpExtract regexp_instr=regexpPosition
  regexp_matches=match regexp_replace=replaceRegexpAll regexp_substr=regexpExtract regexpinstr=regexpPosition repeat
  replace=replaceAll reverse revision right round row_number rpad=rightPad schema=currentDatabase second=toSecond
  session_user=currentUser sign sin soundex space sqr sqrt std=stddevPop stddev=stddevSamp stddev_pop=stddevPop
  stddev_samp=stddevSamp str_to_date=parseDateTimeOrNull str_to_map=extractKeyValuePairs string_agg=groupConcat
  subDate substr=substring substring substring_index=substringIndex sum tan tanh timeDiff
  time_bucket=toStartOfInterval timestamp timezone timezone=timezone toDecimalString to_base64=base64Encode
  to_days=toDaysSinceYearZero to_unixtime=parseDateTime to_utc_timestamp=toUTCTimestamp today trunc truncate=trunc
  ucase=upper unbin unhex unnest=arrayJoin upper user=currentUser utc_timestamp=UTCTimestamp var_pop=varPop
  var_samp=varSamp version week=toWeek width_bucket=widthBucket year=toYear yearweek=toYearWeek`,
  (spelling) => spelling.toLowerCase(),
);

const SYNONYMS = namesOf(
  `
  DATE_DIFF=dateDiff MAP_FROM_ARRAYS=mapFromArrays ST_AsMVT=MVTEncode TIMESTAMP_DIFF=dateDiff
  anyLastRespectNulls=anyLast_respect_nulls anyRespectNulls=any_respect_nulls anyValueRespectNulls=any_respect_nulls
  arrayAUC=arrayROCAUC arrayPRAUC=arrayAUCPR authUser=authenticatedUser caseWithExpr=caseWithExpression
  caseWithoutExpr=multiIf caseWithoutExpression=multiIf date_diff=dateDiff extractAllGroups=extractAllGroupsVertical
  firstValueRespectNulls=any_respect_nulls fullHostName=FQDN hasAllToken=hasAllTokens hasAnyToken=hasAnyTokens
  hostname=hostName isASCII=isValidASCII jsonMergePatch=JSONMergePatch lastValueRespectNulls=anyLast_respect_nulls
  levenshteinDistance=editDistance levenshteinDistanceUTF8=editDistanceUTF8 ltrim=trimLeft
  lttb=largestTriangleThreeBuckets mapContains=mapContainsKey mapFromString=extractKeyValuePairs
  matchPhrase=hasPhrase median=quantile medianBFloat16=quantileBFloat16
  medianBFloat16Weighted=quantileBFloat16Weighted medianDD=quantileDD medianDeterministic=quantileDeterministic
  medianExact=quantileExact medianExactHigh=quantileExactHigh medianExactLow=quantileExactLow
  medianExactWeighted=quantileExactWeighted medianExactWeightedInterpolated=quantileExactWeightedInterpolated
  medianGK=quantileGK medianInterpolatedWeighted=quantileInterpolatedWeighted medianTDigest=quantileTDigest
  medianTDigestWeighted=quantileTDigestWeighted medianTiming=quantileTiming
  medianTimingWeighted=quantileTimingWeighted mismatches=byteHammingDistance partitionID=partitionId rand32=rand
  removeAccentsUTF8=removeDiacriticsUTF8 rtrim=trimRight serverTimeZone=serverTimezone sparkBar=sparkbar
  splitByAlpha=alphaTokens sqid=sqidEncode timeSeriesLastToGrid=timeSeriesResampleToGridWithStaleness
  timeZoneOf=timezoneOf timeZoneOffset=timezoneOffset timestampDiff=dateDiff timestamp_diff=dateDiff
  toStartOfFiveMinute=toStartOfFiveMinutes toTimeZone=toTimezone trim=trimBoth
  visitParamExtractBool=simpleJSONExtractBool visitParamExtractFloat=simpleJSONExtractFloat
  visitParamExtractInt=simpleJSONExtractInt visitParamExtractRaw=simpleJSONExtractRaw
  visitParamExtractString=simpleJSONExtractString visitParamExtractUInt=simpleJSONExtractUInt
  visitParamHas=simpleJSONHas yandexConsistentHash=kostikConsistentHash`,
  (spelling) => spelling,
);

/** The server's own name for a function: `count` for `COUNT`, `lower` for `lcase`. Other names stay as they are. */
export function canonicalName(name: string): string {
  return SYNONYMS.get(name) ?? IN_ANY_CASE.get(name.toLowerCase()) ?? name;
}

const HIGHER_ORDER =
  /^(array(Map|Filter|Exists|All|Count|Sum|Avg|Min|Max|Product|Fold|Compact|First\w*|Last\w*|CumSum\w*|TopK|BottomK|\w*(Sort|Fill|Split))|map(Apply|Filter|Exists|All|\w*Sort))$/;

/** The argument of a higher-order function that is a lambda, or the name of a function: `arrayMap(toString, xs)`. */
export function functionArgument({ name, args }: Call): Expression | undefined {
  return args.length > 1 && HIGHER_ORDER.test(name) ? args[0] : undefined;
}
