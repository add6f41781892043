// Sucrase's own entry point gives positions only as an encoded source map, and brings a validator of options.
declare module "sucrase/dist/esm/*" {
  const part: any;
  export default part;
  export const parse: any;
  export const HelperManager: any;
}
