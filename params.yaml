profile: quick # ci, quick or paper: picks sizes and scenarios from `profiles`, nothing else
seed: 0

corpus:
  source: folder # or tsp
  folder: data/speech # one folder a speaker
  tsp:
    archive: data/downloads/48k.zip # used if it exists, else downloaded to here
    url: https://www.mmsp.ece.mcgill.ca/Documents/Data/TSP-Speech-Database/48k.zip
    sha256: 9cfb3a3a13014c8ff90770a5d1923f376da73ac927b9100f09826f60cf06cf43

# Your own recordings, for the scenarios `real_noise` and `measured_rooms`; see each folder's README.
recorded:
  noise: data/noise
  rooms: data/rooms
  sounds: data/sounds # not speech, to train on and to test with; `make sounds` fills it

# Labelled folders of real recordings, each under a name. They are scored in every profile.
recordings:
  respeaker-usb: data/recordings/respeaker-usb
  walker-robot: data/recordings/walker-robot

signal:
  sample_rate: 16000
  frame_length: 1024
  spacing_m: 0.2

# The pair lies along y with its centre at `array_m`. Talkers stand at the array's height unless
# `height_m` gives a range.
rooms:
  train:
    size_m: [5, 4, 3]
    array_m: [0.5, 2.0, 1.3]
    placement: arc # even in angle, from -90 to 90 degrees
    distance_m: [1, 1]
    speed_of_sound: 340
  test:
    size_m: [4, 7, 2.8]
    array_m: [0.2, 2.9, 1.7]
    distance_m: [0.5, 3]
    wall_gap_m: 0.5
    speed_of_sound: 340
  ngcc:
    size_m: [6, 4, 2.5]
    array_m: [3, 2, 1.25]
    height_m: [0, 2.5]
    distance_m: [0, 10]
    absorption: sabine
    speed_of_sound: 343
  meeting:
    size_m: [6, 5, 3]
    array_m: [2.7, 2.2, 0.9]
    height_m: [1.1, 1.8]
    distance_m: [1, 3]
    wall_gap_m: 0.5
    speed_of_sound: 343

# Each training utterance draws its conditions from these ranges, in the room `train`.
simulate:
  snr_db: [0, 30]
  rt60_s: [0, 0.7]

features:
  scaled: true # false gives equation 9 to the letter
  betas:
    b3: [0, 0.5, 1]
    b11: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    b21: [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1]

# Networks that read a feature matrix. Each is scored wherever it fits, or only in its `scenarios`.
networks:
  pgcc-cnn: {code: pgcc/lab/models/paper/cnn.py, features: b11}
  pgcc-cnn-b3: {code: pgcc/lab/models/paper/cnn.py, features: b3, scenarios: [matrix_size]}
  pgcc-cnn-b21: {code: pgcc/lab/models/paper/cnn.py, features: b21, scenarios: [matrix_size]}

train:
  learning_rate: 0.001
  adam_betas: [0.9, 0.999]
  batch_size: 128

# Our own network, which trains on random rooms.
evidence:
  learning_rate: 0.002
  channels: 48 # the width of the layers that weigh a frame's cells
  lag_channels: 48 # and of those that read along the lags, for each pair
  clips: 12 # in a batch
  start: null # an .onnx file to go on from, whose widths then count; null starts afresh

# The speech detector, which trains on talkers among other sounds.
speech:
  learning_rate: 0.004

# The talker network, which trains on random meetings as the shipped networks hear them.
talkers:
  learning_rate: 0.006
  start: null # an .onnx file to go on from

# Train our network further on your own device's data; docs/adapting.md has the formats.
adapt:
  start: null # shipped, or an .onnx file; null adapts nothing
  rooms: null # a folder of measured impulse responses
  noise: null # a folder of noise
  recordings: [] # labelled folders
  held_out: 0.3 # the share of each that is kept for scoring
  steps: 1000
  learning_rate: 0.001

# Shared by all networks. All but `seeds` go to Lightning.
trainer:
  seeds: 1
  accelerator: auto
  devices: 1
  strategy: auto
  precision: auto # 32-true; for the paper's CNN, bf16-mixed on a CPU that has it

evaluate:
  trained: true # score our own networks as this run trained them
  shipped: true # and with the weights that come with the package
  models: {} # and these .onnx files, each under a name

