# Each stage's deps are its data, then the modules that it imports; a test keeps those lists true.
stages:
  download:
    cmd: python -m stages.download
    params: [corpus, signal.sample_rate, "profiles.${profile}.split"]
    deps: [
      "${corpus.folder}",
      stages/download.py, stages/params.py, pgcc/lab/config.py, pgcc/lab/corpus.py,
      pgcc/lab/placement.py, pgcc/lab/seeding.py, pgcc/lab/storage.py, pgcc/lab/tsp.py,
      pgcc/geometry.py
      ]
    outs: [data/corpus]

  simulate:
    cmd: python -m stages.simulate
    params: [seed, signal.spacing_m, rooms, simulate, scenarios, "profiles.${profile}.simulate", "profiles.${profile}.scenarios"]
    deps: [
      data/corpus, "${recorded.rooms}", "${recorded.noise}",
      stages/params.py, stages/selection.py, stages/simulate.py, pgcc/lab/acoustics.py,
      pgcc/lab/config.py, pgcc/lab/corpus.py, pgcc/lab/measured.py, pgcc/lab/placement.py,
      pgcc/lab/scenes.py, pgcc/lab/seeding.py, pgcc/lab/simulation.py, pgcc/lab/storage.py,
      pgcc/geometry.py
      ]
    outs: [data/scenes]

  features:
    cmd: python -m stages.features
    params: [seed, signal, features, rooms.train.speed_of_sound]
    deps: [
      data/corpus, data/scenes/training.h5,
      stages/features.py, stages/params.py, pgcc/lab/config.py, pgcc/lab/corpus.py,
      pgcc/lab/matrices.py, pgcc/lab/placement.py, pgcc/lab/rendering.py, pgcc/lab/scenes.py,
      pgcc/lab/seeding.py, pgcc/lab/storage.py, pgcc/features.py, pgcc/geometry.py
      ]
    outs: [data/features]

  train:
    foreach: ${networks}
    do:
      cmd: python -m stages.train '${key}'
      params: [seed, train, trainer, "profiles.${profile}.train"]
      deps: [
        "data/features/${item.features}.h5", "${item.code}", pgcc/lab/winograd.py,
        stages/fitting.py, stages/params.py, stages/train.py, pgcc/lab/config.py,
        pgcc/lab/export.py, pgcc/lab/placement.py, pgcc/lab/regression.py, pgcc/lab/seeding.py,
        pgcc/lab/storage.py, pgcc/lab/training.py, pgcc/geometry.py, pgcc/models.py
        ]
      outs: ["data/models/${key}"]

  bank:
    cmd: python -m stages.bank
    params: [seed, "profiles.${profile}.bank"]
    deps: [
      stages/bank.py, stages/params.py, pgcc/lab/acoustics.py, pgcc/lab/bank.py,
      pgcc/lab/config.py, pgcc/lab/placement.py, pgcc/lab/seeding.py, pgcc/lab/storage.py,
      pgcc/geometry.py
      ]
    outs: [data/bank.h5]

  train_evidence:
    cmd: python -m stages.train_evidence
    params: [seed, evidence, trainer, "profiles.${profile}.evidence"]
    deps: [
      data/corpus, data/bank.h5,
      stages/fitting.py, stages/params.py, stages/train_evidence.py, pgcc/lab/acoustics.py,
      pgcc/lab/bank.py, pgcc/lab/config.py, pgcc/lab/corpus.py, pgcc/lab/evidence_lesson.py,
      pgcc/lab/evidence_net.py, pgcc/lab/export.py, pgcc/lab/mixing.py, pgcc/lab/muon.py,
      pgcc/lab/noises.py, pgcc/lab/placement.py, pgcc/lab/seeding.py, pgcc/lab/storage.py,
      pgcc/lab/training.py, pgcc/cells.py, pgcc/features.py, pgcc/geometry.py, pgcc/models.py
      ]
    outs: [data/models/evidence]

  evaluate:
    cmd: python -m stages.evaluate
    params: [seed, signal, networks, trainer.seeds, evaluate, scenarios, "profiles.${profile}.scenarios"]
    deps: [
      data/corpus, data/scenes/test.h5, data/models, pgcc/weights.onnx, "${recorded.noise}",
      stages/evaluate.py, stages/params.py, stages/selection.py, pgcc/lab/config.py,
      pgcc/lab/corpus.py, pgcc/lab/estimators.py, pgcc/lab/evaluation.py, pgcc/lab/lineup.py,
      pgcc/lab/measured.py, pgcc/lab/metrics.py, pgcc/lab/peers.py, pgcc/lab/placement.py,
      pgcc/lab/rendering.py, pgcc/lab/scenes.py, pgcc/lab/seeding.py, pgcc/lab/storage.py,
      pgcc/__init__.py, pgcc/analysis.py, pgcc/array.py, pgcc/audio.py, pgcc/cells.py,
      pgcc/directions.py, pgcc/evidence.py, pgcc/features.py, pgcc/framing.py, pgcc/gcc.py,
      pgcc/geometry.py, pgcc/health.py, pgcc/methods.py, pgcc/models.py, pgcc/pair.py,
      pgcc/readout.py, pgcc/results.py, pgcc/tracking.py, pgcc/whitening.py
      ]
    outs: [data/scores.json]

  report:
    cmd: python -m stages.report
    params: [
      profile, seed, corpus, recorded, signal, rooms, simulate, features, networks, train, evidence,
      trainer, evaluate, scenarios, "profiles.${profile}"
      ]
    deps: [
      data/corpus/manifest.json, data/features, data/models, data/scores.json,
      pgcc/lab/report.html.jinja,
      stages/params.py, stages/report.py, stages/selection.py, pgcc/lab/config.py,
      pgcc/lab/corpus.py, pgcc/lab/figures.py, pgcc/lab/markup.py, pgcc/lab/measured.py,
      pgcc/lab/paper.py, pgcc/lab/placement.py, pgcc/lab/report.py, pgcc/lab/scenes.py,
      pgcc/lab/scores.py, pgcc/lab/seeding.py, pgcc/lab/storage.py, pgcc/lab/tables.py,
      pgcc/geometry.py
      ]
    outs: [
      reports/results.csv, reports/tables.md, reports/tables.tex, reports/report.html,
      reports/by_snr_db.csv, reports/by_rt60_s.csv, reports/run.json
      ]
    metrics:
      - reports/metrics.json: {cache: false}

  publish:
    cmd: python -m stages.publish
    deps: [reports/run.json]
    always_changed: true

plots:
  - reports/by_snr_db.csv:
      {template: stages/curves.vl.json, x: snr_db, y: rmse_ms, title: RMSE over SNR}
  - reports/by_rt60_s.csv:
      {template: stages/curves.vl.json, x: rt60_s, y: rmse_ms, title: RMSE over RT60}
