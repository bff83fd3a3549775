# `ctlib book` executes notebooks/NAME.ipynb into book/NAME.ipynb.
format: jb-book
root: book/index
chapters:
  - file: book/centering_by_hand
  - file: book/strong_vs_weak
  - file: book/scaling
  - file: book/embeddings
  - file: book/recency
  - file: book/your_own_data
  - file: book/manual/formats
  - file: book/references
