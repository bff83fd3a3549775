# `ctlib book` executes notebooks/NAME.ipynb into book/NAME.ipynb.
format: jb-book
root: book/index
parts:
  - caption: The two papers
    chapters:
      - file: book/centering_by_hand
      - file: book/resolvers
      - file: book/strong_vs_weak
      - file: book/calibration
      - file: book/scaling
      - file: book/embeddings
      - file: book/recency
      - file: book/choices
      - file: book/what_it_measures
      - file: book/baselines
      - file: book/centering_in_a_resolver
  - caption: The theory against people
    chapters:
      - file: book/which_centering
      - file: book/pronouns
      - file: book/ratings
  - caption: Going further
    chapters:
      - file: book/your_own_data
      - file: book/assignments
      - file: book/glossary
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/manual/rerunning
      - file: book/manual/forking
      - file: book/manual/texts
      - file: book/manual/extending
      - file: book/manual/formats
      - file: book/manual/evaluating
      - file: book/manual/ontonotes
      - file: book/manual/resolvers
      - file: book/manual/clusters
      - file: book/manual/commands
      - file: book/manual/api
      - file: book/manual/stored
      - file: book/manual/statistics
      - file: book/manual/benchmarks
      - file: book/manual/architecture
