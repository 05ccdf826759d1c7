import { dirname, resolve } from 'node:path';
import { printable } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';

/** It has no `cause`, as a parser's error quotes the file, which holds credentials. */
export function fileError(file: string, problem: string): Error {
  return new Error(printable(`Cannot load the kubeconfig "${file}": ${problem}.`));
}

/** One mapping of a kubeconfig. As in kubectl, a field that is null or an empty string counts as absent. */
export class Section {
  readonly file: string;
  readonly fields: Record<string, unknown>;
  readonly #place: string;

  constructor(file: string, place: string, value: unknown) {
    if (value != null && !isRecord(value))
      throw fileError(file, `${place || 'the file'} must be a YAML mapping`);
    this.file = file;
    this.fields = value ?? {};
    this.#place = place && `${place}.`;
  }

  string(name: string): string | undefined {
    return this.#read(name, 'a string; put it in quotes', isString) || undefined;
  }

  /** Relative to the kubeconfig that names it. */
  path(name: string): string | undefined {
    const path = this.string(name);
    return path && resolve(dirname(this.file), path);
  }

  /** kubectl reads YAML 1.1, in which `yes` and `off` are booleans. */
  boolean(name: string): boolean | undefined {
    const [, yes, no] = /^(?:(y|yes|on)|(n|no|off))$/i.exec(String(this.fields[name])) ?? [];
    if (yes ?? no) return yes !== undefined;
    return this.#read(name, 'true or false', (value) => typeof value === 'boolean');
  }

  strings(name: string): string[] | undefined {
    const isList = (value: unknown): value is string[] => Array.isArray(value) && value.every(isString);
    return this.#read(name, 'a list of strings; put numbers and booleans in quotes', isList);
  }

  section(name: string): Section {
    return new Section(this.file, this.#place + name, this.fields[name]);
  }

  sections(name: string): Section[] {
    const items = this.#read(name, 'a list', (value) => Array.isArray(value)) ?? [];
    return items.map((item, index) => new Section(this.file, `${this.#place}${name}[${index}]`, item));
  }

  #read<T>(name: string, expected: string, fits: (value: unknown) => value is T): T | undefined {
    const value = this.fields[name] ?? undefined;
    if (value === undefined || fits(value)) return value;
    throw fileError(this.file, `${this.#place}${name} must be ${expected}`);
  }
}

function isString(value: unknown): value is string {
  return typeof value === 'string';
}
