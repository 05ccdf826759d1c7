import { net, nodeCrypto } from './built-in-modules.ts';

/** A certificate and its ECDSA P-256 key, in PEM. */
export interface IssuedCertificate {
  readonly cert: string;
  readonly key: string;
  /** The subject in DER, which the certificates that this one signs must repeat. */
  readonly subject: Uint8Array;
}

interface CertificateRequest {
  commonName: string;
  organizations?: readonly string[];
  /** An authority signs others. A server is valid for its `hosts`, which are DNS names or IP addresses. */
  role: 'authority' | 'client' | { hosts: readonly string[] };
  /** Without one, the certificate signs itself. */
  issuer?: IssuedCertificate | undefined;
  /** Epoch milliseconds. */
  notBefore: number;
  notAfter: number;
}

// Node reads X.509 but cannot write it. These are the few DER shapes that a certificate needs (RFC 5280).
function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const digits = body.length.toString(16);
  const size = hex(digits.length % 2 ? `0${digits}` : digits);
  return Buffer.concat([Buffer.from(body.length < 128 ? [tag] : [tag, 0x80 + size.length]), size, body]);
}
const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');
const sequence = (...parts: Uint8Array[]): Buffer => der(0x30, ...parts);
const oid = (digits: string): Buffer => der(0x06, hex(digits));
const nameEntry = (id: string, text: string): Buffer =>
  der(0x31, sequence(oid(id), der(0x0c, Buffer.from(text))));

const TRUE = '0101ff';
const ECDSA_WITH_SHA256 = '2a8648ce3d040302';
const COMMON_NAME = '550403';
const ORGANIZATION = '55040a';
const KEY_USAGE = '551d0f';
const SUBJECT_ALT_NAME = '551d11';
const BASIC_CONSTRAINTS = '551d13';
const EXTENDED_KEY_USAGE = '551d25';
const SERVER_AUTH = '2b06010505070301';
const CLIENT_AUTH = '2b06010505070302';
const SIGNS_CERTIFICATES = '0204';
const SIGNS_DATA = '0780';

/** Makes a key and its certificate. */
export function issueCertificate(request: CertificateRequest): IssuedCertificate {
  const { commonName, organizations = [], role, issuer, notBefore, notAfter } = request;
  const { generateKeyPairSync, randomBytes, sign, X509Certificate } = nodeCrypto();
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const subject = sequence(
    ...organizations.map((name) => nameEntry(ORGANIZATION, name)),
    nameEntry(COMMON_NAME, commonName),
  );
  const algorithm = sequence(oid(ECDSA_WITH_SHA256));
  const version3 = der(0xa0, der(0x02, hex('02')));
  // The first byte keeps the number positive, with no leading zero.
  const serialNumber = der(0x02, hex('01'), randomBytes(16));
  const body = sequence(
    version3,
    serialNumber,
    algorithm,
    issuer?.subject ?? subject,
    sequence(time(notBefore), time(notAfter)),
    subject,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(...extensionsFor(role))),
  );
  const signature = der(0x03, hex('00'), sign('sha256', body, issuer?.key ?? privateKey));
  return {
    cert: new X509Certificate(sequence(body, algorithm, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    subject,
  };
}

function extensionsFor(role: CertificateRequest['role']): Buffer[] {
  const critical = (id: string, value: Buffer): Buffer => sequence(oid(id), hex(TRUE), der(0x04, value));
  const optional = (id: string, value: Buffer): Buffer => sequence(oid(id), der(0x04, value));
  const isAuthority = role === 'authority';
  const common = [
    critical(BASIC_CONSTRAINTS, sequence(hex(isAuthority ? TRUE : ''))),
    critical(KEY_USAGE, der(0x03, hex(isAuthority ? SIGNS_CERTIFICATES : SIGNS_DATA))),
  ];
  if (isAuthority) return common;
  if (role === 'client') return [...common, optional(EXTENDED_KEY_USAGE, sequence(oid(CLIENT_AUTH)))];
  return [
    ...common,
    optional(EXTENDED_KEY_USAGE, sequence(oid(SERVER_AUTH))),
    optional(SUBJECT_ALT_NAME, sequence(...role.hosts.map(alternativeName))),
  ];
}

function alternativeName(host: string): Buffer {
  if (net().isIPv4(host)) return der(0x87, Buffer.from(host.split('.').map(Number)));
  if (!net().isIPv6(host)) return der(0x82, Buffer.from(host));
  // A URL spells an embedded IPv4 address as two more groups.
  const [head = '', tail = ''] = new URL(`https://[${host}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((groups) => groups.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, '0')));
  return der(0x87, hex(head.padEnd(32 - tail.length, '0') + tail));
}

function time(epochMs: number): Buffer {
  const text = new Date(epochMs).toISOString().replace(/[-:T]|\.\d+/g, '');
  return text < '2050' ? der(0x17, Buffer.from(text.slice(2))) : der(0x18, Buffer.from(text));
}
