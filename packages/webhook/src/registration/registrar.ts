import { isDeepStrictEqual } from 'node:util';
import {
  CustomResourceDefinitions,
  isForbidden,
  isNotFound,
  type KubeClient,
  type Logger,
  type Resource,
} from '@keelson/core';
import { describeObject, guardedPatch, guardedWrite, type Write } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition, V1MutatingWebhook } from '@kubernetes/client-node';
import type { Hook } from '../admission/hook.ts';
import type { CertificateSource } from '../certificates/certificate-source.ts';
import { fromBase64, toBase64 } from '../certificates/pem.ts';
import { isOurs, markAsOurs } from '../ownership.ts';
import { watchObject } from '../watch-object.ts';
import { clientConfigFor, CONVERSION_PATH } from './address.ts';
import { type Configuration, configurationFor, CONFIGURATIONS, type Registered } from './configurations.ts';

interface RegistrarOptions extends Registered {
  client: Pick<KubeClient, 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch'>;
  source: Pick<CertificateSource, 'bundleFor'>;
  /** False if someone else writes the objects, and we only fill in their `caBundle`. */
  ownsObjects: boolean;
  logger: Logger | undefined;
}

interface Target {
  resource: Resource;
  name: string;
  /** Resolves to whether it wrote. */
  sync(isFirst: boolean, signal: AbortSignal): Promise<boolean>;
}

/**
 * Keeps the configurations and CRDs pointing at the server. It writes its webhooks in full only once. After that it
 * only repairs them, so that the old and new replicas of a rolling update do not overwrite each other in turn.
 */
export class Registrar {
  readonly #options: RegistrarOptions;
  readonly #targets: Target[] = [];
  readonly #synced = new Set<Target>();
  readonly #unusedTypes: Hook['type'][] = [];
  /** Where each CRD was converted before it was pointed at this server. */
  readonly #replaced = new Map<string, V1MutatingWebhook['clientConfig']>();

  constructor(options: RegistrarOptions) {
    this.#options = options;
    for (const name of options.crds) {
      const sync: Target['sync'] = (isFirst, signal) => this.#syncCrd(name, isFirst, signal);
      this.#targets.push({ resource: CustomResourceDefinitions, name, sync });
    }
    for (const type of ['mutate', 'validate'] as const) {
      const sync: Target['sync'] = (isFirst, signal) => this.#syncConfiguration(type, isFirst, signal);
      if (options.hooks.some((hook) => hook.type === type)) {
        this.#targets.push({ resource: CONFIGURATIONS[type], name: options.name, sync });
      } else if (options.ownsObjects) this.#unusedTypes.push(type);
    }
  }

