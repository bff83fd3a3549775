# The published study. These repeat the notebooks' defaults: copy this file to make your own.
# A top-level key goes to every chapter that declares it. A key named after a chapter holds
# that chapter's own parameters.
corpus: ontogum
store: store
device: auto
precision: auto
train: true
weight: grammatical
candidates: cluster-only
metric: kp
window: 10
permutations: 1000
seed: 0
folds: true
lengths: paper
calibrate: false

# The grid: one C2F run for each embedding, fraction of the training documents, seed and fold.
# In place of "published", give training settings for each of contextual, static and one-hot.
embeddings: published
fractions: [0.02, 0.05, 0.1, 0.3, 1.0]
seeds: [0]
epochs: 20
# The chapter "Resolvers" compares these, and their checkpoints join the grid's in "Scaling".
# In place of "published", give labels, each with training settings or a name such as strong.
resolvers: published

strong_vs_weak: &pair {strong: strong, weak: weak}

calibration:
  strong: strong
  nearsighted: CorefQA
  reach: 40

what_it_measures:
  resolver: strong

baselines:
  resolver: strong
  language_model: distilbert/distilgpt2

recency:
  decay: 0.9
  remembered: 3

centering_in_a_resolver:
  seeds: [0, 1, 2, 3, 4]
  training: {hidden: 64, average: 0.99, epochs: 6}

choices:
  <<: *pair
  seeds: [0, 1, 2]  # its grid is on the official split
  nearsighted: CorefQA
  windows: [5, 20]
  reach: 40
  reread_strong: true
