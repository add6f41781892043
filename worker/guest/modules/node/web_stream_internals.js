// What `Readable.fromWeb` and its kin need of web streams, through their public methods.

export const ReadableStream = host.loadGlobal("ReadableStream");
export const WritableStream = host.loadGlobal("WritableStream");
export const kResolvedPromise = Promise.resolve();
export const kChunk = Symbol();
export const kClose = Symbol();
export const kError = Symbol();

/** @param {unknown} value */
export const isReadableStream = (value) => value instanceof ReadableStream;
/** @param {unknown} value */
export const isWritableStream = (value) => value instanceof WritableStream;

/**
 * @param {{ read(): Promise<IteratorResult<unknown>> }} reader
 * @param {Record<symbol, (value?: unknown) => void>} request
 */
export function readableStreamDefaultReaderRead(reader, request) {
  reader.read().then(({ done, value }) => (done ? request[kClose]() : request[kChunk](value)), request[kError]);
}

/**
 * @param {{ write(chunk: unknown): Promise<void> }} writer
 * @param {unknown} chunk
 * @param {{ pending: number, resolve(): void, reject(error: unknown): void }} request
 */
export function writableStreamDefaultWriterWriteWithRequest(writer, chunk, request) {
  request.pending++;
  writer.write(chunk).then(
    () => request.resolve(),
    (error) => request.reject(error),
  );
}
