import { isForbidden } from '../errors/predicates.ts';
import { quote } from '../errors/text.ts';
import { unlessNotFound } from './get-if-exists.ts';
import type { CallOptions } from './kube-client.ts';
import type { Call, Requester } from './requester.ts';

const MAY_HOLD_ONE = /[:,[]-?\d{16,19}[,}\]]/;
// Strings are matched too, so that digits inside them are passed over.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,19}$/;

/**
 * JavaScript rounds an integer beyond 2^53 when it reads one, and writing the object back would store the rounded
 * value. For such a write, this reads the stored text and puts the digits back.
 */
export async function keepLargeIntegers(
  requester: Requester,
  write: Call & { body: string },
  options: CallOptions,
): Promise<Call> {
  if (!MAY_HOLD_ONE.test(write.body)) return write;
  const [first] = largeIntegersIn(write.body);
  if (first === undefined) return write;
  let stored: string;
  try {
    stored = (await unlessNotFound(requester.send({ method: 'GET', path: write.path }, options)))?.body ?? '';
  } catch (error) {
    if (!isForbidden(error)) throw error;
    // A patch holds what its caller chose to send, but an update holds whatever was read.
    if (write.method === 'PATCH') return write;
    throw cannotKeep(write, first, 'Grant "get" on the object, so that they can be read again.');
  }
  const digitsByValue = new Map<number, Set<string>>();
  for (const digits of largeIntegersIn(stored))
    digitsByValue.set(Number(digits), (digitsByValue.get(Number(digits)) ?? new Set<string>()).add(digits));
  const body = write.body.replace(STRING_OR_NUMBER, (token) => {
    const [digits = token, other] = (isLarge(token) && digitsByValue.get(Number(token))) || [];
    if (other) throw cannotKeep(write, token, 'Another field rounds to the same value. Patch around both.');
    return digits;
  });
  return { ...write, body };
}

function isLarge(token: string): boolean {
  return LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token));
}

function largeIntegersIn(json: string): string[] {
  return (json.match(STRING_OR_NUMBER) ?? []).filter(isLarge);
}

function cannotKeep({ path, body }: Call & { body: string }, digits: string, advice: string): RangeError {
  const field = findField(JSON.parse(body), Number(digits))?.join('.');
  return new RangeError(
    `${quote(field)} of ${path} holds an integer beyond 2^53, whose last digits this write would lose. ${advice}`,
  );
}

function findField(value: unknown, wanted: number): string[] | undefined {
  if (typeof value !== 'object' || value === null) return value === wanted ? [] : undefined;
  for (const [key, child] of Object.entries(value)) {
    const rest = findField(child, wanted);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
