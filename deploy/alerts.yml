# Example Prometheus alerts, for a scrape job named contractbot.
groups:
  - name: contractbot
    rules:
      - alert: ContractbotDown
        expr: absent(up{job="contractbot"} == 1)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No contractbot server is up, so no pull request gets its check.
          description: Start one. To merge meanwhile, see docs/operations.md.

      - alert: ContractbotCannotStore
        expr: max(contractbot_database_up) == 0 or sum(rate(contractbot_webhook_seconds_count{code="503"}[5m])) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: contractbot's database is down or full.
          description: Mend it. The webhooks that were refused are asked for again.

      - alert: ContractbotChecksLate
        expr: max(contractbot_queue_age_seconds{kind=~"pull|group|check"}) > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A check has waited over five minutes.
          description: Look at contractbot_queue_depth, and at the log for slow or failing tasks.

      - alert: ContractbotRateLimited
        expr: sum(increase(contractbot_task_seconds_count{kind=~"pull|group|check", result="limited"}[10m])) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Checks are waiting for GitHub's rate limit to end.
          description: They follow by themselves. The log's "rate limited" lines say when.

      - alert: ContractbotBudgetLow
        expr: min by (installation) (contractbot_github_budget_remaining) < 250
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Installation {{ $labels.installation }} has {{ $value }} API calls left this hour.
          description: At none, checks wait for the reset. A longer CONTRACTBOT_SWEEP_INTERVAL saves some.

      - alert: ContractbotTasksFailing
        expr: max by (kind) (contractbot_queue_failing{kind!="post"}) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Tasks of kind {{ $labels.kind }} have been failing for half an hour.
          description: Run contractbot doctor, and search the log for "task failed".

      - alert: ContractbotSlackDown
        expr: max(contractbot_queue_failing{kind="post"}) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Announcements are not reaching Slack, so their notice periods have not started.
          description: Run contractbot doctor. The messages are kept, and go out when Slack answers.

      - alert: ContractbotSlackRefuses
        expr: sum(increase(contractbot_slack_posts_total{result="refused"}[1h])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Slack refused an announcement.
          description: Run contractbot doctor, which names the channel.

      - alert: ContractbotWebhooksRefused
        expr: sum(rate(contractbot_webhook_seconds_count{code="401"}[15m])) > 0 unless sum(rate(contractbot_webhook_seconds_count{code=~"2.."}[15m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Every webhook has the wrong signature.
          description: The App's webhook secret and CONTRACTBOT_WEBHOOK_SECRET must be the same.
