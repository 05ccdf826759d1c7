import ts from 'typescript';

/** Who makes the values of a type. An input may accept more than before, and an output may offer more. */
export type Flow = 'input' | 'output';

export interface Break {
  /** From the compared type to the change, such as `(options).force`. */
  path: string;
  problem: string;
}

/** Only Keelson makes these, although users also pass them back. Like any result, they may gain members. */
const MADE_BY_KEELSON = new Set(['KubeClient', 'DrainReport', 'FleetReport']);

const reverse = (flow: Flow): Flow => (flow === 'input' ? 'output' : 'input');
const under = (prefix: string, breaks: Break[]): Break[] =>
  breaks.map(({ path, problem }) => ({ path: prefix + path, problem }));
const here = (problem: string): Break[] => [{ path: '', problem }];
const isOptional = (symbol: ts.Symbol): boolean => (symbol.flags & ts.SymbolFlags.Optional) !== 0;
const isObject = (type: ts.Type): boolean =>
  (type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) !== 0;
const isGeneric = (type: ts.Type): boolean => (type.flags & ts.TypeFlags.Instantiable) !== 0;
const isReference = (type: ts.Type): boolean =>
  ((type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference) !== 0;
const isPublic = ({ declaration }: ts.Signature): boolean =>
  !declaration || !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Private);
const membersOf = (type: ts.Type): ts.Type[] => (type.isUnion() ? type.types : [type]);
const withoutNoInfer = (type: ts.Type): ts.Type =>
  type.flags & ts.TypeFlags.Substitution ? (type as ts.SubstitutionType).baseType : type;

/**
 * Compares a released type with today's. The compiler's own assignability cannot do this: it treats classes with
 * private fields as unrelated, lets a method's parameter narrow, and refuses a union that has grown.
 */
export class TypeComparer {
  /** The released types that a comparison has come across. */
  readonly visited: Set<ts.Symbol> = new Set();
  readonly #checker: ts.TypeChecker;
  readonly #results = { input: new Map<ts.Type, Map<ts.Type, Break[]>>(), output: new Map() };

  constructor(checker: ts.TypeChecker) {
    this.#checker = checker;
  }

  compare(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    if (before === now) return [];
    const known: Map<ts.Type, Break[]> = this.#results[flow].get(before) ?? new Map();
    this.#results[flow].set(before, known);
    if (!known.has(now)) {
      // A type that refers to itself finds this entry.
      known.set(now, []);
      known.set(now, this.#compareOnce(withoutNoInfer(before), withoutNoInfer(now), flow));
    }
    return known.get(now)!;
  }

  #compareOnce(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    for (const symbol of [before.aliasSymbol, before.getSymbol()]) if (symbol) this.visited.add(symbol);
    if (now.flags & ts.TypeFlags.Any && !(before.flags & ts.TypeFlags.Any)) return here('is now any');
    if (before.isUnion() || now.isUnion()) return this.#compareUnions(before, now, flow);
    // A result of `T & More` is still a `T`.
    if (flow === 'output' && before.isTypeParameter() && now.isIntersection())
      return this.compare(before, now.types.find((part) => part.isTypeParameter()) ?? now.types[0]!, flow);
    if (isGeneric(before) || isGeneric(now)) return this.#compareGenerics(before, now, flow);
    if (isObject(before) && isObject(now)) return this.#compareObjects(before, now, flow);
    const [source, target] = flow === 'input' ? [before, now] : [now, before];
    const isIgnored = flow === 'output' && before.flags & ts.TypeFlags.Void;
    return isIgnored || this.#checker.isTypeAssignableTo(source, target) ? [] : this.#changed(before, now);
  }

  #compareUnions(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    const [old, current] = [membersOf(before), membersOf(now)];
    const fits = (a: ts.Type, b: ts.Type): boolean => this.compare(a, b, flow).length === 0;
    const tagged = old.filter((member) => member.isStringLiteral() || isObject(member));
    // An output may stop being undefined, but code that handles one of its variants must still compile.
    const lost = (flow === 'input' ? old : tagged).filter((a) => !current.some((b) => fits(a, b)));
    if (lost.length > 0) return lost.flatMap((member) => this.#explainLoss(member, current, flow));
    if (flow === 'input') return [];
    const isNewVariant = (member: ts.Type): boolean =>
      member.isStringLiteral()
        ? old.some((a) => a.isStringLiteral())
        : isObject(member) && old.filter(isObject).length > 1;
    return current
      .filter((b) => !old.some((a) => fits(a, b)) && !isNewVariant(b))
      .flatMap((member) => here(`may now be ${this.#checker.typeToString(member)}`));
  }

