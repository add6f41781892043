# sandboxd beside one application, which reaches it through a shared socket and so needs no token.
# It needs Kubernetes 1.30 or later. See docs/containers.md.
apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  nodeSelector: { kubernetes.io/arch: amd64, kubernetes.io/os: linux }
  automountServiceAccountToken: false
  # The application stops first. This is 25s for it, pool.drain_timeout's 30s, and a margin.
  terminationGracePeriodSeconds: 60
  securityContext:
    # Both containers join this group, which may connect to the socket.
    fsGroup: 65532
  initContainers:
    - name: sandboxd
      # Makes it a sidecar: it is ready before the application starts, and stops after it.
      restartPolicy: Always
      # Put the name under which you pushed the image.
      image: registry.example/sandboxd:latest
      args:
        - --set=socket.group=sandboxd
        # Below the limit, since an OOM kill there would take the whole container.
        - --set=pool.memory_total=1792MB
      resources:
        requests: { cpu: "1", memory: 2Gi, ephemeral-storage: 1Gi }
        limits: { cpu: "2", memory: 2Gi, ephemeral-storage: 10Gi }
      startupProbe:
        exec: { command: [sandboxctl, status] }
        periodSeconds: 1
        timeoutSeconds: 5
        failureThreshold: 60
      livenessProbe:
        # Not status, which also fails when one profile is broken. A restart would not mend that.
        exec: { command: [sandboxctl, ps] }
        periodSeconds: 10
        timeoutSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
        # In place of the last line, these two give the workers their namespaces and empty root.
        # seccompProfile: { type: Localhost, localhostProfile: sandboxd.json }
        # appArmorProfile: { type: Unconfined }
      volumeMounts:
        - { name: sandboxd-socket, mountPath: /run/sandboxd }
        - { name: sandboxd-state, mountPath: /var/lib/sandboxd }
        - { name: sandboxd-tmp, mountPath: /tmp }
  containers:
    - name: app
      image: registry.example/app:latest
      env:
        - { name: SANDBOXD_SOCKET, value: /run/sandboxd/sandboxd.sock }
      securityContext:
        runAsNonRoot: true
        # Any uid but 0 and 65532, which administer the daemon.
        runAsUser: 1000
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
      volumeMounts:
        - { name: sandboxd-socket, mountPath: /run/sandboxd, readOnly: true }
  volumes:
    - { name: sandboxd-socket, emptyDir: {} }
    - { name: sandboxd-state, emptyDir: {} }
    - { name: sandboxd-tmp, emptyDir: {} }
