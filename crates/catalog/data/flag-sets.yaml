# Flags that several programs take from one library. A program's `flagSets` says in which versions.
verbosity:
  v: {kind: int, default: 0}
  vmodule: {kind: string}
klog:
  add_dir_header: {kind: bool}
  alsologtostderr: {kind: bool}
  log_backtrace_at: {kind: string}
  log_dir: {kind: string}
  log_file: {kind: string}
  log_file_max_size: {kind: int}
  logtostderr: {kind: bool, default: true}
  one_output: {kind: bool}
  skip_headers: {kind: bool}
  skip_log_headers: {kind: bool}
  stderrthreshold: {kind: string}
structured-logging:
  logging-format: {kind: string, default: text}
  log-flush-frequency: {kind: duration, default: 5s}
  log-json-info-buffer-size: {kind: string}
  log-json-split-stream: {kind: bool}
  log-text-info-buffer-size: {kind: string}
  log-text-split-stream: {kind: bool}
lease-timing:
  leader-election-lease-duration: {kind: duration, default: 15s}
  leader-election-renew-deadline: {kind: duration, default: 10s}
  leader-election-retry-period: {kind: duration, default: 5s}
rate-limit:
  kube-api-qps: {kind: float, default: 5}
  kube-api-burst: {kind: int, default: 10}
retries:
  retry-interval-start: {kind: duration, default: 1s}
  retry-interval-max: {kind: duration, default: 5m}
