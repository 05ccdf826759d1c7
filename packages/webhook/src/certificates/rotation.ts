import { randomBytes } from 'node:crypto';
import { issueCertificate } from '@keelson/core/toolkit';
import { coversHost, extendBundle, type KeyPair, parseCertificates, parseKeyPair } from './pem.ts';

/** The certificate Secret's data, as PEM. The `next` pair is trusted through `ca.crt`, but not served yet. */
export type Stored = Record<'ca.crt' | 'tls.crt' | 'tls.key' | 'next.crt' | 'next.key', string>;

export interface RotationInput {
  host: string;
  lifetimeMs: number;
  now: number;
  /** How long the stored `ca.crt` has been registered everywhere. Absent if it is not. */
  trustedForMs: number | undefined;
}

const MAX_SETTLE_MS = 300_000;
// Certificates are valid from this long ago, in case the API server's clock is behind.
const BACKDATE_MS = 3_600_000;

/** How long every API server gets to load a new CA, before a certificate of that CA is served. */
export function settleMs(lifetimeMs: number): number {
  return Math.min(MAX_SETTLE_MS, lifetimeMs / 10);
}

/** A third of the lifetime before expiry. The certificate's own lifetime counts if it is shorter than ours. */
export function renewalTime({ leaf, expiresAt }: KeyPair, lifetimeMs: number): number {
  const ownLifetimeMs = expiresAt - Date.parse(leaf.validFrom) - BACKDATE_MS;
  return expiresAt - Math.min(lifetimeMs, ownLifetimeMs) / 3;
}

/** The next step of a rotation, or `undefined` if none is due. An old CA stays trusted until it has expired. */
export function rotate(stored: Stored, input: RotationInput): Stored | undefined {
  const { host, lifetimeMs, now, trustedForMs } = input;
  const [current, next] = [readPair(stored, 'tls'), readPair(stored, 'next')];
  const isUsable = (pair: KeyPair | undefined): pair is KeyPair =>
    pair !== undefined && pair.expiresAt > now && coversHost(pair, host);
  const serve = ({ cert, key }: { cert: string; key: string }, bundle: string): Stored => ({
    'ca.crt': bundle,
    'tls.crt': cert,
    'tls.key': key,
    'next.crt': '',
    'next.key': '',
  });

  if (isUsable(next)) {
    const settle = settleMs(lifetimeMs);
    // A replica that keeps restarting never sees the whole settle time, so the last moment counts too.
    const isDue =
      !isUsable(current) ||
      (trustedForMs !== undefined && (trustedForMs >= settle || current.expiresAt - now <= settle));
    return isDue ? serve(next, stored['ca.crt']) : undefined;
  }
  if (isUsable(current) && now < renewalTime(current, lifetimeMs)) return undefined;
  // Replicas of another release may use another address. Keeping it stops them from reissuing in turn.
  const issued = issue([...new Set([host, ...hostsOf(current)])], now, lifetimeMs);
  const bundle = extendBundle(stored['ca.crt'], issued.ca, now);
  if (!isUsable(current)) return serve(issued, bundle);
  return { ...stored, 'ca.crt': bundle, 'next.crt': issued.cert, 'next.key': issued.key };
}

/** A new CA and one serving certificate. The CA's key is discarded, so it can sign nothing else. */
function issue(hosts: string[], now: number, lifetimeMs: number): { ca: string; cert: string; key: string } {
  const validity = { notBefore: now - BACKDATE_MS, notAfter: now + lifetimeMs };
  const commonName = `keelson-webhook-ca-${randomBytes(8).toString('hex')}`;
  const issuer = issueCertificate({ commonName, role: 'authority', ...validity });
  const { cert, key } = issueCertificate({
    commonName: 'keelson-webhook',
    role: { hosts },
    issuer,
    ...validity,
  });
  return { ca: issuer.cert, cert, key };
}

/** `undefined` if the pair is absent, damaged, or not signed by a stored CA. */
export function readPair(stored: Stored, name: 'tls' | 'next'): KeyPair | undefined {
  try {
    const pair = parseKeyPair(stored[`${name}.crt`], stored[`${name}.key`]);
    return parseCertificates(stored['ca.crt']).some((ca) => pair.leaf.verify(ca.publicKey))
      ? pair
      : undefined;
  } catch {
    return undefined;
  }
}

function hostsOf(pair: KeyPair | undefined): string[] {
  const names = pair?.leaf.subjectAltName?.matchAll(/(?:DNS|IP Address):([\w.:-]+)/g) ?? [];
  return Array.from(names, ([, host = '']) => host);
}
