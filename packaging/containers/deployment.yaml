# sandboxd at http://sandboxd:8080, for the pods of its namespace that have the label sandboxd-client=true.
# It needs Kubernetes 1.30 or later. See docs/containers.md. First:
#   kubectl create secret generic sandboxd --from-literal=token="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandboxd
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: sandboxd }
  template:
    metadata:
      labels: { app.kubernetes.io/name: sandboxd }
    spec:
      nodeSelector: { kubernetes.io/arch: amd64, kubernetes.io/os: linux }
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Above preStop's 5s, pool.drain_timeout's 30s, and the 3s that clients then have to read their answers.
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 65532
      containers:
        - name: sandboxd
          # Put the name under which you pushed the image.
          image: registry.example/sandboxd:latest
          args:
            - --set=http.listen=0.0.0.0:8080
            - --set=clients.app.token_file=/run/secrets/sandboxd/token
            # Below the limit, since an OOM kill there would take the whole container.
            - --set=pool.memory_total=3584MB
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: "2", memory: 4Gi, ephemeral-storage: 1Gi }
            limits: { cpu: "2", memory: 4Gi, ephemeral-storage: 10Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending connections, before the daemon refuses their jobs.
            preStop:
              sleep: { seconds: 5 }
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
            - { name: token, mountPath: /run/secrets/sandboxd, readOnly: true }
            - { name: socket, mountPath: /run/sandboxd }
            - { name: state, mountPath: /var/lib/sandboxd }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: token, secret: { secretName: sandboxd, defaultMode: 0440 } }
        - { name: socket, emptyDir: {} }
        - { name: state, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: sandboxd
spec:
  selector: { app.kubernetes.io/name: sandboxd }
  ports:
    - { name: http, port: 8080, targetPort: http }
  # A client that connects again must find the pod that holds its sessions.
  sessionAffinity: ClientIP
  sessionAffinityConfig:
    clientIP: { timeoutSeconds: 86400 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sandboxd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: sandboxd }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandboxd
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: sandboxd }
  # No connection may leave. If you configure networks for scripts, add egress rules for them and for DNS.
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { sandboxd-client: "true" }
      ports:
        - { port: http }
