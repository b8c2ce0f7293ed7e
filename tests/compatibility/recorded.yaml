options:
  analysis list: [--help, --json, --tag, --user, -h]
  analysis show: [--columns, --descending, --group, --help, --json, --limit, --runs, --sort, --tag, --user, --where, -h]
  analysis compare: [--against, --baseline, --by, --descending, --group, --help, --json, --limit, --sort, --tag, --user, --where, -h]
  analysis best: [--help, --json, --limit, --per, --tag, --user, --where, -h]
  analysis history: [--help, --json, --limit, --runs, --tag, --threshold, --user, --where, -h]
  analysis check: [--against, --help, --json, --junit, --markdown, --strict, --tag, --threshold, --user, --where, -h]
  analysis explain: [--assembly, --baseline, --by, --help, --json, --limit, --loops, --tag, --user, --where, -h]
  analysis fit: [--by, --help, --json, --limit, --over, --predict, --tag, --user, --where, -h]
  analysis report: [--help, --output, --over, --tag, --user, --where, -h, -o]
  analysis plot: [--format, --help, --kind, --output, --over, --tag, --user, --where, -h, -o]
  analysis export: [--format, --help, --output, --tag, --user, --where, -h, -o]
  analysis import: [--column, --decimal, --help, --ignore, --json, --tag, --unit, -h]
  orchestrator.new: [--help, --language, -h]
  orchestrator.doctor: [--config-dir, --help, --json, -cd, -h]
names:
  orchestrator.errors:CancelledError: []
  orchestrator.errors:ClusterError: []
  orchestrator.errors:ConfigError: []
  orchestrator.errors:OrchestratorError: []
  orchestrator.errors:PointError: []
  orchestrator.errors:StoreError: []
  orchestrator:__version__: []
  orchestrator.cluster.base:Cluster: []
  orchestrator.measuring.runner:Runner: []
  orchestrator.planning.cluster_settings:BATCH_SYSTEMS: []
  orchestrator.store.schema:FORMAT_VERSION: []
  orchestrator.toolchains.base:Toolchain: []
  orchestrator.planning.manifest:VariantSpec: [kind]
  analysis:cube: [dataset]
  analysis:fit_curve: [sizes, times, work_power]
  analysis:load: [store, sweep, user, tag, where]
  analysis.explaining:Explanation: [comparisons, differences, findings, missed, no_difference, threads, toggles, untimed]
  analysis.explaining:Finding: [assembly, baseline, causes, context, headline, measurements, notes, point, same_code, verdict]
  analysis.explaining:LoopTable: [builds, notes, rows, title]
  analysis.explaining:cuda_table: [dataset]
  analysis.explaining:explain: [dataset, by, baseline, whole, limit, assembly]
  analysis.explaining:loop_tables: [dataset]
  analysis.fitting:Curve: [exponent, formula, left_out_error, outliers, predict, predict_interval, prediction, regimes, sizes, times, warnings]
  analysis.fitting:fit_curve: [sizes, times, work_power]
  orchestrator.blame:run_blame: [session]
  orchestrator.submit:submit: [plan, values]
  orchestrator.toolchains.programs:ProgramToolchain: []
doctor: [cluster, cluster.detail, cluster.name, cluster.remedy, cluster.state, compilers, compilers.detail, compilers.name, compilers.remedy, compilers.state, devices, devices.detail, devices.name, devices.remedy,
  devices.state, noise, noise.detail, noise.name, noise.remedy, noise.state]
columns: {baseline_id: point, build_command: build, build_compiler: build, build_evidence: build, build_id: build, build_key: point, build_log: build, cache_misses: point, calls: point, checked_against: point,
  code_hash: point, context_switches: point, cycles: point, device: point, device_name: point, energy: point, entry: point, error: point, flags: point, gbps: point, gflops: point, gpu_clock_mhz: point,
  imbalance_share: point, instructions: point, item_rate: point, item_unit: point, kernel: point, late_wait_share: point, measured_at: point, measured_in: point, message: point, node: point, occupancy: point,
  occupancy_limit: point, oversubscribed: point, paired_count: point, paired_round: paired, paired_time: paired, point_id: point, point_key: point, ran_on: point, ranks: point, ratio: point, ratio_hi: point,
  ratio_lo: point, region: point, rounds: point, sample_count: point, sample_round: sample, sample_time: sample, serial_share: point, shared_cores: point, size: point, span_count: point, span_end: span,
  span_kind: span, span_start: span, span_thread: span, startup_share: point, status: point, target: point, threads: point, throttled: point, time: point, time_hi: point, time_lo: point, toolchain: point,
  variant: point, verdict: point, work_share: point}
