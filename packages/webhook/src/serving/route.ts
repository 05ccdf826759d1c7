import { isRecord } from '@keelson/core/toolkit';
import type { Call } from './call.ts';

export type Result = 'allowed' | 'denied' | 'converted' | 'error' | 'timeout' | 'bad_request';

/** The `response` of a review as JSON, and how to count it. */
export interface Answer {
  result: Result;
  response: (string | Buffer)[];
}

/** The `request` of a review. */
export type ReviewRequest = { uid: string } & Record<string, unknown>;

/** What one path serves. */
export interface Route {
  /** Labels its metrics and log lines. */
  name: string;
  review: { apiVersion: string; kind: string };
  maxBodyBytes: number;
  timeoutMs: number;
  /** `undefined` if the request is malformed. It never rejects. */
  answer(body: Buffer, call: Call): Promise<Answer | undefined>;
}

/** A parser's message quotes the body, which may hold a Secret, so it is dropped. */
export function parseReview(
  body: Buffer,
  review: Route['review'],
  json: { parse(text: string): unknown } = JSON,
): ReviewRequest | undefined {
  try {
    const { apiVersion, kind, request } = json.parse(String(body)) as Record<string, unknown>;
    const isReview = apiVersion === review.apiVersion && kind === review.kind && isRecord(request);
    return isReview && typeof request['uid'] === 'string' ? (request as ReviewRequest) : undefined;
  } catch {
    return undefined;
  }
}
