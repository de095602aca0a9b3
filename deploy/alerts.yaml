# Rules for Prometheus, which scrapes each server under the job `warpschool`.
groups:
  - name: warpschool
    rules:
      - alert: WarpschoolServerDown
        expr: up{job="warpschool"} == 0
        for: 2m
      - alert: WarpschoolDatabaseDown
        expr: warpschool_database_up == 0
        for: 1m
        annotations: { summary: Nobody can submit }
      - alert: WarpschoolHasNoWorker
        expr: max(warpschool_worker_slots) == 0
        for: 2m
        annotations: { summary: Submissions are stored and not graded }
      - alert: WarpschoolGradingIsSlow
        expr: max(warpschool_oldest_submission_wait_seconds) > 300
        for: 5m
      - alert: WarpschoolFaults
        expr: sum(increase(warpschool_gradings_total{outcome="our-fault"}[15m])) > 0
        annotations: { summary: A submission got no verdict through a fault of the server's }
      - alert: WarpschoolErrors
        # This counter appears with its first event, which `increase` does not see.
        expr: |
          sum(
            (warpschool_http_requests_total{status="500"} unless warpschool_http_requests_total offset 15m)
            or increase(warpschool_http_requests_total{status="500"}[15m])
          ) > 5
      - alert: WarpschoolGradesDoNotReachTheLms
        expr: max(warpschool_lms_scores_waiting) > 0
        for: 2h
