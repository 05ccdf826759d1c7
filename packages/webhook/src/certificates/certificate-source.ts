import type { KeyPair } from './pem.ts';

/** How long a CA bundle has been registered everywhere, or `undefined` if it is not. */
export type TrustedFor = (caBundle: string) => number | undefined;

/** Where the serving certificate comes from. */
export interface CertificateSource {
  /** What to serve now. */
  readonly serving: KeyPair | undefined;
  /** The CAs that the API server must trust, as PEM. Empty if someone else tells it. */
  readonly caBundle: string;
  /** When `refresh` next has something to do by itself. */
  readonly refreshInMs: number;
  /** Reads the certificate again, and takes the next step of a rotation if one is due. */
  refresh(trustedFor: TrustedFor, signal: AbortSignal): Promise<void>;
  /** What a registered bundle should become. It never undoes the newer write of another replica. */
  bundleFor(registered: string, signal: AbortSignal): Promise<string>;
  /** Calls `onChange` when the certificate may have changed, until the signal aborts. */
  follow(onChange: () => void, signal: AbortSignal): void;
}
