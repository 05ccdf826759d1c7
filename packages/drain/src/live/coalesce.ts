/** Each call gets the result of a run that starts after it. Calls that arrive during one run share the next. */
export function coalesce<T>(run: () => Promise<T>): () => Promise<T> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    if (next) return next;
    next = previous.then(() => {
      next = undefined;
      return run();
    });
    previous = next.catch(() => {});
    return next;
  };
}
