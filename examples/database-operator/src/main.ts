import { parseArgs } from 'node:util';
import { connect } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { WebhookServer } from '@keelson/webhook';
import { pino } from 'pino';
import { addDatabaseController } from './controller.ts';
import { addDatabaseWebhooks } from './webhooks.ts';

const [namespace, name] = ['database-operator', 'database-operator'];
const { values: flags } = parseArgs({ options: { kubeconfig: { type: 'string' } } });
const { BIND_ADDRESS, HTTP_PORT = 8080, WEBHOOK_PORT = 9443, WEBHOOK_URL } = process.env;
const [host, port] = [BIND_ADDRESS || '127.0.0.1', Number(WEBHOOK_PORT)];
const logger = pino({ name });
// Like `onWarning`, the logger gets the server's warnings: the only sign of a misspelt field in a patch.
const client = await connect({ path: flags.kubeconfig, userAgent: name, logger });

const health = { host, port: Number(HTTP_PORT) };
const manager = new Manager({ client, logger, leaderElection: { namespace, name }, health, metrics: health });
addDatabaseController(manager);

const reachedAt = WEBHOOK_URL ? { url: WEBHOOK_URL } : { service: { namespace, name, port } };
const certificate = { secret: { namespace, name: 'webhook-certificate' } };
const webhooks = new WebhookServer({ client, name, host, port, reachedAt, certificate });
addDatabaseWebhooks(webhooks, client);
webhooks.setupWithManager(manager);

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
await manager.run({ signal: stop.signal });