# Every combination of a scenario's lists is one condition.
scenarios:
  noise: {room: test, rt60_s: [0], snr_db: [30, 25, 20, 15, 10, 5, 0, -5, -10, -15]}
  reverb: {room: test, rt60_s: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0], snr_db: [30]}
  reverb_noise: {room: test, rt60_s: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0], snr_db: [5]}
  matrix_size: {room: test, rt60_s: [0.8], snr_db: [10]}
  talker_change: {room: test, rt60_s: [0.4], snr_db: [20], talker: change, utterances: 200}
  walking: {room: test, rt60_s: [0.4], snr_db: [20], talker: walk, utterances: 60}
  spacings: {room: test, rt60_s: [0.3, 0.7], snr_db: [20, 5], spacing_m: [0.046, 0.1, 0.5, 1.0], utterances: 100}
  real_noise: {room: test, rt60_s: [0.3, 0.7], snr_db: [20, 10, 0], noise: recorded, utterances: 100}
  measured_rooms: {room: recorded, snr_db: [20, 10, 0], utterances: 226}
  ngcc:
    room: ngcc
    spacing_m: [0.5]
    rt60_s: [0.2, 0.4, 0.6, 0.8, 1.0]
    snr_db: [0, 6, 12, 18, 24, 30]
    excerpt_samples: 2048
    utterances: 100
  square_array:
    room: meeting
    ring: {microphones: 4, diameter_m: 0.06505} # a square of side 4.6 cm
    rt60_s: [0.2, 0.6, 0.8]
    snr_db: [0, 10, 30]
    utterances: 40
  circle_array:
    room: meeting
    ring: {microphones: 6, diameter_m: 0.09}
    rt60_s: [0.2, 0.6, 0.8]
    snr_db: [0, 10, 30]
    utterances: 40
  # In the room `random`, `talkers` is scored beside `locate`; `utterances` counts scenes.
  one_talker:
    room: random
    ring: {microphones: 6, diameter_m: 0.09}
    talker: still
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 20
  walker:
    room: random
    ring: {microphones: 6, diameter_m: 0.09}
    talker: walk
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 20
  turns:
    room: random
    ring: {microphones: 6, diameter_m: 0.09}
    talker: change
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 10
  two_talkers:
    room: random
    ring: {microphones: 6, diameter_m: 0.09}
    talker: two
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 20
  two_at_a_triangle:
    room: random
    ring: {microphones: 3, diameter_m: 0.231} # sides of 20 cm
    talker: two
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 20
  meeting:
    room: random
    ring: {microphones: 6, diameter_m: 0.09}
    talker: meeting
    rt60_s: [0.3, 0.7]
    snr_db: [20, 5]
    utterances: 3

profiles:
  ci:
    split: {train: 8, validation: 2, test: 2}
    simulate: {validation_scenes: 2}
    train: {epochs: 1, patience: null}
    bank: {spacings: 4, rooms: 8}
    evidence: {epochs: 1, steps: 8}
    speech: {epochs: 1, steps: 2}
    examples: {train: 4, validation: 2}
    talkers: {epochs: 1, steps: 2}
    scenarios: [noise, reverb, reverb_noise, matrix_size]
    limits: # [lowest, highest] of the means over Tables 1 to 3, for `make validate`
      rmse_ms: {gcc-phat: [0.1, 0.6]}
      ratio: {pgcc-offline: [0, 0.4]}
  quick:
    split: {train: 186, validation: 24, test: 40}
    simulate: {validation_scenes: 24}
    train: {epochs: 3, patience: null}
    bank: {spacings: 24, rooms: 24}
    evidence: {epochs: 3, steps: 100}
    speech: {epochs: 2, steps: 50}
    examples: {train: 24, validation: 4}
    talkers: {epochs: 2, steps: 15}
    scenarios: [noise, reverb, reverb_noise, matrix_size]
    limits:
      rmse_ms: {gcc-phat: [0.229, 0.381]} # the paper's, within 25 %
      ratio: {pgcc-cnn: [0, 0.85], pgcc-frame: [0, 0.7], pgcc-causal: [0, 0.35], pgcc-offline: [0, 0.15]}
  paper:
    split: {train: 889, validation: 40, test: 389}
    simulate: {validation_scenes: 120}
    train: {epochs: 50, patience: null}
    bank: {spacings: 128, rooms: 80}
    evidence: {epochs: 56, steps: 1000}
    speech: {epochs: 30, steps: 500}
    examples: {train: 4000, validation: 60}
    talkers: {epochs: 28, steps: 500}
    scenarios: [noise, reverb, reverb_noise, matrix_size, talker_change, walking, spacings, real_noise, measured_rooms, ngcc, square_array, circle_array,
      one_talker, walker, turns, two_talkers, two_at_a_triangle, meeting]
    limits:
      rmse_ms: {gcc-phat: [0.274, 0.335]} # within 10 %
      ratio: {pgcc-cnn: [0, 0.72], pgcc-frame: [0, 0.66], pgcc-causal: [0, 0.3], pgcc-offline: [0, 0.1]}

# Where the data stages run. No stage depends on this.
compute:
  workers: -1 # local processes; -1 is one a core
  dask_address: null # such as tcp://127.0.0.1:8786

# Where runs go in the store that MLFLOW_TRACKING_URI names. No stage's result depends on this.
mlflow:
  experiment: pgcc
  artifacts: null # a folder or bucket for a shared database; null is beside a SQLite file, or a server's own
