# The experiments of Jiang et al. (2022), section 4.3, on your own copy of OntoNotes.
# They need GPUs, and have not been run at this size. book/manual/resolvers.md lists what the
# settings cannot express.
corpus: ontonotes  # the folder that holds the CoNLL-2012 files
store: store
device: auto
lengths: whole
calibrate: true

fractions: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
seeds: [0, 1, 2, 3, 4]
epochs: 40
embeddings:
  contextual: &base
    <<: &head {hidden: 768, ffnn: 1500, ratio: 0.4, width: 30, antecedents: 50, dropout: 0.3}
    encoder: SpanBERT/spanbert-base-cased
    layers: [12]
    trained_layers: 12
    window: 384
    overlap: 0
    encoder_learning_rate: 2.0e-5
    learning_rate: 1.0e-4
  static: {<<: *head, hidden: 400, lstm: 200, encoder: glove.840B.300d.txt}
  one-hot: {<<: *head, hidden: 400, lstm: 200}

resolvers:
  C2F large: &large
    <<: *head
    encoder: SpanBERT/spanbert-large-cased
    layers: [24]
    trained_layers: 24
    overlap: 0
    hidden: 1024
    order: 2
    epochs: 40
    encoder_learning_rate: 1.0e-5
    learning_rate: 3.0e-4
  Incremental:
    <<: *large
    model: incremental
    order: 1
    trained_layers: 0
    ffnn: 3000
    dropout: 0.4
    pretraining: 20
    epochs: 50
    learning_rate: 2.0e-4
  CorefQA: &corefqa
    model: corefqa
    encoder: SpanBERT/spanbert-large-cased
    layers: [24]
    reader: SpanBERT/spanbert-large-cased  # or, as in Wu et al., a copy tuned on SQuAD and Quoref
    reader_layers: 24
    window: 384
    reach: 1024
    ratio: 0.3
    antecedents: 60
    dropout: 0.3
    pretraining: 8
    epochs: 8
    encoder_learning_rate: 8.0e-6

strong_vs_weak: &pair
  strong: *large
  weak: {<<: *base, epochs: 2}

calibration: {strong: *large, nearsighted: *corefqa}

what_it_measures: {resolver: *large}
baselines: {resolver: *large}

choices: {<<: *pair, nearsighted: *corefqa}
