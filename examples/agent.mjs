// An agent's code calls two of the application's tools in parallel, and only its summary comes back.
//   SANDBOXD_PROGRAM=build/bin/sandboxd node examples/agent.mjs
import { Sandbox } from "sandboxd";

// These run here, with this process's credentials. The script chooses their arguments.
const tools = {
  orders: {
    list: async (customer) =>
      [
        { customer: "ada", total: 120, currency: "EUR" },
        { customer: "ada", total: 80, currency: "GBP" },
        { customer: "alan", total: 45, currency: "EUR" },
      ].filter((order) => order.customer === customer),
  },
  dollarRates: async () => ({ EUR: 1.1, GBP: 1.25 }),
};

// A model would write this, given `(await sandbox.describe()).prompt` and the tools' names.
const code = `
  const [orders, rates] = await Promise.all([tools.orders.list(data.customer), tools.dollarRates()]);
  reportStatus("progress", "converting " + orders.length + " orders");
  return { dollars: orders.reduce((sum, order) => sum + order.total * rates[order.currency], 0) };
`;

// Leave `private` out to use the host's daemon.
const sandbox = new Sandbox({ private: true });
const onEvent = ({ level, message }) => console.error(`[${level}] ${message}`);
const outcome = await sandbox.execute(code, { customer: "ada" }, { tools, onEvent });

// The error, with its line and hint, is what the model needs for another try.
console.log(JSON.stringify(outcome.ok ? outcome.value : outcome.error));
process.exitCode = outcome.ok ? 0 : 1;
