import { Secrets } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { isSameKind, type Kind } from './identity.ts';
import { recordAt, type Wire, withFields } from './wire.ts';

/** Moves a Secret's `stringData` into `data`, as the server does. Values of a wrong type are left for it to refuse. */
export function withStringDataFolded(kind: Kind, object: Wire): Wire {
  const { stringData, data } = object;
  if (!isSameKind(kind, Secrets) || !isRecord(stringData) || !isRecord(data ?? {})) return object;
  const entries = Object.entries(stringData);
  const encoded = entries.map(([key, text]) => [
    key,
    typeof text === 'string' ? Buffer.from(text).toString('base64') : text,
  ]);
  return withFields(object, {
    data: { ...recordAt(data), ...Object.fromEntries(encoded) },
    stringData: undefined,
  });
}