attributes: [axis_values, axis_values.flags, axis_values.kernel, axis_values.toolchain, axis_values.variant, command, compared, config, config.blame, config.build_cache, config.cluster, config.cluster.account,
  config.cluster.address, config.cluster.connect_timeout, config.cluster.constraint, config.cluster.cores, config.cluster.dashboard, config.cluster.directives, config.cluster.exclusive, config.cluster.gres,
  config.cluster.host, config.cluster.interface, config.cluster.job_folder, config.cluster.jobs, config.cluster.kind, config.cluster.memory, config.cluster.pools, config.cluster.port, config.cluster.prologue,
  config.cluster.python, config.cluster.queue, config.cluster.walltime, config.cluster.workers, config.dry_run, config.measure, config.measure.batch_time, config.measure.budget, config.measure.build_timeout,
  config.measure.cache, config.measure.energy, config.measure.evidence, config.measure.max_rounds, config.measure.min_rounds, config.measure.parallel, config.measure.precision, config.measure.same_code,
  config.measure.sample_time, config.measure.samples, config.measure.seed, config.measure.share_node, config.measure.threshold, config.measure.throttle_wait, config.measure.timeout, config.resume, config.search,
  config.store, config.strict, config.submit, config.sweep, config.sweep.baseline, config.sweep.cases, config.sweep.device, config.sweep.env, config.sweep.flags, config.sweep.kernel, config.sweep.name,
  config.sweep.params, config.sweep.ranks, config.sweep.size, config.sweep.target, config.sweep.threads, config.sweep.toggles, config.sweep.toolchain, config.sweep.variant, config.sweep.where, config.tag,
  config.toolchain, config.toolchain.clang, config.toolchain.clang.cc, config.toolchain.clang.cxx, config.toolchain.clang.env, config.toolchain.clang.extends, config.toolchain.clang.fc, config.toolchain.clang.install,
  config.toolchain.clang.kind, config.toolchain.clang.modules, config.toolchain.gcc, config.toolchain.gcc.cc, config.toolchain.gcc.cxx, config.toolchain.gcc.env, config.toolchain.gcc.extends, config.toolchain.gcc.fc,
  config.toolchain.gcc.install, config.toolchain.gcc.kind, config.toolchain.gcc.modules, config.toolchain.gfortran, config.toolchain.gfortran.cc, config.toolchain.gfortran.cxx, config.toolchain.gfortran.env,
  config.toolchain.gfortran.extends, config.toolchain.gfortran.fc, config.toolchain.gfortran.install, config.toolchain.gfortran.kind, config.toolchain.gfortran.modules, config.toolchain.icpx, config.toolchain.icpx.cc,
  config.toolchain.icpx.cxx, config.toolchain.icpx.env, config.toolchain.icpx.extends, config.toolchain.icpx.fc, config.toolchain.icpx.install, config.toolchain.icpx.kind, config.toolchain.icpx.modules,
  config.toolchain.nvcc, config.toolchain.nvcc.cc, config.toolchain.nvcc.cxx, config.toolchain.nvcc.env, config.toolchain.nvcc.extends, config.toolchain.nvcc.fc, config.toolchain.nvcc.install, config.toolchain.nvcc.kind,
  config.toolchain.nvcc.modules, config.toolchain.nvrtc, config.toolchain.nvrtc.cc, config.toolchain.nvrtc.cxx, config.toolchain.nvrtc.env, config.toolchain.nvrtc.extends, config.toolchain.nvrtc.fc, config.toolchain.nvrtc.install,
  config.toolchain.nvrtc.kind, config.toolchain.nvrtc.modules, config.toolchain.python, config.toolchain.python.cc, config.toolchain.python.cxx, config.toolchain.python.env, config.toolchain.python.extends,
  config.toolchain.python.fc, config.toolchain.python.install, config.toolchain.python.kind, config.toolchain.python.modules, counts, counts.ok, driver, driver.host, driver.pid, driver.space, format_version,
  nodes, nodes.caches, nodes.compilers, nodes.compilers.gcc, nodes.cores, nodes.cpu, nodes.env, nodes.governor, nodes.gpus, nodes.memory, nodes.name, nodes.no_gpu_reason, nodes.physical_cores, nodes.smt,
  nodes.system, nodes.turbo, planned, product_version, protocol, run, started_at, state, sweep, tag, updated_at, user]
