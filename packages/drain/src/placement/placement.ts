/** Whether a pod's replacement will get a node while the drained nodes are unavailable. */
export interface Placement {
  /**
   * - `fits`: it got a node under every order and choice of nodes that was tried.
   * - `tight`: it depends on timing and on the scheduler's choices.
   * - `preempts`: it gets a node, but the scheduler may delete pods of lower priority for it.
   * - `pinned`: it can run only on its own node, and waits for that node to return.
   * - `nowhere`: it stays Pending, unless a node is added.
   * - `unknown`: it uses something that is not modelled, or that could not be read.
   */
  result: 'fits' | 'tight' | 'preempts' | 'pinned' | 'nowhere' | 'unknown';
  /** Such as `2 nodes: insufficient cpu`. Empty for `fits`. */
  reasons: string[];
}
