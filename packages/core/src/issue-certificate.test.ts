import { createPrivateKey, X509Certificate } from 'node:crypto';
import { expect, it } from 'vitest';
import { issueCertificate } from './issue-certificate.ts';

const validity = { notBefore: Date.UTC(2030, 0, 1), notAfter: Date.UTC(2051, 0, 1, 0, 0, 1, 999) };
const issuer = issueCertificate({ commonName: 'ca', role: 'authority', ...validity });
const ca = new X509Certificate(issuer.cert);

it('signs a server for its names and addresses, on both sides of the year 2050', () => {
  const addresses = ['192.0.2.1', '::1', '2001:db8::', '2001:db8:1:2:3:4:5:6', '::ffff:192.0.2.1'];
  const role = { hosts: ['hooks.home.svc', ...addresses] };
  const { cert, key } = issueCertificate({ commonName: 'server', role, issuer, ...validity });
  const leaf = new X509Certificate(cert);
  expect([ca.ca, leaf.ca, leaf.checkIssued(ca), leaf.verify(ca.publicKey)]).toEqual([
    true,
    false,
    true,
    true,
  ]);
  expect(leaf.checkPrivateKey(createPrivateKey(key))).toBe(true);
  expect(leaf.checkHost('hooks.home.svc')).toBeDefined();
  expect(addresses.map((address) => leaf.checkIP(address))).toEqual(addresses);
  expect(leaf.checkIP('::2')).toBeUndefined();
  expect([leaf.validFrom, leaf.validTo].map(Date.parse)).toEqual([
    validity.notBefore,
    validity.notAfter - 999,
  ]);
});

it('names a client and its groups', () => {
  const request = { commonName: 'zoë', organizations: ['a', 'b'], role: 'client', issuer, ...validity };
  expect(new X509Certificate(issueCertificate(request).cert).subject).toBe('O=a\nO=b\nCN=zoë');
});