  #explainLoss(member: ts.Type, current: ts.Type[], flow: Flow): Break[] {
    const [closest] = (isObject(member) ? current.filter(isObject) : [])
      .map((candidate) => this.compare(member, candidate, flow))
      .sort((a, b) => a.length - b.length);
    return closest ?? here(`can no longer be ${this.#checker.typeToString(member)}`);
  }

  #compareGenerics(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    const boundOf = (type: ts.Type): ts.Type =>
      this.#checker.getBaseConstraintOfType(type) ?? this.#checker.getUnknownType();
    if (!isGeneric(before)) return this.compare(before, boundOf(now), flow);
    if (!isGeneric(now))
      return flow === 'input' ? this.compare(boundOf(before), now, flow) : this.#changed(before, now);
    // The caller chooses a type argument, so its constraint is an input wherever it is used.
    if (before.isTypeParameter() && now.isTypeParameter())
      return this.compare(boundOf(before), boundOf(now), 'input');
    return before.aliasSymbol?.name === now.aliasSymbol?.name ? [] : this.#changed(before, now);
  }

  #compareObjects(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    const checker = this.#checker;
    const symbol = before.getSymbol();
    const areArrays = checker.isArrayType(before) && checker.isArrayType(now);
    if (areArrays || (symbol && symbol === now.getSymbol() && isReference(before))) {
      // Array, Promise, Map and the like, which both sides take from the same library.
      const [source, target] = flow === 'input' ? [before, now] : [now, before];
      if (source.symbol.name === 'ReadonlyArray' && target.symbol.name === 'Array')
        return this.#changed(before, now);
      const current = checker.getTypeArguments(now as ts.TypeReference);
      return checker
        .getTypeArguments(before as ts.TypeReference)
        .flatMap((argument, index) => this.compare(argument, current[index] ?? argument, flow));
    }
    const isOurs =
      before.isClass() || MADE_BY_KEELSON.has(symbol?.name ?? '') || this.#hasPrivateFields(before);
    if (flow === 'input' && isOurs && symbol?.name === now.getSymbol()?.name)
      return this.compare(before, now, 'output');
    const [oldValues, newValues] = [before.getStringIndexType(), now.getStringIndexType()];
    return [
      ...this.#compareProperties(before, now, flow),
      ...this.#compareOverloads(before.getCallSignatures(), now.getCallSignatures(), flow),
      ...this.#compareOverloads(
        before.getConstructSignatures().filter(isPublic),
        now.getConstructSignatures().filter(isPublic),
        flow,
      ),
      ...(oldValues
        ? newValues
          ? this.compare(oldValues, newValues, flow)
          : this.#changed(before, now)
        : []),
    ];
  }

  #compareProperties(before: ts.Type, now: ts.Type, flow: Flow): Break[] {
    const [old, current] = [this.#propertiesOf(before), this.#propertiesOf(now)];
    const breaks: Break[] = [];
    for (const [name, was] of old) {
      const is = current.get(name);
      const path = `.${name}`;
      if (is) {
        const types = [this.#checker.getTypeOfSymbol(was), this.#checker.getTypeOfSymbol(is)] as const;
        breaks.push(...under(path, this.compare(...types, flow)));
      } else if (flow === 'output' || !this.#isClientMethod(was))
        breaks.push({ path, problem: 'was removed' });
    }
    if (flow === 'output') return breaks;
    for (const [name, is] of current) {
      const was = old.get(name);
      if (!isOptional(is) && (!was || isOptional(was)))
        breaks.push({ path: `.${name}`, problem: 'is now required' });
    }
    return breaks;
  }

  #compareOverloads(old: readonly ts.Signature[], current: readonly ts.Signature[], flow: Flow): Break[] {
    if (old.length === 0) return flow === 'input' && current.length > 0 ? here('must now be a function') : [];
    return old.flatMap(
      (was) =>
        current.map((is) => this.#compareSignatures(was, is, flow)).sort((a, b) => a.length - b.length)[0] ??
        here('is no longer callable'),
    );
  }

  #compareSignatures(before: ts.Signature, now: ts.Signature, flow: Flow): Break[] {
    const breaks = before.parameters.flatMap(({ name }, index) => {
      if (index >= now.parameters.length) return [{ path: `(${name})`, problem: 'was removed' }];
      const types = [
        before.getTypeParameterAtPosition(index),
        now.getTypeParameterAtPosition(index),
      ] as const;
      return under(`(${name})`, this.compare(...types, reverse(flow)));
    });
    // A callback may be passed more arguments than before, but a caller cannot be asked for more.
    if (flow === 'output' && this.#countRequired(now) > this.#countRequired(before))
      breaks.push({ path: '()', problem: 'needs more arguments' });
    return [...breaks, ...under('()', this.compare(before.getReturnType(), now.getReturnType(), flow))];
  }

  #countRequired({ parameters }: ts.Signature): number {
    return parameters.filter(
      ({ valueDeclaration: node }) =>
        node && ts.isParameter(node) && !node.dotDotDotToken && !this.#checker.isOptionalParameter(node),
    ).length;
  }

  #propertiesOf(type: ts.Type): Map<string, ts.Symbol> {
    const visible = type.getProperties().filter(({ name }) => !name.startsWith('#') && name !== 'prototype');
    return new Map(visible.map((property) => [property.name, property]));
  }

  #hasPrivateFields(type: ts.Type): boolean {
    return type.getProperties().some(({ name }) => name.startsWith('#'));
  }

  /** A helper may come to need fewer methods of the client. */
  #isClientMethod({ declarations }: ts.Symbol): boolean {
    const parent = declarations?.[0]?.parent;
    return parent !== undefined && ts.isInterfaceDeclaration(parent) && parent.name.text === 'KubeClient';
  }

  #changed(before: ts.Type, now: ts.Type): Break[] {
    return here(`changed from ${this.#checker.typeToString(before)} to ${this.#checker.typeToString(now)}`);
  }
}
