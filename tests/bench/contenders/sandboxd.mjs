import { Client } from "../lib/sandboxd.mjs";

export const sandboxdOn = ({ socket }) => ({
  name: "sandboxd",
  overLimit: /^(TIMEOUT|MEMORY):/,
  async open({ count, limits, tenant, cleanup }) {
    const client = await Client.connect(socket);
    cleanup.defer(() => client.close());
    return Array(count).fill((code, data) => client.run(code, data, { limits, tenant }));
  },
});

export const REWOUND = "sandboxd, rewound";

/** With `isolation: "tenant"`. `nextTenant` gives each job's label. */
export const rewoundOn = ({ socket }, nextTenant = () => "one") => ({
  name: REWOUND,
  async open({ count, limits, cleanup }) {
    const client = await Client.connect(socket);
    cleanup.defer(() => client.close());
    return Array(count).fill((code, data) =>
      client.run(code, data, { limits, tenant: nextTenant(), isolation: "tenant" }),
    );
  },
});

export const sessionsOn = ({ client }) => ({
  name: "sandboxd",
  open: ({ count, limits, cleanup }) =>
    Array.fromAsync({ length: count }, async () => {
      const { session } = await client.call("session.open", { limits });
      cleanup.defer(() => client.call("session.close", { session }));
      return (code, data) => client.run(code, data, { session });
    }),
});
