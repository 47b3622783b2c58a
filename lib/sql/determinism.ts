import type { Call, Expression, Query } from './ast';
import { bareCall } from './as-call';
import { canonicalName, wordsOf } from './function-names';
import { walk } from './walk';

const FAMILIES =
  /^(rand(?!omHadamard)|dict[A-Z]|joinGet|generate[A-Z]|current[A-Z]|filesystem|nowInBlock|naiveBayesClassifier|timeSeries\w*(Tags?|Group|SamplingKey|Except|SeriesIf)$|region[A-Z]|running[A-Z]|(default|enabled)(Profiles|Roles)$|transaction[A-Z]|ai[A-Z])/;

const NAMES = new Set(
  wordsOf(`
  now now64 today yesterday localtime UTCTimestamp timezone serverTimezone uptime zookeeperSessionUptime
  arrayShuffle arrayPartialShuffle arrayRandomSample arrayPartialSort arrayPartialReverseSort fuzzBits fuzzQuery
  dateTimeToUUIDv7 obfuscateQuery blockNumber blockSize blockSerializedSize rowNumberInAllBlocks rowNumberInBlock
  neighbor lowCardinalityIndices lowCardinalityKeys isConstant dumpColumnStructure toColumnTypeName
  authenticatedUser connectionId connection_id queryID initialQueryID initialQueryStartTime getClientHTTPHeader
  FQDN hostName displayName serverUUID buildId revision version tcpPort shardNum shardCount getOSKernelVersion
  getMacro getSetting getSettingOrDefault getServerSetting getMergeTreeSetting getServerPort hasColumnInTable
  file catboostEvaluate financialNetPresentValueExtended`),
);

/**
 * The calls whose value can differ between two runs over the same rows. The server counts `arrayJoin` too,
 * but only because it changes the number of rows.
 */
export function nondeterministicCalls(root: Query | Expression): Call[] {
  const calls: Call[] = [];
  walk(root, (node) => {
    const call = node.kind === 'identifier' ? bareCall(node) : node;
    if (call?.kind !== 'call') return;
    const name = canonicalName(call.name);
    if (NAMES.has(name) || FAMILIES.test(name)) calls.push(call);
  });
  return calls;
}
