# promtool test rules alerts_test.yml
# Each check lists every alert that fires at that time.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy daemon raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="sandboxd"}', values: 1x90}
      - {series: 'sandboxd_jobs_total{code="OK",blame="none"}', values: 0+100x90}
      - {series: 'sandboxd_jobs_total{code="INTERNAL",blame="system"}', values: 0x90}
      - {series: 'sandboxd_jobs_total{code="QUEUE_FULL",blame="system"}', values: 0x90}
      - {series: 'sandboxd_can_start_workers', values: 1x90}
      - {series: 'sandboxd_draining', values: 0x90}
      - {series: 'sandboxd_confinement{layer="cgroup"}', values: 1x90}
      - {series: 'sandboxd_memory_promised_bytes', values: 10x90}
      - {series: 'sandboxd_memory_budget_bytes', values: 100x90}
      - {series: 'sandboxd_host_memory_available_bytes', values: 50x90}
      - {series: 'sandboxd_host_memory_bytes', values: 100x90}
      - {series: 'sandboxd_active_jobs', values: 8x90}
      - {series: 'sandboxd_active_jobs_limit', values: 99x90}
      - {series: 'sandboxd_busy_jobs', values: 8x90}
      - {series: 'sandboxd_busy_jobs_limit', values: 8x90}
    promql_expr_test:
      - expr: &firing count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples: []

  - name: what scripts and clients cause pages nobody, however often
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="OK",blame="none"}', values: 0+100x90}
      - {series: 'sandboxd_jobs_total{code="WORKER_CRASHED",blame="system"}', values: 0+500x90}
      - {series: 'sandboxd_jobs_total{code="WORKER_OOM_KILLED",blame="system"}', values: 0+500x90}
      - {series: 'sandboxd_jobs_total{code="SANDBOX_VIOLATION",blame="system"}', values: 0+500x90}
      - {series: 'sandboxd_jobs_total{code="TOOL_UNAVAILABLE",blame="system"}', values: 0+500x90}
      - {series: 'sandboxd_jobs_total{code="TIMEOUT",blame="user"}', values: 0+500x90}
      - {series: 'sandboxd_jobs_total{code="MEMORY",blame="user"}', values: 0+500x90}
      - {series: 'sandboxd_worker_deaths_total{cause="crash"}', values: 0+500x90}
      - {series: 'sandboxd_worker_deaths_total{cause="oom_own_cap"}', values: 0+500x90}
      - {series: 'sandboxd_worker_deaths_total{cause="violation"}', values: 0+500x90}
      - {series: 'sandboxd_worker_deaths_total{cause="timeout"}', values: 0+500x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandboxdWorkersDying",severity="ticket"}', value: 1}
          - {labels: '{alertname="SandboxdSandboxViolation",severity="ticket"}', value: 1}

  - name: one script that holds the only slot pages nobody
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="QUEUE_TIMEOUT",blame="system"}', values: 0+50x90}
      - {series: 'sandboxd_active_jobs', values: 1x90}
      - {series: 'sandboxd_active_jobs_limit', values: 1x90}
      - {series: 'sandboxd_busy_jobs', values: 1x90}
      - {series: 'sandboxd_busy_jobs_limit', values: 1x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandboxdTurningJobsAway",severity="ticket"}', value: 1}

  - name: one script that holds the memory budget pages nobody
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="OK",blame="none"}', values: 0+100x90}
      - {series: 'sandboxd_jobs_total{code="QUEUE_TIMEOUT",blame="system"}', values: 0+50x90}
      - {series: 'sandboxd_memory_promised_bytes', values: 95x90}
      - {series: 'sandboxd_memory_budget_bytes', values: 100x90}
      - {series: 'sandboxd_host_memory_available_bytes', values: 5x90}
      - {series: 'sandboxd_host_memory_bytes', values: 100x90}
      - {series: 'sandboxd_active_jobs', values: 2x90}
      - {series: 'sandboxd_active_jobs_limit', values: 99x90}
      - {series: 'sandboxd_busy_jobs', values: 2x90}
      - {series: 'sandboxd_busy_jobs_limit', values: 8x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandboxdTurningJobsAway",severity="ticket"}', value: 1}
          - {labels: '{alertname="SandboxdMemoryBudgetSpent",severity="ticket"}', value: 1}
          - {labels: '{alertname="SandboxdHostMemoryLow",severity="ticket"}', value: 1}

  - name: a pool that stays full of computing jobs pages
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="OK",blame="none"}', values: 0+100x90}
      - {series: 'sandboxd_jobs_total{code="QUEUE_FULL",blame="system"}', values: 0+20x90}
      - {series: 'sandboxd_active_jobs', values: 8x90}
      - {series: 'sandboxd_active_jobs_limit', values: 99x90}
      - {series: 'sandboxd_busy_jobs', values: 8x90}
      - {series: 'sandboxd_busy_jobs_limit', values: 8x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="SandboxdSaturated",severity="page"}', value: 1}

  - name: a pool that stays full of waiting jobs pages
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="OK",blame="none"}', values: 0+100x90}
      - {series: 'sandboxd_jobs_total{code="QUEUE_TIMEOUT",blame="system"}', values: 0+20x90}
      - {series: 'sandboxd_active_jobs', values: 99x90}
      - {series: 'sandboxd_active_jobs_limit', values: 99x90}
      - {series: 'sandboxd_busy_jobs', values: 0x90}
      - {series: 'sandboxd_busy_jobs_limit', values: 8x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="SandboxdSaturated",severity="page"}', value: 1}

  - name: a host that keeps running out of memory pages, and one kill does not
    interval: 1m
    input_series:
      - {series: 'sandboxd_worker_deaths_total{cause="oom_host"}', values: 0x5 1x30 2 3 4x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples: []
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SandboxdOutOfMemory",severity="page"}', value: 1}

  - name: internal errors page when they go on
    interval: 1m
    input_series:
      - {series: 'sandboxd_jobs_total{code="INTERNAL",blame="system"}', values: 0x5 1x20 1+2x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 11m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SandboxdInternalErrors",severity="page"}', value: 1}

  - name: a restart raises nothing, and a daemon that stays down pages
    interval: 1m
    input_series:
      - {series: 'up{job="sandboxd"}', values: 1 0 0 1 1 0x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="SandboxdDown",severity="page"}', value: 1}

  - name: workers that cannot start page
    interval: 1m
    input_series:
      - {series: 'sandboxd_can_start_workers', values: 0x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="SandboxdCannotStartWorkers",severity="page"}', value: 1}

  - name: a drain pages nobody, and a forgotten one is a ticket
    interval: 1m
    input_series:
      - {series: 'sandboxd_draining', values: 1x90}
      - {series: 'sandboxd_jobs_total{code="UNAVAILABLE",blame="system"}', values: 0+100x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: []
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="SandboxdLeftDraining",severity="ticket"}', value: 1}

  - name: a profile that cannot start is a ticket, and a restart is not
    interval: 1m
    input_series:
      - {series: 'sandboxd_draining', values: 0x90}
      - {series: 'sandboxd_can_start_workers', values: 1x90}
      - {series: 'sandboxd_jobs_total{code="UNAVAILABLE",blame="system"}', values: 0x5 9x34 10+1x50}
    promql_expr_test:
      - expr: *firing
        eval_time: 22m
        exp_samples: []
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandboxdJobsUnavailable",severity="ticket"}', value: 1}

  - name: a missing layer is a ticket
    interval: 1m
    input_series:
      - {series: 'sandboxd_confinement{layer="cgroup"}', values: 0x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SandboxdConfinementMissing",severity="ticket"}', value: 1}

  - name: a broker that stays down is a ticket, and so is a certificate's last week
    interval: 1m
    input_series:
      - {series: 'sandboxd_broker_up', values: 1 0x5 1x20 0x60}
      - {series: 'sandboxd_tls_expiry_timestamp_seconds{instance="tls"}', values: 606600x90}
      - {series: 'sandboxd_tls_expiry_timestamp_seconds{instance="plain"}', values: 0x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples: []
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="SandboxdBrokerDown",severity="ticket"}', value: 1}
          - {labels: '{alertname="SandboxdCertificateExpiring",severity="ticket"}', value: 1}
