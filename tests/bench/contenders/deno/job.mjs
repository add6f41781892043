// Runs in Deno.
/* global Deno */

const { code, data } = await new Response(Deno.stdin.readable).json();
console.log(JSON.stringify((0, eval)(`(${code})`)(data)));
