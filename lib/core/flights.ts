import { CodedError } from './errors';

interface Flight<T> {
  result: Promise<T>;
  controller: AbortController;
  waiting: number;
}

const cancelled = (): CodedError => new CodedError('CANCELLED', 'The query was cancelled.');

/** Runs work once for all who ask for the same key meanwhile, and aborts it when the last of them gives up. */
export class Flights<T> {
  private readonly flights = new Map<string, Flight<T>>();

  join(key: string, work: (signal: AbortSignal) => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (signal?.aborted) return Promise.reject(cancelled());
    const flight = this.flights.get(key) ?? this.start(key, work);
    flight.waiting += 1;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        reject(cancelled());
        flight.waiting -= 1;
        if (flight.waiting > 0) return;
        this.end(key, flight.controller);
        flight.controller.abort();
      };
      signal?.addEventListener('abort', leave, { once: true });
      flight.result.finally(() => signal?.removeEventListener('abort', leave)).then(resolve, reject);
    });
  }

  private start(key: string, work: (signal: AbortSignal) => Promise<T>): Flight<T> {
    const controller = new AbortController();
    const flight = { result: work(controller.signal).finally(() => this.end(key, controller)), controller, waiting: 0 };
    this.flights.set(key, flight);
    return flight;
  }

  private end(key: string, controller: AbortController): void {
    if (this.flights.get(key)?.controller === controller) this.flights.delete(key);
  }
}
