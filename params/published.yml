# The published study. These repeat the notebooks' defaults: copy this file to make your own.
# A top-level key goes to every chapter that declares it. A key named after a chapter holds
# that chapter's own parameters.
corpus: ontogum
store: store
device: auto
window: 10
permutations: 1000
seed: 0

# The grid: one C2F run for each embedding, fraction of the training documents and seed.
embeddings:
  contextual: {hidden: 64, ffnn: 64, ratio: 0.2, antecedents: 12}
  static: {hidden: 64, ffnn: 64, ratio: 0.2, antecedents: 12, lstm: 64, learning_rate: 0.003}
  one-hot: {hidden: 64, ffnn: 64, ratio: 0.2, antecedents: 12, lstm: 64, learning_rate: 0.003}
fractions: [0.02, 0.05, 0.1, 0.3, 1.0]
seeds: [0, 1, 2]
epochs: 20
# The chapter "Resolvers" compares these, and their checkpoints join the grid's in "Scaling".
resolvers:
  C2F, vote: &strong
    model: c2f+vote
    members: 3
    encoder: &large FacebookAI/roberta-large
    layers: &layers [2, 14, 17, 20]
    partner: FacebookAI/roberta-base
    order: 2
    word_match: true
    dropout: 0.4
    average: 0.997
    epochs: 8
  C2F, large: {encoder: *large, layers: *layers, order: 2, word_match: true, dropout: 0.4, average: 0.997, epochs: 10}
  C2F, second order: {order: 2, word_match: true, dropout: 0.4, average: 0.997, epochs: 10}
  C2F: {word_match: true, dropout: 0.4, average: 0.997, epochs: 6, seed: 1}
  s2e, large: {model: s2e, encoder: *large, layers: *layers, average: 0.995, epochs: 14}
  s2e: {model: s2e, average: 0.997, epochs: 22}
  Incremental: {model: incremental, pretraining: 4, epochs: 4, average: 0.995, learning_rate: 0.0007}
  CorefQA: {model: corefqa, pretraining: 4, epochs: 1, encoder_learning_rate: 5.0e-05, link_bias: 1.5}

strong_vs_weak: &pair
  strong: *strong
  weak: {fraction: 0.02, epochs: 2, learning_rate: 0.0002}

recency:
  decay: 0.9
  remembered: 3

centering_in_a_resolver:
  seeds: [0, 1, 2, 3, 4]
  training: {average: 0.995, epochs: 10}

choices:
  <<: *pair
  nearsighted: {model: corefqa, pretraining: 4, epochs: 1, encoder_learning_rate: 5.0e-05, link_bias: 1.5}
  windows: [5, 20]
  reach: 40
  reread_strong: true
