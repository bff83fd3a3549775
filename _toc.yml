# `ctlib book` executes notebooks/NAME.ipynb into book/NAME.ipynb.
format: jb-book
root: book/index
chapters:
  - file: book/strong_vs_weak
  - file: book/references
