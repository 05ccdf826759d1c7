import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../../scripts/workspace.ts';
import { type Break, TypeComparer } from './compare-types.ts';

/** Gives the file that declares a package's exports. */
type EntryOf = (name: string) => string;

const OPTIONS: ts.CompilerOptions = {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  types: ['node'],
  typeRoots: [join(ROOT, 'node_modules/@types')],
  strict: true,
  exactOptionalPropertyTypes: true,
  allowImportingTsExtensions: true,
  noEmit: true,
};

/**
 * For each candidate, lists the changes that would break a program written against the declarations in
 * `frozenFolder`. The candidates share one compiler, as loading client-node's types takes most of the time.
 */
export function findApiBreaks(frozenFolder: string, candidates: readonly EntryOf[]): string[][] {
  const names = readdirSync(frozenFolder).map((file) => basename(file, '.d.ts'));
  const frozen: EntryOf = (name) => join(frozenFolder, `${name}.d.ts`);
  const program = ts.createProgram(
    [frozen, ...candidates].flatMap((entryOf) => names.map(entryOf)),
    OPTIONS,
  );
  const checker = program.getTypeChecker();

  function exportsOf(entryOf: EntryOf): Map<string, ts.Symbol> {
    const entries = names.flatMap((name) => {
      const file = program.getSourceFile(entryOf(name));
      const module = file && checker.getSymbolAtLocation(file);
      return (module ? checker.getExportsOfModule(module) : []).map((symbol): [string, ts.Symbol] => [
        `${name}: ${symbol.name}`,
        symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
      ]);
    });
    return new Map(entries);
  }

  // An import that does not resolve becomes `any`, which would hide every break behind it.
  for (const name of names) {
    const [error] = program.getSemanticDiagnostics(program.getSourceFile(frozen(name)));
    if (error)
      throw new Error(`${frozen(name)}: ${ts.flattenDiagnosticMessageText(error.messageText, '\n')}`);
  }
  const released = exportsOf(frozen);
  return candidates.map((entryOf) => compareExports(checker, released, exportsOf(entryOf)));
}

function compareExports(
  checker: ts.TypeChecker,
  released: Map<string, ts.Symbol>,
  current: Map<string, ts.Symbol>,
): string[] {
  const comparer = new TypeComparer(checker);
  const lines = new Set<string>();
  const report = (name: string, breaks: Break[]): void =>
    breaks.forEach(({ path, problem }) => lines.add(`${name}${path} ${problem}`));

  function* kept(meaning: ts.SymbolFlags): Generator<[string, ts.Symbol, ts.Symbol]> {
    for (const [name, was] of released) {
      if (!(was.flags & meaning)) continue;
      const is = current.get(name);
      if (is && is.flags & meaning) yield [name, was, is];
      else lines.add(`${name} is no longer exported`);
    }
  }

  for (const [name, was, is] of kept(ts.SymbolFlags.Value))
    report(name, comparer.compare(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is), 'output'));

  for (const [name, was, is] of kept(ts.SymbolFlags.Type)) {
    const [before, now] = [checker.getDeclaredTypeOfSymbol(was), checker.getDeclaredTypeOfSymbol(is)];
    if (before.isClass()) report(name, comparer.compare(before, now, 'output'));
    if (comparer.visited.has(was)) continue;
    // No signature shows who makes this type. If it has methods, it is there for users to implement.
    const hasMethods = before.getProperties().some(({ flags }) => flags & ts.SymbolFlags.Method);
    const breaks = comparer.compare(before, now, 'input');
    report(name, hasMethods ? breaks : breaks.filter(({ problem }) => problem !== 'is now required'));
  }
  return [...lines];
}
