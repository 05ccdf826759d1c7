import type { Logger } from '@keelson/core';
import type { Call } from './call.ts';

export type Result = 'allowed' | 'denied' | 'converted' | 'error' | 'timeout' | 'bad_request';

/** The `response` of a review, and how to count it. */
export interface Answer {
  result: Result;
  response: object;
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
  /** `undefined` if the request is malformed. It never throws or rejects. */
  answer(
    request: ReviewRequest,
    call: Call,
    logger: Logger | undefined,
  ): Answer | Promise<Answer> | undefined;
}
