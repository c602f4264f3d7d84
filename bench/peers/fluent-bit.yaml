service:
  flush: 1
  grace: 1
  log_level: warn
  # Its metrics show that every record was taken in.
  http_server: on
  http_listen: 127.0.0.1
  http_port: ${admin_port}

pipeline:
  inputs:
    - name: http
      listen: 127.0.0.1
      port: ${http_port}
      successful_response_code: 204
    - name: tcp
      listen: 127.0.0.1
      port: ${tcp_port}
      format: json
      # In KiB. It drops a connection whose unparsed input outgrows the buffer.
      buffer_size: 1024
  outputs:
    - name: "null"
      match: "*"
      # Saves handing each chunk to another thread.
      workers: 0
