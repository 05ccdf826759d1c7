import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createClient, loadKubeConfig } from '@keelson/core';
import { issueCertificate } from '@keelson/core/toolkit';
import { findBinaries } from '@keelson/testenv';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { run } from '../support/run.ts';

// A stand-in server shows what arrives by each route. kubectl is the control.
let folder, kubectl, keyPair;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'keelson-routes-'));
  ({ kubectl } = await findBinaries());
  const validity = { notBefore: Date.now() - 60_000, notAfter: Date.now() + 3_600_000 };
  async function issue(commonName, issuer, role = 'authority') {
    const issued = issueCertificate({ commonName, issuer, role, ...validity });
    await writeFile(join(folder, `${commonName}.crt`), issued.cert);
    return issued;
  }
  const root = await issue('root');
  await issue('sibling', root);
  const { cert, key } = await issue('server', await issue('intermediate', root), { hosts: ['127.0.0.1'] });
  keyPair = { cert, key };
});
afterAll(() => rm(folder, { recursive: true }));

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const echo = ({ headers }, response) =>
  response.end(`${headers.authorization} as ${headers['impersonate-user']}`);

/** What the server saw from Keelson and from kubectl. */
async function askBoth(cluster) {
  const path = join(folder, 'config');
  const kubeconfig = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster: { 'certificate-authority': 'intermediate.crt', ...cluster } }],
    users: [{ name: 'a', user: { token: 't', as: 'ann' } }],
  };
  await writeFile(path, JSON.stringify(kubeconfig));
  const client = createClient(await loadKubeConfig({ path }));
  const ours = client.request({ method: 'GET', path: '/who' }).then(({ text }) => text);
  const theirs = run(kubectl, ['--kubeconfig', path, 'get', '--raw', '/who']);
  const answers = await Promise.all([ours, theirs].map((answer) => answer.catch(() => 'refused')));
  client.close();
  return answers;
}

it.for([
  ['intermediate.crt', 'Bearer t as ann'],
  ['sibling.crt', 'refused'],
])('a server under an intermediate CA, checked against %s: %s', async ([authority, answer]) => {
  const server = `https://127.0.0.1:${await listen(https.createServer(keyPair, echo))}`;
  expect(await askBoth({ server, 'certificate-authority': authority })).toEqual([answer, answer]);
});

it.for(['http://', ''])('a server at "%s127.0.0.1" gets no token', async (scheme) => {
  const server = `${scheme}127.0.0.1:${await listen(http.createServer(echo))}`;
  expect(await askBoth({ server })).toEqual(['undefined as ann', 'undefined as ann']);
});

const PROXIES = {
  https: (join) =>
    https.createServer(keyPair).on('connect', (_, socket) => join(socket, 'HTTP/1.1 200 OK\r\n\r\n')),
  socks5: (join) =>
    net.createServer((socket) =>
      socket.once('data', () => {
        socket.write(Buffer.of(5, 0));
        socket.once('data', () => join(socket, Buffer.of(5, 0, 0, 1, 127, 0, 0, 1, 0, 0)));
      }),
    ),
};

it.for(Object.keys(PROXIES))('a proxy-url with %s carries the request', async (scheme) => {
  const port = await listen(https.createServer(keyPair, echo));
  const direct = await listen(https.createServer(keyPair, (_, response) => response.end('not proxied')));
  const proxy = PROXIES[scheme]((socket, greeting) => {
    socket.write(greeting);
    pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {});
  });
  const cluster = {
    server: `https://127.0.0.1:${direct}`,
    'proxy-url': `${scheme}://127.0.0.1:${await listen(proxy)}`,
  };
  expect(await askBoth(cluster)).toEqual(['Bearer t as ann', 'Bearer t as ann']);
});
