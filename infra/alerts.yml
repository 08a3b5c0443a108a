# Example Prometheus rules, for a scrape job named "muster".
# Every API process reports the whole deployment, so the rules take the worst of them and never a sum.
groups:
  - name: muster
    rules:
      - alert: MusterDown
        expr: absent(up{job="muster"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Muster API answers, or none can reach Postgres.

      - alert: MusterTriageStalled
        expr: max(muster_oldest_waiting_signal_seconds) > 300
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Signals have waited {{ $value | humanizeDuration }} for triage. Check the workers.

      - alert: MusterNoWorker
        expr: max(muster_worker_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is at work, so nothing is polled, triaged or sent. "muster list" names the cause.

      - alert: MusterRedisDown
        expr: min(muster_redis_up) == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Muster cannot reach Redis. It still stores signals, but does not triage them.

      - alert: MusterRunFailed
        expr: max(muster_unfinished_runs{status="failed"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A run has failed, and its signals wait. See "muster runs".

      - alert: MusterQueueDeep
        expr: max by (agent, state) (muster_queue_jobs{state=~"waiting|prioritized"}) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} jobs wait for {{ $labels.agent }}. Add a worker."

      - alert: MusterItemsSetAside
        expr: max(delta(muster_rejected_items[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: Unreadable items were set aside in the last hour. See "muster rejects".

      - alert: MusterWebhookLagging
        expr: max by (webhook) (muster_webhook_lag_seconds) > 900
        labels: { severity: warning }
        annotations:
          summary: Webhook {{ $labels.webhook }} is {{ $value | humanizeDuration }} behind. See "muster webhook log".
