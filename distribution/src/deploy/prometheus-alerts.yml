# List this file under rule_files in prometheus.yml. PenstockDown expects a scrape job named penstock.
groups:
  - name: penstock
    rules:
      - alert: PenstockDown
        expr: up{job="penstock"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} is not running. 'penstock status' says why."
      - alert: PenstockStuck
        expr: penstock_stuck == 1
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} makes no progress. /health says why."
      - alert: PenstockTableNeedsAttention
        expr: penstock_table_suspended == 1 or penstock_table_differs == 1
        for: 2m
        annotations:
          summary: "{{ $labels.table }} is suspended or differs from its source. /health gives the remedy."
      - alert: PenstockRollupSuspended
        expr: penstock_rollup_suspended == 1
        for: 2m
        annotations:
          summary: "The rollup {{ $labels.rollup }} is suspended. /health says why."
      - alert: PenstockBehind
        expr: penstock_lag_seconds > 300 and penstock_snapshot_tables_remaining == 0
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} is {{ $value | humanizeDuration }} behind its source."
      - alert: PenstockRestarting
        expr: changes(penstock_start_time_seconds[30m]) > 3
        annotations:
          summary: "{{ $labels.instance }} keeps starting again."
      - alert: PenstockHoldsRejects
        expr: penstock_rejects_held > 0
        for: 15m
        annotations:
          summary: "{{ $labels.instance }} has set {{ $value }} records aside. See 'penstock rejects list'."
