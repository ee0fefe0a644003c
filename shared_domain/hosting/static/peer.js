// Requests and notices in both directions, over the desktop's socket or a frame's message port.

/** @typedef {Record<string, (data: any) => unknown>} Handlers */
/** @typedef {{name?: string, id?: number, re?: number, data?: unknown, error?: string}} Message */

/** The other side went away before it answered. */
export class Gone extends Error {}

export class Peer {
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #pending = new Map();
  #count = 0;
  #closed = false;
  #send;
  #handlers;

  /**
   * @param {(message: Message) => void} send
   * @param {Handlers} handlers
   */
  constructor(send, handlers) {
    this.#send = send;
    this.#handlers = handlers;
  }

  /**
   * @param {MessagePort} port
   * @param {Handlers} handlers
   */
  static over(port, handlers) {
    const peer = new Peer((message) => port.postMessage(message), handlers);
    port.onmessage = (event) => peer.receive(event.data);
    return peer;
  }

  /**
   * @param {string} name
   * @param {unknown} [data]
   * @returns {Promise<any>}
   */
  ask(name, data = {}) {
    if (this.#closed) return Promise.reject(new Gone("the connection closed"));
    const answer = Promise.withResolvers();
    this.#pending.set(++this.#count, answer);
    this.#send({ name, id: this.#count, data });
    return answer.promise;
  }

  /**
   * @param {string} name
   * @param {unknown} [data]
   */
  tell(name, data = {}) {
    if (!this.#closed) this.#send({ name, data });
  }

  /** @param {Message} message */
  async receive({ name = "", id, re, data, error }) {
    if (this.#closed) return;
    if (re !== undefined) {
      const answer = this.#pending.get(re);
      this.#pending.delete(re);
      return error === undefined ? answer?.resolve(data) : answer?.reject(new Error(error));
    }
    const known = Object.hasOwn(this.#handlers, name);
    if (id === undefined) return void (known && this.#handlers[name](data));
    /** @type {Message} */
    let reply;
    try {
      reply = known ? { re: id, data: await this.#handlers[name](data) } : { re: id, error: `${name} is not supported` };
    } catch (failure) {
      reply = { re: id, error: reasonOf(failure) };
    }
    if (!this.#closed) this.#send(reply);
  }

  close() {
    this.#closed = true;
    for (const answer of this.#pending.values()) answer.reject(new Gone("the connection closed"));
    this.#pending.clear();
  }
}

/** @param {unknown} failure */
export const reasonOf = (failure) => (failure instanceof Error ? failure.message : String(failure));
