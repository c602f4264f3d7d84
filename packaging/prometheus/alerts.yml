# Alerts for Tidemark agents that Prometheus scrapes as the job `tidemark`.
groups:
  - name: tidemark
    rules:
      - alert: TidemarkDown
        expr: up{job="tidemark"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          description: Check the host, its link and `systemctl status tidemark`.

      - alert: TidemarkNotReady
        expr: tidemark_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no uploads."
          description: "`tidemark status` names the cause: a full disk, an unset clock or a long recovery."

      - alert: TidemarkDiskRunningOut
        # The room is what would last with the collector away, so it matters only once that is so.
        expr: >-
          tidemark_disk_room_seconds < 6 * 3600
          and on (job, instance) tidemark_outbox_age_seconds > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has room for {{ $value | humanizeDuration }} more of results."
          description: It then refuses uploads. Bring the collector back, or raise --max-disk.

      - alert: TidemarkStateDamaged
        # Damage is mostly found at a start, before the first scrape, where increase() would miss it.
        expr: tidemark_damage_reports_total > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} found damage in its state folder."
          description: "`tidemark status` says what was lost. Check the disk; a restart ends this alert."

      - alert: TidemarkDeliveryDelayed
        expr: tidemark_outbox_age_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stream }} outbox of {{ $labels.instance }} is {{ $value | humanizeDuration }} behind."
          description: Nothing is lost. `tidemark status` shows the collector's last error.

      - alert: TidemarkRecordsParked
        expr: tidemark_parked_records > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The collector refused {{ $value }} records of {{ $labels.instance }}."
          description: "`tidemark state parked` says why, and `tidemark state resend` sends them again."

      - alert: TidemarkReadingsSetAside
        expr: >-
          rate(tidemark_readings_total{outcome=~"invalid|future|too_old|late"}[15m])
          / ignoring (query, outcome) group_left rate(tidemark_readings_received_total[15m])
          > 0.01
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} sets {{ $value | humanizePercentage }} of readings aside as {{ $labels.outcome }}."
          description: "`tidemark status` lists the devices, and `--device ID` says what to do."

      - alert: TidemarkShortOfMemory
        expr: >-
          increase(tidemark_evictions_total[15m]) > 0
          or sum without (outcome) (increase(tidemark_readings_total{outcome="over_limit"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The query {{ $labels.query }} on {{ $labels.instance }} closes windows early or refuses readings."
          description: Raise --max-memory, or look for a sender that makes up device ids or series names.

      - alert: TidemarkForgetsDuplicates
        expr: >-
          tidemark_dedup_horizon_seconds < 3600
          and tidemark_dedup_horizon_seconds < tidemark_dedup_wanted_seconds
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} remembers duplicates for only {{ $value | humanizeDuration }}."
          description: A later retry may count twice. Raise --max-memory.

      - alert: TidemarkRefusesSenders
        expr: >-
          rate(tidemark_requests_total{outcome!="accepted"}[15m])
          / ignoring (outcome) group_left sum without (outcome) (rate(tidemark_requests_total[15m]))
          > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses {{ $value | humanizePercentage }} of {{ $labels.protocol }} requests as {{ $labels.outcome }}."
          description: Senders retry what was unavailable, but may drop the rest. Each reply names its cause.

      - alert: TidemarkConnectionsRunningOut
        expr: tidemark_connections / tidemark_connections_limit > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its connections."
          description: Raise --max-memory, or the limit on open files.

      - alert: TidemarkCheckpointsFailing
        expr: increase(tidemark_checkpoints_total{outcome="failure"}[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not write a checkpoint."
          description: The journal grows until one succeeds. Free some disk, or raise --max-disk.

      - alert: TidemarkBrokerDown
        expr: tidemark_mqtt_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no connection to its MQTT broker."
          description: "`tidemark status` shows the error."
