#!/bin/sh
# One job, with no client library: a line of JSON in, a line of JSON out.
#   build/bin/sandboxd --socket /tmp/sandboxd.sock &
#   examples/socat.sh /tmp/sandboxd.sock
set -eu

# Without -t, socat would wait only half a second for the answer.
socat -t 60 - "UNIX-CONNECT:${1:?name the socket of a daemon}" <<'JSON'
{"jsonrpc":"2.0","id":1,"method":"execute","params":{"code":"d => d.map(n => n * n)","data":[1,2,3]}}
JSON
