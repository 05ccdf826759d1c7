import { randomBytes } from 'node:crypto';
import { issueCertificate } from '@keelson/core/toolkit';

/** A certificate and its private key, in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

const DAY_MS = 86_400_000;

/** A throwaway certificate authority. Its key never leaves memory. */
export class Authority {
  readonly #validity = { notBefore: Date.now() - DAY_MS, notAfter: Date.now() + 365 * DAY_MS };
  readonly #issuer = issueCertificate({
    commonName: `keelson-testenv-${randomBytes(4).toString('hex')}`,
    role: 'authority',
    ...this.#validity,
  });
  readonly cert: string = this.#issuer.cert;

  /** For a server on 127.0.0.1 or localhost. */
  issueServer(): KeyPair {
    return this.#issue('localhost', [], { hosts: ['localhost', '127.0.0.1'] });
  }

  /** Kubernetes reads the common name as the user, and the organizations as the groups. */
  issueClient(user: string, groups: readonly string[]): KeyPair {
    return this.#issue(user, groups, 'client');
  }

  #issue(
    commonName: string,
    organizations: readonly string[],
    role: 'client' | { hosts: string[] },
  ): KeyPair {
    const issuer = this.#issuer;
    const { cert, key } = issueCertificate({ commonName, organizations, role, issuer, ...this.#validity });
    return { cert, key };
  }
}
