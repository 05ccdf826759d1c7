import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';

/** A serving certificate with its key. */
export interface KeyPair {
  cert: string;
  key: string;
  leaf: X509Certificate;
  expiresAt: number;
}

/** Throws unless both parse and belong together. */
export function parseKeyPair(cert: string, key: string): KeyPair {
  const chain = parseCertificates(cert);
  const [leaf] = chain;
  if (!leaf) throw new Error('there is no PEM certificate');
  if (!leaf.checkPrivateKey(createPrivateKey(key))) throw new Error('the key does not match the certificate');
  return { cert: chain.join(''), key, leaf, expiresAt: expiryOf(leaf) };
}

/** The certificates in PEM text. Anything else, such as a placeholder, is skipped. */
export function parseCertificates(pem: string): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return new X509Certificate(block);
    } catch {
      return [];
    }
  });
}

function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

/** Like the API server, it ignores the common name. */
export function coversHost({ leaf }: KeyPair, host: string): boolean {
  return (isIP(host) ? leaf.checkIP(host) : leaf.checkHost(host, { subject: 'never' })) !== undefined;
}

/** Adds certificates to a bundle, and drops the ones that have expired. */
export function extendBundle(bundle: string, added: string, now: number): string {
  const kept = parseCertificates(bundle).filter((certificate) => expiryOf(certificate) > now);
  return [...new Set([...kept, ...parseCertificates(added)].map(String))].join('');
}

export function fromBase64(text: string | undefined): string {
  return Buffer.from(text ?? '', 'base64').toString();
}

export function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}
