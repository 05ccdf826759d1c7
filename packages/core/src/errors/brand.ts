/** Makes `instanceof` hold for errors from another copy of the same package, as packages version apart. */
export function brandError(errorClass: abstract new (...args: never[]) => Error, name: string): void {
  const brand = Symbol.for(`keelson.${name}`);
  Object.defineProperty(errorClass.prototype, brand, { value: true });
  Object.defineProperty(errorClass.prototype, 'name', { value: name, writable: true, configurable: true });
  Object.defineProperty(errorClass, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      // Subclasses inherit this method, and must not claim their parent's instances.
      if (this !== errorClass) return Function.prototype[Symbol.hasInstance].call(this, value);
      return typeof value === 'object' && value !== null && brand in value;
    },
  });
}