answers:
  list results.zarr --user tester:
    status: 0
    values:
      runs:
      - run: blame/20261225T173450.747812-522f8aebac
        sweep: blame
        user: tester
        tag: ''
        started_at: '2026-12-25T17:34:50.747812+00:00'
        planned: 2
        counts: {ok: 2}
        state: finished
        points: 2
      - run: failures/20261225T173512.521535-522f8a3398
        sweep: failures
        user: tester
        tag: ''
        started_at: '2026-12-25T17:35:12.521535+00:00'
        planned: 7
        counts: {skipped: 1, ok: 2, crashed: 1, wrong: 1, build_failed: 1, timeout: 1}
        state: finished
        points: 7
      - run: flags/20261225T173400.768831-ca52370edf
        sweep: flags
        user: tester
        tag: v1
        started_at: '2026-12-25T17:34:00.768831+00:00'
        planned: 15
        counts: {ok: 15}
        state: finished
        points: 15
      - run: flags/20261225T173410.704326-b4fab7fd98
        sweep: flags
        user: tester
        tag: v2
        started_at: '2026-12-25T17:34:10.704326+00:00'
        planned: 12
        counts: {ok: 12}
        state: finished
        points: 12
      - run: flags/20261225T173419.108952-b4fab7ebb9
        sweep: flags
        user: tester
        tag: v2
        started_at: '2026-12-25T17:34:19.108952+00:00'
        planned: 15
        counts: {ok: 15}
        state: finished
        points: 15
      - run: gpu/20261225T173320.476405-522f8a6d99
        sweep: gpu
        user: tester
        tag: ''
        started_at: '2026-12-25T17:33:20.476405+00:00'
        planned: 4
        counts: {ok: 4}
        state: finished
        points: 4
      - run: imported/20261225T173525.194794-522f8a788e
        sweep: imported
        user: tester
        tag: ''
        started_at: '2026-12-25T17:35:25.194794+00:00'
        planned: 7
        counts: {ok: 6, skipped: 1}
        state: finished
        points: 7
      - run: pool/20261225T173308.000561-522f8a2230
        sweep: pool
        user: tester
        tag: ''
        started_at: '2026-12-25T17:33:08.000561+00:00'
        planned: 16
        counts: {ok: 16}
        state: finished
        points: 16
      - run: program/20261225T173425.201921-522f8abdea
        sweep: program
        user: tester
        tag: ''
        started_at: '2026-12-25T17:34:25.201921+00:00'
        planned: 4
        counts: {ok: 4}
        state: finished
        points: 4
      - run: search/20261225T173432.391727-522f8a96d7
        sweep: search
        user: tester
        tag: ''
        started_at: '2026-12-25T17:34:32.391727+00:00'
        planned: 6
        counts: {ok: 6}
        state: finished
        points: 6
      - run: threads/20261225T173503.806661-522f8a6ace
        sweep: threads
        user: tester
        tag: ''
        started_at: '2026-12-25T17:35:03.806661+00:00'
        planned: 4
        counts: {ok: 4}
        state: finished
        points: 4
    free_keys: []
  show results.zarr program:
    status: 0
    values:
      run: program/20261225T173425.201921-522f8abdea
      points:
      - {kernel: stream, variant: app, size: 100000, device: cpu, toolchain: gcc, flags: -O0, threads: 1, ranks: 1, target: '', region: fill, baseline_id: 5ae08b9863c6141bf8fa, build_key: e2173b63340dd70af7dd,
        cache_misses: null, calls: 1, checked_against: unchecked, code_hash: 5ca320f53b436227038c, context_switches: null, cycles: null, device_name: AMD EPYC, energy: null, entry: '', error: null, gbps: 0.734438,
        gflops: null, gpu_clock_mhz: null, imbalance_share: null, instructions: null, item_rate: null, item_unit: '', late_wait_share: null, measured_at: '2026-12-25T17:34:29.168743680', measured_in: 20261225T173425.201921-522f8abdea,
        node: cpu-node, occupancy: null, occupancy_limit: '', oversubscribed: 0, paired_count: 0, point_id: 5ae08b9863c6141bf8fa, point_key: c6718f5ec46d6d9a8603, ran_on: '', ratio: 1.0, ratio_hi: 1.0,
        ratio_lo: 1.0, rounds: 18, sample_count: 18, serial_share: null, shared_cores: 0, span_count: 0, startup_share: null, status: ok, throttled: 0, time: 0.00108927, time_hi: 0.00117923, time_lo: 0.000832572,
        verdict: baseline, work_share: null}
      - {kernel: stream, variant: app, size: 100000, device: cpu, toolchain: gcc, flags: -O2, threads: 1, ranks: 1, target: '', region: fill, baseline_id: 5ae08b9863c6141bf8fa, build_key: c3f1088ba2f7b23ee49e,
        cache_misses: null, calls: 1, checked_against: baseline, code_hash: 31f275b9293cf91c7135, context_switches: null, cycles: null, device_name: AMD EPYC, energy: null, entry: '', error: 0.0, gbps: 0.870541,
        gflops: null, gpu_clock_mhz: null, imbalance_share: null, instructions: null, item_rate: null, item_unit: '', late_wait_share: null, measured_at: '2026-12-25T17:34:29.169040128', measured_in: 20261225T173425.201921-522f8abdea,
        node: cpu-node, occupancy: null, occupancy_limit: '', oversubscribed: 0, paired_count: 18, point_id: 9fe15e44df416e75eeb1, point_key: 1fac6074f103346ed4be, ran_on: '', ratio: 0.859769, ratio_hi: 0.909617,
        ratio_lo: 0.787764, rounds: 18, sample_count: 18, serial_share: null, shared_cores: 0, span_count: 0, startup_share: null, status: ok, throttled: 0, time: 0.000918969, time_hi: 0.00102025, time_lo: 0.000721073,
        verdict: faster, work_share: null}
      - {kernel: stream, variant: app, size: 100000, device: cpu, toolchain: gcc, flags: -O0, threads: 1, ranks: 1, target: '', region: sum, baseline_id: 5ae08b9863c6141bf8fa, build_key: e2173b63340dd70af7dd,
        cache_misses: null, calls: 1, checked_against: unchecked, code_hash: 5ca320f53b436227038c, context_switches: null, cycles: null, device_name: AMD EPYC, energy: null, entry: '', error: null, gbps: 2.03312,
        gflops: null, gpu_clock_mhz: null, imbalance_share: null, instructions: null, item_rate: null, item_unit: '', late_wait_share: null, measured_at: '2026-12-25T17:34:29.168886528', measured_in: 20261225T173425.201921-522f8abdea,
        node: cpu-node, occupancy: null, occupancy_limit: '', oversubscribed: 0, paired_count: 0, point_id: 5ae08b9863c6141bf8fa, point_key: c6718f5ec46d6d9a8603, ran_on: '', ratio: 1.0, ratio_hi: 1.0,
        ratio_lo: 1.0, rounds: 18, sample_count: 18, serial_share: null, shared_cores: 0, span_count: 0, startup_share: null, status: ok, throttled: 0, time: 0.000393483, time_hi: 0.000423735, time_lo: 0.000389801,
        verdict: baseline, work_share: null}
      - {kernel: stream, variant: app, size: 100000, device: cpu, toolchain: gcc, flags: -O2, threads: 1, ranks: 1, target: '', region: sum, baseline_id: 5ae08b9863c6141bf8fa, build_key: c3f1088ba2f7b23ee49e,
        cache_misses: null, calls: 1, checked_against: baseline, code_hash: 31f275b9293cf91c7135, context_switches: null, cycles: null, device_name: AMD EPYC, energy: null, entry: '', error: 0.0, gbps: 6.20701,
        gflops: null, gpu_clock_mhz: null, imbalance_share: null, instructions: null, item_rate: null, item_unit: '', late_wait_share: null, measured_at: '2026-12-25T17:34:29.169213184', measured_in: 20261225T173425.201921-522f8abdea,
        node: cpu-node, occupancy: null, occupancy_limit: '', oversubscribed: 0, paired_count: 18, point_id: 9fe15e44df416e75eeb1, point_key: 1fac6074f103346ed4be, ran_on: '', ratio: 0.326463, ratio_hi: 0.335774,
        ratio_lo: 0.259774, rounds: 18, sample_count: 18, serial_share: null, shared_cores: 0, span_count: 0, startup_share: null, status: ok, throttled: 0, time: 0.000128886, time_hi: 0.000137007, time_lo: 0.000111379,
        verdict: faster, work_share: null}
    free_keys: [points.message]
  show results.zarr gpu --where "target == 'sm_90'":
    status: 0
    values:
      run: gpu/20261225T173320.476405-522f8a6d99
      points:
      - {kernel: matvec, variant: cuda, size: 65536, device: gpu, toolchain: nvrtc, flags: '', threads: 1, ranks: 1, target: sm_90, region: '', param_BLOCK: 128.0, baseline_id: 768c51cfea05487db656, build_key: b86db37500a19c839ddf,
        cache_misses: null, calls: 25, checked_against: reference, code_hash: f055f818c2f69668cc4f, context_switches: null, cycles: null, device_name: NVIDIA H200, energy: 0.00409932, entry: matvec, error: 1.20272e-07,
        gbps: 853.634, gflops: 420.251, gpu_clock_mhz: 1980.0, imbalance_share: null, instructions: null, item_rate: 3283210000.0, item_unit: row, late_wait_share: null, measured_at: '2026-12-25T17:33:25.466299392',
        measured_in: 20261225T173320.476405-522f8a6d99, node: gpu-node, occupancy: 1.0, occupancy_limit: none, oversubscribed: 0, paired_count: 24, point_id: eb25343cc4e835ac7384, point_key: b544527b537dcc97ac7b,
        ran_on: '', ratio: 0.00509191, ratio_hi: 0.00530888, ratio_lo: 0.00471259, rounds: 12, sample_count: 60, serial_share: null, shared_cores: 0, span_count: 0, startup_share: null, status: ok, throttled: 0,
        time: 1.9961e-05, time_hi: 1.99718e-05, time_lo: 1.99475e-05, verdict: faster, work_share: null}
    free_keys: [points.message]
  show results.zarr threads --where "threads == 2 and OMP_SCHEDULE == 'static'":
    status: 0
    values:
      run: threads/20261225T173503.806661-522f8a6ace
      points:
      - {kernel: matvec, variant: omp, size: 8192, device: cpu, toolchain: gcc, flags: -O2, threads: 2, ranks: 1, target: '', region: '', env_OMP_SCHEDULE: static, baseline_id: b5c66cb7fcd75ec8ef48, build_key: 6510b0e266d4d1b0d8e2,
        cache_misses: null, calls: 1, checked_against: reference, code_hash: 21031a8cefdab030bccd, context_switches: 0.3, cycles: null, device_name: AMD EPYC, energy: null, entry: matvec, error: 1.20247e-07,
        gbps: 11.7199, gflops: 5.76979, gpu_clock_mhz: null, imbalance_share: 0.0295708, instructions: null, item_rate: 45076500.0, item_unit: row, late_wait_share: 0.00157715, measured_at: '2026-12-25T17:35:08.487361024',
        measured_in: 20261225T173503.806661-522f8a6ace, node: cpu-node, occupancy: null, occupancy_limit: '', oversubscribed: 0, paired_count: 100, point_id: 106eb5ec5dbbf92121d3, point_key: 195689e61c01d00b3c8e,
        ran_on: '', ratio: 0.592179, ratio_hi: 0.616161, ratio_lo: 0.563691, rounds: 20, sample_count: 100, serial_share: 0.00160458, shared_cores: 0, span_count: 11, startup_share: 0.0224757, status: ok,
        throttled: 0, time: 0.000181736, time_hi: 0.000193764, time_lo: 0.00017579, verdict: faster, work_share: 0.946349}
    free_keys: [points.message]
  show results.zarr failures --group variant:
    status: 0
    values:
      run: failures/20261225T173512.521535-522f8a3398
      groups:
      - {variant: plain, points: 1, ok: 1, fastest: 7.2065e-05, time: 7.2065e-05, slowest: 7.2065e-05, ratio: 1.0}
      - {variant: numpy, points: 1, ok: 1, fastest: 2.9165e-05, time: 2.9165e-05, slowest: 2.9165e-05, ratio: 1.0}
      - {variant: wrong, points: 1, ok: 0, fastest: null, time: null, slowest: null, ratio: null}
      - {variant: crashing, points: 1, ok: 0, fastest: null, time: null, slowest: null, ratio: null}
      - {variant: hanging, points: 1, ok: 0, fastest: null, time: null, slowest: null, ratio: null}
      - {variant: broken, points: 1, ok: 0, fastest: null, time: null, slowest: null, ratio: null}
      - {variant: cuda, points: 1, ok: 0, fastest: null, time: null, slowest: null, ratio: null}
    free_keys: []
  compare results.zarr pool --where "size == 16384":
    status: 0
    values:
      run: pool/20261225T173308.000561-522f8a2230
      by: [flags]
      baseline: each point's baseline
      comparisons:
      - {kernel: matvec, variant: cuda, size: 16384, device: h100, toolchain: nvrtc, flags: -G, threads: 1, ranks: 1, target: '', region: '', param_BLOCK: 64, status: ok, time: 3.49877e-05, time_lo: 3.49781e-05,
        time_hi: 3.50016e-05, baseline_status: ok, baseline_time: 6.81961e-06, ratio: 5.13148, ratio_lo: 5.12499, ratio_hi: 5.1349, verdict: slower, pairing: paired, different_hardware: false, against: (no
          flags)}
      - {kernel: matvec, variant: cuda, size: 16384, device: h100, toolchain: nvrtc, flags: -G, threads: 1, ranks: 1, target: '', region: '', param_BLOCK: 256, status: ok, time: 3.51147e-05, time_lo: 3.51019e-05,
        time_hi: 3.51317e-05, baseline_status: ok, baseline_time: 1.08928e-05, ratio: 3.22317, ratio_lo: 3.21966, ratio_hi: 3.22581, verdict: slower, pairing: paired, different_hardware: false, against: (no
          flags)}
      summary:
      - {flags: -G, pairs: 2, ratio: 4.06689, least: 3.22317, most: 5.13148, faster: 0, slower: 2, same: 0, unclear: 0}
      unmatched: 0
    free_keys: []
  compare results.zarr gpu --by device:
    status: 0
    values:
      run: gpu/20261225T173320.476405-522f8a6d99
      by: [device]
      baseline: cpu
      comparisons:
      - {kernel: matvec, variant: cuda, size: 65536, device: gpu, toolchain: nvrtc, flags: '', threads: 1, ranks: 1, target: compute_80, region: '', param_BLOCK: 128.0, status: ok, time: 1.99533e-05, time_lo: 1.99475e-05,
        time_hi: 1.9968e-05, baseline_status: ok, baseline_time: 0.00380339, ratio: 0.00509387, ratio_lo: 0.00470866, ratio_hi: 0.00531297, verdict: faster, pairing: paired, different_hardware: true, against: plain
          gcc -O2}
      - {kernel: matvec, variant: cuda, size: 65536, device: gpu, toolchain: nvrtc, flags: '', threads: 1, ranks: 1, target: sm_90, region: '', param_BLOCK: 128.0, status: ok, time: 1.9961e-05, time_lo: 1.99475e-05,
        time_hi: 1.99718e-05, baseline_status: ok, baseline_time: 0.00380339, ratio: 0.00509191, ratio_lo: 0.00471259, ratio_hi: 0.00530888, verdict: faster, pairing: paired, different_hardware: true, against: plain
          gcc -O2}
      - {kernel: matvec, variant: cupy, size: 65536, device: gpu, toolchain: python, flags: '', threads: 1, ranks: 1, target: '', region: '', param_BLOCK: null, status: ok, time: 3.34421e-05, time_lo: 3.33973e-05,
        time_hi: 3.34976e-05, baseline_status: ok, baseline_time: 0.00380339, ratio: 0.00853171, ratio_lo: 0.00788252, ratio_hi: 0.00890836, verdict: faster, pairing: paired, different_hardware: true, against: plain
          gcc -O2}
      summary:
      - {device: gpu, pairs: 3, ratio: 0.0060486, least: 0.00509191, most: 0.00853171, faster: 3, slower: 0, same: 0, unclear: 0}
      unmatched: 0
    free_keys: []
  compare results.zarr flags --against v1 --where "size == 256":
    status: 0
    values:
      run: flags/20261225T173419.108952-b4fab7ebb9
      by: []
      baseline: flags/20261225T173400.768831-ca52370edf
      comparisons:
      - {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O0, threads: 1, ranks: 1, target: '', region: '', status: ok, time: 6.17908e-05, time_lo: 6.05635e-05, time_hi: 6.27275e-05,
        baseline_status: ok, baseline_time: 6.79625e-05, ratio: 0.909189, ratio_lo: 0.84896, ratio_hi: 0.949137, verdict: unclear, pairing: unpaired, different_hardware: false, against: ''}
      - {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O2, threads: 1, ranks: 1, target: '', region: '', status: ok, time: 9.02658e-06, time_lo: 8.94267e-06, time_hi: 9.11208e-06,
        baseline_status: ok, baseline_time: 1.11069e-05, ratio: 0.812704, ratio_lo: 0.737375, ratio_hi: 0.830674, verdict: faster, pairing: unpaired, different_hardware: false, against: ''}
      - {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O2 -g, threads: 1, ranks: 1, target: '', region: '', status: ok, time: 9.08492e-06, time_lo: 9.01525e-06, time_hi: 9.12125e-06,
        baseline_status: ok, baseline_time: 1.1185e-05, ratio: 0.812245, ratio_lo: 0.794204, ratio_hi: 0.832033, verdict: faster, pairing: unpaired, different_hardware: false, against: ''}
      summary:
      - {kernel: matvec, pairs: 3, ratio: 0.843512, least: 0.812245, most: 0.909189, faster: 2, slower: 0, same: 0, unclear: 1}
      unmatched: 0
    free_keys: []
  best results.zarr search:
    status: 0
    values:
      run: search/20261225T173432.391727-522f8a96d7
      best:
      - kernel: matvec
        variant: plain
        size: 1024
        device: cpu
        toolchain: gcc
        flags: -O3 -ffast-math
        threads: 1
        ranks: 1
        time: 9.98206e-06
        time_lo: 9.097e-06
        time_hi: 1.01647e-05
        checked_against: reference
        tied:
        - {kernel: matvec, variant: plain, size: 1024, device: cpu, toolchain: gcc, flags: -O3 -funroll-loops -ffast-math, threads: 1, ranks: 1, time: 1.01859e-05, time_lo: 9.57925e-06, time_hi: 1.06975e-05,
          checked_against: reference, ratio: 1.06385, ratio_lo: 1.03186, ratio_hi: 1.13928, pairing: paired, different_hardware: false}
    free_keys: []
  best results.zarr pool --where "size == 65536":
    status: 0
    values:
      run: pool/20261225T173308.000561-522f8a2230
      best:
      - kernel: matvec
        variant: cuda
        size: 65536
        device: h100
        toolchain: nvrtc
        flags: ''
        threads: 1
        ranks: 1
        param_BLOCK: 256
        time: 1.96192e-05
        time_lo: 1.96122e-05
        time_hi: 1.96262e-05
        checked_against: reference
        tied:
        - {kernel: matvec, variant: cuda, size: 65536, device: h100, toolchain: nvrtc, flags: '', threads: 1, ranks: 1, param_BLOCK: 64, time: 1.99213e-05, time_lo: 1.9913e-05, time_hi: 1.9927e-05, checked_against: reference,
          ratio: 1.0154, ratio_lo: 1.01461, ratio_hi: 1.01606, pairing: unpaired, different_hardware: false}
    free_keys: []
  history results.zarr flags --where "size == 256 and flags == '-O2'":
    status: 0
    values:
      run: flags/20261225T173419.108952-b4fab7ebb9
      points:
      - kernel: matvec
        variant: plain
        size: 256
        device: cpu
        toolchain: gcc
        flags: -O2
        threads: 1
        ranks: 1
        runs:
        - {run: 20261225T173400.768831-ca52370edf, tag: v1, status: ok, time: 1.11069e-05, time_lo: 1.09695e-05, time_hi: 1.21277e-05, device_name: AMD EPYC, copied: false, mark: '', ratio: null}
        - {run: 20261225T173410.704326-b4fab7fd98, tag: v2, status: ok, time: 9.02658e-06, time_lo: 8.94267e-06, time_hi: 9.11208e-06, device_name: AMD EPYC, copied: false, mark: '', ratio: 0.812704}
        - {run: 20261225T173419.108952-b4fab7ebb9, tag: v2, status: ok, time: 9.02658e-06, time_lo: 8.94267e-06, time_hi: 9.11208e-06, device_name: AMD EPYC, copied: true, mark: '', ratio: null}
    free_keys: []
  check results.zarr flags --against previous --strict --where "size == 256":
    status: 1
    values:
      run: flags/20261225T173419.108952-b4fab7ebb9
      against: flags/20261225T173410.704326-b4fab7fd98
      failed: true
      counts: {copied: 3}
      points:
      - label: -O0
        point: {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O0, threads: 1, ranks: 1}
        outcome: copied
        time: 6.17908e-05
        usual_time: 6.17908e-05
        ratio: null
      - label: -O2
        point: {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O2, threads: 1, ranks: 1}
        outcome: copied
        time: 9.02658e-06
        usual_time: 9.02658e-06
        ratio: null
      - label: -O2 -g
        point: {kernel: matvec, variant: plain, size: 256, device: cpu, toolchain: gcc, flags: -O2 -g, threads: 1, ranks: 1}
        outcome: copied
        time: 9.08492e-06
        usual_time: 9.08492e-06
        ratio: null
    free_keys: [points.limit, points.reason, summary]
  explain results.zarr blame --loops:
    status: 0
    values:
      run: blame/20261225T173450.747812-522f8aebac
      comparisons: 1
      differences: 1
      findings:
      - context: matvec plain gcc
        point: -O3 -g -ffast-math -fno-plt
        baseline: -O3
        verdict: faster
        measurements:
        - {size: 1024, time: 1.03917e-05, baseline_time: 3.89263e-05, ratio: 0.2673, ratio_lo: 0.236739, ratio_hi: 0.303343, error: 4.60242e-08, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      no_difference: []
      toggles: []
      threads: []
      untimed: {}
      cuda: []
    free_keys: [findings.causes, findings.causes.advice, findings.causes.basis, findings.causes.evidence, findings.causes.kind, findings.causes.place, findings.causes.source, findings.causes.summary, findings.headline,
      findings.notes, loops, loops.builds, loops.notes, loops.rows, loops.rows.cells, loops.rows.place, loops.rows.reasons, loops.rows.source, loops.title, missed]
  explain results.zarr pool --where "BLOCK == 64":
    status: 0
    values:
      run: pool/20261225T173308.000561-522f8a2230
      comparisons: 4
      differences: 1
      findings:
      - context: matvec cuda nvrtc BLOCK=64
        point: -G
        baseline: (no flags)
        verdict: slower
        measurements:
        - {size: 16384, time: 3.49877e-05, baseline_time: 6.81961e-06, ratio: 5.13148, ratio_lo: 5.12499, ratio_hi: 5.1349, error: 1.20084e-07, baseline_error: 1.19886e-07}
        - {size: 65536, time: 4.12738e-05, baseline_time: 1.99213e-05, ratio: 2.07209, ratio_lo: 2.07148, ratio_hi: 2.0724, error: 1.2045e-07, baseline_error: 1.20272e-07}
        - {size: 262144, time: 8.86587e-05, baseline_time: 7.24023e-05, ratio: 1.22496, ratio_lo: 1.22136, ratio_hi: 1.22688, error: 1.2051e-07, baseline_error: 1.20464e-07}
        - {size: 1048576, time: 0.000314248, baseline_time: 0.00027816, ratio: 1.12973, ratio_lo: 1.12891, ratio_hi: 1.13098, error: 1.20514e-07, baseline_error: 1.20372e-07}
        same_code: []
        assembly: []
      no_difference: []
      toggles: []
      threads: []
      untimed: {}
      cuda:
      - {label: (no flags), entry: matvec, arch: sm_90, registers: 31, spill_bytes: 0, shared_bytes: 0, constant_bytes: 0, local_bytes: 0, occupancy: 1.0, occupancy_limit: none}
      - {label: -G, entry: matvec, arch: sm_90, registers: 20, spill_bytes: 0, shared_bytes: 0, constant_bytes: 0, local_bytes: 0, occupancy: 1.0, occupancy_limit: none}
    free_keys: [findings.causes, findings.causes.advice, findings.causes.basis, findings.causes.evidence, findings.causes.kind, findings.causes.place, findings.causes.source, findings.causes.summary, findings.headline,
      findings.notes, loops, missed]
  explain results.zarr search:
    status: 0
    values:
      run: search/20261225T173432.391727-522f8a96d7
      comparisons: 5
      differences: 5
      findings:
      - context: matvec plain gcc
        point: -O3 -ffast-math
        baseline: -O1
        verdict: faster
        measurements:
        - {size: 1024, time: 1.0118e-05, baseline_time: 5.26313e-05, ratio: 0.188425, ratio_lo: 0.176036, ratio_hi: 0.207208, error: 4.60242e-08, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      - context: matvec plain gcc
        point: -O3 -funroll-loops -ffast-math
        baseline: -O1
        verdict: faster
        measurements:
        - {size: 1024, time: 1.00268e-05, baseline_time: 5.26313e-05, ratio: 0.195636, ratio_lo: 0.172843, ratio_hi: 0.212064, error: 4.60242e-08, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      - context: matvec plain gcc
        point: -O1 -ffast-math
        baseline: -O1
        verdict: slower
        measurements:
        - {size: 1024, time: 9.29545e-05, baseline_time: 5.26313e-05, ratio: 1.71492, ratio_lo: 1.52707, ratio_hi: 1.78373, error: 1.19826e-07, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      - context: matvec plain gcc
        point: -O3
        baseline: -O1
        verdict: faster
        measurements:
        - {size: 1024, time: 3.97163e-05, baseline_time: 5.26313e-05, ratio: 0.744022, ratio_lo: 0.697874, ratio_hi: 0.760457, error: 1.19826e-07, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      - context: matvec plain gcc
        point: -O1 -funroll-loops -ffast-math
        baseline: -O1
        verdict: faster
        measurements:
        - {size: 1024, time: 4.347e-05, baseline_time: 5.26313e-05, ratio: 0.809724, ratio_lo: 0.786834, ratio_hi: 0.845687, error: 1.19826e-07, baseline_error: 1.19826e-07}
        same_code: []
        assembly: []
      no_difference: []
      toggles:
      - context: -O1
        toggles: [-funroll-loops]
        ratio: 0.472163
        ratio_lo: 0.43341
        ratio_hi: 0.514382
        verdict: faster
      - context: -O1
        toggles: [-ffast-math]
        ratio: 1.71492
        ratio_lo: 1.58676
        ratio_hi: 1.85344
        verdict: slower
      - context: -O3
        toggles: [-funroll-loops]
        ratio: 1.03827
        ratio_lo: 0.911001
        ratio_hi: 1.18332
        verdict: unclear
      - context: -O3
        toggles: [-ffast-math]
        ratio: 0.253251
        ratio_lo: 0.230961
        ratio_hi: 0.277694
        verdict: faster
      threads: []
      untimed: {}
      cuda: []
    free_keys: [findings.causes, findings.causes.advice, findings.causes.basis, findings.causes.evidence, findings.causes.kind, findings.causes.place, findings.causes.source, findings.causes.summary, findings.headline,
      findings.notes, loops, missed]
  explain results.zarr failures:
    status: 0
    values:
      run: failures/20261225T173512.521535-522f8a3398
      comparisons: 2
      differences: 1
      findings:
      - context: matvec gcc
        point: wrong
        baseline: plain
        verdict: wrong
        measurements:
        - {size: 256, time: null, baseline_time: 7.2065e-05, ratio: null, ratio_lo: null, ratio_hi: null, error: 0.0609311, baseline_error: 1.24355e-07}
        same_code: []
        assembly: []
      no_difference:
      - context: matvec
        baseline: plain gcc
        points: [numpy python]
      toggles: []
      threads: []
      untimed: {crashed: 1, timeout: 1, build_failed: 1, skipped: 1}
      cuda: []
    free_keys: [findings.causes, findings.headline, findings.notes, loops, missed, no_difference.reason]
  fit results.zarr flags --where "flags == '-O0'" --predict 16384:
    status: 0
    values:
      run: flags/20261225T173419.108952-b4fab7ebb9
      over: size
      fits:
      - name: matvec
        kernel: matvec
        variant: plain
        device: cpu
        toolchain: gcc
        flags: -O0
        threads: 1
        ranks: 1
        target: ''
        region: ''
        formula: "2.476e-07\xB7size"
        exponent: 1
        exponent_lo: 0.981356
        exponent_hi: 1.06408
        left_out_error: 0.0318422
        regimes:
        - first_size: 256.0
          last_size: 4096.0
          formula: "2.476e-07\xB7size"
          exponent: 1
          exponent_lo: 0.981356
          exponent_hi: 1.06408
          terms:
          - {power: 1, logs: 0, coefficient: 2.47634e-07, coefficient_lo: 2.37577e-07, coefficient_hi: 2.57691e-07}
        predictions:
        - {size: 16384.0, time: 0.00405723, time_lo: 0.00368184, time_hi: 0.00600546}
      strong_scaling: []
      weak_scaling: []
      size_and_workers: []
      omitted: 0
      crossovers: []
      rooflines: []
    free_keys: [fits.regimes.cause, fits.warnings]
  fit results.zarr threads --over threads --where "OMP_SCHEDULE == 'static'":
    status: 0
    values:
      run: threads/20261225T173503.806661-522f8a6ace
      over: threads
      fits: []
      strong_scaling:
      - name: matvec
        kernel: matvec
        variant: omp
        size: 8192
        device: cpu
        toolchain: gcc
        flags: -O2
        ranks: 1
        target: ''
        region: ''
        env_OMP_SCHEDULE: static
        over: threads
        formula: 0.0002586/threads + 5.242e-05
        serial_fraction: 0.168516
        serial_fraction_lo: 0.115014
        serial_fraction_hi: 0.226893
        contention: null
        contention_lo: null
        contention_hi: null
        coherence: null
        coherence_lo: null
        coherence_hi: null
        peak: null
        peak_lo: null
        peak_hi: null
        left_out_error: null
        steps:
        - {threads: 1, time: 0.000311053, speed_up: 1.0, speed_up_lo: 1.0, speed_up_hi: 1.0, efficiency: 1.0}
        - {threads: 2, time: 0.000181736, speed_up: 1.71157, speed_up_lo: 1.62488, speed_up_hi: 1.80289, efficiency: 0.855786}
        predictions: []
      weak_scaling: []
      size_and_workers: []
      omitted: 0
      crossovers: []
      rooflines: []
    free_keys: [strong_scaling.warnings]
