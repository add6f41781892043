# Alerts for sandboxd, scraped as job="sandboxd". See docs/monitoring.md.
#
# Nothing that one script can cause has severity "page". A script can crash its worker, make a forbidden
# system call, be killed at its own memory cap, and hold a slot or most of the memory budget until its time is
# up. A client can leave a tool unanswered. Each of those is a "ticket" at most.
groups:
  - name: sandboxd
    rules:
      - alert: SandboxdDown
        expr: up{job="sandboxd"} == 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: The daemon does not answer. Run `sandboxctl doctor` on its host.

      - alert: SandboxdCannotStartWorkers
        expr: sandboxd_can_start_workers == 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: No worker can start. `sandboxctl status` gives the reason.

      - alert: SandboxdInternalErrors
        expr: sum without (code, blame) (increase(sandboxd_jobs_total{code="INTERNAL"}[5m])) > 3
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Jobs keep failing as INTERNAL. The log gives the reason for each.

      - alert: SandboxdOutOfMemory
        expr: sum without (cause) (increase(sandboxd_worker_deaths_total{cause="oom_host"}[15m])) > 2.5
        labels: {severity: page}
        annotations:
          summary: The kernel keeps killing workers that are within their limits. Lower pool.memory_budget.

      - record: sandboxd:jobs_turned_away:ratio_rate5m
        expr: |
          sum without (code, blame) (rate(sandboxd_jobs_total{code=~"QUEUE_FULL|QUEUE_TIMEOUT"}[5m]))
            / sum without (code, blame) (rate(sandboxd_jobs_total[5m]))

      # The slots must be full, and of several jobs: one job can also keep others out by its memory alone.
      - alert: SandboxdSaturated
        expr: |
          sandboxd:jobs_turned_away:ratio_rate5m > 0.05
            and avg_over_time(sandboxd_active_jobs[5m]) > 1.5
            and (avg_over_time(sandboxd_busy_jobs[5m]) / sandboxd_busy_jobs_limit > 0.9
              or avg_over_time(sandboxd_active_jobs[5m]) / sandboxd_active_jobs_limit > 0.9)
        for: 10m
        labels: {severity: page}
        annotations:
          summary: The pool is full, and over 5% of jobs are turned away. Add a machine, or cap a tenant.

      - alert: SandboxdTurningJobsAway
        expr: sandboxd:jobs_turned_away:ratio_rate5m > 0.01
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of jobs get no worker. `sandboxctl ps` shows what holds the pool.

      # With a drain and the default profile ruled out, what is left is another profile that cannot start.
      - alert: SandboxdJobsUnavailable
        expr: |
          sum without (code, blame) (rate(sandboxd_jobs_total{code="UNAVAILABLE"}[10m])) > 0
            unless sandboxd_draining == 1
            unless sandboxd_can_start_workers == 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Jobs keep failing as UNAVAILABLE. `sandboxctl status` shows which profile cannot start.

      - alert: SandboxdMemoryBudgetSpent
        expr: avg_over_time(sandboxd_memory_promised_bytes[5m]) / sandboxd_memory_budget_bytes > 0.9
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over 90% of pool.memory_budget is reserved for jobs.

      - alert: SandboxdHostMemoryLow
        expr: sandboxd_host_memory_available_bytes / sandboxd_host_memory_bytes < 0.1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Under 10% of the host's memory is available.

      - alert: SandboxdWorkersDying
        expr: |
          sum without (code, blame) (rate(sandboxd_jobs_total{code=~"WORKER_CRASHED|WORKER_OOM_KILLED"}[15m]))
            / sum without (code, blame) (rate(sandboxd_jobs_total[15m])) > 0.01
        for: 20m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of jobs lose their worker. `sandboxctl history --filter system` lists them.

      - alert: SandboxdSandboxViolation
        expr: sum without (cause) (increase(sandboxd_worker_deaths_total{cause="violation"}[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A worker did what it must not, and was killed. Find out which script it ran.

      - alert: SandboxdConfinementMissing
        expr: sandboxd_confinement == 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: A layer of confinement is not in force. `sandboxctl doctor` gives the fix.

      - alert: SandboxdLeftDraining
        expr: sandboxd_draining == 1
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: The daemon has been draining for an hour.

      - alert: SandboxdBrokerDown
        expr: sandboxd_broker_up == 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The egress broker cannot start, so scripts' requests fail.

      - alert: SandboxdCertificateExpiring
        expr: (sandboxd_tls_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The TLS certificate expires within a week. Renew it, and reload.
