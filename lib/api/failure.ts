import { ORPCError, ValidationError } from '@orpc/server';
import { isCodedError, type ErrorCode } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { oneLine } from '@/lib/notifications/text';
import { outageIn } from '@/lib/store/outage';

const STATUS: Record<ErrorCode, number> = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  WRITES_NOT_ALLOWED: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  CANCELLED: 409,
  TOO_LARGE: 413,
  TOO_MANY_REQUESTS: 429,
  WAREHOUSE_UNREACHABLE: 502,
  WAREHOUSE_LOGIN_FAILED: 502,
  WAREHOUSE_DENIED: 502,
  WAREHOUSE_READONLY: 502,
  WAREHOUSE_ERROR: 502,
  UNAVAILABLE: 503,
};

/** An issue quotes the keys of the body, which can be as long as the body. */
const MAX_ISSUE_LENGTH = 500;

export interface Failure {
  status: number;
  code: string;
  message: string;
}

export function expectedFailureOf(error: unknown): Failure | null {
  if (isCodedError(error)) return { status: STATUS[error.code], code: error.code, message: error.message };
  if (!(error instanceof ORPCError) || error.status >= 500) return null;
  const message = error.cause instanceof ValidationError ? describeIssues(error.cause) : error.message;
  return { status: error.status, code: String(error.code), message };
}

/** The one place where errors become HTTP. What nobody expected is logged, and its text is kept from the caller. */
export function failureOf(error: unknown): Failure {
  const expected = expectedFailureOf(error);
  if (expected) return expected;
  const outage = outageIn(error);
  if (outage !== null) return { status: 503, code: 'UNAVAILABLE', message: outage };
  log().error({ err: error }, 'A request failed unexpectedly');
  return {
    status: 500,
    code: 'INTERNAL',
    message: "Something went wrong in Viewkeeper. The cause is in the server's log.",
  };
}

export function describeIssues({ issues }: Pick<ValidationError, 'issues'>): string {
  const described = issues.slice(0, 5).map(({ path = [], message }) => {
    const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return [place, message]
      .filter(Boolean)
      .map((part) => oneLine(part, MAX_ISSUE_LENGTH))
      .join(': ');
  });
  return described.join('; ') + (issues.length > 5 ? `; and ${issues.length - 5} more` : '');
}
