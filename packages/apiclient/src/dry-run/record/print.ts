import { type KubeObject, type Resource, toWire, type Writer } from '@keelson/core';
import { dump } from 'js-yaml';

/** Turns an object into text for the log. It gets the server's spelling, with Secret values already hidden. */
export type MarshalFunc = (object: KubeObject, resource: Resource) => string;

/** An object as YAML, in the server's spelling. It hides nothing by itself. */
export function defaultMarshal(object: object): string {
  const { apiVersion = '', kind = '' } = object as KubeObject;
  return dump(toWire({ apiVersion, kind }, object), { lineWidth: -1, quotingType: '"' });
}

/** Writes each line of `text` behind `prefix`, in one call to the writer. */
export function printWithLinePrefix(writer: Writer, text: string, prefix: string): void {
  if (text === '') return;
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  writer.write(lines.map((line) => `${prefix}${line}\n`).join(''));
}