  follow(onChange: () => void, signal: AbortSignal): void {
    const { client, logger } = this.#options;
    for (const { resource, name } of this.#targets)
      watchObject(client, resource, { name }, { onChange, signal, logger });
  }

  /** `missing` names the objects that someone else has yet to create. One failure does not hold up the others. */
  async sync(signal: AbortSignal): Promise<{ changed: boolean; missing: string[] }> {
    const missing: string[] = [];
    const failures: unknown[] = [];
    let changed = false;
    for (const target of this.#targets) {
      try {
        if (await target.sync(!this.#synced.has(target), signal)) changed = true;
        this.#synced.add(target);
      } catch (error) {
        if (isNotFound(error)) missing.push(describeObject(target.resource, target));
        else failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
    for (const type of this.#unusedTypes) await this.#clear(type, signal);
    this.#unusedTypes.length = 0;
    return { changed, missing };
  }

  /** Empties its configurations, and hands each conversion back. One with no earlier webhook stays, since none would lose data. */
  async withdraw(signal: AbortSignal): Promise<void> {
    const { client } = this.#options;
    for (const type of ['mutate', 'validate'] as const) await this.#clear(type, signal);
    for (const [name, earlier] of this.#replaced) {
      const clientConfig = { url: null, service: null, caBundle: null, ...earlier };
      const changes = { metadata: {}, spec: { conversion: { webhook: { clientConfig } } } };
      const decide = (live: V1CustomResourceDefinition): Write<V1CustomResourceDefinition> | undefined =>
        this.#pointsHere(live.spec.conversion?.webhook?.clientConfig ?? {})
          ? (call) => client.patch(CustomResourceDefinitions, { name }, guardedPatch(live, changes), call)
          : undefined;
      await guardedWrite(client, CustomResourceDefinitions, { name }, decide, { signal });
    }
  }

  async #syncConfiguration(type: Hook['type'], isFirst: boolean, signal: AbortSignal): Promise<boolean> {
    const { client, name, ownsObjects } = this.#options;
    const resource = CONFIGURATIONS[type];
    const desired = configurationFor(type, this.#options);
    const rewrite = async (live: Configuration): Promise<Configuration> => {
      const registered = live.webhooks?.[0]?.clientConfig.caBundle;
      const webhooks = await this.#trust(desired.webhooks, signal, registered);
      return markAsOurs({ ...live, webhooks });
    };
    const decide = async (live: Configuration): Promise<Write<Configuration> | undefined> => {
      const isEmpty = !live.webhooks?.length;
      if (ownsObjects && isFirst && !isEmpty && !isOurs(live)) {
        throw new Error(
          `${describeObject(resource, { name })} has webhooks that someone else wrote. Choose another name, or pass register: 'caBundle'.`,
        );
      }
      // A newer release empties our configuration on purpose, and leaves our mark on it.
      const rewrites = ownsObjects && (isFirst || (isEmpty && !isOurs(live)));
      if (isEmpty && !rewrites) return undefined;
      const next = rewrites
        ? await rewrite(live)
        : { ...live, webhooks: await this.#trust(live.webhooks, signal) };
      return isDeepStrictEqual(next, live) ? undefined : (call) => client.update(resource, next, call);
    };
    const create: Write<Configuration> = async (call) =>
      client.create(resource, await rewrite(desired), call);
    return (
      await guardedWrite(client, resource, { name }, decide, {
        signal,
        create: ownsObjects ? create : undefined,
      })
    ).changed;
  }

  /** Gives our CAs to the webhooks that point at this server. A shared configuration may have others. */
  async #trust(
    webhooks: V1MutatingWebhook[] = [],
    signal: AbortSignal,
    inherited?: string,
  ): Promise<V1MutatingWebhook[]> {
    const result = [];
    for (const webhook of webhooks) {
      const { clientConfig } = webhook;
      const caBundle =
        this.#pointsHere(clientConfig) && (await this.#bundleFor(clientConfig.caBundle ?? inherited, signal));
      result.push(caBundle ? { ...webhook, clientConfig: { ...clientConfig, caBundle } } : webhook);
    }
    return result;
  }

  #pointsHere({ service, url }: V1MutatingWebhook['clientConfig']): boolean {
    const { address } = this.#options;
    if ('url' in address) return url !== undefined && new URL(url).origin === new URL(address.url).origin;
    return service?.namespace === address.service.namespace && service.name === address.service.name;
  }

  async #bundleFor(registered: string | undefined, signal: AbortSignal): Promise<string> {
    return toBase64(await this.#options.source.bundleFor(fromBase64(registered), signal));
  }

  async #syncCrd(name: string, isFirst: boolean, signal: AbortSignal): Promise<boolean> {
    const { client, address, ownsObjects } = this.#options;
    const decide = async (
      live: V1CustomResourceDefinition,
    ): Promise<Write<V1CustomResourceDefinition> | undefined> => {
      const registered = live.spec.conversion?.webhook?.clientConfig;
      // A newer release has left one version, and has taken the webhook off.
      if (!registered && live.spec.versions.length === 1) return undefined;
      const rewrites = ownsObjects && (isFirst || !registered);
      if (!rewrites && !(registered && this.#pointsHere(registered))) {
        if (!isFirst) return undefined;
        throw new Error(
          `CRD ${name} does not name this server as its conversion webhook. Generate it with crdFor(resource, { conversion: reachedAt }).`,
        );
      }
      if (registered && !this.#pointsHere(registered)) this.#replaced.set(name, registered);
      const caBundle = await this.#bundleFor(registered?.caBundle, signal);
      const clientConfig = {
        ...(rewrites ? clientConfigFor(address, CONVERSION_PATH) : registered),
        ...(caBundle && { caBundle }),
      };
      if (isDeepStrictEqual(clientConfig, registered)) return undefined;
      const webhook = rewrites
        ? { conversionReviewVersions: ['v1'], clientConfig: { url: null, service: null, ...clientConfig } }
        : { clientConfig: { caBundle } };
      const changes = { metadata: {}, spec: { conversion: { strategy: 'Webhook', webhook } } };
      return (call) => client.patch(CustomResourceDefinitions, { name }, guardedPatch(live, changes), call);
    };
    return (await guardedWrite(client, CustomResourceDefinitions, { name }, decide, { signal })).changed;
  }

  /** Webhooks that nothing serves any more, such as those of an earlier release, would refuse every request. */
  async #clear(type: Hook['type'], signal: AbortSignal): Promise<void> {
    const { client, name } = this.#options;
    const resource = CONFIGURATIONS[type];
    const decide = (live: Configuration): Write<Configuration> | undefined =>
      isOurs(live) && live.webhooks?.length
        ? (call) => client.update(resource, { ...live, webhooks: [] }, call)
        : undefined;
    await guardedWrite(client, resource, { name }, decide, { signal }).catch((error: unknown) => {
      // A server that never had this type of webhook needs no rights to it.
      if (!isNotFound(error) && !isForbidden(error)) throw error;
    });
  }
}
