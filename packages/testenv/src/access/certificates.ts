import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';

/** A certificate and its private key, in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

const DAY_MS = 86_400_000;

// Node reads X.509 but cannot write it. These are the few DER shapes that a certificate needs (RFC 5280).
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const digits = body.length.toString(16);
  const size = hex(digits.length % 2 ? `0${digits}` : digits);
  return Buffer.concat([Buffer.from(body.length < 128 ? [tag] : [tag, 0x80 + size.length]), size, body]);
}
const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (digits: string): Buffer => der(0x06, hex(digits));
const extension = (id: string, value: Buffer): Buffer => sequence(oid(id), der(0x04, value));
const nameEntry = (id: string, text: string): Buffer =>
  der(0x31, sequence(oid(id), der(0x0c, Buffer.from(text))));

function time(epochMs: number): Buffer {
  const text = new Date(epochMs).toISOString().replace(/[-:T]|\.\d+/g, '');
  return text < '2050' ? der(0x17, Buffer.from(text.slice(2))) : der(0x18, Buffer.from(text));
}

const ECDSA_WITH_SHA256 = '2a8648ce3d040302';
const COMMON_NAME = '550403';
const ORGANIZATION = '55040a';
const BASIC_CONSTRAINTS = '551d13';
const SUBJECT_ALT_NAME = '551d11';

/** A throwaway certificate authority. Its key never leaves memory. */
export class Authority {
  readonly cert: string;
  readonly #name = sequence(nameEntry(COMMON_NAME, `keelson-testenv-${randomBytes(4).toString('hex')}`));
  readonly #keys = generateKeys();

  constructor() {
    const isAuthority = extension(BASIC_CONSTRAINTS, sequence(der(0x01, hex('ff'))));
    this.cert = this.#sign(this.#name, this.#keys.publicKey, isAuthority);
  }

  /** For a server on 127.0.0.1 or localhost. */
  issueServer(): KeyPair {
    const addresses = sequence(der(0x82, Buffer.from('localhost')), der(0x87, Buffer.from([127, 0, 0, 1])));
    return this.#issue('localhost', [], extension(SUBJECT_ALT_NAME, addresses));
  }

  /** Kubernetes reads the common name as the user, and the organizations as the groups. */
  issueClient(user: string, groups: readonly string[]): KeyPair {
    return this.#issue(user, groups, extension(BASIC_CONSTRAINTS, sequence()));
  }

  #issue(commonName: string, organizations: readonly string[], purpose: Buffer): KeyPair {
    const { publicKey, privateKey } = generateKeys();
    const subject = sequence(
      ...organizations.map((name) => nameEntry(ORGANIZATION, name)),
      nameEntry(COMMON_NAME, commonName),
    );
    const key = privateKey.export({ type: 'sec1', format: 'pem' }).toString();
    return { cert: this.#sign(subject, publicKey, purpose), key };
  }

  #sign(subject: Buffer, publicKey: KeyObject, purpose: Buffer): string {
    const algorithm = sequence(oid(ECDSA_WITH_SHA256));
    const version3 = der(0xa0, der(0x02, hex('02')));
    const serialNumber = der(0x02, hex('01'), randomBytes(15));
    const body = sequence(
      version3,
      serialNumber,
      algorithm,
      this.#name,
      sequence(time(Date.now() - DAY_MS), time(Date.now() + 365 * DAY_MS)),
      subject,
      publicKey.export({ type: 'spki', format: 'der' }),
      der(0xa3, sequence(purpose)),
    );
    const signature = der(0x03, hex('00'), sign('sha256', body, this.#keys.privateKey));
    return new X509Certificate(sequence(body, algorithm, signature)).toString();
  }
}

function generateKeys(): { publicKey: KeyObject; privateKey: KeyObject } {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}
