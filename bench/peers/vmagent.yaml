- interval: 10s
  by: [device_id]
  outputs: [count_samples, sum_samples, min, max]
  # Saves sorting and interning labels that the query does not use.
  drop_input_labels: [fw, region]
  # Counts the interval from the start, so that chance does not put a flush into a short run.
  no_align_flush_to_interval: true
