title: Centering Theory and neural coreference
author: the ctlib authors
copyright: "2026"
only_build_toc_files: true

execute:
  execute_notebooks: "off"  # `ctlib book` has executed them, with papermill.
  stderr_output: remove

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions: [ctlib.book.extension]
  config:
    include_patterns: ["book/**"]  # Or Sphinx would crawl .venv.
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    html_static_path: [book/assets]
    html_css_files: [book.css]
    html_context: {default_mode: auto}  # The theme logs an error without one.
