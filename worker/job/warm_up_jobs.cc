#include "worker/job/warm_up_jobs.h"

#include "ipc/frames.h"
#include "ipc/json/writer.h"

namespace sandboxd {
namespace {

constexpr std::string_view kData =
    R"([{"name":"a","score":95,"tags":[true,null]},{"name":"b","score":0.5,"tags":[]}])";

constexpr std::string_view kFunction =
    "(data) => { const kept = data.filter((row) => row.score > 50).map((row) => ({ ...row, label: "
    "`${row.name}!` })); return { kept, total: data.reduce((sum, row) => sum + row.score, 0) }; }";

// These two are written for the syntax that they hold.
constexpr std::string_view kScript = R"(// Totals by name.
const totals = new Map(), { length } = data;
let best = null;
function add(name, by = 1) { totals.set(name, (totals.get(name) ?? 0) + by); }
for (const [index, row] of data.entries()) {
  if (!row.tags?.length || /^[a-z]+\d*$/i.test(row['name'])) add(row.name, index * 2); else continue;
}
for (let i = 0; i < length; i++) best = best && best.score >= data[i].score ? best : data[i];
try { while (typeof best !== "object") throw new Error(`no ${best}`); } catch (error) { return -1.5; }
const rows = await Promise.all(data.map(async (row) => ({ ...row, ok: true, size: await length })));
({ totals, rows, best }))";

constexpr std::string_view kTypeScript = R"(```ts
interface Row { name: string; score: number; tags?: Array<boolean | null> }
type Totals = Record<string, { sum: number; kind: "a" | "b" }>;
enum Grade { Low, High = 2 }
class Box<T> { count = 0; constructor(private readonly item: T) {} get(): T { return this.item; } }
const grade = (row: Row): Grade => (row.score > 50 ? Grade.High : Grade.Low);
export default async function main<T extends Row>(rows: T[]): Promise<number[]> {
  const totals: Totals = {};
  for (const row of rows as Row[]) if (row.tags!.length) totals[row.name] = { sum: 1, kind: "a" };
  return rows.filter((row) => `${row.name}` in totals).map((row) => new Box<number>(grade(row)).get());
}
```)";

std::uint32_t size_of(std::string_view text) {
  return static_cast<std::uint32_t>(text.size());
}

std::string job_frame(std::string_view code, int round, std::string_view options = {}) {
  const std::string texts = text("{}{}{}", quote_json(text("{}\n// {}", code, round)), options, kData);
  const JobPart job{.max_tool_arguments_bytes = kMiB,
                    .max_depth = 10,
                    .code_bytes = size_of(texts) - size_of(options) - size_of(kData),
                    .options_bytes = size_of(options),
                    .data_bytes = size_of(kData)};
  return frame_head(FrameKind::Job, 0, job, texts.size()) + texts;
}

}  // namespace

std::string function_warm_up(int round) {
  return job_frame(kFunction, round);
}

std::string valueless_warm_up(int round) {
  return job_frame("(data) => {}", round);
}

std::vector<std::string> varied_warm_ups(int round) {
  const std::string reply = frame_head(FrameKind::Reply, 0, ReplyPart{}, kData.size()) + std::string(kData);
  return {job_frame(kScript, round), job_frame(kTypeScript, round),
          job_frame("await tools.find({ name: 'a' })", round, R"({"tools":["find"]})") + reply,
          job_frame("function fail(data) { return data.missing.name; }", round)};
}

}  // namespace sandboxd
