# sandboxd at http://127.0.0.1:8080, for applications on this machine. See docs/containers.md. First:
#   docker load --input sandboxd-*-oci.tar
#   mkdir -m 700 secrets && openssl rand -hex 32 >secrets/token && chmod 644 secrets/token
name: sandboxd

services:
  sandboxd:
    image: sandboxd:latest
    # Only the image that you loaded, and never one of that name from a registry.
    pull_policy: never
    command:
      - --set=http.listen=0.0.0.0:8080
      - --set=clients.app.token_file=/run/secrets/token
    ports:
      # There is no TLS here, so the port stays on loopback.
      - 127.0.0.1:8080:8080
    secrets:
      - token
    volumes:
      - state:/var/lib/sandboxd
    tmpfs:
      - /run/sandboxd:uid=65532,mode=0775
      - /tmp:mode=1777
    read_only: true
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges=true
      # These two give the workers their namespaces and empty root.
      # - seccomp=seccomp.json
      # - apparmor=unconfined
    # The pool's defaults follow the first two.
    mem_limit: 4g
    cpus: 2
    pids_limit: 4096
    # Above pool.drain_timeout, which is 30s, and the 3s that clients then have to read their answers.
    stop_grace_period: 40s
    restart: unless-stopped

secrets:
  token:
    file: secrets/token

volumes:
  state:
