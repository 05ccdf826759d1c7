/** Only a server could tell what a patch does. The message says why, and quotes no value. */
export class NeedsServer extends Error {}
