import { printable } from '@keelson/core/toolkit';
import { type Fields, OBSERVED, parentPath, type State } from './state.ts';

const MAX_VALUE_LENGTH = 80;

/** How clean runs disagree about a field: in its value only, or also in whether it is there. */
type Variation = 'value' | 'presence';

/** The state that clean runs reached at one point of the scenario, without what they disagree about. */
export class Expectation {
  readonly #expected: State;
  readonly #varyingObjects = new Set<string>();
  readonly #varyingFields = new Map<string, Map<string, Variation>>();

  constructor([first = new Map(), ...others]: readonly State[]) {
    this.#expected = first;
    for (const other of others) {
      for (const label of keysOf(first, other)) {
        const [a, b] = [first.get(label), other.get(label)];
        if (a && a.count === b?.count) this.#learn(label, a.fields, b.fields);
        else this.#varyingObjects.add(label);
      }
    }
  }

  /** The objects and fields that are not compared. */
  get ignored(): string[] {
    const fields = [...this.#varyingFields].flatMap(([label, paths]) =>
      [...paths.keys()].map((path) => `${label} ${path}`.trim()),
    );
    return [...this.#varyingObjects, ...fields];
  }

  /** False if the clean runs agree on nothing. If there is an `observe`, only its result counts. */
  get canFail(): boolean {
    return [...this.#expected].some(
      ([label, { fields }]) =>
        (label === OBSERVED || !this.#expected.has(OBSERVED)) &&
        !this.#varyingObjects.has(label) &&
        [...fields.keys()].some((path) => !this.#variationOf(label, path)),
    );
  }

  /** One line for each difference. */
  compare(state: State): string[] {
    const lines = keysOf(this.#expected, state).flatMap((label) => {
      if (this.#varyingObjects.has(label)) return [];
      const [expected, found] = [this.#expected.get(label), state.get(label)];
      if (expected && expected.count === found?.count)
        return this.#compareFields(label, expected.fields, found.fields);
      if (label.endsWith('/*')) {
        return `${label}: expected ${expected?.count ?? 0} with other or generated names, found ${found?.count ?? 0}`;
      }
      return `${label}: ${found ? 'should not exist' : 'is missing'}`;
    });
    return lines.map((line) => printable(line));
  }

  /** For a run that skipped some work: only `observe` and surplus objects count. */
  findLeaks(state: State): string[] {
    const relevant = new Map(this.#expected);
    for (const [label, found] of state) {
      const isSurplus = found.count > (this.#expected.get(label)?.count ?? 0);
      if (label === OBSERVED || isSurplus) relevant.set(label, found);
    }
    return this.compare(relevant);
  }

  #compareFields(label: string, expected: Fields, found: Fields): string[] {
    return keysOf(expected, found).flatMap((path) => {
      const [a, b] = [expected.get(path), found.get(path)];
      const variation = this.#variationOf(label, path);
      if (variation === 'presence' || (variation === 'value' ? a?.length === b?.length : isSame(a, b)))
        return [];
      // An annotation of a Secret can hold its last applied manifest.
      const isSecret = label.startsWith('secrets/') && /^(data|metadata\.annotations)\b/.test(path);
      const [wanted, got] = isSecret
        ? [a ? 'a value' : 'nothing', b ? 'another value' : 'nothing']
        : [show(a), show(b)];
      return `${`${label} ${path}`.trim()}: expected ${wanted}, found ${got}`;
    });
  }

  #learn(label: string, a: Fields, b: Fields): void {
    const varying = this.#varyingFields.get(label) ?? new Map<string, Variation>();
    this.#varyingFields.set(label, varying);
    const [onlyInA, onlyInB] = [missingFrom(b, a), missingFrom(a, b)];
    for (const path of keysOf(a, b)) {
      if (a.get(path)?.length !== b.get(path)?.length) varying.set(path, 'presence');
      else if (!isSame(a.get(path), b.get(path)) && !varying.has(path)) varying.set(path, 'value');
    }
    // Where each run has keys that the other lacks, the keys are random, and a third run will have new ones.
    const parents = new Set([...onlyInA].map(parentPath));
    for (const parent of [...onlyInB].map(parentPath))
      if (parents.has(parent)) varying.set(parent, 'presence');
  }

  #variationOf(label: string, path: string): Variation | undefined {
    const varying = this.#varyingFields.get(label);
    return withAncestors(path).some((one) => varying?.get(one) === 'presence')
      ? 'presence'
      : varying?.get(path);
  }
}

/** The topmost paths of `other` that `fields` has nothing under. */
function missingFrom(fields: Fields, other: Fields): Set<string> {
  const known = new Set([...fields.keys()].flatMap(withAncestors));
  return new Set(
    [...other.keys()].flatMap((path) => withAncestors(path).findLast((one) => !known.has(one)) ?? []),
  );
}

function withAncestors(path: string): string[] {
  const parent = parentPath(path);
  return parent === path ? [path] : [path, ...withAncestors(parent)];
}

function keysOf(a: ReadonlyMap<string, unknown>, b: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...a.keys(), ...b.keys()])];
}

function isSame(a: string[] = [], b: string[] = []): boolean {
  return a.toSorted().join('\n') === b.toSorted().join('\n');
}

function show(values: string[] | undefined): string {
  const text = values?.toSorted().join(', ') ?? 'nothing';
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}...` : text;
}
