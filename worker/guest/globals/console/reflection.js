// What Node's formatter asks of Node's native code, under the names that it uses.

const { constructorName, namedKeys, previewEntries: preview, promiseDetails, proxyDetails } = host;

export const constants = { kPending: 0, kRejected: 2, ALL_PROPERTIES: 0, ONLY_ENUMERABLE: 2 };
export const getConstructorName = constructorName;
export const getPromiseDetails = promiseDetails;

/** @type {(value: object, filter: number) => PropertyKey[]} */
export const getOwnNonIndexProperties = (value, filter) => namedKeys(value, filter === constants.ONLY_ENUMERABLE);

/** @type {(value: unknown, withHandler?: boolean) => unknown} */
export const getProxyDetails = (value, withHandler = true) =>
  withHandler ? proxyDetails(value) : proxyDetails(value)?.[0];

/** @type {(value: object, withKind?: boolean) => unknown[]} */
export const previewEntries = (value, withKind) => (withKind ? preview(value) : preview(value)[0]);
