import { brandError } from './brand.ts';

/** No complete answer came from the API server. */
export class ConnectionError extends Error {
  static {
    brandError(this, 'ConnectionError');
  }

  /** Node's code, such as `ECONNREFUSED` or `CERT_HAS_EXPIRED`; `ETIMEDOUT` for a deadline. */
  readonly code: string;
  /** False if the request never left. If true, a write may or may not have happened. */
  readonly requestSent: boolean;

  constructor(message: string, details: { code: string; requestSent: boolean; cause?: unknown }) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = details.code;
    this.requestSent = details.requestSent;
  }
}
