import { PATIENT, startDaemon } from "../../support/daemon.mjs";

export const daemon = await startDaemon();
export const { execute, valueOf } = daemon.profile("data");

/** The outcome of a job that makes one call of `query`. `params` are the job's own. */
export const outcomeOf = (sql, tables, values, params) =>
  daemon.call("execute", {
    code: `require("duckdb").query(data.sql, data.tables, data.values)`,
    data: { sql, tables, values },
    profile: "data",
    ...params,
    limits: { ...PATIENT, ...params?.limits },
  });

export async function query(...given) {
  const { ok, value, error } = await outcomeOf(...given);
  if (!ok) throw new Error(`${error.code}: ${error.message}`);
  return value;
}

export const errorOf = async (sql, tables, limits) => (await outcomeOf(sql, tables, undefined, { limits })).error;
export const all = (content) => query("FROM t", { t: content });
