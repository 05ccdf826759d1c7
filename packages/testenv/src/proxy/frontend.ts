import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname } from 'node:path';
import { type Access, createAccess } from '../access/access.ts';
import { Authority } from '../access/certificates.ts';
import { getFreePort } from '../control-plane/free-port.ts';
import { sendError } from './error-replies.ts';
import { Listener } from './listener.ts';

export interface Frontend {
  readonly url: string;
  readonly listener: Listener;
  readonly access: Access;
  /** Closes the client and the port, and deletes the kubeconfig. */
  close(): Promise<void>;
}

/** The half of a proxy that faces its clients: a loopback port, and a kubeconfig for it beside that of `target`. */
export async function openFrontend(
  target: Pick<Access, 'kubeconfigPath'>,
  namespace: string | undefined,
  onRequest: (incoming: IncomingMessage, response: ServerResponse, listener: Listener) => Promise<void>,
): Promise<Frontend> {
  const authority = new Authority();
  const port = await getFreePort();
  const url = `https://127.0.0.1:${port}`;
  const token = randomBytes(24).toString('hex');
  const listener = new Listener(port, authority.issueServer(), (incoming, response) => {
    // Otherwise any local process could act as the user.
    if (incoming.headers.authorization !== `Bearer ${token}`) sendError(response, { status: 401 });
    else void onRequest(incoming, response, listener);
  });
  const folder = dirname(target.kubeconfigPath);
  await listener.open();
  const access = await createAccess(folder, { url, ca: authority.cert }, { token }, namespace);
  return {
    url,
    listener,
    access,
    async close() {
      access.client.close();
      listener.close();
      await rm(access.kubeconfigPath, { force: true });
    },
  };
}
