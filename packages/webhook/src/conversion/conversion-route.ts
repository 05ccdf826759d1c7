import { type KubeClient, type Logger, type Resource, groupOf } from '@keelson/core';
import { isRecord, quote, TimeSlice } from '@keelson/core/toolkit';
import { type Call, HandlerMisuse } from '../serving/call.ts';
import { ExactJson } from '../serving/exact-json.ts';
import { type HeapBudget, MAX_VALUES } from '../serving/heap-budget.ts';
import { countValues, cutOut } from '../serving/json-text.ts';
import { type Answer, parseReview, type Route } from '../serving/route.ts';
import { KindConverters, versionOf } from './converters.ts';
import { LiveSchemas } from './live-schemas.ts';
import type { Fields } from './losses.ts';
import { convertLosslessly } from './round-trip.ts';

// One review can hold every object of a list.
const MAX_BODY_BYTES = 128 * 2 ** 20;
const MAX_OBJECTS = 150_000;
const MAX_OUTLINE_BYTES = 4 * 2 ** 20;
// The API server waits for 30 s.
const TIMEOUT_MS = 29_000;
const OBJECT_DEPTH = 4;

/** The conversion webhook of every kind. It parses one object at a time, so that a long list fits a small heap. */
export class ConversionRoute implements Route {
  readonly name = 'convert';
  readonly review: Route['review'] = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview' };
  readonly maxBodyBytes: number = MAX_BODY_BYTES;
  readonly timeoutMs: number = TIMEOUT_MS;
  readonly #budget: HeapBudget;
  readonly #kinds = new Map<string, { converters: KindConverters; schemas: LiveSchemas }>();

  constructor(budget: HeapBudget) {
    this.#budget = budget;
  }

  get crds(): string[] {
    return Array.from(this.#kinds.values(), ({ schemas }) => schemas.crdName);
  }

  add(given: Resource, functions: object, hub: string | undefined): void {
    const converters = new KindConverters(given, functions, hub);
    const { group, resource } = converters;
    const key = `${group}/${resource.kind}`;
    if (this.#kinds.has(key))
      throw new Error(`${resource.kind} has converters already. Pass all versions in one call.`);
    this.#kinds.set(key, { converters, schemas: new LiveSchemas(`${resource.plural}.${group}`) });
  }

  async followSchemas(
    client: Pick<KubeClient, 'get' | 'list' | 'watch'>,
    options: { signal: AbortSignal; logger: Logger | undefined },
  ): Promise<void> {
    for (const { schemas } of this.#kinds.values()) await schemas.follow(client, options);
  }

  async answer(body: Buffer, call: Call): Promise<Answer | undefined> {
    const request = this.#split(body);
    if (!request) return undefined;
    const { uid, desired, objects } = request;
    try {
      const response: Answer['response'] = [
        `{"uid":${JSON.stringify(uid)},"result":{"status":"Success"},"convertedObjects":[`,
      ];
      const slice = new TimeSlice();
      for (const object of objects) {
        const text = await this.#budget.spend(object, call, () => this.#convert(object, desired, call));
        response.push(Buffer.from(response.length > 1 ? `,${text}` : text));
        if (slice.isOver) await call.limit(slice.pause());
      }
      return { result: 'converted', response: [...response, ']}'] };
    } catch (error) {
      const { result, message } = call.explain(error, { webhook: this.name });
      return { result, response: [JSON.stringify({ uid, result: { status: 'Failure', message } })] };
    }
  }

  #split(body: Buffer): { uid: string; desired: string; objects: Buffer[] } | undefined {
    const { outline, parts } = cutOut(body, OBJECT_DEPTH, MAX_OBJECTS) ?? {};
    if (!outline || !parts || outline.length > MAX_OUTLINE_BYTES || countValues(outline) > MAX_VALUES)
      return undefined;
    const request = parseReview(outline, this.review);
    const [desired, places] = [request?.['desiredAPIVersion'], request?.['objects']];
    if (!request || typeof desired !== 'string' || !Array.isArray(places)) return undefined;
    const objects = places.flatMap((place) => parts[Number(place?.[0])] ?? []);
    const isValid = objects.length === places.length && new Set(objects).size === objects.length;
    return isValid ? { uid: request.uid, desired, objects } : undefined;
  }

  async #convert(text: Buffer, desired: string, call: Call): Promise<string> {
    const json = new ExactJson();
    let object = json.parse(String(text)) as Fields;
    const kind = this.#kinds.get(`${groupOf(desired)}/${String(object['kind'])}`);
    if (!kind || !isRecord(object['metadata']))
      throw new HandlerMisuse(`There are no converters for ${quote(object['kind'])}.`);
    const { converters } = kind;
    const [from, to] = [versionOf(object['apiVersion']), versionOf(desired)];
    const schemas = await kind.schemas.get([from, to], call);
    for (const version of from === to ? [] : new Set([converters.hub, to])) {
      if (version !== from)
        object = await convertLosslessly(object, version, { converters, schemas, json, call });
    }
    return json.stringify(object);
  }
}
