import type { KubeObject } from '@keelson/core';
import { type Call, HandlerMisuse } from '../serving/call.ts';
import type { ExactJson } from '../serving/exact-json.ts';
import { asStored, ENVELOPE } from './as-stored.ts';
import { type KindConverters, versionOf } from './converters.ts';
import type { Schemas } from './live-schemas.ts';
import { type Fields, findLosses, type Loss, restore } from './losses.ts';
import { digest } from './match-items.ts';

const PREFIX = 'kept.keelson.dev/';
// Half of what an object's annotations may hold.
const MAX_KEPT_BYTES = 128 * 1024;

type Annotation = [key: string, value: string];

interface Conversion {
  converters: Pick<KindConverters, 'step'>;
  schemas: Schemas;
  json: ExactJson;
  call: Call;
}

/**
 * Converts to or from the hub. It puts back what an earlier conversion kept for the target version, converts the
 * result back as a trial, and keeps in annotations whatever that trial did not return.
 *
 * Each field has an annotation of its own. Server-side apply compares versions key by key, and with one shared
 * annotation it could not remove one kept field while another stays.
 */
export async function convertLosslessly(sent: Fields, to: string, conversion: Conversion): Promise<Fields> {
  const { converters, schemas, json, call } = conversion;
  const from = versionOf(sent['apiVersion']);
  const stored = (object: Fields, version: string): Fields =>
    asStored(contentOf(object), schemas.get(version)) as Fields;
  const annotations = annotationsOf(sent);
  const keptFor = (version: string): Annotation[] =>
    annotations.filter(([key]) => key.startsWith(`${PREFIX}${version}.`));
  const [earlier, outdated] = [keptFor(to), keptFor(from)];
  const source = withAnnotations(
    sent,
    annotations.filter(([key]) => !key.startsWith(PREFIX)),
  );

  // The trial that found the earlier losses had the defaults, which a copy inside the API server may lack.
  const input = earlier.length > 0 ? withContent(source, stored(source, from)) : source;
  let result = await converters.step(input, to, call);
  if (earlier.length > 0) {
    const content = stored(result, to);
    for (const [, text] of earlier) {
      try {
        restore(content, [json.parse(text) as Loss], schemas.get(to));
      } catch (err) {
        // Anyone can write an annotation, and failing here would fail every list of this version.
        call.logger?.warn({ object: nameOf(sent), err }, `Ignoring a damaged ${PREFIX} annotation`);
      }
    }
    result = withContent(result, content);
  }

  const back = await converters
    .step(withContent(result, stored(result, to)), from, call)
    .catch((error: unknown) => {
      // A converter may trip over a partial copy. Then nothing is known to come back, and all is kept.
      if (error instanceof TypeError) return {};
      throw error;
    });
  const losses = findLosses(stored(source, from), stored(back, from), schemas.get(from));
  const dropped = new Set([...earlier, ...outdated]);
  const kept = [
    ...annotations.filter((annotation) => annotation[0].startsWith(PREFIX) && !dropped.has(annotation)),
    ...losses.map((loss): Annotation => [keyFor(from, loss), json.stringify(loss)]),
  ];
  checkSize(kept, sent, to);
  // Server-side apply fails on a converted object with unknown fields, where other requests drop them.
  const known = asStored(contentOf(result), schemas.get(to), { defaults: false }) as Fields;
  return withAnnotations(withContent(result, known), [...annotationsOf(result), ...kept]);
}

function keyFor(version: string, { path }: Loss): string {
  const readable = path.join('.');
  const isPlain = path.every((name) => /^[A-Za-z\d]+$/.test(name)) && version.length + readable.length < 63;
  return `${PREFIX}${version}.${isPlain ? readable : `x-${digest(path)}`}`;
}

function checkSize(kept: Annotation[], object: Fields, version: string): void {
  const sizeOf = ([key, value]: Annotation): number => key.length + Buffer.byteLength(value);
  const size = kept.reduce((sum, annotation) => sum + sizeOf(annotation), 0);
  if (size <= MAX_KEPT_BYTES) return;
  const [largest] = kept.reduce((left, right) => (sizeOf(right) > sizeOf(left) ? right : left));
  throw new HandlerMisuse(
    `${nameOf(object)} has ${size} bytes that ${version} has no place for, and at most ${MAX_KEPT_BYTES} can be kept. The largest part is ${largest.slice(PREFIX.length)}. Shorten it, or give ${version} a field for it.`,
  );
}

function nameOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${[metadata?.namespace, metadata?.name].filter(Boolean).join('/')}`;
}

function contentOf(object: Fields): Fields {
  return Object.fromEntries(Object.entries(object).filter(([name]) => !ENVELOPE.includes(name)));
}

function withContent({ apiVersion, kind, metadata }: Fields, content: Fields): Fields {
  return { ...content, apiVersion, kind, metadata };
}

function annotationsOf({ metadata }: KubeObject): Annotation[] {
  return Object.entries(metadata?.annotations ?? {});
}

function withAnnotations(object: Fields, entries: Annotation[]): Fields {
  const annotations = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  return { ...object, metadata: { ...(object['metadata'] as object), annotations } };
}
