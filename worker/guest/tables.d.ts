// The lists of the C++ side, which worker/tables/main.cc writes during the build.

declare module "tables:profileLibraries" {
  const libraries: Record<string, string[]>;
  export default libraries;
}

/** Import one with `import * as Fault from "tables:Fault"`. The build then fails on a name that it lacks. */
declare module "tables:*" {
  const numbers: Record<string, number>;
  export = numbers;
}
