# A stage's deps are its data, then the code that it imports; tests/unit/test_structure.py keeps
# them true.
stages:
  # Checks params.yaml, and writes each scenario's settings and each input folder's hash to a file
  # of its own. It always runs, because DVC does not see a change behind a symbolic link.
  plan:
    cmd: python -m stages.plan
    deps: ["${corpus.folder}", "${recorded.noise}", "${recorded.rooms}", "${recorded.sounds}"]
    outs: [data/plan]
    always_changed: true

  download:
    cmd: python -m stages.download
    params: [corpus, signal.sample_rate, "profiles.${profile}.split"]
    deps: [
      data/plan/speech.json,
      stages/common, stages/download,
      pgcc/lab/common, pgcc/lab/data, pgcc/lab/download, pgcc/lab/parallel
      ]
    outs: [data/corpus]

  # The test scenes. A scenario that the profile does not list gets a file with no scenes.
  simulate:
    foreach: ${scenarios}
    do:
      cmd: python -m stages.simulate '${key}'
      deps: [
        data/corpus, "data/plan/scenes/${key}.json",
        stages/common, stages/simulate,
        pgcc/lab/common, pgcc/lab/data, pgcc/lab/meetings, pgcc/lab/parallel, pgcc/lab/rooms,
        pgcc/lab/scenarios, pgcc/lab/simulation, pgcc/geometry, pgcc/io
        ]
      outs: ["data/scenes/test/${key}.h5"]

  # The paper's networks: scenes, feature matrices, training.
  simulate_training:
    cmd: python -m stages.simulate_training
    params: [seed, signal.spacing_m, rooms.train, simulate, "profiles.${profile}.simulate"]
    deps: [
      data/corpus,
      stages/common, stages/simulate_training,
      pgcc/lab/common, pgcc/lab/data, pgcc/lab/parallel, pgcc/lab/rooms, pgcc/lab/simulation,
      pgcc/geometry/pair.py
      ]
    outs: [data/scenes/training.h5]

  features:
    cmd: python -m stages.features
    params: [seed, signal, features, rooms.train.speed_of_sound]
    deps: [
      data/corpus, data/scenes/training.h5,
      stages/common, stages/features,
      pgcc/lab/common, pgcc/lab/data, pgcc/lab/features, pgcc/lab/parallel, pgcc/lab/rooms,
      pgcc/lab/simulation, pgcc/features, pgcc/geometry/pair.py
      ]
    outs: [data/features]

  train:
    foreach: ${networks}
    do:
      cmd: python -m stages.train '${key}'
      params: [seed, train, trainer, "profiles.${profile}.train"]
      deps: [
        "data/features/${item.features}.h5", "${item.code}",
        stages/common, stages/train,
        pgcc/lab/common, pgcc/lab/models/paper, pgcc/lab/training, pgcc/models
        ]
      outs: ["data/models/${key}"]

  # Our own network and its speech detector: random rooms, training.
  bank:
    cmd: python -m stages.bank
    params: [seed, "profiles.${profile}.bank"]
    deps: [
      stages/bank, stages/common,
      pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/parallel, pgcc/lab/rooms,
      pgcc/geometry/pair.py
      ]
    outs: [data/bank.h5]

  train_evidence:
    cmd: python -m stages.train_evidence
    params: [seed, evidence, recorded.sounds, trainer, "profiles.${profile}.evidence"]
    deps: [
      data/bank.h5, data/corpus, data/plan/evidence, data/plan/sounds,
      stages/common, stages/train_evidence,
      pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/data, pgcc/lab/models/evidence,
      pgcc/lab/parallel, pgcc/lab/rooms, pgcc/lab/training, pgcc/features, pgcc/geometry,
      pgcc/models
      ]
    outs: [data/models/evidence]

  train_speech:
    cmd: python -m stages.train_speech
    params: [seed, speech, recorded.sounds, trainer, "profiles.${profile}.speech"]
    deps: [
      data/bank.h5, data/corpus, data/plan/sounds,
      stages/common, stages/train_speech,
      pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/data, pgcc/lab/models/evidence,
      pgcc/lab/models/speech, pgcc/lab/parallel, pgcc/lab/rooms, pgcc/lab/training,
      pgcc/features, pgcc/geometry, pgcc/models, pgcc/speech
      ]
    outs: [data/models/speech]

  # The talker network: random meetings as the shipped networks hear them, training.
  examples:
    cmd: python -m stages.examples
    params: [seed, recorded.sounds, "profiles.${profile}.examples"]
    deps: [
      data/corpus, data/plan/sounds, pgcc/weights.onnx,
      stages/common, stages/examples,
      pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/data, pgcc/lab/examples, pgcc/lab/meetings,
      pgcc/lab/parallel, pgcc/lab/rooms,
      pgcc/diagnostics, pgcc/estimation, pgcc/evidence, pgcc/features, pgcc/geometry, pgcc/io,
      pgcc/models, pgcc/multitalker, pgcc/results, pgcc/speech, pgcc/tracking
      ]
    outs: [data/examples.h5]

  train_talkers:
    cmd: python -m stages.train_talkers
    params: [seed, talkers, trainer, "profiles.${profile}.talkers"]
    deps: [
      data/corpus, data/examples.h5, data/plan/talkers,
      stages/common, stages/train_talkers,
      pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/data, pgcc/lab/examples,
      pgcc/lab/models/evidence, pgcc/lab/models/talkers, pgcc/lab/parallel, pgcc/lab/rooms,
      pgcc/lab/training,
      pgcc/estimation, pgcc/evidence, pgcc/features, pgcc/geometry, pgcc/models, pgcc/multitalker
      ]
    outs: [data/models/talkers]

  # Our network, trained further on the team's own data. Unless adapt.start is set, it does nothing.
  adapt:
    cmd: python -m stages.adapt
    deps: [
      data/bank.h5, data/corpus, data/plan/adapt,
      stages/adapt, stages/common,
      pgcc/lab/adaptation, pgcc/lab/augmentation, pgcc/lab/common, pgcc/lab/data,
      pgcc/lab/evaluation, pgcc/lab/models/evidence, pgcc/lab/parallel, pgcc/lab/rooms,
      pgcc/lab/scenarios, pgcc/lab/selection, pgcc/lab/simulation, pgcc/lab/training,
      pgcc/api.py, pgcc/results, pgcc/diagnostics, pgcc/estimation, pgcc/evidence,
      pgcc/features, pgcc/geometry, pgcc/io, pgcc/labelled, pgcc/models, pgcc/multitalker,
      pgcc/speech, pgcc/tracking
      ]
    outs: [data/models/adapted]

  # Adds to the plan of each scenario and labelled folder its models and their hashes.
  select_models:
    cmd: python -m stages.select_models
    params: [seed, trainer.seeds, networks, evaluate]
    deps: [
      data/corpus, data/models, data/plan, pgcc/weights.onnx,
      stages/common, stages/select_models,
      pgcc/lab/common, pgcc/lab/data, pgcc/lab/parallel, pgcc/lab/selection, pgcc/models
      ]
    outs: [data/selected]

  evaluate:
    foreach: ${scenarios}
    do:
      cmd: python -m stages.evaluate '${key}'
      deps: [
        data/corpus, "data/scenes/test/${key}.h5", "data/selected/scenarios/${key}.json",
        stages/common, stages/evaluate,
        pgcc/lab/common, pgcc/lab/data, pgcc/lab/estimators.py, pgcc/lab/evaluation,
        pgcc/lab/meetings, pgcc/lab/parallel, pgcc/lab/rooms, pgcc/lab/scenarios,
        pgcc/lab/selection, pgcc/lab/simulation,
        pgcc/api.py, pgcc/results, pgcc/diagnostics, pgcc/estimation, pgcc/evidence,
        pgcc/features, pgcc/geometry, pgcc/io, pgcc/labelled, pgcc/models, pgcc/multitalker,
        pgcc/speech, pgcc/tracking
        ]
      outs: ["data/scores/scenarios/${key}.json"]

  # Real recordings, beside SRP-PHAT and NormMUSIC.
  score:
    foreach: ${recordings}
    do:
      cmd: python -m stages.score '${key}'
      deps: [
        "data/selected/recordings/${key}.json",
        stages/common, stages/score,
        pgcc/lab/common, pgcc/lab/estimators.py, pgcc/lab/evaluation, pgcc/lab/parallel,
        pgcc/lab/selection,
        pgcc/api.py, pgcc/results, pgcc/diagnostics, pgcc/estimation, pgcc/evidence,
        pgcc/features, pgcc/geometry, pgcc/io, pgcc/labelled, pgcc/models, pgcc/multitalker,
        pgcc/speech, pgcc/tracking
        ]
      outs: ["data/scores/recordings/${key}.json"]

  report:
    cmd: python -m stages.report
    deps: [
      data/corpus, data/features, data/models, data/plan, data/scores,
      stages/common, stages/report,
      pgcc/lab/common, pgcc/lab/data, pgcc/lab/parallel, pgcc/lab/reporting, pgcc/io
      ]
    outs: [
      data/scores.json, reports/tables.md, reports/tables.tex, reports/report.html,
      reports/overview.png, reports/run.json,
      # In git, where `make compare` finds them for any commit.
      {reports/results.csv: {cache: false}}, {reports/recordings.csv: {cache: false}}
      ]
    metrics:
      - reports/metrics.json: {cache: false}
    plots:
      - reports/by_snr_db.csv:
          {template: stages/report/curves.vl.json, x: snr_db, y: rmse_ms, title: RMSE over SNR}
      - reports/by_rt60_s.csv:
          {template: stages/report/curves.vl.json, x: rt60_s, y: rmse_ms, title: RMSE over RT60}

  publish:
    cmd: python -m stages.publish
    deps: [reports]
    always_changed: true
