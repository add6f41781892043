// This build of V8 lacks Temporal. The template runs this, which changes no global; temporal.js installs it.

import { Intl as ExtendedIntl, Temporal, toTemporalInstant } from "temporal-polyfill/full/implementation";

// Its pattern for dates is slow to compile.
Temporal.PlainDate.from("2024-01-31");

const { DateTimeFormat } = ExtendedIntl;
export { DateTimeFormat, Temporal, toTemporalInstant };
