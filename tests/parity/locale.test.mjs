// toLocaleString and its like are replaced with versions that keep their Intl objects.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode } from "./support/compare.mjs";
import { valueOf } from "./support/daemon.mjs";

sameAsNode("a date is written the same with any one or two options", () => {
  const choices = Object.entries({
    weekday: "long",
    era: "short",
    year: "2-digit",
    month: "long",
    day: "2-digit",
    dayPeriod: "long",
    hour: "numeric",
    minute: "2-digit",
    second: "numeric",
    fractionalSecondDigits: 2,
    dateStyle: "full",
    timeStyle: "short",
    timeZone: "Asia/Tokyo",
    timeZoneName: "short",
    hour12: false,
    calendar: "japanese",
  });
  const date = new Date("2024-02-29T21:05:07.250Z");
  return ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].flatMap((method) =>
    [undefined, "de"].flatMap((locale) =>
      choices.flatMap((first, at) =>
        choices.slice(at).map((second) => attempt(() => date[method](locale, Object.fromEntries([first, second])))),
      ),
    ),
  );
});

sameAsNode("options that are changed, odd or wrong have their usual effect", () => {
  const changing = { maximumFractionDigits: 1, month: "long", numeric: true };
  const uses = [
    (...how) => new Date(0).toLocaleDateString(...how),
    (...how) => new Date(NaN).toLocaleString(...how),
    (...how) => Date.prototype.toLocaleTimeString.call(0, ...how),
    (...how) => (1234.567).toLocaleString(...how),
    (...how) => (-0).toLocaleString(...how),
    (...how) => Object(5.55).toLocaleString(...how),
    (...how) => Number.prototype.toLocaleString.call("1", ...how),
    (...how) => [1234.567, new Date(0)].toLocaleString(...how),
    (...how) => "a10".localeCompare("a9", ...how),
    (...how) => "10".localeCompare(9, ...how),
    (...how) => String.prototype.localeCompare.call(null, "", ...how),
  ];
  const useAll = (...how) => uses.map((use) => attempt(() => use(...how)));
  return [
    useAll(),
    useAll("sv"),
    useAll("en", {}),
    useAll("en", changing),
    useAll("en", Object.assign(changing, { maximumFractionDigits: 2, month: "short", numeric: false })),
    useAll("fr", changing),
    useAll(["xx", "de"], changing),
    useAll("en", Object.create(changing)),
    useAll("en", { numeric: "false", useGrouping: "false", month: undefined }),
    useAll("en", { numeric: false, useGrouping: false, month: { toString: () => "narrow" } }),
    useAll("en", { month: "longest", style: "currency", sensitivity: "none" }),
    useAll("not a locale", {}),
    useAll("en", null),
    useAll(null, {}),
  ];
});

sameAsNode("the methods look like the built-in ones", () =>
  [
    [Date, "toLocaleString"],
    [Date, "toLocaleDateString"],
    [Date, "toLocaleTimeString"],
    [Number, "toLocaleString"],
    [String, "localeCompare"],
    [Intl.Segmenter, "segment"],
  ].map(([type, name]) => {
    const { value, ...attributes } = Object.getOwnPropertyDescriptor(type.prototype, name);
    return [value.name, value.length, "prototype" in value, attributes];
  }),
);

test("formatting many rows makes no Intl object for each", async () => {
  // V8 reads every option that it knows of as it makes one.
  const countObjects = () => {
    let made = 0;
    Object.defineProperty(Object.prototype, "localeMatcher", { get: () => void made++ });
    for (let row = 0; row < 100; row++) {
      new Date(row).toLocaleDateString("en-GB", { month: "short" });
      row.toLocaleString("de", { style: "currency", currency: "EUR" });
      `${row}`.localeCompare("a", undefined, { numeric: true });
    }
    return made;
  };
  assert.equal(await valueOf(countObjects), 3);
});
